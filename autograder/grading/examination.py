"""Putting one submission's answers through the checks, in an order that leaks nothing."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field

from autograder.checks.collect import Check
from autograder.checks.suite import Suite, Verdict
from autograder.grading.pace import UNHURRIED, Pace
from autograder.grading.substitute import Substitute, answer_in
from autograder.notebook.cells import NotebookRun
from autograder.notebook.session import Session
from autograder.remote.failure import Failure, Forbidden, NotAttempted, Stopped
from autograder.remote.link import StudentError
from autograder.sandbox.meter import OutOfTime
from autograder.text import clip


@dataclass
class Attempt:
    """The verdicts on one question. A check without one was skipped."""

    verdicts: dict[Check, Verdict] = field(default_factory=dict)
    # Public checks that ran before the process could have learnt anything hidden.
    quotable: dict[Check, Verdict] = field(default_factory=dict)
    substitutes: dict[str, Substitute] = field(default_factory=dict)  # By question.
    remark: str = ""  # For the student, on which of their code was checked.

    def failed_with(self, *kinds: type[Failure]) -> bool:
        return any(isinstance(verdict.failure, kinds) for verdict in self.verdicts.values())

    @property
    def stood_in(self) -> list[str]:
        """The questions whose reference answers it used."""
        return [id for id, substitute in self.substitutes.items() if substitute.was_used]

    @property
    def passed(self) -> list[Check]:
        if self.failed_with(Forbidden):
            return []
        return [check for check, verdict in self.verdicts.items() if not verdict.failure]


@dataclass
class Examination:
    """Runs every public check, then every hidden one, then those that deserve a second try."""

    suite: Suite
    notebook: NotebookRun
    seconds: dict[str, float]  # By question.
    mentions: Callable[[tuple[str, ...]], bool]  # Whether the code could import these modules.
    stateless: bool = False  # Whether questions may share a process.
    stop_early: bool = False  # Leave a question as soon as it has lost a point.
    pace: Pace = UNHURRIED
    on_progress: Callable[[dict[str, Attempt]], None] = lambda _: None

    def __post_init__(self) -> None:
        self._settings = self.suite.bench.assignment.settings
        self._attempts: dict[str, Attempt] = {}

    def run(self, questions: Iterable[str]) -> dict[str, Attempt]:
        self._attempts = {question: Attempt() for question in questions}
        waiting = set()  # On an endless prerequisite, which should cost its time limit once.
        for hidden in False, True:
            for question, attempt in self._attempts.items():
                earlier = self._prerequisites(question).values()
                if any(each.failed_with(OutOfTime) for each in earlier):
                    waiting.add(question)
                elif not self._is_over(attempt):
                    checks = [check for check in self.suite.of(question) if check.hidden == hidden]
                    attempt.verdicts |= self._first_try(question, checks).verdicts
                if not hidden:
                    attempt.quotable = dict(attempt.verdicts)
                self.on_progress(self._attempts)
        best = dict(self._attempts)
        for id in best:
            best[id] = self._as_written(id, self._best(id, was_tried=id not in waiting))
            self.on_progress(best)
        return best

    def _first_try(self, question: str, checks: list[Check]) -> Attempt:
        if self.stateless and len(self._attempts) > 1:
            attempt = self._try(question, checks, name=f"all that forbid {self._watched(question)}")
            # A library may have kept some state even so: no mark is lost in a shared process.
            if len(attempt.passed) == len(checks) or attempt.failed_with(OutOfTime, NotAttempted):
                return attempt
        return self._try(question, checks, name=question)

    def _watched(self, question: str) -> tuple[str, ...]:
        forbidden = self._settings.forbidden(question)
        return forbidden if self.mentions(forbidden) else ()

    def _is_over(self, attempt: Attempt) -> bool:
        if self.stop_early and any(
            v.failure and c.mark.points for c, v in attempt.verdicts.items()
        ):
            return True
        return attempt.failed_with(Stopped, Forbidden)

    def _best(self, question: str, was_tried: bool) -> Attempt:
        """One mistake costs once: try again with the reference in place of failed prerequisites."""
        first, checks = self._attempts[question], self.suite.of(question)
        if not (broken := self._broken(question)) or len(first.passed) == len(checks):
            return first
        second = self._try(question, checks, broken)
        second.quotable = first.quotable
        if not was_tried:
            if len(second.passed) == len(checks) or not second.stood_in:
                return second
            first.verdicts = self._try(question, checks).verdicts
        # A variable was worked out before anything stood in, so only a gain says that it helped.
        is_doubtful = self._is_variable(question) or any(
            substitute.misfit for substitute in second.substitutes.values()
        )
        if not second.stood_in or (is_doubtful and {*second.passed} <= {*first.passed}):
            return first
        # What passed still counts: an answer may rely on more than the reference does.
        second.verdicts = (
            first.verdicts | second.verdicts | {c: first.verdicts[c] for c in first.passed}
        )
        return second

    def _as_written(self, question: str, best: Attempt) -> Attempt:
        """A later cell must not break an answer: try again with what it relied on at the time."""
        checks, name = self.suite.of(question), self._settings.top_level_name(question)
        if len(best.passed) == len(checks):
            return best
        if (changed := self.notebook.changed.get(name)) and not best.failed_with(
            OutOfTime, Forbidden, NotAttempted
        ):
            again = self._try(question, checks, self._broken(question), rewind=True)
            if len(again.passed) > len(best.passed):
                again.quotable, best = best.quotable, again
                what = clip(", ".join(changed), 200)
                best.remark = f"Later cells change {what}, which was undone to check this."
        if len(places := self.notebook.defined_in[name]) > 1 and not best.remark:
            best.remark = f"`{name}` is defined again in {places[max(places)]}. The last counts."
        return best

    def _broken(self, question: str) -> list[str]:
        earlier = self._prerequisites(question).items()
        return [id for id, each in earlier if len(each.passed) < len(self.suite.of(id))]

    def _is_variable(self, question: str) -> bool:
        return not callable(answer_in(self.suite.bench.solution, self._settings.target(question)))

    def _prerequisites(self, question: str) -> dict[str, Attempt]:
        """The attempts on what a question builds on, directly or not."""
        found: dict[str, Attempt] = {}
        for id in self._settings.questions[question].builds_on:
            found |= self._prerequisites(id)
            if id in self._attempts:
                found[id] = self._attempts[id]
        return found

    def _try(
        self,
        question: str,
        checks: list[Check],
        stand_ins: Iterable[str] = (),
        *,
        name: str = "",
        rewind: bool = False,
    ) -> Attempt:
        attempt = Attempt()
        if not checks:
            return attempt
        try:
            with self.notebook.fork(
                self._watched(question), self.suite.bench.seed, name=name
            ) as session:
                session.allow(self.pace.share(2 + len(self._attempts) / 2, self.seconds[question]))
                if rewind:
                    with suppress(StudentError):
                        session.ask(type(None), "rewind", self._settings.top_level_name(question))
                attempt.substitutes = {id: self._stand_in(session, id) for id in stand_ins}
                for check in checks:
                    attempt.verdicts[check] = self.suite.run(check, session.link)
                    if self._is_over(attempt):
                        break
        except Failure as failure:
            attempt.verdicts = {checks[0]: Verdict(failure, failure.message)}
        return attempt

    def _stand_in(self, session: Session, question: str) -> Substitute:
        target, solution = self._settings.target(question), self.suite.bench.solution
        substitute = Substitute(solution, target, session.process.meter.poll)
        if not self._is_variable(question):
            safe_to_call = not self._attempts[question].failed_with(Stopped, Forbidden)
            with suppress(StudentError):  # The class is missing too.
                session.ask(type(None), "stand_in", target, substitute.call, safe_to_call)
        return substitute
