"""Marks, adjustments and regrades, through a real SQLite file."""

import math
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from gradebook_samples import OUTLINE, graded
from msgspec.structs import replace

from autograder.errors import UsageError
from autograder.gradebook import Conflict, Gradebook, Mark, RubricItem, Student
from autograder.intake.people import Person
from autograder.records import Result, Work

ADA = Student(key="ada")


@pytest.fixture
def book(tmp_path):
    with Gradebook.create(tmp_path, OUTLINE) as book:
        with book.run("first"):
            book.save_result(ADA, graded(add=1), Work(answers={"why": "Because."}))
        yield book


def mark(book, key="ada", **fields):
    seen = book.standing(key).written["why"]
    book.save_mark(key, "why", Mark(answer_id=seen.answer_id, **fields), version=seen.version)


def test_an_answer_waits_for_a_mark_and_a_blank_does_not(book):
    book.save_result(Student(key="bob"), graded(), Work())
    assert book.mark_states("why") == {"ada": "unmarked", "bob": "blank"}
    assert [(one.unmarked, one.total) for one in book.standings()] == [(["why"], 7), ([], 10)]


def test_changing_a_rubric_item_changes_the_marks_that_use_it(book):
    item = book.save_item(RubricItem("why", "Vague", -1))
    mark(book, points=5, items=(item.id, item.id))
    assert book.standing("ada").total == 11
    item = book.save_item(replace(item, points=-9))
    assert book.standing("ada").total == 7
    book.remove_item(item)
    assert book.standing("ada").total == 12
    assert book.save_item(RubricItem("why", "New", -2)).id != item.id


def test_a_stale_tab_overwrites_nothing(book):
    item = book.save_item(RubricItem("why", "Good", 2))
    book.save_item(replace(item, points=3))
    mark(book, items=(item.id,))
    book.save_mark("ada", "why", None, version=1)
    for stale in (
        lambda: book.save_item(replace(item, points=1)),
        lambda: book.remove_item(item),
        lambda: book.save_mark("ada", "why", Mark(answer_id="", points=1), version=0),
        lambda: mark(book, items=(99,)),
    ):
        with pytest.raises(Conflict):
            stale()
    assert (book.rubric()[0].points, book.mark_states("why")) == (3, {"ada": "unmarked"})


def test_of_many_saving_at_once_one_wins(book):
    def save(points):
        with Gradebook.open(book.folder) as tab:
            try:
                tab.save_mark("ada", "why", Mark(answer_id="", points=points), version=0)
            except Conflict:
                return None
            return points

    with ThreadPoolExecutor(5) as pool:
        [winner] = filter(None, pool.map(save, range(1, 6)))
    assert book.standing("ada").written_score == winner


def test_a_regrade_keeps_the_mark_and_flags_a_changed_answer(book):
    mark(book, points=3, comment="Fine")
    book.save_result(ADA, Result(status="error"))
    assert book.standing("ada").total is None
    book.save_result(ADA, graded(), Work(answers={"why": " Because.\r\n"}))
    assert (book.standing("ada").total, book.standing("ada").attention) == (13, ())
    book.save_result(ADA, graded(), Work(answers={"why": "Since."}))
    standing = book.standing("ada")
    assert (standing.total, standing.unmarked) == (13, ["why"])
    assert "changed since it was marked" in standing.attention[0]
    assert standing.written["why"].mark.comment == "Fine"


def test_a_mark_goes_to_the_whole_team(book):
    for key in ("bob", "cy"):
        book.save_result(Student(key=key, team="t"), graded(), Work(answers={"why": "So."}))
    mark(book, "bob", points=2)
    assert [one.written_score for one in book.standings()] == [0, 2, 2]


def test_a_mended_check_does_not_pay_an_adjustment_twice(book):
    book.adjust("ada", 3, "The check was wrong", "add")
    assert book.standing("ada").total == 10
    book.save_result(ADA, graded())
    assert book.standing("ada").total == 10
    assert "since it was adjusted" in book.standing("ada").attention[0]


