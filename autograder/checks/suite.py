"""Running one check against one student's code."""

from __future__ import annotations

import hashlib
import traceback
import warnings
from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np
import pytest
from _pytest.outcomes import OutcomeException
from _pytest.runner import SetupState

from autograder.checks.collect import Check, collect
from autograder.checks.explain import explain
from autograder.checks.plugin import Bench
from autograder.course.assignment import Assignment
from autograder.course.files import working_in
from autograder.errors import GraderFault
from autograder.remote.failure import Failure
from autograder.remote.link import Link
from autograder.text import clip


@dataclass(frozen=True)
class Verdict:
    """How a check went. It passed if there is no `failure`."""

    failure: Failure | None = None
    report: str = ""  # What was called, how the result differed, and what was printed.
    behaviour: str = ""  # Equal for answers that fail this check in the same way.
    metrics: dict[str, float] = field(default_factory=dict)


class Suite:
    """An assignment's checks, collected once. `seed` varies what the `rng` fixture draws."""

    def __init__(self, assignment: Assignment, *, hidden: bool = True, seed: int = 0) -> None:
        self.bench = Bench(assignment, seed)
        self.checks = collect(self.bench, hidden=hidden)
        self._states: dict[object, SetupState] = defaultdict(SetupState)

    def of(self, question: str) -> list[Check]:
        """A question's checks, the public ones first."""
        return [check for check in self.checks if check.mark.question == question]

    def run(self, check: Check, link: Link) -> Verdict:
        """Run a check's cases until one fails. Raises `GraderFault` if the check is at fault."""
        self.bench.link = link
        link.in_place = check.mark.in_place
        metrics: dict[str, float] = {}
        for case in check.cases:
            link.begin()
            link.echo = "capsys" in case.fixturenames
            if error := self._run_case(case):
                return _failed(check, case, error, link)
            if not link.asked:
                raise GraderFault(f"{check.place}: this check never uses `student`. Make it.")
            numbers = {name: float(value) for name, value in case.user_properties}  # type: ignore[arg-type]
            metrics |= {name: value for name, value in numbers.items() if np.isfinite(value)}
        return Verdict(metrics=metrics)

    def _run_case(self, case: pytest.Function) -> BaseException | None:
        """pytest's own steps without its reports, which cost more than most checks do."""
        # With a state of its own and itself up next, each file keeps its fixtures set up.
        state = case.session._setupstate = self._states[case.parent]
        case._initrequest()
        case.user_properties.clear()
        folder = self.bench.assignment.folder
        with working_in(folder), warnings.catch_warnings(), np.errstate(all="ignore"):
            warnings.simplefilter("ignore")
            try:
                state.setup(case)
                case.runtest()
            except (Exception, Failure, OutcomeException) as error:
                return error
            finally:
                state.teardown_exact(case.parent)  # type: ignore[arg-type]
        return None


def _failed(check: Check, case: pytest.Function, error: BaseException, link: Link) -> Verdict:
    steps = traceback.walk_tb(error.__traceback__)
    lines = [line for frame, line in steps if frame.f_code.co_filename == str(case.path)]
    failure = explain(error, link)
    if failure is None:
        place = f"{case.path}:{lines[-1]}" if lines else check.place
        cause = " ".join(str(error).split()) or str(getattr(error, "msg", ""))
        if isinstance(error, pytest.FixtureLookupError):
            cause = f"no fixture is called `{error.argname}`. Define or import it in this file."
        raise GraderFault(f"{place}: the check itself raised {type(error).__name__}: {cause}")
    seen = repr((case.name, lines, failure.hint, _rounded(failure.evidence)))
    report = "\n".join(f">>> {line}" for line in link.transcript()) + f"\n{failure.message}"
    if link.printed.strip():
        report += f"\nYour code printed: {clip(link.printed.strip(), 300)}"
    return Verdict(failure, report.strip(), hashlib.sha256(seen.encode()).hexdigest()[:16])


def _rounded(evidence: object) -> object:
    """Evidence without the last digits, in which equal formulas differ."""
    if not isinstance(evidence, np.ndarray):
        return evidence
    scale = np.abs(evidence[np.isfinite(evidence)]).max(initial=0.0) or 1.0
    digits = np.nan_to_num(np.round(evidence / scale, 6), nan=2, posinf=3, neginf=-3) + 0.0
    return f"{scale:.5e}", hashlib.sha256(digits.tobytes()).hexdigest()
