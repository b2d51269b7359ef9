"""The public checks, run on code in this process, and what a student reads of them."""

from __future__ import annotations

import textwrap
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from autograder.checks.suite import Suite
from autograder.course.assignment import Assignment
from autograder.errors import GraderFault
from autograder.grading.diagnosis import Diagnoser
from autograder.records import Curves
from autograder.remote.failure import NotAttempted
from autograder.remote.link import Link


@dataclass(frozen=True)
class Report:
    """How one question's public checks went."""

    passed: bool
    text: str
    curves: tuple[Curves, ...] = ()


class PublicChecks:
    """The checks in a handout's folder, collected once."""

    def __init__(self, folder: Path) -> None:
        self.assignment = Assignment.load(folder)
        self._collect()

    def run(self, question: str, names: dict[str, Any]) -> Report:
        """Check the answer among a notebook's names."""
        link = Link.local(names, forbidden=self.assignment.settings.forbidden(question))
        try:
            verdicts = {check: self._suite.run(check, link) for check in self._suite.of(question)}
        except KeyboardInterrupt:
            self._collect()  # pytest was left in the middle of a test.
            return Report(False, f"{question}: interrupted. Does a loop of yours never end?")
        except GraderFault as fault:
            return Report(False, f"{question}: a check is broken. Tell your instructor: {fault}")

        failures = {check: each.failure for check, each in verdicts.items() if each.failure}
        if not failures:
            return Report(True, f"{question}: {_all_passed(len(verdicts))} Hidden checks remain.")
        stubs = [failure for failure in failures.values() if isinstance(failure, NotAttempted)]
        if len(stubs) == len(failures):
            where = stubs[0].message.splitlines()[1:][-1:]
            return Report(False, "\n".join([f"{question}: not attempted.", *where]))

        lines = [f"{question}: {len(failures)} of {len(verdicts)} public checks failed."]
        if hint := self._diagnoser.diagnose(question, verdicts):
            lines.append(f"Hint: {hint}")
        lines.append("")
        told = set()
        for check, verdict in verdicts.items():
            lines.append(f"{'FAIL' if verdict.failure else 'ok  '}  {check.title}")
            if verdict.failure and verdict.failure.message not in told:
                told.add(verdict.failure.message)
                lines.append(textwrap.indent(verdict.report, " " * 6))
        lines += ["", "Hidden checks remain."]
        curves = tuple(failure.curves for failure in failures.values() if failure.curves)
        return Report(False, "\n".join(lines), curves)

    def _collect(self) -> None:
        self._suite = Suite(self.assignment, hidden=False)
        self._diagnoser = Diagnoser(self._suite)


def _all_passed(count: int) -> str:
    if count < 2:
        return "the public check passed." if count else "there are no public checks."
    return f"all {count} public checks passed."
