"""What training should achieve: convergence, and accuracy on held-out rows.

Give a convergence comparison the `expected` curve, and a failure plots the student's beside it.
"""

from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike

from autograder.expect.values import NOT_FINITE, Floats, array
from autograder.records import Curves
from autograder.remote.failure import Failure
from autograder.remote.link import show

PLOTTED_STEPS = 100


class _Curve:
    """A student's history of one quantity."""

    def __init__(self, got: Any, name: str, expected: ArrayLike | None, hint: str) -> None:
        self.values = array(got, (None,), name=f"the history of the {name}", finite=False)
        self._name, self._hint = name, hint
        self._expected = np.asarray([] if expected is None else expected, dtype=float).ravel()
        if self.values.size < 2:
            self.fail(f"has {self.values.size} values: too few to show any progress.")

    def finite(self) -> Floats:
        if (broken := np.flatnonzero(~np.isfinite(self.values))).size:
            self.fail(f"is {self.values[broken[0]]} at step {broken[0]}.", NOT_FINITE)
        return self.values

    def fail(self, finding: str, symptom: str = "") -> NoReturn:
        last = max(self.values.size, self._expected.size, 1) - 1
        steps = tuple(map(int, np.unique(np.linspace(0, last, PLOTTED_STEPS).round())))

        def sampled(curve: Floats) -> tuple[float | None, ...]:
            values = (float(curve[step]) if step < curve.size else np.nan for step in steps)
            return tuple(value if np.isfinite(value) else None for value in values)

        raise Failure(
            f"The {self._name} {finding}",
            hint=self._hint,
            symptom=symptom,
            evidence=self.values,
            curves=Curves(self._name, steps, sampled(self.values), sampled(self._expected)),
        )


def falls(
    losses: Any, *, expected: ArrayLike | None = None, name: str = "loss", hint: str = ""
) -> None:
    """The loss never rises, beyond rounding, and ends below where it began."""
    __tracebackhide__ = True
    curve = _Curve(losses, name, expected, hint)
    values = curve.finite()
    rises = np.diff(values) > 1e-9 * np.abs(values[:-1]) + 1e-13 * abs(values[0])
    if rises.any():
        step = int(rises.argmax())
        curve.fail(
            f"should fall, but rises from {show(values[step])} to {show(values[step + 1])} "
            f"at step {step + 1}.",
            f"Your {name} rises at every step. Check the update's sign and size."
            if rises.all()
            else "",
        )
    if values[-1] >= values[0]:
        curve.fail(
            f"should fall, but stays at {show(values[0])}.",
            f"Your {name} never changes: the update does not reach what it is computed from.",
        )


def reaches(
    losses: Any,
    target: float,
    *,
    within: int | None = None,
    expected: ArrayLike | None = None,
    name: str = "loss",
    hint: str = "",
) -> None:
    """The loss is at most `target` at the end, or from step `within` on."""
    __tracebackhide__ = True
    curve = _Curve(losses, name, expected, hint)
    values = curve.finite()
    start = values.size - 1 if within is None else min(within, values.size - 1)
    if (above := np.flatnonzero(values[start:] > target)).size:
        step = start + int(above[0])
        curve.fail(f"should be down to {show(target)} by step {step}, but is {show(values[step])}.")


def rate(
    losses: Any,
    ratio: float,
    *,
    minimum: float = 0.0,
    rtol: float = 1e-3,
    expected: ArrayLike | None = None,
    name: str = "loss",
    hint: str = "",
) -> None:
    """Each step multiplies the loss's distance from its `minimum` by `ratio`."""
    __tracebackhide__ = True
    curve = _Curve(losses, name, expected, hint)
    gaps = curve.finite() - minimum
    if gaps[0] <= 0:
        curve.fail(f"starts at {show(curve.values[0])}, where it has nowhere to fall.")
    # Close to the minimum the gap is mostly rounding error.
    noise = 1e-12 * (abs(minimum) + gaps[0])
    off = np.abs(gaps[1:] - ratio * gaps[:-1]) > rtol * ratio * np.abs(gaps[:-1]) + noise
    if off.any():
        step = int(off.argmax())
        curve.fail(
            f"should keep {ratio:.4g} of its distance from the minimum at each step, "
            f"but keeps {gaps[step + 1] / gaps[step]:.4g} at step {step + 1}."
        )


def diverges(
    losses: Any, *, expected: ArrayLike | None = None, name: str = "loss", hint: str = ""
) -> None:
    """The loss ends at ten times its start or more, or grows until it overflows."""
    __tracebackhide__ = True
    curve = _Curve(losses, name, expected, hint)
    finite = curve.values[np.isfinite(curve.values)]
    if not (finite.size > 1 and finite[-1] > 10 * abs(finite[0])):
        curve.fail(
            f"should blow up with so large a step, but goes from {show(curve.values[0])} "
            f"to {show(curve.values[-1])}."
        )


def accuracy(predicted: Any, labels: ArrayLike, *, at_least: float, hint: str = "") -> float:
    """Enough predictions match labels that the student's code was not given. Returns the share."""
    __tracebackhide__ = True
    truth = np.asarray(labels).ravel()
    if truth.dtype.kind in "biuf":
        predicted = array(predicted, truth.shape, name="the predictions", hint=hint)
    elif np.shape(predicted) not in (truth.shape, (*truth.shape, 1)):
        raise Failure(f"There should be {truth.size} predictions, not {show(predicted)}.")
    right = np.ravel(predicted) == truth
    if right.mean() < at_least:
        raise Failure(
            f"{right.sum()} of {truth.size} held-out rows are predicted right "
            f"({right.mean():.1%}), and {at_least:.1%} is needed.",
            hint=hint,
            evidence=right.astype(float),
        )
    return float(right.mean())
