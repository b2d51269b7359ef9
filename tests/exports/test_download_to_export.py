"""From each system's download, through the real `grade`, to the file that the system imports."""

import csv
import json
import shutil
import subprocess
import sys
from importlib.resources import files

import pytest
from click.testing import CliRunner
from intake_samples import notebook, write

from autograder.cli import main

EXAMPLE = files("autograder") / "example"
RIGHT = notebook((EXAMPLE / "solutions/example/solution.py").read_text())
WRONG = notebook("def spread(x):\n    return -1")
BROKEN = RIGHT[:100]


@pytest.fixture
def afternoon(tmp_path):
    """Grades a download, and gives the exported text and the automatic maximum."""

    def afternoon(format, download, sheet):
        course = shutil.copytree(EXAMPLE, tmp_path / "course")
        roster = ["--roster", str(write(tmp_path / "sheet.csv", sheet))]
        out, upload = tmp_path / "out", tmp_path / "upload"
        command = ["grade", "example", write(tmp_path / "download.zip", download), "--out", out]
        subprocess.run(
            [sys.executable, "-m", "autograder", *command, "--jobs", "1", *roster],
            cwd=course,
            check=True,
        )
        grades = list(csv.DictReader((out / "grades.csv").read_text("utf-8-sig").splitlines()))
        assert sorted(row["status"] for row in grades) == [
            "graded",
            "graded",
            "missing",
            "unreadable",
        ]
        export = ["export", str(out), "--to", format, "--out", str(upload), *roster]
        assert CliRunner().invoke(main, export).exit_code == 0
        return upload.read_text(), grades[0]["auto_max"]

    return afternoon


def column(text, key, grade):
    return {row[key]: row[grade] for row in csv.DictReader(text.splitlines())}


def test_canvas(afternoon):
    download = {
        "samplesam_4101_88001_hw-1.ipynb": RIGHT,
        "samplesam_LATE_4102_88002_hw.ipynb": WRONG,
        "casekim_4103_88003_hw.ipynb": BROKEN,
    }
    sheet = (
        'Student,ID,Section,Standard scores (55)\n"Sample, Sam",4102,A,\n"Sample, Sam",4101,A,\n'
        '"Case, Kim",4103,A,\n"Mock, Max",4104,A,3.00\n'
    )
    text, full = afternoon("canvas", download, sheet)
    assert column(text, "ID", "Standard scores (55)") == {"4101": full, "4102": "0"}


def test_moodle(afternoon):
    download = {
        "Red_3_assignsubmission_file/hw.ipynb": RIGHT,
        "Kim Case_4_assignsubmission_file/hw.ipynb": BROKEN,
    }
    sheet = (
        "Identifier,Full name,Group,Grade,Maximum Grade,Last modified (grade)\n"
        "Participant 1,Sam Sample,Red,,100.00,-\nParticipant 2,Tay Test,Red,,100.00,-\n"
        "Participant 3,Max Mock,,,100.00,-\nParticipant 4,Kim Case,,,100.00,-\n"
    )
    text, full = afternoon("moodle", download, sheet)
    assert text == sheet.replace("Red,", f"Red,{full}")


def test_blackboard(afternoon):
    download = {
        "HW 2_007_attempt_2030-03-04-09-00-00_hw.ipynb": WRONG,
        "HW 2_007_attempt_2030-03-04-18-00-00_hw.ipynb": RIGHT,
        "HW 2_tay_attempt_2030-03-04-09-00-00_hw.ipynb": RIGHT,
        "HW 2_tay_attempt_2030-03-04-18-00-00_hw.ipynb": WRONG,
        "HW 2_kim_attempt_2030-03-04-18-00-00_hw.ipynb": BROKEN,
    }
    sheet = "Username,HW 1 |1,HW 2 |2\n7,1,\ntay,1,\nkim,1,\nmax,1,\n"
    text, full = afternoon("blackboard", download, sheet)
    assert column(text, "Username", "HW 2 |2") == {"007": full, "tay": "0"}


def test_brightspace(afternoon):
    download = {
        "51-77 - Sam Sample - Mar 4, 2030 920 AM/hw.ipynb": WRONG,
        "51-77 - Sam Sample - Mar 4, 2030 620 PM/hw.ipynb": RIGHT,
        "52-77 - Tay Test - Mar 4, 2030 620 PM/hw.ipynb": WRONG,
        "53-77 - Kim Case - Mar 4, 2030 620 PM/hw.ipynb": BROKEN,
        "index.html": "<html>",
    }
    sheet = (
        "OrgDefinedId,Last Name,First Name,Example Points Grade,End-of-Line Indicator\n"
        "#01,Sample,Sam,,#\n#02,Test,Tay,,#\n#03,Case,Kim,,#\n#04,Mock,Max,,#\n"
    )
    text, full = afternoon("brightspace", download, sheet)
    assert column(text, "OrgDefinedId", "Example Points Grade") == {"#01": full, "#02": "0"}


def test_gradescope(afternoon):
    work = {"sam": RIGHT, "tay": WRONG, "kim": BROKEN}
    download = {f"export/submission_{n}/hw.ipynb": file for n, file in enumerate(work.values())}
    download["export/submission_metadata.yml"] = "".join(
        f"submission_{n}:\n  :submitters:\n  - :name: Sam\n    :email: {who}@example.edu\n"
        for n, who in enumerate(work)
    )
    sheet = "Name,Email\n" + "".join(f"Sam,{who}@example.edu\n" for who in [*work, "max"])
    text, full = afternoon("gradescope", download, sheet)
    scores = {key: result["score"] for key, result in json.loads(text).items()}
    assert scores == {"sam@example.edu": float(full), "tay@example.edu": 0}
