"""All the arithmetic between a result and a final grade."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime

from msgspec import Struct, structs

from autograder.gradebook.entries import (
    Adjustment,
    Mark,
    MarkState,
    RubricItem,
    Student,
    answer_id,
    mark_state,
)
from autograder.gradebook.late import LatePolicy
from autograder.records import Outline, Result

STRANGER = "This submission matches nobody on the roster."


class WrittenStanding(Struct, frozen=True, kw_only=True):
    """One student's written question."""

    answer: str
    answer_id: str
    state: MarkState
    mark: Mark | None
    version: int  # Pass it to `save_mark`.
    items: tuple[RubricItem, ...]  # The mark's, at today's points.
    score: float | None  # `None` while unmarked. A blank answer has 0 until someone marks it.
    max_score: float


class Standing(Struct, frozen=True, kw_only=True):
    """Everything about one student's grade. Unless `result` is `graded`, there is no total.

    total = auto_score + written_score + adjustment - late_penalty
    """

    student: Student
    result: Result  # As graded, whatever staff have decided since.
    auto_max: float
    total_max: float
    scores: dict[str, float] = {}  # By autograded question; full points for a dropped one.
    dropped: dict[str, str] = {}  # The reason, by question.
    written: dict[str, WrittenStanding] = {}
    adjustments: tuple[Adjustment, ...] = ()
    extension: datetime | None = None
    days_late: int = 0
    auto_score: float | None = None
    written_score: float = 0  # Of the answers marked so far.
    adjustment: float = 0
    late_penalty: float = 0
    total: float | None = None
    attention: tuple[str, ...] = ()  # For staff alone: the result's, and the gradebook's own.

    @property
    def unmarked(self) -> list[str]:
        """The written questions that wait for a person, since new or since changed."""
        return [id for id, one in self.written.items() if one.state in ("unmarked", "changed")]


class Rules(Struct, frozen=True, kw_only=True):
    """What applies to the whole class."""

    outline: Outline
    rubric: dict[int, RubricItem]
    dropped: dict[str, str]
    late_policy: LatePolicy | None
    fingerprint: str

    def written(self, id: str, answer: str, mark: Mark | None, version: int) -> WrittenStanding:
        most = self.outline.written[id].points
        current = answer_id(answer)
        state = mark_state(current, mark.answer_id if mark else None)
        items = tuple(self.rubric[i] for i in mark.items if i in self.rubric) if mark else ()
        score = None if current else 0.0
        if id in self.dropped:
            score, state = most, "marked"
        elif mark:
            score = _between(mark.points + sum(item.points for item in items), most)
        return WrittenStanding(
            answer=answer,
            answer_id=current,
            state=state,
            mark=mark,
            version=version,
            items=items,
            score=score,
            max_score=most,
        )

    def standing(
        self,
        student: Student,
        result: Result,
        written: dict[str, WrittenStanding],
        adjustments: tuple[Adjustment, ...],
        extension: datetime | None,
        fingerprint: str,
    ) -> Standing:
        outline, policy = self.outline, self.late_policy
        days_late = 0
        if policy and student.submitted_at:
            days_late = policy.days_late(student.submitted_at, extension)
        standing = Standing(
            student=student,
            result=result,
            auto_max=outline.max_score,
            total_max=tidy(outline.max_score + sum(w.points for w in outline.written.values())),
            dropped=self.dropped,
            written=written,
            adjustments=adjustments,
            extension=extension,
            days_late=days_late,
            attention=(*result.attention, *[STRANGER] * student.stranger),
        )
        if result.score is None:
            return standing

        most = {question.id: question.max_score for question in result.questions}
        earned = {question.id: question.score for question in result.questions}
        scores = {id: most[id] if id in self.dropped else earned[id] for id in earned}
        auto_score = result.score
        if credit := sum(scores.values()) - sum(earned.values()):
            scale = outline.max_score / (sum(outline.questions.values()) or 1)
            auto_score = _between(auto_score + credit * scale, outline.max_score)
        written_score = tidy(sum(one.score or 0 for one in written.values()))
        adjustment = max(self._adjustment(adjustments, scores, most), -auto_score - written_score)
        before_penalty = auto_score + written_score + adjustment
        penalty = tidy(before_penalty * policy.share_lost(days_late)) if policy else 0
        return structs.replace(
            standing,
            scores=scores,
            auto_score=auto_score,
            written_score=written_score,
            adjustment=tidy(adjustment),
            late_penalty=penalty,
            total=tidy(before_penalty - penalty),
            attention=(*standing.attention, *self._doubts(standing, fingerprint)),
        )

    def _adjustment(
        self,
        adjustments: Sequence[Adjustment],
        scores: Mapping[str, float],
        most: Mapping[str, float],
    ) -> float:
        """Their sum, with each question held to its range: a mended check must not pay twice."""
        total = sum(one.points for one in adjustments if one.question is None)
        for id in scores.keys() - self.dropped.keys():
            if points := sum(one.points for one in adjustments if one.question == id):
                total += _between(scores[id] + points, most[id]) - scores[id]
        return total

    def _doubts(self, standing: Standing, fingerprint: str) -> Iterator[str]:
        if fingerprint != self.fingerprint:
            yield "The assignment or the grader has changed since this was graded. Grade it again."
        for id, one in standing.written.items():
            if one.state == "changed":
                yield f"The answer to {id} has changed since it was marked."
        for adjustment in standing.adjustments:
            if automatic_score(standing.result, adjustment.question) != adjustment.score_then:
                yield (
                    f"The automatic score of {adjustment.question or 'the submission'} has "
                    "changed since it was adjusted."
                )
        student = standing.student
        if self.late_policy and student.late and not (student.submitted_at or standing.extension):
            yield "The LMS calls this late but gives no time, so no late penalty was taken."


def automatic_score(result: Result, question: str | None) -> float | None:
    """The score of one question, or of the whole submission."""
    if question is None:
        return result.score
    return next((one.score for one in result.questions if one.id == question), None)


def _between(points: float, most: float) -> float:
    return tidy(min(max(points, 0), most))


def tidy(points: float) -> float:
    """Without the dust that adding floats leaves."""
    return round(points, 6) + 0.0
