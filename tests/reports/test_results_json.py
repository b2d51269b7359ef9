"""What Gradescope shows, and when."""

import json
import math

import pytest
from gradebook_samples import OUTLINE
from msgspec.structs import replace

from autograder.course.settings import Gradescope, Leaderboard
from autograder.records import CheckResult, QuestionResult, Result
from autograder.reports.results_json import results_json

PUBLIC = CheckResult(title="Small numbers", points=1, outcome="passed")
HIDDEN = CheckResult(title="Large numbers", points=3, outcome="passed", hidden=True)


def result(*checks, **fields):
    score = sum(check.points for check in checks if check.outcome == "passed")
    question = QuestionResult(id="add", score=score, max_score=4, checks=checks, **fields)
    return Result(status="graded", score=score, questions=(question,))


def seen_at_once(result):
    document = results_json(OUTLINE, result)
    return document["output"], [t for t in document["tests"] if t["visibility"] == "visible"]


def test_what_is_visible_does_not_depend_on_hidden_checks():
    failed = replace(HIDDEN, outcome="failed", message="Overflow")
    wrong = result(failed, failed, PUBLIC, diagnosis="You use int8.", note="Slow")
    assert seen_at_once(wrong) == seen_at_once(result(HIDDEN, PUBLIC))
    assert seen_at_once(wrong) == seen_at_once(result(HIDDEN, PUBLIC, note="Slow"))
    assert "1 of 1 passed, 1 of 1 points" in seen_at_once(wrong)[0]
    assert results_json(OUTLINE, wrong)["tests"][-1]["output"] == "You use int8.\nSlow"


def test_a_public_failure_is_diagnosed_at_once():
    wrong = result(replace(PUBLIC, outcome="failed"), HIDDEN, diagnosis="You subtract.")
    assert seen_at_once(wrong)[1][-1]["output"] == "You subtract."


def test_settings_and_checks_choose_when_hidden_checks_show():
    checks = result(PUBLIC, HIDDEN, replace(HIDDEN, visibility="hidden"))
    for settings, later in [
        (Gradescope(), "after_published"),
        (Gradescope(hidden_visibility="after_due_date"), "after_due_date"),
    ]:
        tests = results_json(OUTLINE, checks, settings)["tests"]
        assert [test["visibility"] for test in tests] == ["visible", later, "hidden"]


def test_text_is_plain_bounded_and_free_of_what_is_for_staff():
    noisy = replace(PUBLIC, message="<b>\ud800\r\n" * 9_000, staff_detail="secret")
    document = results_json(
        OUTLINE, replace(result(*[noisy] * 500), notes=("x" * 9_000,) * 50, attention=("secret",))
    )
    text = json.dumps(document, ensure_ascii=False).encode()
    assert len(text) < 700_000
    assert b"secret" not in text
    assert document["tests"][0]["output"].startswith("<b>?\n")
    assert {value for key, value in document.items() if key.endswith("format")} == {"text"}


@pytest.mark.parametrize(
    ("status", "score", "words"), [("error", None, "our fault"), ("unreadable", 0, "not be read")]
)
def test_our_fault_is_no_zero(status, score, words):
    document = results_json(OUTLINE, Result(status=status))
    assert document.get("score") == score
    assert words in document["output"]


def test_the_leaderboard_has_only_named_and_finite_values():
    settings = Gradescope(
        leaderboard=(Leaderboard(name="loss", order="asc"), Leaderboard(name="f1"))
    )
    scored = replace(result(PUBLIC), metrics={"loss": 0.5, "f1": math.nan, "other": 1})
    assert results_json(OUTLINE, scored, settings)["leaderboard"] == [
        {"name": "loss", "value": 0.5, "order": "asc"}
    ]
