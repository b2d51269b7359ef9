"""Otter's arithmetic and visibility. What is hidden is held back here."""

import hashlib

from msgspec.structs import replace

from autograder.otter_bundle.bundle import Bundle, Config
from autograder.otter_bundle.questions import Case, Question
from autograder.otter_bundle.verdicts import Verdict
from autograder.records import CheckResult, QuestionResult, Visibility


def score_question(
    bundle: Bundle, question: Question, verdicts: list[Verdict], shown: list[str]
) -> QuestionResult:
    """`shown` is what the student may read of each public case's report."""
    checks = [
        _check_result(bundle, case, 0 if question.all_or_nothing else case.points, verdict, report)
        for case, verdict, report in zip(question.cases, verdicts, shown, strict=True)
    ]
    for at, check in enumerate(checks):
        if check.hidden and not bundle.config.show_hidden:  # Its name may say what it tries.
            checks[at] = replace(check, title=f"{question.name} - {at + 1}")
    if question.all_or_nothing:
        hidden = any(case.hidden for case in question.cases)
        whole = Case(name="Every case passes", points=question.points, hidden=hidden)
        verdict = Verdict(all(verdict.passed for verdict in verdicts))
        checks.append(_check_result(bundle, whole, whole.points, verdict, ""))
    failures = [(at, verdict.report) for at, verdict in enumerate(verdicts) if not verdict.passed]
    return QuestionResult(
        id=question.name,
        score=round(sum(check.points for check in checks if check.outcome == "passed"), 6),
        max_score=round(question.points, 6),
        checks=tuple(checks),
        behaviour=hashlib.sha256(repr(failures).encode()).hexdigest()[:16] if failures else "",
    )


def final_score(config: Config, earned: float, possible: float) -> float:
    """The total after `points_possible` and `score_threshold`."""
    share = earned / possible if possible else 0
    if config.score_threshold is not None:
        # Thirds that add up to 0.999... must not fail a student.
        reached = share >= config.score_threshold - 1e-9
        return round(config.points_possible or possible, 6) if reached else 0
    return round(earned if config.points_possible is None else share * config.points_possible, 6)


def _check_result(
    bundle: Bundle, case: Case, points: float, verdict: Verdict, report: str
) -> CheckResult:
    advice = case.success_message if verdict.passed else case.failure_message
    if case.hidden:
        message = advice if bundle.config.show_hidden else ""
    else:
        message = f"{advice}\n{report}".strip()
    detail = "" if verdict.passed else f"{advice}\n{verdict.report}".strip()
    return CheckResult(
        title=case.name,
        points=points,
        outcome="passed" if verdict.passed else "failed",
        hidden=case.hidden,
        visibility=_visibility(bundle, case),
        message=message,
        staff_detail=detail if detail != message else "",
    )


def _visibility(bundle: Bundle, case: Case) -> Visibility:
    config = bundle.config
    if case.hidden:
        return "after_published" if config.show_hidden else "hidden"
    if not config.show_hidden or config.force_public_test_summary:
        return "visible"
    any_hidden = any(each.hidden for q in bundle.questions.values() for each in q.cases)
    return "visible" if config.show_all_public and not any_hidden else "after_published"
