"""`autograder gradebook`, and the files that it keeps in line."""

import csv
import io
import json
from datetime import datetime

import pytest
from click.testing import CliRunner
from gradebook_samples import OUTLINE, graded
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.batch.publish import publish
from autograder.cli import main
from autograder.gradebook import Gradebook, Student
from autograder.gradebook.sheet import inert
from autograder.intake.people import Person
from autograder.records import Result, Work


@pytest.fixture
def out(tmp_path):
    with Gradebook.create(tmp_path, OUTLINE) as book:
        ada = Student(key="ada", person=Person("=1+1"), submitted_at=datetime(2027, 3, 3, 9))
        book.save_result(ada, graded(add=2), Work(answers={"why": "So."}))
        book.save_result(Student(key="bob", late=True), graded(), Work())
        book.save_result(Student(key="cy"), Result(status="error", attention=("Our fault",)))
        book.save_student(Student(key="dee"))
        publish(book)
    return tmp_path


def run(command, out, *arguments, code=0):
    result = CliRunner().invoke(main, ["gradebook", command, str(out), *arguments])
    assert result.exit_code == code, result.output
    return result.output


def rows(out):
    with (out / "grades.csv").open(encoding="utf-8", newline="") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


def total(out, key):
    """From grades.csv, which results.json must agree with."""
    document = json.loads((out / "students" / key / "results.json").read_text())
    assert document["score"] == float(rows(out)[key]["total"])
    assert sum(test["score"] for test in document["tests"]) == pytest.approx(document["score"])
    return document["score"]


def test_only_the_graded_have_scores(out):
    columns = ["name", "status", "auto_score", "auto_max", "total", "add", "why", "unmarked"]
    assert [[row[column] for column in columns] for row in rows(out).values()] == [
        ["'=1+1", "graded", "8", "10", "8", "2", "", "why"],
        ["", "graded", "10", "10", "10", "4", "0", ""],
        ["", "error", "", "10", "", "", "", ""],
        ["", "missing", "", "10", "", "", "", ""],
    ]


def test_late_policy_extension_and_a_time_given_by_staff(out):
    said = run("late", out, "--due", "2027-03-01", "--zone", "Asia/Tokyo", "--per-day", "10")
    assert "ada: 8 to 6.4" in said
    assert (total(out, "ada"), total(out, "bob")) == (6.4, 10)
    assert "gives no time" in (out / "report.html").read_text()
    run("extend", out, "ada", "2027-03-02", "--reason", "In hospital")
    run("submitted", out, "bob", "2027-03-02 00:10")
    assert (total(out, "ada"), total(out, "bob")) == (7.2, 9)
    assert "In hospital" in run("history", out, "ada")
    assert "In hospital" not in (out / "students/ada/feedback.html").read_text()
    run("late", out, "--undo")
    assert total(out, "ada") == 8


def test_drop_and_adjust(out):
    run("drop", out, "add", "--reason", "It was <ambiguous>")
    run("adjust", out, "ada", "-1.5", "--reason", "No docstring")
    assert (total(out, "ada"), rows(out)["ada"]["add"], rows(out)["cy"]["add"]) == (8.5, "4", "")
    assert "No docstring" in (out / "students/ada/feedback.html").read_text()
    run("drop", out, "add", "--undo")
    run("adjust", out, "ada", "--undo", "1")
    assert total(out, "ada") == 8


@pytest.mark.parametrize(
    "call",
    [
        ["drop", "add"],
        ["adjust", "cy", "1", "--reason", "r"],
        ["adjust", "ada"],
        ["extend", "nobody", "2027-03-01"],
        ["extend", "ada", "1/3/2027"],
        ["late", "--due", "2027-03-01"],
    ],
)
def test_a_wrong_call_gets_one_line(out, call):
    assert len(run(call[0], out, *call[1:], code=2).splitlines()) == 1


def test_only_stale_or_damaged_files_are_written_again(out):
    def written_by(action):
        files = [path for path in out.rglob("*") if path.suffix in (".csv", ".html", ".json")]
        before = {path: path.stat().st_mtime_ns for path in files}
        with Gradebook.open(out) as book:
            action(book)
            publish(book)
        changed = (path for path in files if path.stat().st_mtime_ns != before[path])
        return {path.relative_to(out).parts[-2:][0] for path in changed}

    assert written_by(lambda book: None) == set()
    assert written_by(lambda book: (out / "students/bob/feedback.html").unlink()) == {"bob"}
    assert written_by(lambda book: (out / "grades.csv").write_text("")) == {"grades.csv"}
    assert written_by(lambda book: book.adjust("ada", 1, "r")) == {
        "ada",
        "grades.csv",
        "report.html",
    }
    assert total(out, "ada") == 9


@settings(derandomize=True, database=None, deadline=None)
@given(st.text(' \t\r\n;,"=+-@a1', max_size=8), st.sampled_from(",;\t"))
def test_no_cell_is_a_formula_whichever_separator_it_is_opened_with(text, separator):
    file = io.StringIO(newline="")
    csv.writer(file).writerow(["x", inert(text)])
    for row in csv.reader(io.StringIO(file.getvalue(), newline=""), delimiter=separator):
        for cell in row:
            if cell.lstrip().startswith(tuple("=+-@")):
                assert cell.strip("+-1,") == "" and "1" in cell


def test_removed_students_leave_the_outputs_and_keep_what_staff_decided(out):
    run("adjust", out, "bob", "-1", "--reason", "Copied the example")
    run("remove", out, code=2)
    run("remove", out, "bob", "nobody", code=2)
    assert "dee" in run("remove", out, "bob", "--missing")
    assert list(rows(out)) == sorted(path.name for path in (out / "students").iterdir())
    assert list(rows(out)) == ["ada", "cy"]
    with Gradebook.open(out) as book:
        book.save_result(Student(key="bob"), graded(), Work())
        assert book.standing("bob").adjustment == -1


def test_a_typed_time_does_not_outlive_a_new_attempt(out):
    with Gradebook.open(out) as book:
        student = Student(key="jn", person=Person("Núñez, José"), order=1)
        book.save_result(student, graded(), Work())
        run("submitted", out, "jose nunez", "2027-03-01 10:00")
        assert book.standing("jn").student.submitted_at
        book.save_result(Student(key="jn", order=2, late=True), graded(), Work())
        assert book.standing("jn").student.submitted_at is None
