"""Bundles, settings and test files, with Otter's own code as the judge where it has a view."""

import doctest
import zipfile
from importlib.metadata import version

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from otter import test_files
from otter.run import AutograderConfig
from otter.test_files.ok_test import run_doctest
from otter_samples import function_file, ok_file, passes, submission, write_bundle

from autograder.authoring.gradescope import OTTER_PLUGIN
from autograder.errors import UsageError
from autograder.otter_bundle.bundle import Config, read_bundle
from autograder.otter_bundle.grader import BundleGrader
from autograder.otter_bundle.questions import read_question, share_points
from autograder.otter_bundle.scoring import final_score, score_question
from autograder.otter_bundle.verdicts import Verdict
from autograder.reports.results_json import results_json
from autograder.sandbox.policy import Policy

ONE = {"q1": ok_file("q1", ">>> 1\n1")}
POINTS = st.none() | st.sampled_from([0, 0.25, 1, 2])
DOCTESTS = [
    ">>> print('a', end='')\na",
    ">>> print('a\\n\\nb')\na\n<BLANKLINE>\nb",
    ">>> print('a  b')\na b",
    ">>> print('a  b')  # doctest: +NORMALIZE_WHITESPACE\na b",
    ">>> list(range(9))  # doctest: +ELLIPSIS\n[0, ..., 8]",
    ">>> list(range(9))\n[0, ..., 8]",
    ">>> 1 / 0  # doctest: +SKIP",
    ">>> 1 == 1\n1",
    ">>> 1",
    "    >>> # Only a comment\n    >>> for n in 'ab':\n    ...     n\n    'a'\n    'b'",
    ">>> 1 / 0\nTraceback (most recent call last):\n  ...\nZeroDivisionError: division by zero",
    ">>> 1 / 0\nTraceback (most recent call last):\nZeroDivisionError: no",
    ">>> 1 / 0  # doctest: +IGNORE_EXCEPTION_DETAIL\nTraceback (most recent call last):\n"
    "ZeroDivisionError: no",
    ">>> 1\nTraceback (most recent call last):\nValueError",
    ">>> 1 +\nTraceback (most recent call last):\nSyntaxError: invalid syntax",
    ">>> raise SystemExit",
    ">>> import sys\n>>> print('a', file=sys.stderr)",
    ">>> kept = 1",
    ">>> kept\n1",
    "No example at all.",
]


def test_doctests_get_otters_verdicts_but_for_numpys_spelling(tmp_path):
    numpy = [">>> np.True_\nTrue", ">>> [np.float64(0.5)]\n[0.5]", ">>> 1 < 2\nnp.True_"]
    wrong = [">>> np.False_\nTrue", ">>> np.float64(1)\n1"]
    effect = ok_file("effect", ">>> import sys\n>>> sys.marked\n1")
    tests = {
        "doc": ok_file("doc", *DOCTESTS),
        "effect": f"import sys\nsetattr(sys, 'marked', 1)\n{effect}",
        "empty": ok_file("empty"),
        "numpy": ok_file("numpy", *numpy, *wrong),
    }
    with BundleGrader(
        write_bundle(tmp_path / "a.zip", tests, show_stdout=True), Policy()
    ) as grader:
        result = grader.grade(submission("import numpy as np"))
    otters = "".join("-+"[run_doctest("doc", code, {})[0]] for code in DOCTESTS)
    assert passes(result) == {"doc": otters, "effect": "+", "empty": "", "numpy": "+++--"}
    assert results_json(grader.outline, result)["stdout_visibility"] == "after_published"


@settings(derandomize=True, max_examples=150, deadline=None)
@given(POINTS | st.lists(POINTS, max_size=3), st.lists(POINTS, max_size=3))
def test_points_are_shared_as_in_otter(total, own):
    cases = [test_files.TestCase("", "", False, points, None, None) for points in own]
    try:
        theirs = test_files.TestFile.resolve_test_file_points(total, cases)
    except ValueError:
        with pytest.raises(ValueError, match="points"):
            share_points(total, own)
    else:
        assert share_points(total, own) == pytest.approx([case.points for case in theirs])


@pytest.mark.parametrize("threshold", [None, 0, 0.5, 0.75])
@pytest.mark.parametrize("points_possible", [None, 10])
def test_scaling_and_thresholds_are_otters(threshold, points_possible):
    given = {"score_threshold": threshold, "points_possible": points_possible}
    cases = [{"code": f">>> {n}\n1", "points": 2} for n in (1, 2)]
    file = test_files.OKTestFile.from_spec({"name": "q", "suites": [{"cases": cases}]})
    file.run({})
    theirs = test_files.GradingResults([file]).to_gradescope_dict(AutograderConfig(given))
    assert final_score(Config(**given), 2, 4) == theirs.get("score", 2)


