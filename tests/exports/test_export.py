"""`autograder export` on a ready gradebook."""

import csv
import json

import pytest
from click.testing import CliRunner
from gradebook_samples import OUTLINE, graded
from intake_samples import write

from autograder.cli import main
from autograder.gradebook import Gradebook, Mark, Student
from autograder.intake.people import Person
from autograder.records import Result, Work

CANVAS = """Student,ID,SIS User ID,SIS Login ID,Section,Sums quiz (54),HW 2: Sums (55),Current Score
,,,,,,Manual Posting,
    Points Possible,,,,,5.00,15.00,(read only)
"Able, Al",41,001,al,A,4.00,,80
"Baker, Bo",42,002,bo,A,3.00,,60
"Clark, Cy",43,003,cy,A,2.00,9.00,40
"Dunn, Di",44,004,di,A,,,
"""
MOODLE = """Identifier,Full name,Grade,Maximum Grade,Last modified (grade),Feedback comments
Participant 41,Al Able,,15.00,-,
Participant 42,Bo Baker,,15.00,-,"Well
done"
Participant 43,Cy Clark,9.00,15.00,"Monday, 4 March 2030, 6:20 PM",
"""


def student(key, number):
    ids = {"canvas": f"4{number}", "moodle": f"4{number}", "sid": f"00{number}", "username": key}
    return Student(key=key, person=Person(key.title(), ids), source=f"class/{key}.ipynb")


@pytest.fixture
def book(tmp_path):
    with Gradebook.create(tmp_path / "out", OUTLINE) as book:
        book.save_result(student("al", 1), graded(4, 4.5), Work())
        book.save_result(student("bo", 2), graded(0, 0), Work())
        book.save_result(student("cy", 3), Result(status="unreadable"), Work())
        book.save_result(student("di", 4), Result(status="missing"))
        yield book


@pytest.fixture
def export(book, tmp_path):
    """The file's lines, or `None` after a refusal, and what the TA was told."""

    def export(format, sheet=None, *options):
        out = tmp_path / "upload.csv"
        out.unlink(missing_ok=True)
        roster = ["--roster", write(tmp_path / "sheet.csv", sheet)] if sheet else []
        arguments = ["export", book.folder, "--to", format, "--out", out, *roster, *options]
        run = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
        assert run.exit_code == (0 if out.exists() else 2)
        return out.read_text().splitlines() if out.exists() else None, run.output

    return export


def test_canvas_gets_one_column_and_only_the_graded(export):
    lines, told = export("canvas", CANVAS)
    assert lines == [
        "Student,ID,SIS User ID,SIS Login ID,Section,HW 2: Sums (55)",
        "    Points Possible,,,,,15.00",
        '"Able, Al",41,001,al,A,8.5',
        '"Baker, Bo",42,002,bo,A,0',
    ]
    assert "`unreadable` (1): cy" in told
    assert "`missing` (1): di" in told


def test_a_sheet_that_a_spreadsheet_saved_gives_the_same_file(export):
    saved = CANVAS.replace(",", ";").replace("; ", ", ").replace(".00", ",00").replace(";00", ";")
    assert export("canvas", saved.encode("utf-8-sig")) == export("canvas", CANVAS)


def test_canvas_gets_its_columns_in_its_own_order_and_spelling(export):
    sheet = "section,Sums (55),id,student\n,15,,Points Possible\nA,,41,Al\n"
    lines, _ = export("canvas", sheet)
    assert lines == ["Student,ID,Section,Sums (55)", "    Points Possible,,,15.00", "Al,41,A,8.5"]


def test_moodle_gets_its_worksheet_back_with_only_grades_changed(export):
    lines, _ = export("moodle", MOODLE)
    assert lines == MOODLE.replace("Able,", "Able,8.5").replace("Baker,", "Baker,0").splitlines()


def test_blackboard(export):
    sheet = (
        "Last Name\tFirst Name\tUsername\tAvailability\tTotal [Total Pts: up to 20 Score] |1\t"
        "Sums [Total Pts: 15 Score] |2\nAble\tAl\tal\tYes\t3\tNeeds Grading\nC\tCy\tcy\tYes\t1\t9\n"
    )
    lines, told = export("blackboard", sheet.encode("utf-16"))
    assert lines == [
        '"Last Name","First Name","Username","Sums [Total Pts: 15 Score] |2"',
        '"Able","Al","al","8.5"',
    ]
    assert "no single row of the sheet is theirs: bo" in told


def test_brightspace(export):
    column = "Sums Points Grade <Numeric MaxPoints:15 Weight:10>"
    sheet = f"OrgDefinedId,Quiz Points Grade,{column},End-of-Line Indicator\n#001,3,,#\n#003,2,,#\n"
    lines, _ = export("brightspace", sheet)
    assert lines == [f"OrgDefinedId,{column},End-of-Line Indicator", "#001,8.5,#"]


@pytest.mark.parametrize(
    ("format", "header", "row"),
    [
        ("canvas", "Student,ID,SIS User ID,SIS Login ID,Section,Sums", "Al,41,001,al,,8.5"),
        ("moodle", "Identifier,Full name,Last modified (grade),Grade", "Participant 41,Al,-,8.5"),
        ("blackboard", '"Username","Sums [Total Pts: 15 Score]"', '"al","8.5"'),
        (
            "brightspace",
            "OrgDefinedId,Username,Sums Points Grade,End-of-Line Indicator",
            "001,al,8.5,#",
        ),
    ],
)
def test_without_a_sheet_one_is_made_from_known_ids(export, format, header, row):
    lines, _ = export(format)
    assert (lines[0], lines[-2]) == (header, row)


