"""From verdicts to the record that a student may read. What is hidden is held back here."""

import hashlib

from autograder.checks.collect import Check
from autograder.checks.suite import Verdict
from autograder.grading.examination import Attempt
from autograder.records import CheckResult, Outcome, QuestionResult
from autograder.remote.failure import Forbidden, NotAttempted

_NOT_ATTEMPTED = "Not attempted. If you did answer, delete the stub's `raise` line or `...`."


def score_question(
    question: str, checks: list[Check], attempt: Attempt, diagnosis: str
) -> QuestionResult:
    passed = attempt.passed
    behaviour = "".join(verdict.behaviour for verdict in attempt.verdicts.values())
    note = ""
    if attempt.stood_in:
        names = " and ".join(f"`{id}`" for id in sorted(attempt.stood_in))
        note = f"Checked with a working {names} in place of yours, so that mistake costs only once."
    return QuestionResult(
        id=question,
        score=total(passed),
        max_score=total(checks),
        checks=tuple(_check_result(check, attempt, check in passed) for check in checks),
        diagnosis=diagnosis,
        note=f"{attempt.remark} {note}".strip(),
        behaviour=behaviour and hashlib.sha256(behaviour.encode()).hexdigest()[:16],
    )


def total(checks: list[Check]) -> float:
    return round(float(sum(check.mark.points for check in checks)), 6)


def _check_result(check: Check, attempt: Attempt, passed: bool) -> CheckResult:
    verdict = attempt.verdicts.get(check, Verdict())
    failure = verdict.failure
    quoted = attempt.quotable.get(check, Verdict()) if failure else Verdict()
    outcome: Outcome = "passed" if passed else "failed" if failure else "skipped"
    message = ""
    if isinstance(failure, NotAttempted) and not attempt.passed:
        outcome, message = "not_attempted", _NOT_ATTEMPTED
    elif outcome == "skipped":
        lost = attempt.failed_with(Forbidden)
        message = "A library was called." if lost else "Not run, as your code had been stopped."
    elif failure:
        message = quoted.report or failure.hint
    return CheckResult(
        title=check.title,
        points=check.mark.points,
        outcome=outcome,
        hidden=check.hidden,
        visibility=check.mark.visibility,
        message=message,
        staff_detail=verdict.report if outcome == "failed" and verdict.report != message else "",
        curves=quoted.failure.curves if quoted.failure else None,
    )
