"""The rate limit and the late penalty, over whole histories of submissions."""

import json
from datetime import datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.course.settings import Gradescope, Late, RateLimit
from autograder.gradescope.metadata import Metadata
from autograder.gradescope.rules import over_the_limit, with_history, with_late_penalty

START = datetime.fromisoformat("2030-03-04T10:00:00.250000-08:00")
TWO_A_DAY = Gradescope(rate_limit=RateLimit(submissions=2))
LATE = Gradescope(late=Late(percent_per_day=10, max_percent=25, grace_minutes=5))


def at(hours):
    return (START + timedelta(hours=hours)).isoformat()


def metadata(**fields):
    return Metadata.of(fields)


def results(score, status="graded", visibility="after_published"):
    tests = [{"name": "q", "score": score, "visibility": visibility}]
    return {"score": score, "output": "Summary", "tests": tests, "extra_data": {"status": status}}


def play(submissions):
    """Submit (hour, status) in turn, scoring the hour. Only the latest results are passed on."""
    previous, shown = [], []
    for hour, status in submissions:
        known = metadata(created_at=at(hour), previous_submissions=previous[::-1])
        document = with_history(over_the_limit(known, TWO_A_DAY) or results(hour, status), known)
        shown.append(document)
        previous = [each | {"results": {}} for each in previous]
        previous.append({"submission_time": at(hour), "score": str(hour), "results": document})
    return shown


def test_one_too_many_repeats_the_last_result_under_one_note():
    *_, third, fourth, fifth = play((hour, "graded") for hour in (0, 1, 2, 3, 24))
    assert third == fourth
    assert (third["score"], third["tests"]) == (1, results(1)["tests"])
    assert third["output"] == (
        "This submission was not graded: the limit is 2 in 24 hours. Submit again from "
        "2030-03-05 10:01 UTC-08:00. Your last graded result stands.\n\nSummary"
    )
    assert fifth["score"] == 24


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.dictionaries(st.integers(0, 80), st.sampled_from(["graded", "error", "unreadable"])))
def test_only_graded_submissions_count(statuses):
    submissions, graded = sorted(statuses.items()), []
    for (hour, status), shown in zip(submissions, play(submissions), strict=True):
        if sum(hour - earlier < 24 for earlier in graded) >= 2:
            assert (shown["extra_data"]["status"], shown["score"]) == ("rate_limited", graded[-1])
        else:
            assert shown["extra_data"]["status"] == status
            graded += [hour] * (status == "graded")


@pytest.mark.parametrize(
    "second", [{"submission_time": at(1), "autograder_error": True}, {"submission_time": at(3)}, {}]
)
def test_failures_and_later_submissions_do_not_count(second):
    known = metadata(created_at=at(2), previous_submissions=[{"submission_time": at(0)}, second])
    assert over_the_limit(known, TWO_A_DAY) is None


def test_without_the_last_results_its_score_stands_and_stays_hidden():
    earlier = [{"submission_time": at(hour), "score": f"{hour}.5"} for hour in (0, 1)]
    shown = over_the_limit(metadata(created_at=at(2), previous_submissions=earlier), TWO_A_DAY)
    assert shown["score"] == 1.5
    assert [test["visibility"] for test in shown["tests"]] == ["after_published"]


@pytest.mark.parametrize(
    ("hours", "own_dates", "score"),
    [
        (0.08, [], 40),
        (0.09, [], 36),
        (25, [None], 32),
        (999, [], 30),
        (47, [48], 40),
        (49, [None, 48], 36),
        (-1, [-2], 36),
    ],
)
def test_each_student_has_their_own_due_date(hours, own_dates, score):
    users = [{"assignment": own and {"due_date": at(own)}} for own in own_dates]
    known = metadata(created_at=at(hours), assignment={"due_date": at(0)}, users=users)
    shown = with_late_penalty(results(40), known, LATE)
    assert shown["score"] == sum(test["score"] for test in shown["tests"]) == score
    assert ("late" in shown["output"]) == (score < 40)


@pytest.mark.parametrize("visibility", ["visible", "after_due_date", "hidden"])
def test_the_penalty_shows_no_sooner_than_the_points(visibility):
    known = metadata(created_at=at(1), assignment={"due_date": at(0)})
    shown = with_late_penalty(results(70, visibility=visibility), known, LATE)
    assert shown["tests"][-1]["visibility"] == visibility
    assert "7" not in shown["output"]


@pytest.mark.parametrize(
    "text", [None, "", "{}", "null", "[", json.dumps(dict.fromkeys(Metadata.__struct_fields__))]
)
def test_missing_metadata_changes_nothing(tmp_path, text):
    if text is not None:
        (tmp_path / "metadata.json").write_text(text)
    known = Metadata.read(tmp_path / "metadata.json")
    assert over_the_limit(known, TWO_A_DAY) is None
    assert with_history(with_late_penalty(results(4), known, LATE), known) == results(4)


@pytest.mark.parametrize(
    "odd", [[], "text", {"extra_data": "text", "output": None}, {"extra_data": {"free": None}}]
)
def test_one_odd_field_switches_no_rule_off(odd):
    known = metadata(
        created_at="2030-03-04 12:00:00 -0800",
        assignment={"due_date": at(0)},
        users=[{"assignment": {"due_date": ""}}, None],
        previous_submissions=[*({"submission_time": at(h), "results": odd} for h in (0, 1)), 7],
    )
    assert with_history(over_the_limit(known, TWO_A_DAY), known)["output"]
    assert with_late_penalty(results(10), known, LATE)["score"] == 9
