"""Whatever shape right work comes in, it is found; whatever is not work, the cause is named."""

import base64
import json

import nbformat
import pytest
from intake_samples import BLANK, HALF, OUTLINE, SOLVED, notebook, text, write, zipped

from autograder.errors import Unreadable
from autograder.intake.document import MAX_FIGURES
from autograder.intake.submission import read_submission

GOOD = notebook(SOLVED)
PNG = b"\x89PNG\r\n\x1a\n pixels"


@pytest.fixture
def read(tmp_path):
    return lambda name, content: read_submission([write(tmp_path / name, content)], OUTLINE)


def old_notebook(version):
    cells = [nbformat.v3.new_heading_cell("Sums"), nbformat.v3.new_code_cell(SOLVED)]
    old = nbformat.v3.new_notebook(worksheets=[nbformat.v3.new_worksheet(cells=cells)])
    return json.dumps(old | {"nbformat": version})


SINGLE_FILES = {
    "bom": ("a.ipynb", GOOD.encode("utf-8-sig")),
    "utf-16": ("a.ipynb", GOOD.encode("utf-16")),
    "windows": ("A.IPYNB", notebook(SOLVED.replace("\n", "\r\n")).replace("\n", "\r\n")),
    "stray byte": ("a.ipynb", notebook("# cafe", SOLVED).encode().replace(b"cafe", b"caf\xe9")),
    "version 3": ("a.ipynb", old_notebook(3)),
    "version 2": ("a.ipynb", old_notebook(2)),
    "bare version 3": (
        "a.ipynb",
        json.dumps({"worksheets": [{"cells": [{"cell_type": "code", "input": SOLVED}]}]}),
    ),
    "no metadata": ("a.ipynb", json.dumps({"cells": [{"cell_type": "code", "source": SOLVED}]})),
    "odd metadata": (
        "a.ipynb",
        notebook({"source": SOLVED, "id": 7, "metadata": None, "outputs": 3}, None, otter=[]),
    ),
    "kernel": ("a.ipynb", notebook(SOLVED, kernelspec={"name": "conda-env-mine-py"})),
    "as json": ("a.ipynb.json", GOOD),
    "as txt": ("a.txt", GOOD),
    "no extension": ("homework", GOOD),
    "notebook as script": ("a.py", GOOD),
    "script as notebook": ("a.ipynb", SOLVED),
    "script": ("a.py", SOLVED),
    "script as txt": ("a.py.txt", SOLVED),
    "utf-16 script": ("a.py", SOLVED.encode("utf-16")),
    "undeclared encoding": ("a.py", f"# café\n{SOLVED}".encode("cp1252")),
    "unknown encoding": ("a.py", f"# coding: cp-mine\n{SOLVED}"),
}


@pytest.mark.parametrize("case", SINGLE_FILES)
def test_a_single_file_is_read_by_its_content(read, case):
    submission = read(*SINGLE_FILES[case])
    code = [cell.source for cell in submission.cells if cell.kind == "code"]
    assert code[-1].strip().endswith(SOLVED.strip())


@pytest.mark.parametrize("cell", [SOLVED, text(SOLVED)], ids=["code", "text"])
def test_a_plain_notebook_draws_no_remark(read, cell):
    submission = read("a.ipynb", notebook(cell, otter={"assignment_name": "sums"}))
    assert (submission.filename, submission.notes, submission.files) == ("a.ipynb", (), {})


def test_lone_surrogates_can_be_encoded(read):
    submission = read("a.ipynb", notebook(SOLVED, "x = '\ud83d'", title={"\udc00": "\ud800"}))
    assert submission.cells[1].source == "x = '?'"
    assert submission.metadata == {"title": {"?": "?"}}


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.ipynb", "", "a.ipynb is empty"),
        ("a.py", " \n", "a.py is empty"),
        ("a.ipynb", notebook(), "is empty"),
        ("a.ipynb", GOOD[:200], "truncated"),
        ("a.ipynb", GOOD.replace('\n "nbformat"', '\n<<<<<<< HEAD\n "nbformat"'), "merge conflict"),
        ("a.ipynb", '{"a": 1}', "not a notebook"),
        ("a.ipynb", "Sorry, I was ill.", "not a notebook"),
        ("a.ipynb", "<!DOCTYPE html><p>", "web page"),
        ("a.pdf", "%PDF-1.7", "a PDF"),
        ("a.py", bytes(range(256)), "not a notebook"),
        ("a.ipynb", '{"worksheets": 3}', "damaged version 3"),
        ("a.zip", zipped({"a.ipynb": GOOD})[:99], "a.zip is cut short"),
        ("a.zip", "", "a.zip is empty"),
        ("a.zip", {}, "It is empty"),
        ("a", {}, "It is empty"),
        ("a", {"a.pdf": "%PDF", "b.png": PNG}, "It holds: a.pdf, b.png"),
        ("a", {"template.ipynb": notebook(BLANK), "a.ipynb": GOOD[:200]}, "truncated"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 25 else "",
)
def test_what_cannot_be_read_has_a_cause(read, name, content, cause):
    with pytest.raises(Unreadable, match=cause):
        read(name, content)


LITTER = {
    "__MACOSX/hw/._hw.ipynb": b"\0\5",
    "hw/.DS_Store": b"\0",
    "hw/.ipynb_checkpoints/hw-checkpoint.ipynb": GOOD,
    "hw/.git/hooks/x.py": SOLVED,
    "hw/__pycache__/x.pyc": b"\0",
    "hw/myenv/pyvenv.cfg": "",
    "hw/myenv/bin/activate_this.py": SOLVED,
}