@pytest.mark.parametrize(
    ("config", "hidden", "visibility", "message"),
    [
        ({}, False, "visible", "Think."),
        ({}, True, "hidden", ""),
        ({"show_hidden": True}, True, "after_published", "Think."),
        (
            {"show_hidden": True, "force_public_test_summary": False},
            False,
            "after_published",
            "Think.",
        ),
        (
            {"show_hidden": True, "force_public_test_summary": False, "show_all_public": True},
            False,
            "visible",
            "Think.",
        ),
    ],
)
def test_visibility(tmp_path, config, hidden, visibility, message):
    tests = {"q": ok_file("q", {"code": "", "hidden": hidden, "failure_message": "Think."})}
    bundle = read_bundle(write_bundle(tmp_path / "a.zip", tests, **config))
    (check,) = score_question(bundle, bundle.questions["q"], [Verdict(False)], [""]).checks
    assert (check.visibility, check.message) == (visibility, message)


@pytest.mark.parametrize(
    "setting", [{"plugins": ["a.B"]}, {"token": "t"}, {"grade_from_log": True}, {"sead": 1}]
)
def test_a_setting_that_cannot_be_honoured_is_refused_until_waived(tmp_path, setting):
    (name,) = setting
    path = write_bundle(tmp_path / "a.zip", ONE, pdf=False, seed=None, zips=True, **setting)
    with pytest.raises(UsageError, match=f"honoured: {name}\\. "):
        read_bundle(path)
    (tmp_path / "a.toml").write_text(f'without = ["{name}"]')
    assert read_bundle(path).questions


@pytest.mark.parametrize(
    ("tests", "members", "config", "complaint"),
    [
        ({}, {}, {}, "no tests"),
        (ONE, {}, {"lang": "r"}, "`lang` is r"),
        ({}, {}, {"plugins": [OTTER_PLUGIN]}, "built for Gradescope"),
        (ONE, {}, {"seed": "one"}, "seed"),
        (ONE, {"files/../../x": ""}, {}, "points outside"),
        (ONE, {"environment.yml": "[a"}, {}, "environment.yml"),
        (ONE | {"q2": ONE["q1"]}, {}, {}, "both named `q1`"),
        ({"q1": "test = {"}, {}, {}, "tests/q1.py cannot be read: SyntaxError"),
        ({"q1": function_file("q", "").replace("name", "nom")}, {}, {}, "`name`"),
    ],
)
def test_a_broken_bundle_is_refused_with_the_cause(tmp_path, tests, members, config, complaint):
    with pytest.raises(UsageError, match=complaint):
        read_bundle(write_bundle(tmp_path / "a.zip", tests, members, **config))


def test_a_bundle_may_be_zipped_with_its_folder_and_be_an_old_one(tmp_path):
    old = ONE["q1"].replace("OK_FORMAT = True", "\ufeff").replace("\n", "\r\n")
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        for name in "hw/tests/q1.py", "hw/tests/__init__.py", "hw/files/tests/x.py":
            archive.writestr(name, old)
        archive.writestr("__MACOSX/hw/tests/._q1.py", b"\0")
    bundle = read_bundle(tmp_path / "a.zip")
    assert (list(bundle.questions), list(bundle.support)) == (["q1"], ["tests/x.py"])
    assert isinstance(bundle.questions["q1"].cases[0].examples[0], doctest.Example)


def test_a_missing_package_stops_the_run_and_another_version_does_not(tmp_path):
    environment = """dependencies:
    - python=3.13
    - jupyter_server
    - conda-forge::matplotlib-base=1.5=py_0
    - absent-one>=2
    - pip: ["otter-grader[grading,plugins]==6.0", "sklearn  # Models", "Absent_Two==1.0"]"""
    path = write_bundle(tmp_path / "a.zip", ONE, {"environment.yml": environment})
    with pytest.raises(UsageError, match=r"pip install 'absent-one>=2' Absent_Two==1\.0$"):
        read_bundle(path)
    (tmp_path / "a.toml").write_text('without = ["absent-one", "absent-two"]')
    assert read_bundle(path).doubts == [
        f"The bundle asks for matplotlib==1.5.*, and is graded with {version('matplotlib')}."
    ]


def test_cases_are_found_without_running_what_needs_a_student():
    body = """
from students_module import *
from support import WEIGHTS
test = open("written_by_the_student.csv")
def make(weight):
    return test_case(points=weight)(lambda: None)
for weight in WEIGHTS:
    globals()[f"test_{weight}"] = make(weight)
"""
    support = {"support.py": b"WEIGHTS = [2, 3]"}
    question = read_question("q.py", function_file("q", body).encode(), support)
    assert [(case.function, case.points) for case in question.cases] == [
        ("test_2", 2),
        ("test_3", 3),
    ]