def test_adjustments_can_be_removed_and_never_make_a_total_negative(book):
    book.adjust("ada", -50, "Copied")
    [adjustment] = book.standing("ada").adjustments
    assert book.standing("ada").total == 0
    book.remove_adjustment("ada", adjustment.id)
    assert book.standing("ada").total == 7
    assert "Copied" in book.history("ada")[-2].what


def test_a_dropped_question_gives_full_points_on_the_assignments_scale(book):
    book.drop("add", "Ambiguous")
    book.drop("why", "Not taught")
    assert (book.standing("ada").auto_score, book.standing("ada").total) == (10, 15)
    book.drop("why", None)
    Gradebook.create(book.folder, replace(OUTLINE, max_score=100)).close()
    book.save_result(ADA, replace(graded(add=1, mean=3), score=40))
    assert book.standing("ada").total == 70


@pytest.mark.parametrize(
    "call",
    [
        lambda book: book.adjust("ada", math.nan, "reason"),
        lambda book: book.adjust("ada", math.inf, "reason"),
        lambda book: book.adjust("ada", 1, " "),
        lambda book: book.adjust("ada", 1, "x" * 30_000),
        lambda book: book.adjust("nobody", 1, "reason"),
        lambda book: book.adjust("ada", 1, "reason", "why"),
        lambda book: book.drop("nothing", "reason"),
        lambda book: book.save_item(RubricItem("add", "text", 1)),
        lambda book: book.save_mark("nobody", "why", None, version=0),
    ],
)
def test_bad_input_changes_nothing(book, call):
    before = book.revision
    with pytest.raises(UsageError):
        call(book)
    assert book.revision == before


def test_changes_span_an_interrupted_run_and_its_rerun(book):
    with pytest.raises(KeyboardInterrupt), book.run("second"):
        book.save_result(Student(key="bob"), graded())
        raise KeyboardInterrupt
    assert book.unfinished
    assert "Grade it again" in book.standing("ada").attention[0]
    with book.run("second"):
        book.save_result(ADA, graded(add=2))
    assert [str(change) for change in book.changes()] == ["7 to 8 (add 1 to 2)", "new: 10"]
    with book.run("second"):
        book.save_result(ADA, graded(add=2))
    assert list(book.changes()) == []


def test_whatever_a_student_can_put_in_a_result_is_read_back(book):
    odd = replace(graded(), notes=("a\ud800\0b",), metrics={"loss": math.nan, "accuracy": 1})
    book.save_result(ADA, odd, Work(code="\udcff", answers={"why": "\ud800"}, figures=(b"\xff",)))
    assert (book.result("ada").notes, book.result("ada").metrics) == (("a?\0b",), {"accuracy": 1})
    assert book.work("ada") == Work(code="?", answers={"why": "?"}, figures=(b"\xff",))
    book.save_result(ADA, graded(add=math.nan))
    assert book.standing("ada").result.status == "error"


def test_a_student_is_found_by_id_or_name_but_never_guessed(book):
    for key in ("007", "008"):
        book.save_student(Student(key=key, person=Person("Sam Sample", {"username": f"s{key}"})))
    assert book.find("S007") == "007"
    with pytest.raises(UsageError, match="007 or 008"):
        book.find("sam sample")


def test_foreign_files_are_refused(book, tmp_path):
    with pytest.raises(UsageError, match="holds the grades of `sums`"):
        Gradebook.create(tmp_path, replace(OUTLINE, name="other"))
    with pytest.raises(UsageError, match="no gradebook"):
        Gradebook.open(tmp_path / "elsewhere")
    with closing(sqlite3.connect(tmp_path / "gradebook.sqlite")) as connection:
        connection.execute("PRAGMA user_version = 99")
    with pytest.raises(UsageError, match="newer"):
        Gradebook.open(tmp_path)
    (tmp_path / "broken").mkdir()
    (tmp_path / "broken/gradebook.sqlite").write_text("student,score\n" * 50)
    with pytest.raises(UsageError, match="not a database"):
        Gradebook.open(tmp_path / "broken")
