import shutil
from pathlib import Path

import pytest

import autograder
from autograder.course.assignment import Assignment
from autograder.grading.grader import AssignmentGrader
from autograder.records import Cell, Submission
from autograder.sandbox.policy import Policy

EXAMPLE = Path(autograder.__file__).parent / "example"
TIGHT = (
    "\n[limits]\nquestion_seconds = 1.5\nstatement_seconds = 0.6\nmemory_mb = 300\ndisk_mb = 20\n"
)


@pytest.fixture(scope="module")
def grader(tmp_path_factory):
    """The example assignment, with limits that keep endless loops short."""
    course = shutil.copytree(EXAMPLE, tmp_path_factory.mktemp("engine") / "course")
    folder = course / "assignments" / "example"
    with (folder / "assignment.toml").open("a") as settings:
        settings.write(TIGHT)
    policy = Policy(preload=("pandas", "scipy.stats", "scipy.special"))
    with AssignmentGrader(Assignment.load(folder), policy) as grader:
        yield grader


@pytest.fixture(scope="module")
def grade(grader):
    """Grades cells, in which ANSWER stands for the solution."""
    answer = grader.assignment.solution.read_text()

    def grade(*cells, files={}):  # noqa: B006
        cells = [cell if isinstance(cell, Cell) else Cell("code", cell) for cell in cells]
        filled = tuple(Cell(cell.kind, cell.source.replace("ANSWER", answer)) for cell in cells)
        files = {name: text.replace("ANSWER", answer).encode() for name, text in files.items()}
        result = grader.grade(Submission(cells=filled, filename="work.ipynb", files=files))
        assert result.status == "graded", result.attention
        return result

    return grade


@pytest.fixture
def course(tmp_path):
    """Writes an assignment from its files' text."""

    def write(settings, solution, public, hidden="", **secrets):
        header = "import numpy as np\nimport pytest\nfrom autograder import check, expect\n"
        files = {
            "assignments/a/assignment.toml": f'title = "A"\n{settings}',
            "assignments/a/test_public.py": header + public,
            "solutions/a/solution.py": solution,
            "solutions/a/test_hidden.py": header + hidden,
            **{f"solutions/a/{name}.toml": text for name, text in secrets.items()},
        }
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)
        return Assignment.load(tmp_path / "assignments" / "a")

    return write
