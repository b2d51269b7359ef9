"""A result in Gradescope's `results.json` format."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from autograder.course.settings import Gradescope
from autograder.records import CheckResult, Outline, QuestionResult, Result, Visibility
from autograder.text import clip

if TYPE_CHECKING:
    from autograder.gradebook import Standing

MAX_OUTPUT = 4_000  # Characters in one test's output.
MAX_ALL_OUTPUT = 400_000  # Shared by the tests, if there are too many to have that much each.
MAX_SUMMARY = 20_000
MAX_NAME = 200

SOONEST = ("visible", "after_due_date", "after_published", "hidden")
_NO_SCORE = {
    "error": "The autograder failed. This is our fault, not yours, and this is not your grade. "
    "Please tell the course staff, who can grade it again.",
    "unreadable": "Your submission could not be read, so it has not been graded.",
    "missing": "No submission was found.",
}


def results_json(
    outline: Outline, result: Result, settings: Gradescope | None = None
) -> dict[str, Any]:
    """The file's contents. All text is marked as plain, and nothing visible rests on hidden checks.

    After a fault of ours there is no `score`, which Gradescope records as the autograder's failure.
    """
    settings = settings or Gradescope()
    document: dict[str, Any] = {
        "output": _clip("\n\n".join(_summary(outline, result)), MAX_SUMMARY),
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "visibility": "visible",
        "stdout_visibility": "after_published" if result.shows_stdout else "hidden",
        "extra_data": {"status": result.status},
    }
    tests = [
        test
        for position, question in enumerate(result.questions, 1)
        for test in _tests(position, question, settings.hidden_visibility)
    ]
    # Only visible tests are counted for their share, which must say nothing of the others.
    for visible in (True, False):
        alike = [test for test in tests if (test["visibility"] == "visible") == visible]
        for test in alike:
            test["name"] = _clip(test["name"], MAX_NAME)
            test["output"] = _clip(test["output"], min(MAX_OUTPUT, MAX_ALL_OUTPUT // len(alike)))
    document["tests"] = tests
    if result.status == "unreadable":
        document["score"] = 0  # Or Gradescope would not show the student the cause.
    if result.score is not None:
        document["score"] = result.score
        document["leaderboard"] = [
            {"name": column.name, "value": result.metrics[column.name], "order": column.order}
            for column in settings.leaderboard
            if math.isfinite(result.metrics.get(column.name, math.nan))
        ]
    return document


def standing_json(outline: Outline, standing: Standing, settings: Gradescope) -> dict[str, Any]:
    """As `results_json`, with what staff have decided since, so that `score` is the total."""
    document = results_json(outline, standing.result, settings)
    if standing.total is None or standing.auto_score is None:
        return document
    credit = round(standing.auto_score - document["score"], 6)
    entries = [
        (id, one.score, one.max_score, [*(i.text for i in one.items), one.mark.comment])
        if one.mark
        else (id, one.score, one.max_score, [])
        for id, one in standing.written.items()
        if one.state in ("marked", "changed")
    ]
    if standing.dropped:
        why = [f"{id}: {reason}" for id, reason in standing.dropped.items()]
        entries.append(("Dropped questions", credit, 0, why))
    if standing.adjustments:
        why = [one.reason for one in standing.adjustments]
        entries.append(("Adjustments", standing.adjustment, 0, why))
    if standing.late_penalty:
        entries.append(("Late", -standing.late_penalty, 0, [f"Days late: {standing.days_late}"]))
    document["score"] = standing.total
    document["tests"] += [
        {
            "name": name,
            "score": score,
            "max_score": most,
            "output": _clip("\n".join(lines).strip(), MAX_OUTPUT),
            "visibility": "after_published",
        }
        for name, score, most, lines in entries
    ]
    return document


def _summary(outline: Outline, result: Result) -> Iterator[str]:
    """What a student reads at once: Gradescope shows no total while any test is hidden."""
    if result.status != "graded":
        yield _NO_SCORE[result.status]
    public = {q.id: [check for check in q.checks if _is_public(check)] for q in result.questions}
    if everything := [check for checks in public.values() for check in checks]:
        lines = (f"  {id}: {_tally(checks)}" for id, checks in public.items() if checks)
        yield "\n".join([f"{outline.title}, public checks: {_tally(everything)}", *lines])
    if any(not _is_public(check) for question in result.questions for check in question.checks):
        yield "Hidden checks also count towards your grade. They are left out of this summary."
    yield from (_clip(note, MAX_OUTPUT) for note in result.notes)


def _tests(position: int, question: QuestionResult, later: Visibility) -> Iterator[dict[str, Any]]:
    """A test for each check. Public ones come first, so their numbers have no telling gaps."""
    checks = sorted(question.checks, key=lambda check: not _is_public(check))
    visibilities = [check.visibility or (later if check.hidden else "visible") for check in checks]
    for index, (check, visibility) in enumerate(zip(checks, visibilities, strict=True), 1):
        passed = check.outcome == "passed"
        yield {
            "name": f"{question.id}: {check.title}",
            "number": f"{position}.{index}",
            "score": check.points if passed else 0,
            "max_score": check.points,
            "status": "passed" if passed else "failed",
            "output": check.message,
            "visibility": visibility,
        }
    if advice := "\n".join(filter(None, [question.diagnosis, question.note])):
        failed = [v for c, v in zip(checks, visibilities, strict=True) if c.outcome != "passed"]
        yield {
            "name": f"{question.id}: what to look at",
            "number": f"{position}.{len(checks) + 1}",
            "status": "failed" if failed else "passed",
            "output": advice,
            # It may be shown once the student knows that something is wrong with the answer.
            "visibility": min(failed, key=SOONEST.index)
            if failed
            else max(visibilities, key=SOONEST.index, default=later),
        }


def _is_public(check: CheckResult) -> bool:
    return check.visibility == "visible" if check.visibility else not check.hidden


def _tally(checks: Sequence[CheckResult]) -> str:
    passed = [check.points for check in checks if check.outcome == "passed"]
    most = sum(check.points for check in checks)
    return f"{len(passed)} of {len(checks)} passed, {sum(passed):g} of {most:g} points"


def _clip(text: str, limit: int) -> str:
    """Valid Unicode with LF line endings, of at most `limit` characters."""
    return clip(text, limit).replace("\r\n", "\n").replace("\0", "")
