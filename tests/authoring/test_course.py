"""This repository's own assignments, from the handout to the grade."""

import csv
import re
import shlex
import subprocess
import sys

import pytest
from courses import COURSE, REPOSITORY, execute, read_notebook, run, shown, unpack_handout

from autograder.authoring.handout import stale_files
from autograder.authoring.leaks import refuse_leaks
from autograder.course.solution import read_solution


@pytest.mark.parametrize("assignment", COURSE, ids=lambda assignment: assignment.name)
def test_template_is_fresh_and_gives_nothing_away(assignment):
    assert stale_files(assignment) == [], "Run `autograder build`."
    refuse_leaks(assignment)


def test_every_handout_installs_runs_exports_and_earns_full_marks(tmp_path):
    """One test, as the assignments share a virtual environment."""
    assert len(COURSE) >= 6
    uv, python = [sys.executable, "-m", "uv", "--quiet"], tmp_path / "venv/bin/python"
    subprocess.run([*uv, "venv", "--python", sys.executable, tmp_path / "venv"], check=True)
    for assignment in COURSE:
        path = unpack_handout(assignment, tmp_path, read_solution(assignment))
        [install] = re.findall(r"python -m (pip .*)", path.with_name("README.md").read_text())
        # `--exact` removes whatever only an earlier handout asked for.
        command = [*uv, *shlex.split(install), "--exact", "--python", python]
        subprocess.run(command, cwd=path.parent, check=True)

        keep_bytecode = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPATH": ""}
        cells = execute(read_notebook(path), path.parent, python, keep_bytecode)
        troubles = [
            (assignment.name, cell.source, shown(cell))
            for cell in cells
            if any(output.output_type == "error" for output in cell.outputs)
        ]
        assert not troubles
        checks = [shown(cell) for cell in cells if cell.source.startswith("grader.check")]
        assert len(checks) == len(assignment.settings.questions)
        assert [text for text in checks if not text.endswith("passed. Hidden checks remain.")] == []

        [exported] = path.parent.glob("*.zip")
        out = tmp_path / "grades" / assignment.name
        assert run(REPOSITORY, "grade", assignment.name, exported, "--out", out).exit_code == 0
        [row] = csv.DictReader((out / "grades.csv").read_text("utf-8-sig").splitlines())
        assert (row["status"], row["auto_score"]) == ("graded", row["auto_max"])
