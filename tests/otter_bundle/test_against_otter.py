"""Assignments pass through `otter assign`, and real Otter and we grade the same notebooks."""

import copy
import json
import subprocess
import sys
from textwrap import indent

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook, new_output, new_raw_cell
from otter.api import grade_submission

from autograder.intake.submission import read_submission
from autograder.otter_bundle.grader import BundleGrader
from autograder.reports.results_json import results_json
from autograder.sandbox.policy import Policy

# Each question: its settings, its solution, and its tests as (settings, names, claim).
QUESTIONS = {
    "mean": (
        "points: 3",
        "def mean(values):\n    return sum(values) / len(values)",
        [
            ("points: 0", "mean", "callable(mean)"),
            ("points: 0.5", "mean", "mean([1, 3]) == 2"),
            ("hidden: true", "mean", "mean([1, 2]) == 1.5"),
            ("hidden: true", "mean", "mean([-4]) == -4"),
        ],
    ),
    "early": ("", "x = 1", [("", "x", "x == 1"), ("hidden: true", "x", "type(x) is int")]),
    "reused": (
        "all_or_nothing: true\npoints: 2",
        "x = [helper.base(), int(open('data/n.txt').read())]",
        [("", "x", "len(x) == 2"), ("hidden: true", "x", "x.append(9) is None and x[0] == 7")],
    ),
    "after_hidden": ("", "size = len(x)", [("hidden: true", "size", "size == 3")]),
    "draw": (
        "",
        "draw = int(np.random.randint(1000)) + random.randrange(1000)",
        [("", "draw", "draw == 756")],
    ),
    "underscore": ("", "last = _ + 1", [("hidden: true", "last", "last == 42")]),
    "timed": ("", "%%time\ntimed = 1\ntimed += 1", [("", "timed", "timed == 2")]),
    "plot": (
        "",
        "plt.plot([1, 2])\nplt.show()\nplt.plot([3])\nlines = len(plt.gca().lines)",
        [("", "lines", "lines == 1"), ("", "plt", "plt.get_fignums() == []")],
    ),
    "widget": (
        "",
        "seen = []\n@interact(n=3)\ndef show(n):\n    seen.append(n)\n    1 / 0\nready = True",
        [("", "seen, ready", "seen[:1] == [3] and ready"), ("", "display", "not display('a')")],
    ),
}
PREAMBLE = [
    "%matplotlib inline\nimport random\nimport numpy as np\nimport matplotlib.pyplot as plt\n"
    "import helper\nfrom ipywidgets import interact\nfrom IPython.display import HTML, display",
    "display(HTML('<b>hello</b>'))\n41",
]
# Text to replace in the solution. Each student makes many mistakes, as real Otter is slow.
STUDENTS = {
    "right": {},
    "wrong": {
        "/ len(values)": "// len(values)",
        "x = 1": "x = 1.0",
        "helper.base()": "8",
        "timed += 1": "1 / 0\ntimed += 1",
        "draw = ": "draw = 0\ninput()\ndraw = ",
        "plt.show()": "oops(",
    },
    "unusual": {
        "    return sum": "    print('summing')\n    return sum",
        "x = 1": "x = 0\ngrader.check('early')\nx = 1",
        'grader.check("reused")': "for name in ['reused']:\n    getattr(grader, 'check')(name)",
        'grader.check("timed")': "grader.check('no such')\ntimed = 5",
        "size = len(x)": "size = len(x)\nsize = ...",
        'grader.check("draw")': "",
    },
}