def test_another_assignments_column_is_never_filled_unasked(export):
    sheet = CANVAS.replace("HW 2: Sums", "Homework 2")
    lines, told = export("canvas", sheet)
    assert lines[0].endswith(",Section,Sums")
    assert "Homework 2 (55)" in told
    assert export("canvas", sheet, "--column", "homework 2")[0][0].endswith(",Homework 2 (55)")
    assert "no grade column" in export("canvas", sheet, "--column", "Homework 3")[1]
    assert "Several columns fit" in export("canvas", CANVAS.replace("Sums quiz", "Lab 1 Sums"))[1]


def test_an_excused_student_stays_excused(export):
    lines, told = export("canvas", CANVAS.replace("4.00,,", "4.00,EX,"))
    assert [line.split(",")[2] for line in lines[2:]] == ["42"]
    assert "excused: al" in told


def test_another_maximum_is_pointed_out_or_scaled_to(export):
    sheet = CANVAS.replace("15.00", "30.00")
    lines, told = export("canvas", sheet)
    assert lines[2].endswith(",8.5")
    assert "--scale" in told
    assert export("canvas", sheet, "--scale")[0][2].endswith(",17")


def test_no_grade_is_written_that_moodle_would_skip(export, book):
    lines, told = export("moodle", MOODLE.replace("15.00", "5.00"))
    assert lines is None
    assert "Use --scale" in told
    book.adjust("al", 10, "Extra credit")
    assert export("moodle", MOODLE)[0][1].startswith("Participant 41,Al Able,15,")


def test_unmarked_answers_come_first_and_are_not_exported_as_zero(export, book):
    book.save_result(student("al", 1), graded(4, 4.5), Work(answers={"why": "Because."}))
    lines, told = export("canvas", CANVAS)
    assert "unmarked written answers" in told.splitlines()[0]
    assert not any("Able" in line for line in lines)
    assert export("canvas", CANVAS, "--partial")[0][2].endswith(",8.5")
    answer = book.standing("al").written["why"]
    book.save_mark("al", "why", Mark(answer_id=answer.answer_id, points=3), version=0)
    assert export("canvas", CANVAS)[0][2].endswith(",11.5")
    assert export("otter")[0][2] == "al.ipynb,4,4.5,3,11.5,0.7667,Completed"


def test_two_submissions_for_one_row_fill_neither(export, book):
    book.save_result(Student(key="al2", person=Person("al")), graded(), Work())
    lines, told = export("canvas", CANVAS)
    assert len(lines) == 3
    assert "same row: al, al2" in told


def test_a_group_graded_without_the_worksheet_reaches_its_members(export, book):
    book.save_result(Student(key="red", person=Person("Red", {"moodle": "7"})), graded(), Work())
    sheet = "Identifier,Full name,Group,Grade\nP 5,E,Red,\nP 6,F,Red,\nP 7,G,Blue,\n"
    assert export("moodle", sheet)[0][1:] == ["P 5,E,Red,10", "P 6,F,Red,10", "P 7,G,Blue,"]


def test_otter(export):
    assert export("otter")[0] == [
        "file,add,mean,total_points_earned,percent_correct,grading_status",
        "points-per-question,4,6,10,1,--",
        "al.ipynb,4,4.5,8.5,0.85,Completed",
        "bo.ipynb,0,0,0,0,Completed",
        "cy.ipynb,,,,,unreadable",
        "di.ipynb,,,,,missing",
    ]


def test_gradescope(export):
    results = json.loads("".join(export("gradescope")[0]))
    assert {key: result["score"] for key, result in results.items()} == {"al": 8.5, "bo": 0}


@pytest.mark.parametrize("format", ["canvas", "moodle", "blackboard", "brightspace", "otter"])
def test_no_cell_is_a_formula(export, book, format):
    person = Person("=1+1", {"username": "@SUM(1)", "sid": "+A1", "moodle": "9"})
    book.save_result(Student(key="-A1", person=person), graded(), Work())
    cells = [cell for row in csv.reader(export(format)[0]) for cell in row]
    assert any(cell.startswith("'") for cell in cells)
    assert not [cell for cell in cells if cell.strip("-") and cell[0] in "=+-@"]


def test_another_systems_sheet_only_lends_its_ids(export):
    assert export("blackboard", CANVAS)[0][0].startswith('"Username",')


def test_refusals(export, book, tmp_path):
    assert "No grade has a row" in export("moodle", MOODLE.replace("Participant 4", "P 9"))[1]
    sheet = str(tmp_path / "sheet.csv")
    assert "overwrite the roster" in export("canvas", CANVAS, "--out", sheet)[1]
    assert "another --out" in export("otter", None, "--out", f"{sheet}/upload.csv")[1]
    assert "overwrite" in export("otter", None, "--out", book.folder / "gradebook.sqlite")[1]
    assert export("nowhere")[1].count("\n") == 1
    with pytest.raises(KeyboardInterrupt), book.run("new checks"):
        raise KeyboardInterrupt
    assert "has not finished" in export("otter")[1]


def test_grades_that_moodle_would_skip_as_locked_are_not_counted(export):
    sheet = (
        "Identifier,Full name,Grade,Maximum Grade,Grade can be changed,Last modified (grade)\n"
        "Participant 41,Al Able,,15.00,No,-\nParticipant 42,Bo Baker,,15.00,Yes,-\n"
    )
    _, told = export("moodle", sheet)
    assert "download again: al." in told
    assert "Wrote 1 grade " in told
