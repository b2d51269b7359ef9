"""`autograder grade`, run as a TA runs it."""

import resource
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from click.testing import CliRunner

from autograder.cli import main
from autograder.gradebook import Gradebook, Mark

HALF = "def add(a, b):\n    return a + b\n"
ROSTER = "Name,SID,Email\nAda Sample,001,ada@example.edu\nBob Sample,002,bob@example.edu\n"


def test_a_rerun_grades_only_what_changed_and_keeps_the_rest(course):
    course.write("class/ada.py", course.solution)
    course.write("class/bob.py", HALF)
    course.write("class/cy.ipynb", '{"cells": [')
    assert "Graded now: 3" in course.grade("class")
    assert course.grades() == {"ada": "3", "bob": "1", "cy": "unreadable"}

    page = course.root / "out/students/ada/feedback.html"
    text = page.read_text()
    page.unlink()
    assert "Graded now: none" in course.grade("class")
    assert page.read_text() == text

    course.write("class/bob.py", course.solution)
    course.write("late/dee.py", HALF)
    said = course.grade("class/ada.py", "class/bob.py", "late/dee.py")
    assert "Graded now: 2" in said
    assert "bob: 1 to 3 (double 0 to 2)" in said
    assert course.grades() == {"ada": "3", "bob": "3", "cy": "unreadable", "dee": "1"}


def test_a_broken_check_is_nobodys_zero_and_is_tried_again(course):
    course.write("class/ada.py", course.solution)
    course.write("solutions/sums/solution.py", course.solution.replace("a + b", "a - b"))
    for _ in range(2):
        assert "Graded now: 1" in course.grade("class", code=1)
    assert course.grades() == {"ada": "error"}
    course.write("solutions/sums/solution.py", course.solution)
    assert "ada: error to 3" in course.grade("class")


def test_two_runs_at_once_grade_everyone_once(course):
    for number in range(6):
        course.write(f"class/s{number}.py", course.solution)
    runs = [course.start("class") for _ in range(2)]
    said = "".join(run.communicate(timeout=120)[0] for run in runs)
    assert [run.returncode for run in runs] == [0, 0]
    assert "Graded now: 6" in said and "Graded now: none" in said
    assert list(course.grades().values()) == ["3"] * 6


def test_a_run_that_cannot_write_any_more_is_finished_by_the_next(course):
    for number in range(20):
        course.write(f"class/s{number}.py", course.solution)

    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (400_000, 400_000))

    assert "saved before is safe" in course.grade(
        "class", "--trusted", code=1, preexec_fn=limit_files
    )
    with Gradebook.open(course.root / "out") as book:
        saved = len(book.keys())
    assert 0 < saved < 20
    assert f"Graded now: {20 - saved}" in course.grade("class", "--trusted")
    assert list(course.grades().values()) == ["3"] * 20


def test_killing_every_child_process_costs_nobody_a_grade(course):
    for number in range(5):
        course.write(f"class/s{number}.py", course.solution + "import time\ntime.sleep(0.2)\n")
    run = course.start("class", "--jobs", "1")
    while run.poll() is None and not (course.root / "out/students").exists():
        time.sleep(0.01)
    for child in psutil.Process(run.pid).children():
        child.kill()
    said, _ = run.communicate(timeout=120)
    assert list(course.grades().values()) == ["3"] * 5, said


def test_nobody_is_listed_twice_when_work_comes_in_parts(course):
    course.write("roster.csv", ROSTER)
    course.write("001.py", course.solution)
    course.write("002.py", HALF)
    course.grade("001.py", "--roster", "roster.csv")
    assert course.grades() == {"001": "3", "002": "missing"}
    with Gradebook.open(course.root / "out") as book:
        book.adjust("001", 1, "Elegant")
    (course.root / "002.py").rename(course.root / "bob.py")
    course.write("eve.py", HALF)
    assert "Not on the roster:\n  eve" in course.grade("bob.py", "eve.py", "--roster", "roster.csv")
    assert course.grades() == {"001": "4", "bob": "1", "eve": "1"}
    assert "matches nobody" in (course.root / "out/report.html").read_text()
    assert not (course.root / "out/students/002").exists()


@pytest.mark.parametrize(
    "call",
    [
        ["nothing", "ada.py"],
        ["nothing.zip", "ada.py"],
        ["sums", "nobody.py"],
        ["sums", "ada.py", "--jobs", "0"],
        ["sums", "ada.py", "--out", "ada.py/out"],
        ["sums", "ada.py", "--out", "lms"],
    ],
)
def test_a_wrong_call_gets_one_line_and_writes_nothing(course, monkeypatch, call):
    course.write("ada.py", course.solution)
    course.write("lms/grades.csv", ROSTER)
    monkeypatch.chdir(course.root)
    result = CliRunner().invoke(main, ["grade", *call])
    assert (result.exit_code, len(result.output.splitlines())) == (2, 1), result.output
    assert not (course.root / "grades").exists()


