"""A tiny course, and the real `grade` command."""

import csv
import subprocess
import sys

import pytest

SOLUTION = "def add(a, b):\n    return a + b\n\n\ndef double(a):\n    return 2 * a\n"
COURSE = {
    "assignments/sums/assignment.toml": """
title = "Sums"
[questions.add]
[questions.double]
[written.why]
prompt = "Why?"
points = 2
[limits]
question_seconds = 0.3
""",
    "assignments/sums/lesson.md": "# Sums\n",
    "assignments/sums/test_public.py": """
from autograder import check

@check("add", points=1)
def test_add(student):
    assert student.add(1, 2) == 3
""",
    "solutions/sums/solution.py": SOLUTION,
    "solutions/sums/test_hidden.py": """
from autograder import check

@check("double", points=2)
def test_double(student, reference):
    assert student.double(4) == reference.double(4)
""",
}


class Course:
    """A course folder with `class/` for submissions."""

    solution = SOLUTION

    def __init__(self, root):
        self.root = root
        for name, text in COURSE.items():
            self.write(name, text)

    def write(self, name, text):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_text(text)

    def start(self, *arguments, out="out", **options):
        command = [sys.executable, "-m", "autograder", "grade", "sums", *arguments, "--out", out]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.Popen(command, cwd=self.root, **pipes, **options)

    def grade(self, *arguments, code=0, **options):
        run = self.start(*arguments, **options)
        said, _ = run.communicate(timeout=120)
        assert run.returncode == code, said
        assert "Traceback" not in said
        return said

    def grades(self, out="out"):
        """Each student's total or, without one, their status."""
        with (self.root / out / "grades.csv").open(encoding="utf-8") as file:
            return {row["student"]: row["total"] or row["status"] for row in csv.DictReader(file)}


@pytest.fixture
def course(tmp_path):
    return Course(tmp_path / "course")
