"""What a class's standings add up to, for the report."""

from __future__ import annotations

import statistics
from collections import Counter
from collections.abc import Iterable

from msgspec import Struct

from autograder.gradebook import Standing, Student
from autograder.records import Outline, QuestionResult, Status
from autograder.reports.feedback import falls_short

_UNGRADED = {
    "error": "The grader failed, so there is no score.",
    "unreadable": "The submission could not be read.",
    "missing": "No submission.",
}


class Group(Struct):
    """Students with the same trouble."""

    text: str
    question: str = ""
    example: int | None = None  # A position in `Summary.failures`.
    students: list[str] = []


class Rate(Struct):
    """How many passed a question, and each of its checks by position and title."""

    passed: int = 0
    checks: dict[tuple[int, str], int] = {}


class Row(Struct, frozen=True):
    student: Student
    status: Status
    tags: list[str]
    scores: list[tuple[float | None, float]]  # Total, automatic, then each question; with maxima.
    failures: list[int]
    notes: list[str]


class Summary:
    def __init__(self, outline: Outline, standings: Iterable[Standing]) -> None:
        self._outline = outline
        self._attention: dict[str, Group] = {}
        self._mistakes: dict[tuple[str, str], Group] = {}
        self._undiagnosed: dict[tuple[str, str], Group] = {}
        self.failures: dict[QuestionResult, int] = {}  # Each distinct one, with its position.
        self.rates: dict[str, Rate] = {}
        self.scores: list[float] = []
        self.unmarked = 0
        for standing in standings:
            self._add(standing)

        self.mean = statistics.fmean(self.scores) if self.scores else None
        self.median = statistics.median(self.scores) if self.scores else None
        self.mistakes = _largest_first(self._mistakes.values())
        self.undiagnosed = _largest_first(self._undiagnosed.values())
        self.attention = _largest_first(self._attention.values())
        self.attention.sort(key=lambda group: not group.text.startswith(_UNGRADED["error"]))
        self.flagged = {key for group in self.attention for key in group.students}

    @property
    def histogram(self) -> list[int]:
        """Students in each tenth of the maximum, and then those with full marks."""
        most = self._outline.max_score or 1
        tenths = Counter(min(max(int(10 * s / most + 1e-9), 0), 10) for s in self.scores)
        return [tenths[tenth] for tenth in range(11)]

    def _add(self, standing: Standing) -> None:
        key, result = standing.student.key, standing.result
        texts = standing.attention
        if status := _UNGRADED.get(result.status):
            texts = (" ".join([status, *(texts or result.notes)]),)
        for text in dict.fromkeys(texts):
            self._attention.setdefault(text, Group(text)).students.append(key)
        if standing.auto_score is not None:
            self.scores.append(standing.auto_score)
            self.unmarked += len(standing.unmarked)
        for question in result.questions:
            self._count(question)
            if falls_short(question):
                self._group(key, question)

    def row(self, standing: Standing) -> Row:
        """A line of the table, made only as it is written so that a large class takes no room."""
        result, graded = standing.result, standing.total is not None
        tags = {
            "attention": standing.attention,
            "late": standing.days_late or (standing.student.late and not standing.extension),
            "adjusted": standing.adjustments,
        }
        return Row(
            standing.student,
            result.status,
            [tag for tag, applies in tags.items() if applies],
            [
                (standing.total, standing.total_max),
                (standing.auto_score, standing.auto_max),
                *((standing.scores.get(id), most) for id, most in self._outline.questions.items()),
                *((w.score if graded else None, w.max_score) for w in standing.written.values()),
            ],
            [self.failures[question] for question in result.questions if falls_short(question)],
            [*filter(None, [standing.student.source]), *standing.attention, *result.notes],
        )

    def _count(self, question: QuestionResult) -> None:
        rate = self.rates.setdefault(question.id, Rate())
        rate.passed += not falls_short(question)
        for position, check in enumerate(question.checks):
            name = position, check.title
            rate.checks[name] = rate.checks.get(name, 0) + (check.outcome == "passed")

    def _group(self, key: str, question: QuestionResult) -> None:
        """File a failure with its like."""
        position = self.failures.setdefault(question, len(self.failures))
        failed = [check for check in question.checks if check.outcome != "passed"]
        if question.diagnosis:
            groups, alike, text = self._mistakes, question.diagnosis, question.diagnosis
        elif failed and all(check.outcome != "failed" for check in failed):
            groups, alike, text = self._undiagnosed, "", "Not attempted, or not reached."
        else:
            groups, alike = self._undiagnosed, question.behaviour or f"#{position}"
            more = f" (and {len(failed) - 1} more)" if len(failed) > 1 else ""
            text = f"Fails: {failed[0].title}{more}" if failed else "Lost marks."
        group = groups.setdefault((question.id, alike), Group(text, question.id, position))
        group.students.append(key)


def _largest_first(groups: Iterable[Group]) -> list[Group]:
    return sorted(groups, key=lambda group: -len(group.students))