def test_a_class_endures_kills(course):
    # Ordinary work takes a moment, so that each kill finds some of it unfinished.
    course.write("solutions/sums/solution.py", course.solution + "import time\ntime.sleep(0.1)\n")
    script = Path(__file__).parents[2] / "benchmarks/endurance.py"
    command = [sys.executable, script, "sums", "--size", "29"]
    run = subprocess.run(command, cwd=course.root, capture_output=True, text=True, timeout=300)
    assert run.returncode == 0, run.stdout + run.stderr


def test_a_plain_assert_shows_what_came_back(course):
    course.write("class/ada.py", HALF.replace("a + b", "a - b"))
    course.grade("class")
    page = (course.root / "out/students/ada/feedback.html").read_text()
    assert "The last value from your code was -1." in page


def test_another_assignments_download_does_not_replace_the_grades(course):
    for name in "ada", "bob", "cy":
        course.write(f"class/{name}.py", course.solution)
        course.write(f"other/{name}.py", "def mean(x):\n    return 0\n")
    course.grade("class")
    assert "look like another assignment's" in course.grade("other", code=2)
    assert set(course.grades().values()) == {"3"}
    assert "ada: This looks like work for another assignment" in course.grade("other/ada.py")


@pytest.mark.parametrize("roster", [[], ["--roster", "gradebook.csv"]], ids=["none", "no groups"])
def test_groups_outlast_the_roster_that_named_them(course, roster):
    course.write("groups.csv", "name,canvas_user_id,group_name\nAda,41,Team A\nBob,42,Team A\n")
    course.write("gradebook.csv", "Student,ID,Section\nAda,41,X\nBob,42,X\n")
    course.write("first/teama_41_9001_hw.py", HALF)
    course.write("second/teama_42_9002_hw.py", course.solution)
    course.grade("first")
    with Gradebook.open(course.root / "out") as book:
        book.save_mark("teama_41", "why", Mark(answer_id="", points=2), version=0)
    course.grade("first", "--roster", "groups.csv")
    assert course.grades() == {"ada_41": "3", "bob_42": "3"}
    course.grade("second", *roster)
    assert course.grades() == {"ada_41": "5", "bob_42": "5"}


def test_emailed_work_takes_the_row_of_a_missing_student(course):
    course.write("gradebook.csv", "Student,ID,Section\nAda,41,X\nBob,42,X\n")
    course.write("class/ada_41_9001_hw.py", HALF)
    course.write("bob_42.py", course.solution)
    course.grade("class", "--roster", "gradebook.csv")
    assert course.grades() == {"ada_41": "1", "bob_42": "missing"}
    course.grade("class", "bob_42.py", "--roster", "gradebook.csv")
    assert course.grades() == {"ada_41": "1", "bob_42": "3"}


def test_changing_groups_moves_neither_marks_nor_grades_to_others(course):
    def grade(cy):
        rows = f"Ada,Red\nBob,Blue\nCy,{cy}\n"
        course.write("groups.csv", f"Username,Group\n{rows}")
        course.grade("class", "--roster", "groups.csv")
        return course.grades()

    for team in "Red", "Blue":
        answer = f"# Written question why\n# As {team} sees it.\n{course.solution}"
        course.write(f"class/HW_{team}_attempt_2030-03-04-09-00-00_hw.py", answer)
    course.grade("class")
    with Gradebook.open(course.root / "out") as book:
        read = book.standing("Red").written["why"].answer_id
        book.save_mark("Red", "why", Mark(answer_id=read, points=2), version=0)
    assert grade(cy="Red") == {"Ada": "5", "Bob": "3", "Cy": "5"}
    assert grade(cy="Blue")["Bob"] == "3"
    assert grade(cy="") == {"Ada": "5", "Bob": "3", "Cy": "missing"}


def test_an_old_download_does_not_undo_a_resubmission(course):
    course.write("old/ada_41_9001_hw.py", HALF)
    course.write("new/ada_41_9002_hw.py", course.solution)
    course.grade("new")
    assert "Kept a later attempt" in course.grade("old")
    assert course.grades() == {"ada_41": "3"}


def test_a_namesake_takes_over_no_row(course):
    for day, code in ("mon", HALF), ("tue", course.solution):
        course.write(f"{day}/sam.py", code)
    course.grade("mon/sam.py")
    with Gradebook.open(course.root / "out") as book:
        book.adjust("sam", 0.5, "Neat")
    course.grade("mon/sam.py", "tue/sam.py")
    assert course.grades() == {"sam (mon_sam.py)": "1.5", "sam (tue_sam.py)": "3"}
