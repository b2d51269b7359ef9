"""Naming the mistake behind a question's failed checks. A wrong hint is worse than none."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np

from autograder.checks.collect import Check
from autograder.checks.suite import Suite, Verdict
from autograder.course.solution import Mistake, read_mistakes, run_source
from autograder.errors import GraderFault
from autograder.remote.failure import Forbidden, NotAttempted, Stopped
from autograder.remote.link import Link

Verdicts = Mapping[Check, Verdict]


class Diagnoser:
    """Compares how a student's answer fails with how each known mistake does."""

    def __init__(self, suite: Suite) -> None:
        self._suite = suite
        self._known = [_Known(suite, mistake) for mistake in read_mistakes(suite.bench.assignment)]

    def diagnose(self, question: str, verdicts: Verdicts) -> str:
        """The surest thing that can be said, in words that an author or this package wrote."""
        failed = {check: v.failure for check, v in verdicts.items() if v.failure}
        for failure in failed.values():
            if isinstance(failure, Forbidden | NotAttempted | Stopped):
                return failure.hint
        if not failed:
            return ""
        hints = [self._match(question, verdicts), *(failure.hint for failure in failed.values())]
        # When ordinary data already fails, what an edge case shows is chance.
        ordinary = [failure.symptom for check, failure in failed.items() if not check.mark.hint]
        hints += ordinary or [next(iter(failed)).mark.hint]
        return next(filter(None, hints), "")

    def _match(self, question: str, verdicts: Verdicts) -> str:
        """The hint of a known mistake that fails just as the answer does."""
        # A failed check rules out most mistakes at once, so those go first.
        every = sorted(verdicts, key=lambda check: not verdicts[check].failure)
        # The same wrong numbers on ordinary data settle it, however edge cases are handled.
        ordinary = [check for check in every if not check.mark.hint]
        numeric = any(_has_numbers(verdicts[check]) for check in ordinary)
        for checks in [every, ordinary][: 1 + numeric]:
            for known in self._known:
                if known.mistake.question == question and all(
                    known.verdict(check).behaviour == verdicts[check].behaviour for check in checks
                ):
                    return known.mistake.hint
        return ""


def _has_numbers(verdict: Verdict) -> bool:
    return verdict.failure is not None and isinstance(verdict.failure.evidence, np.ndarray)


class _Known:
    """A known mistake, run here, as staff wrote it, on each check when first needed."""

    def __init__(self, suite: Suite, mistake: Mistake) -> None:
        self.mistake = mistake
        self._suite = suite
        self._verdicts: dict[Check, Verdict] = {}

    @cached_property
    def _names(self) -> dict[str, object]:
        return vars(run_source(self._suite.bench.assignment, self.mistake.source))

    def verdict(self, check: Check) -> Verdict:
        if check not in self._verdicts:
            try:
                self._verdicts[check] = self._suite.run(check, Link.local(self._names))
            except GraderFault:  # It costs a hint, which is no reason to withhold a grade.
                self._verdicts[check] = Verdict(behaviour="unknown")
        return self._verdicts[check]
