"""`autograder check`, where Python has no fork, Unix modules or sandbox."""

import os
import subprocess
import sys

import nbformat
import pytest
from courses import read_notebook, run, unpack_handout
from nbformat.v4 import new_code_cell

from autograder.course.solution import read_solution


@pytest.fixture
def check(assignment, like_windows, tmp_path):
    def check(first="", last="", *options):
        path = unpack_handout(assignment, tmp_path, read_solution(assignment))
        notebook = read_notebook(path)
        notebook.cells = [new_code_cell(first), *notebook.cells, new_code_cell(last)]
        nbformat.write(notebook, path)
        command = [sys.executable, "-m", "autograder", "check", path, *options]
        env = os.environ | like_windows | {"PYTHONIOENCODING": "ascii"}
        done = subprocess.run(command, env=env, capture_output=True, text=True, timeout=300)
        assert not done.stderr
        assert not list(path.parent.glob("*.zip"))
        return done.returncode, done.stdout

    return check


def test_a_solved_notebook_passes_whatever_it_prints_or_asks(check):
    code, text = check("%matplotlib inline\nprint('µ', input())\n!echo loud")
    assert (code, text.count("Hidden checks remain")) == (0, 3)
    assert "loud" not in text


def test_what_worked_only_out_of_order_fails(check):
    code, text = check("x = 'µ'\nunit = spread([1, 2])", "raise SystemExit(0)")
    assert code == 1
    assert "NameError" in text and "cell 1, line 2: unit = spread" in text
    assert "SystemExit" in text


def test_the_last_definition_is_the_one_checked(check):
    code, text = check("", "def spread(x):\n    return x[99]")
    assert code == 1
    assert "FAIL" in text and "line 2: return x[99]" in text


def test_an_endless_answer_is_stopped(check):
    code, text = check("while True: pass", "", "--seconds", "0.5")
    assert code == 1
    assert "Cell 1 (while True: pass) was stopped" in text


def test_a_crash_is_reported(check):
    code, text = check("", "def standardize(x): os._exit(0)")
    assert code == 1
    assert "The check of `standardize` crashed" in text


def test_a_notebook_without_its_checks_or_content_gets_one_line(assignment, tmp_path):
    path = unpack_handout(assignment, tmp_path)
    (tmp_path / "elsewhere").mkdir()
    alone = path.rename(tmp_path / "elsewhere/alone.ipynb")
    assert "handout's folder" in run(alone.parent, "check", alone).stderr
    path.write_text('{"cells": [')
    assert "truncated" in run(tmp_path, "check", path).stderr
