"""A student's session, in a real kernel with real Otter."""

import zipfile

import pytest
from courses import append, execute, read_notebook, shown, unpack_handout
from nbformat.v4 import new_code_cell

from autograder.authoring.handout import handout_zip, template_files
from autograder.course.solution import read_solution

CHECK = '\ngrader.check("spread")'
STEPS = {
    "right": "def spread(x): return x.std()" + CHECK,
    "unsaved": "grader.export()",
    "wrong": "def spread(x):\n    print('<b>')\n    return -x.std()" + CHECK,
    "raises": "def spread(x):\n    return x[99]" + CHECK,
    "forbidden": "import statistics\ndef spread(x): return statistics.pstdev(x)" + CHECK,
    "interrupted": "def spread(x): raise KeyboardInterrupt" + CHECK,
    "moved": "from mine import spread\nos.chdir('..')" + CHECK,
    "curves": "losses = [4, 8, 16]\ngrader.check('losses')",
    "all": "grader.check_all()",
    "misspelt": "grader.check('sprad')",
    "helper": "grader.export('scores/scores.ipynb')",
}


@pytest.fixture(scope="module")
def session(assignment, like_windows, tmp_path_factory):
    path = unpack_handout(assignment, tmp_path_factory.mktemp("student"))
    append(path.with_name("mine.py"), "def spread(x): return x.std()")
    notebook = read_notebook(path)
    notebook.cells[-1:] = map(new_code_cell, STEPS.values())
    cells = execute(notebook, path.parent, env=like_windows)
    blank = [cell for cell in cells[: -len(STEPS)] if cell.source.startswith("grader.check")]
    return dict(zip(STEPS, cells[-len(STEPS) :], strict=True), blank=blank, folder=path.parent)


def test_stubs_are_not_attempted(session):
    assert [shown(cell).splitlines()[0] for cell in session["blank"]] == [
        f"{id}: not attempted." for id in ("spread", "standardize", "losses")
    ]


@pytest.mark.parametrize(
    ("step", "words"),
    [
        ("right", ["passed. Hidden checks remain."]),
        ("moved", ["passed. Hidden checks remain."]),
        (
            "wrong",
            [">>> spread([2.0, 4.0,", "should be 2.0", "has the wrong sign"],
        ),
        ("raises", ["IndexError", "spread, line 2: return x[99]", "Hidden checks remain."]),
        ("forbidden", ["statistics.pstdev"]),
        ("interrupted", ["interrupted"]),
        ("all", ["spread: the public check passed", "standardize: not attempted"]),
        ("misspelt", ["spread, standardize, losses"]),
        ("unsaved", ["Nothing was exported", "`spread`"]),
    ],
)
def test_feedback_says_what_happened_and_shows_nobody_elses_code(session, step, words):
    text = shown(session[step])
    assert [word for word in words if word not in text] == [], text
    assert "Traceback" not in text and ".py" not in text


def test_printed_text_stays_text(session):
    assert "&lt;b&gt;" in shown(session["wrong"], "text/html")


def test_a_run_that_diverges_is_plotted(session):
    assert "data:image/png" in shown(session["curves"], "text/html")


def test_the_export_takes_helpers_along_and_points_out_a_missing_answer(session):
    names = zipfile.ZipFile(session["folder"] / "scores-submission.zip").namelist()
    assert {name for name in names if name.endswith(("py", "nb"))} == {"mine.py", "scores.ipynb"}
    assert "no answer to the written question `why`" in shown(session["helper"])


COLAB = """
import json, sys, types
from ipykernel.zmqshell import ZMQInteractiveShell

ZMQInteractiveShell.__repr__ = lambda _: "<google.colab._shell.Shell object>"
get_ipython().register_magic_function(lambda line: print("pip", line), "line", "pip")
colab = sys.modules["google.colab"] = types.ModuleType("google.colab")
sys.modules["google"] = types.ModuleType("google")
colab.files = types.SimpleNamespace(
    upload=lambda: {"scores-handout.zip": b""}, download=lambda path: print("download", path)
)
colab._message = types.SimpleNamespace(
    blocking_request=lambda kind, timeout_sec: {"ipynb": json.loads(%r)}
)
"""


def test_on_a_mock_of_colab_the_zip_is_unpacked_and_the_notebook_fetched(assignment, tmp_path):
    path = unpack_handout(assignment, tmp_path / "laptop", read_solution(assignment))
    (tmp_path / "content").mkdir()
    handout = handout_zip(assignment, template_files(assignment))
    (tmp_path / "content/scores-handout.zip").write_bytes(handout)
    notebook = read_notebook(path)
    notebook.cells.insert(0, new_code_cell(COLAB % path.read_text()))

    text = "\n".join(map(shown, execute(notebook, tmp_path / "content")))
    assert "pip install --quiet -r requirements.txt" in text
    assert text.count("passed.") == 3
    exported = zipfile.ZipFile(text.rpartition("download ")[2].strip())
    assert b"x.mean()" in exported.read("scores.ipynb")
