"""Real Otter runs the bundle."""

import json
import subprocess
import sys

import pytest
from gradescope_samples import RIGHT, WRONG, bundle, example, notebook
from otter.api import grade_submission

from autograder.course.files import zip_bytes
from autograder.errors import GraderFault


def command(folder, program, *arguments):
    start = f"from {program}.cli import {'cli' if program == 'otter' else 'main'} as go; go()"
    subprocess.run([sys.executable, "-c", start, *arguments], cwd=folder, check=True)


def test_otter_run_writes_what_grade_does_and_runs_nothing_itself(tmp_path):
    assignment, escaped = example(tmp_path / "course"), tmp_path / "escaped"
    escape = f"open({str(escaped)!r}, 'w')"
    upload = {
        "hw.ipynb": notebook(assignment, f"{WRONG}\n{escape}"),
        "ipykernel_launcher.py": escape.encode(),
        ".OTTER_LOG": f"cbuiltins\nopen\n(V{escaped}\nVw\ntR.".encode(),
    }
    (tmp_path / "sam.zip").write_bytes(zip_bytes(upload))
    (tmp_path / "bundle.zip").write_bytes(bundle(assignment))
    command(tmp_path, "otter", "run", "-a", "bundle.zip", "sam.zip")
    command(tmp_path, "autograder", "grade", assignment.folder, "sam.zip", "--out", "out")
    results = json.loads((tmp_path / "results.json").read_text())
    assert results == json.loads((tmp_path / "out/students/sam/results.json").read_text())
    assert results["score"] == 4
    assert not escaped.exists()


def test_otters_api_gives_scores_by_question_and_none_after_our_fault(tmp_path):
    assignment, zip_path = example(tmp_path / "course"), tmp_path / "bundle.zip"
    (tmp_path / "sam.py").write_text(WRONG)
    zip_path.write_bytes(bundle(assignment))
    results = grade_submission(str(tmp_path / "sam.py"), str(zip_path), quiet=True)
    assert (results.total, results.possible, results.get_score("standardize")) == (4, 7, 1)
    assert not results.passed_all_public

    assignment.solution.write_text(RIGHT.replace("np.zeros", "np.ones"))
    zip_path.write_bytes(bundle(assignment))
    with pytest.raises(GraderFault, match="the solution fails"):
        grade_submission(str(tmp_path / "sam.py"), str(zip_path), quiet=True)
