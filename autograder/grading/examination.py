"""Putting one submission's answers through the checks, in an order that leaks nothing."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import reduce
from types import FrameType
from typing import Any

import numpy as np

from autograder.checks.collect import Check
from autograder.checks.suite import Suite, Verdict
from autograder.grading.pace import UNHURRIED, Pace
from autograder.notebook.cells import NotebookRun
from autograder.notebook.session import Session
from autograder.remote.failure import Failure, Forbidden, NotAttempted, Stopped
from autograder.remote.link import StudentError
from autograder.remote.peer import clip
from autograder.sandbox.meter import OutOfTime


@dataclass
class Attempt:
    """The verdicts on one question. A check without one was skipped."""

    verdicts: dict[Check, Verdict] = field(default_factory=dict)
    # Public checks that ran before the process could have learnt anything hidden.
    quotable: dict[Check, Verdict] = field(default_factory=dict)
    stood_in: tuple[str, ...] = ()  # The questions whose reference answers it used.
    misfit: bool = False  # One of those wanted an attribute that the student's object lacks.
    remark: str = ""  # For the student, on which of their code was checked.

    def failed_with(self, *kinds: type[Failure]) -> bool:
        return any(isinstance(verdict.failure, kinds) for verdict in self.verdicts.values())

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
        is_variable = not callable(self._answer(question))
        if not second.stood_in or (
            (is_variable or second.misfit) and {*second.passed} <= {*first.passed}
        ):
            return first
        # What passed still counts: an answer may rely on more than the reference does.
        second.verdicts = (
            first.verdicts | second.verdicts | {c: first.verdicts[c] for c in first.passed}
        )
        return second

    def _as_written(self, question: str, best: Attempt) -> Attempt:
        """A later cell must not break an answer: try again with what it relied on at the time."""
        checks, name = self.suite.of(question), self._name(question)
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

    def _answer(self, question: str) -> object:
        """What answers a question in the solution."""
        found: object = self.suite.bench.solution
        for name in self._settings.target(question).split("."):
            found = getattr(found, name, None)
        return found

    def _name(self, question: str) -> str:
        """The top-level name that holds a question's answer."""
        return self._settings.target(question).partition(".")[0]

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
                        session.ask(type(None), "rewind", self._name(question))
                for id in stand_ins:
                    self._stand_in(session, id, attempt)
                for check in checks:
                    attempt.verdicts[check] = self.suite.run(check, session.link)
                    if self._is_over(attempt):
                        break
        except Failure as failure:
            attempt.verdicts = {checks[0]: Verdict(failure, failure.message)}
        return attempt

    def _stand_in(self, session: Session, question: str, attempt: Attempt) -> None:
        target = self._settings.target(question)
        *path, name = target.split(".")
        solution = self.suite.bench.solution
        owner: Any = reduce(getattr, path, solution)

        def meter(frame: FrameType, *_: object) -> Any:
            """The student chooses the arguments, so the reference runs on their time limit."""
            if frame.f_globals is vars(solution):
                session.process.meter.poll()
                return meter
            return None

        def reference(*args: Any, **kwargs: Any) -> Any:
            if question not in attempt.stood_in:
                attempt.stood_in += (question,)
            tracer = sys.gettrace()
            sys.settrace(meter)
            try:
                return call(*args, **kwargs)
            except AttributeError:
                attempt.misfit = True
                raise
            finally:
                sys.settrace(tracer)

        def call(*args: Any, **kwargs: Any) -> Any:
            if not path:
                return getattr(owner, name)(*map(_as_array, args), **kwargs)
            # A method works on a copy of the student's instance, whose new state goes back.
            instance = object.__new__(owner)
            vars(instance).update(args[0])
            return getattr(instance, name)(*map(_as_array, args[1:]), **kwargs), vars(instance)

        try:
            if callable(self._answer(question)):
                safe_to_call = not self._attempts[question].failed_with(Stopped, Forbidden)
                session.ask(type(None), "stand_in", target, reference, safe_to_call)
        except StudentError:
            return  # The class is missing too.


def _as_array(value: Any) -> Any:
    """Students pass lists and tables to their own functions, where a reference expects arrays."""
    if isinstance(value, list) or hasattr(type(value), "to_numpy"):
        with suppress(ValueError):
            if (array := np.asarray(value)).dtype.kind in "biuf":
                return array
    return value
