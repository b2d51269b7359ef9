import math
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from synthetic_class import OUTLINE, write_class

from autograder.gradebook import Gradebook, Mark, RubricItem, Student
from autograder.records import CheckResult, Curves, QuestionResult, Result
from autograder.reports import chart
from autograder.reports.feedback import render_feedback


@pytest.fixture
def book(tmp_path):
    write_class(tmp_path, 8)
    with Gradebook.open(tmp_path) as book:
        yield book


def words(book, key):
    page = render_feedback(OUTLINE, book.standing(key))
    return " ".join(re.sub(r"<[^>]*>", " ", page.partition("<main>")[2]).split())


def test_it_leads_with_what_to_mend_and_holds_nothing_for_staff(book):
    passed = CheckResult(title="Fine", points=8, outcome="passed", staff_detail="SECRET")
    failed = CheckResult(
        title="Converges",
        points=8,
        outcome="failed",
        hidden=True,
        message="The loss rises.",
        staff_detail="SECRET",
        curves=Curves("loss", (0, 5, 10), (1, 9, None), (1, 0.5, 0.2)),
    )
    questions = (
        QuestionResult(id="loss", score=8, max_score=8, checks=(passed,), note="With our predict."),
        QuestionResult(
            id="train",
            score=0,
            max_score=8,
            checks=(failed,),
            diagnosis="Sign.",
            behaviour="SECRET",
        ),
    )
    result = Result(
        status="graded", score=8, questions=questions, notes=("Cell 3",), attention=("SECRET",)
    )
    book.save_result(Student(key="a"), result)
    page = render_feedback(OUTLINE, book.standing("a"))
    assert "SECRET" not in page
    order = ["Cell 3", "Sign.", "The loss rises.", "<svg", "At step 10", "With our predict."]
    assert sorted(order, key=page.index) == order


def test_every_check_is_there_however_many_fail(book):
    outcomes = ["failed"] * 6 + ["passed", "skipped", "not_attempted"]
    checks = tuple(
        CheckResult(title=f"`a<{n}`", points=1, outcome=outcome, message=f"Message {n}")
        for n, outcome in enumerate(outcomes)
    )
    question = QuestionResult(id="train", score=1, max_score=9, checks=checks)
    book.save_result(Student(key="a"), Result(status="graded", score=1, questions=(question,)))
    text = words(book, "a")
    for n, outcome in enumerate(outcomes):
        assert text.count(f"a&lt;{n} {int(outcome == 'passed')} / 1 Message {n}") == 1


def test_it_explains_every_part_of_the_total(book):
    item = book.save_item(RubricItem("step_size", "No condition given", -1.5))
    answer_id = book.standing("s0007").written["step_size"].answer_id
    mark = Mark(answer_id=answer_id, points=4, items=(item.id,), comment="Nearly.")
    book.save_mark("s0007", "step_size", mark, version=0)
    book.adjust("s0007", -2.5, "Edited the data")
    book.drop("loss", "Its check was wrong")
    text = words(book, "s0007")
    assert "step_size 2.5 / 4 No condition given -1.5 Nearly." in text
    assert "Not marked yet." in text and "not final" in text
    assert "-2.5 on the total: Edited the data" in text
    assert "full marks for loss: Its check was wrong" in text
    assert "2 days late -8 Total 32 / 46" in text


@pytest.mark.parametrize(
    ("status", "told"),
    [("error", "our fault"), ("missing", "no submission"), ("unreadable", "could not be read")],
)
def test_no_score_is_not_shown_as_zero(book, status, told):
    book.save_result(Student(key="a"), Result(status=status, attention=("SECRET",)))
    text = words(book, "a")
    assert told in text
    assert not re.search(r"\d|SECRET", text)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.none() | st.floats(), max_size=6), st.lists(st.floats(), max_size=6))
def test_any_curve_stays_inside_its_chart(student, expected):
    drawn = chart.lay_out(Curves("loss", tuple(range(6)), tuple(student), tuple(expected)))
    finite = [value for value in student + expected if value is not None and math.isfinite(value)]
    points = re.findall(r"[ML]([^,]+),([^hML]+)", drawn.student + drawn.expected) if drawn else []
    assert len(points) == len(finite)
    for x, y in points:
        assert chart.LEFT <= float(x) <= chart.RIGHT and chart.TOP <= float(y) <= chart.BOTTOM