@pytest.mark.parametrize("name", ["sam", "sam.zip"])
def test_neighbours_are_relative_to_the_answer_and_litter_is_gone(read, name):
    files = {"hw/hw.ipynb": notebook(HALF), "hw/data/x.csv": "1", "other.csv": "2"}
    submission = read(name, files | LITTER)
    assert (submission.filename, submission.files) == ("hw.ipynb", {"data/x.csv": b"1"})
    assert submission.notes == ()


def test_otters_export_is_read_without_its_log(read):
    export = zipped({"hw.ipynb": GOOD, ".OTTER_LOG": b"\x80\x04", "__zip_filename__": "hw.zip"})
    submission = read("sam.zip", {"out/hw_2030_03_04T18_20_11_000001.zip": export})
    assert (submission.work.code, submission.files) == (SOLVED, {})


def test_a_zip_of_data_comes_along_whole(read):
    data = zipped({"x.csv": "1"})
    assert read("sam", {"hw.ipynb": GOOD, "data.zip": data}).files == {"data.zip": data}


@pytest.mark.parametrize(
    "loser",
    [
        notebook(BLANK),
        notebook(HALF),
        notebook("def add(a, b):\n    ...\nMean = None"),
        notebook("def other():\n    return 1"),
        SOLVED,
    ],
    ids=["blank", "half", "other stubs", "unrelated", "exported script"],
)
@pytest.mark.parametrize(("winner", "other"), [("a.ipynb", "z.ipynb"), ("z/z.ipynb", "sums.ipynb")])
def test_the_file_with_most_work_wins_and_is_named(read, loser, winner, other):
    submission = read("sam.zip", {winner: notebook("%time x = (", SOLVED), other: loser})
    assert submission.filename == winner.rpartition("/")[2]
    assert f"Graded {winner}" in submission.notes[0]
    assert other in submission.notes[0]


@pytest.mark.parametrize(
    ("winner", "loser"),
    [("hw (2)", "hw"), ("hw_v10", "hw_v9"), ("hw", "hw_old2"), ("final", "hw"), ("hw", "x/hw")],
)
def test_of_equals_the_later_version_wins(read, winner, loser):
    submission = read("sam", {f"{winner}.ipynb": GOOD, f"{loser}.ipynb": GOOD})
    assert submission.notes[0].startswith(f"Graded {winner}.ipynb")


@pytest.mark.parametrize(
    ("statement", "stored", "expected"),
    [
        ("from answers import *", "hw/answers.py", "answers.py"),
        ("from answers import (\n  add,\n  Mean)", "src/answers.py", "answers.py"),
        ("from lib.answers import add, Mean", "lib/answers.py", "lib/answers.py"),
        ("%run -i answers.py", "hw/answers.py", "answers.py"),
    ],
)
def test_a_notebook_may_take_its_answers_from_a_module(read, statement, stored, expected):
    submission = read("sam", {"hw/hw.ipynb": notebook(statement), stored: SOLVED})
    assert (submission.filename, submission.notes) == ("hw.ipynb", ())
    assert submission.files == {expected: SOLVED.encode()}
    assert SOLVED in submission.work.code


def test_a_module_is_graded_if_the_notebook_never_takes_its_names(read):
    words = [text("**Written question `why`**"), text("It commutes.")]
    submission = read("sam", {"hw.ipynb": notebook("import mine", *words), "mine.py": SOLVED})
    assert (submission.filename, submission.work.answers) == ("mine.py", {"why": "It commutes."})


def test_a_broken_file_beside_real_work_is_only_mentioned(read):
    submission = read("sam", {"hw.ipynb": GOOD, "Untitled.ipynb": "", "lib/__init__.py": ""})
    assert submission.notes == ("Untitled.ipynb is empty.",)
    assert submission.files["lib/__init__.py"] == b""


@pytest.mark.parametrize(
    ("content", "remark"),
    [
        (notebook("def add(a):\n  pass", otter={"assignment_name": "trees"}), "`trees`"),
        (notebook("def split(x):\n  return x"), "none of the names"),
    ],
    ids=["by metadata", "by names"],
)
def test_another_assignments_notebook_is_pointed_out(read, content, remark):
    [note] = read("a.ipynb", content).notes
    assert remark in note
    assert "another assignment" in note


def test_saved_figures_are_kept_within_a_limit(read):
    def output(data):
        return {"output_type": "display_data", "data": {"image/png": data}}

    encoded = base64.encodebytes(PNG).decode()
    outputs = [output("not base64!"), output("PHN2Zz4="), *[output([encoded])] * 30]
    cell = {"cell_type": "code", "source": SOLVED, "outputs": outputs}
    assert read("a.ipynb", notebook(cell)).work.figures == (PNG,) * MAX_FIGURES


@pytest.mark.parametrize("line", ["%run my-part.ipynb", "%run './my-part.ipynb'"])
def test_a_notebook_that_runs_another_is_the_one_to_grade(read, line):
    first, second = SOLVED.split("class ")
    files = {"my-part.ipynb": notebook(f"class {second}"), "main.ipynb": notebook(line, first)}
    submission = read("work.zip", files)
    assert (submission.filename, list(submission.files)) == ("main.ipynb", ["my-part.ipynb"])


def test_a_module_in_another_folder_is_taken_only_if_the_notebook_could_mean_it(read):
    code = f"import numpy, sys\nsys.path.append('../lib')\nimport utils\n{SOLVED}"
    files = {"hw2/hw.ipynb": notebook(code), "lib/utils.py": "meant = 1"}
    files |= dict.fromkeys(["hw1/numpy.py", "hw1/utils.py"], "old = 1")
    assert read("work.zip", files).files == {"utils.py": b"meant = 1"}
