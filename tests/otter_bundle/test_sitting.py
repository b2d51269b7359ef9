"""What reaches the student, and what a misbehaving answer costs."""

import json

import msgspec
import pytest
from intake_samples import notebook, write, zipped
from otter_samples import function_file, ok_file, passes, submission, write_bundle

from autograder.intake.submission import read_submission
from autograder.otter_bundle import requirements
from autograder.otter_bundle.grader import ONLY_AFTER_HIDDEN, BundleGrader
from autograder.records import Cell, Submission
from autograder.reports.results_json import results_json
from autograder.sandbox.policy import Policy

SECRET = "713371"
TESTS = {
    "doc": ok_file(
        "doc",
        ">>> double(1)\n2",
        {"code": f">>> double({SECRET})\n1426742", "failure_message": f"Try {SECRET}."},
        ">>> double(3) == 6\nTrue",
    ),
    "fun": function_file(
        "fun",
        f"""
import pytest
import tools
EXAMPLES = [1]
EXAMPLES.append(2)
HELD_OUT = [{SECRET}]  # {SECRET}

@test_case(name="Doubles {SECRET}", hidden=True)
def test_hidden(double):
    assert [double(n) for n in HELD_OUT] == [2 * {SECRET}]

@test_case(failure_message="Double it.")
def test_public(double):
    assert [double(n) for n in EXAMPLES] == [2, tools.FOUR]

@test_case()
def test_refusal(double):
    with pytest.raises(TypeError):
        double(None)
""",
    ),
    "last": ok_file("last", ">>> word\n'yes'"),
}
RIGHT = "word = 'yes'\ndef double(n):\n    return n * 2"
CHECKS = "grader.check('doc')\ngrader.check('fun')"
FULL = {"doc": "+++", "fun": "+++", "last": "+"}