def master(ok_format):
    config = {
        "name": "hw",
        "run_tests": False,
        "export_cell": False,
        "files": ["helper.py", "data"],
        "tests": {"ok_format": ok_format},
        "generate": {"seed": 42, "points_possible": 20},
    }
    cells = [new_raw_cell(f"# ASSIGNMENT CONFIG\n{json.dumps(config)}")]
    cells += map(new_code_cell, PREAMBLE)
    # Unchecked, so that `_` is still what the preamble left.
    for name, (settings, solution, tests) in sorted(
        QUESTIONS.items(), key=lambda item: item[0] != "underscore"
    ):
        cells += [new_raw_cell(f"# BEGIN QUESTION\nname: {name}\n{settings}")]
        cells += [new_raw_cell("# BEGIN SOLUTION"), new_code_cell(solution)]
        cells += [new_raw_cell("# END SOLUTION"), new_raw_cell("# BEGIN TESTS")]
        for number, (options, names, claim) in enumerate(tests):
            header = f'""" # BEGIN TEST CONFIG\n{options}\n""" # END TEST CONFIG\n' * bool(options)
            function = f"def test_{number}({names}):\n{indent(f'assert {claim}', '    ')}"
            true = [new_output("execute_result", {"text/plain": "True"})]
            cells += [new_code_cell(header + (claim if ok_format else function), outputs=true)]
        cells += [new_raw_cell("# END TESTS"), new_raw_cell("# END QUESTION")]
    kernel = {"name": "python3", "language": "python", "display_name": "Python 3"}
    return new_notebook(cells=cells, metadata={"kernelspec": kernel})


def hand_in(solved, student, folder):
    notebook = copy.deepcopy(solved)
    for old, new in STUDENTS[student].items():
        (cell,) = (cell for cell in notebook.cells if old in cell.source)
        cell.source = cell.source.replace(old, new)
    if student == "unusual":
        notebook.cells += [
            new_code_cell("last = 0", metadata={"tags": ["otter_ignore"]}),
            new_code_cell("last = 0", metadata={"otter": {"ignore": True}}),
            new_code_cell("lines = 2", metadata={"otter": {"tests": ["plot"]}}),
            new_code_cell("lines = 1"),
        ]
    (folder / student).mkdir()
    nbformat.write(notebook, folder / student / "hw.ipynb")
    return folder / student / "hw.ipynb"


@pytest.mark.parametrize("ok_format", [True, False], ids=["ok", "exception"])
def test_every_case_gets_otters_verdict(ok_format, tmp_path, monkeypatch):
    # Otter's client can hang for good when it sends a widget's output back to the kernel.
    monkeypatch.setattr("nbclient.output_widget.OutputWidget.sync_state", lambda _: None)
    nbformat.write(master(ok_format), tmp_path / "hw.ipynb")
    (tmp_path / "helper.py").write_text("def base():\n    return 7\n")
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "n.txt").write_text("5")
    assign = [sys.executable, "-m", "otter", "assign", "hw.ipynb", "dist"]
    subprocess.run(assign, cwd=tmp_path, check=True)
    (bundle,) = (tmp_path / "dist" / "autograder").glob("*.zip")
    solved = nbformat.read(tmp_path / "dist" / "autograder" / "hw.ipynb", 4)

    scores = {}
    with BundleGrader(bundle, Policy(preload=("ipywidgets",))) as grader:
        for student in STUDENTS:
            path = hand_in(solved, student, tmp_path)
            theirs = grade_submission(str(path), str(bundle), quiet=True)
            ours = grader.grade(read_submission([path], grader.outline))
            assert [question.id for question in ours.questions] == sorted(theirs.results)
            for question in ours.questions:
                file = theirs.results[question.id]
                cases = [
                    (r.test_case.name, r.test_case.hidden, r.passed) for r in file.test_case_results
                ]
                checks = [(c.title, c.hidden, c.outcome == "passed") for c in question.checks]
                assert checks[: len(cases)] == cases, (student, question)
                assert question.score == pytest.approx(file.score)
                assert question.max_score == pytest.approx(file.possible)
            scores[student] = results_json(grader.outline, ours)["score"]
            assert scores[student] == pytest.approx(20 * theirs.total / theirs.possible)
    assert scores["wrong"] < scores["unusual"] < scores["right"] == 20