@pytest.fixture(scope="module")
def grader(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bundle")
    files = {"files/tools.py": "FOUR = 4", "files/data/a.txt": "ours", "files/data/b.txt": "ours"}
    bundle = write_bundle(folder / "hw.zip", TESTS, files, assignment_name="hw")
    (folder / "hw.toml").write_text("[limits]\nstatement_seconds = 1\nquestion_seconds = 1")
    with BundleGrader(bundle, Policy()) as grader:
        yield grader


def for_the_student(result):
    document = msgspec.to_builtins(result) | {"attention": ()}
    for question in document["questions"]:
        for check in question["checks"]:
            check.pop("staff_detail", None)
    return json.dumps(document)


@pytest.mark.parametrize(
    "checks", [CHECKS, "", f"{CHECKS}\n{CHECKS}", f"if False:\n  {CHECKS[:19]}"]
)
def test_the_right_answer_passes_however_often_it_is_checked(grader, checks):
    result = grader.grade(submission(RIGHT, checks))
    assert (passes(result), result.score, result.notes, result.attention) == (FULL, 3, (), ())


def test_the_last_check_counts_even_in_a_long_loop(grader):
    loop = "for n in range(30):\n    word = 'yes' if n == 29 else 'no'\n    grader.check('last')"
    assert passes(grader.grade(submission(RIGHT, loop, "word = 'no'"))) == FULL


def test_public_failures_are_explained_and_hidden_ones_only_to_staff(grader):
    result = grader.grade(submission("word = 'no'\ndef double(n):\n    return n + 1", CHECKS))
    assert passes(result) == {"doc": "+--", "fun": "--+", "last": "-"}
    doc, fun, last = result.questions
    assert "double(3) == 6" in doc.checks[2].message
    assert fun.checks[1].message.startswith("Double it.\nThis line failed:\n    assert [double(n)")
    assert last.checks[0].message.endswith("Expected:\n    'yes'\nGot:\n    'no'")
    assert SECRET in doc.checks[1].staff_detail
    assert SECRET not in for_the_student(result)


@pytest.mark.parametrize("checks", [CHECKS, ""])
@pytest.mark.parametrize(
    "leak", ["raise ValueError(seen)", "return str(seen)", "assert False, str(seen)"]
)
def test_what_a_hidden_case_passed_in_is_never_shown(grader, leak, checks):
    recorder = f"seen = word = []\ndef double(n):\n    seen.append(n)\n    {leak}"
    result = grader.grade(submission(recorder, checks, "raise KeyError(seen)"))
    assert SECRET not in for_the_student(result)
    assert "KeyError: [" in result.notes[0]
    assert "Got:\n    [1, 3, 1, " in result.questions[2].checks[0].message


def test_hidden_data_in_the_test_file_is_never_shown(grader):
    reader = """import sys
def double(n):
    raise ValueError(sys._getframe(1).f_globals.get('HELD_OUT'))"""
    result = grader.grade(submission(reader, CHECKS))
    assert SECRET not in for_the_student(result)
    assert "ValueError: None" in result.questions[1].checks[1].message


def test_an_earlier_check_does_not_run_the_hidden_cases(grader):
    recorder = "seen = []\ndef double(n):\n    seen.append(n)"
    parrot = "def double(n):\n    return 2 * n if n in seen else 0"
    check = "getattr(grader, 'check')('doc')"
    assert passes(grader.grade(submission(recorder, check, parrot, check)))["doc"] == "+-+"


def test_neither_the_bundle_nor_a_test_file_is_left_within_reach(grader):
    search = """import gc, os
left = [each for each in gc.get_objects() if type(each) is dict and 'HELD_OUT' in each]
word = left or os.path.exists('tests') or 'yes'"""
    cells = RIGHT, CHECKS, search, f"open({str(grader._path)!r})"
    result = grader.grade(submission(*cells, files={"tests/doc.py": b""}))
    assert passes(result) == FULL
    (note,) = result.notes
    assert "PermissionError" in note or "FileNotFoundError" in note


def test_a_case_that_fails_only_after_a_hidden_one_says_so(grader):
    spoiled = (
        f"{RIGHT}\ndef double(n):\n    global word\n    word = 'no' if n == {SECRET} else word"
    )
    result = grader.grade(submission(spoiled, CHECKS))
    assert result.questions[2].checks[0].message == ONLY_AFTER_HIDDEN


@pytest.mark.parametrize(
    "trouble",
    [
        "while True: pass",
        "signal.signal(signal.SIGINT, signal.SIG_IGN); time.sleep(99)",
        "os._exit(1)",
        "sys.exit()",
    ],
)
def test_a_case_that_hangs_or_crashes_costs_only_itself(grader, trouble):
    answer = (
        f"import os, signal, sys, time\ndef double(n):\n  if n == 3:\n    {trouble}\n  return n * 2"
    )
    result = grader.grade(submission(answer, f"{CHECKS}\nword = 'yes'"))
    assert passes(result) == FULL | {"doc": "++-"}


@pytest.mark.parametrize(
    "cell",
    [
        "while True: grader.check('last')",
        "import os; os._exit(0)",
        "import os; os.chdir('data'); import sys; sys.modules.pop('otter')",
        "grader.check(['doc'])",
        "grader.check_all(); grader.export(pdf=False)",
        "grader = None",
    ],
)
def test_a_troublesome_cell_costs_nothing(grader, cell):
    assert passes(grader.grade(submission(RIGHT, cell, CHECKS))) == FULL


def test_an_answer_that_calls_check_does_not_recurse(grader):
    answer = "def double(n):\n    grader.check('doc')\n    return n * 2"
    assert passes(grader.grade(submission(RIGHT, answer, CHECKS))) == FULL


def test_support_files_lie_where_otter_puts_them(grader):
    own = {"tools.py": b"FOUR = 5", "data/a.txt": b"mine"}
    read = "assert (open('data/a.txt').read(), open('data/b.txt').read()) == ('mine', 'ours')"
    itself = "import json\nassert json.load(open('hw.ipynb')) == {'as': 'saved'}"
    result = grader.grade(submission(RIGHT, read, itself, files=own, content=b'{"as": "saved"}'))
    assert (passes(result), result.notes) == (FULL, ())


def test_a_test_file_that_cannot_start_fails_alone_and_staff_hear(grader):
    result = grader.grade(submission(RIGHT, "import os; os.remove('tools.py')", CHECKS))
    assert passes(result) == FULL | {"fun": "---"}
    assert "tests/fun.py could not start" in result.attention[0]


def test_a_script_is_graded(grader):
    assert passes(grader.grade(Submission(cells=(Cell("code", RIGHT),)))) == FULL


def test_a_package_that_comes_with_otter_is_ours_to_have(grader, monkeypatch):
    monkeypatch.setattr(requirements, "_COME_WITH_OTTER", ["absent_package"])
    result = grader.grade(submission(f"import absent_package\n{RIGHT}"))
    assert (result.status, result.score) == ("error", None)
    assert "pip install absent_package" in result.attention[0]


def test_another_assignments_notebook_is_turned_away(grader):
    result = grader.grade(submission(RIGHT, metadata={"otter": {"assignment_name": "lab"}}))
    assert result.status == "unreadable"
    assert "`lab`" in result.notes[0]


def test_hidden_cases_are_hidden_on_gradescope(grader):
    tests = results_json(grader.outline, grader.grade(submission(RIGHT)))["tests"]
    hidden = [test["name"] for test in tests if test["visibility"] != "visible"]
    assert hidden == ["doc: doc - 2", "fun: fun - 1"]


def test_an_exported_zip_is_graded_by_its_notebook_however_long_its_helper(grader, tmp_path):
    export = {"hw.ipynb": notebook(RIGHT), "utils.py": "import os\n" * 99, ".OTTER_LOG": "pickle"}
    path = write(tmp_path / "hw.zip", zipped(export))
    assert passes(grader.grade(read_submission([path], grader.outline))) == FULL


AS_IN_JUPYTER = {
    "wide tables wrap": "import pandas\nassert pandas.options.display.max_columns == 20",
    "python": "%%writefile go.py\nimport numpy\nprint(6 * 7)\n---\nout = !python go.py\n"
    "assert out == ['42']",
    "config": "%config Mine.on = True\nassert get_ipython().config.Mine.on",
    "store": "x = 1\n%store x",
    "backends": "import matplotlib, matplotlib.pyplot as plt\nmatplotlib.use('Agg')\n"
    "plt.plot([1]); plt.show(); assert plt.get_fignums()\n"
    "%matplotlib inline\nplt.show(); assert not plt.get_fignums()",
    "exporting": "from otter.export import export_notebook\nexport_notebook('hw.ipynb')",
    "SQLite's log": "import sqlite3\ndb = sqlite3.connect('a.db')\n"
    "db.executescript('pragma journal_mode = wal; create table t (x); select * from t')",
}


@pytest.mark.parametrize("cells", AS_IN_JUPYTER.values(), ids=AS_IN_JUPYTER)
def test_what_courses_do_in_jupyter_works(grader, cells):
    result = grader.grade(submission(*cells.split("\n---\n"), RIGHT))
    assert (passes(result), result.notes) == (FULL, ())


def test_a_bundle_without_a_name_takes_notebooks_that_have_one(tmp_path):
    bundle = write_bundle(tmp_path / "autograder.zip", {"q": ok_file("q", ">>> 1\n1")})
    path = write(tmp_path / "hw.ipynb", notebook("x = 1", otter={"assignment_name": "hw"}))
    read = read_submission([path], BundleGrader(bundle, Policy()).outline)
    assert (read.notes, read.attention) == ((), ())
