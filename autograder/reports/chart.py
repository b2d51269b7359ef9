"""Lays out a student's curve beside the expected one, for the templates to draw as SVG."""

from __future__ import annotations

import math

from msgspec import Struct

from autograder.records import Curves

LEFT, RIGHT, TOP, BOTTOM = 72, 410, 34, 184
MAX_POINTS = 400


class Chart(Struct, frozen=True):
    student: str  # SVG path data.
    expected: str
    ticks: list[tuple[float, str]]  # Height and label.
    logarithmic: bool
    lost_at: int | None  # The first step at which the student's value is not finite.


def lay_out(curves: Curves) -> Chart | None:
    """`None` if there is nothing to draw."""
    runs = [
        [(step, _finite(value)) for step, value in zip(curves.steps, run, strict=False)]
        for run in (curves.student, curves.expected)
    ]
    values = [value for run in runs for _, value in run if value is not None]
    if not values:
        return None
    low, high = min(values), max(values)
    # On a linear axis, a run that diverges would flatten the one that does not.
    logarithmic = low > 0 and high / low > 100

    def scaled(value: float) -> float:
        return math.log(value) if logarithmic else value / 2  # Halves subtract without overflow.

    def height(value: float) -> float:
        span = scaled(high) - scaled(low)
        return BOTTOM - (BOTTOM - TOP) * ((scaled(value) - scaled(low)) / span if span else 0.5)

    def path(run: list[tuple[int, float | None]]) -> str:
        first, span = curves.steps[0], curves.steps[-1] - curves.steps[0] or 1
        parts, pen = [], "M{}h0"  # `h0` makes a lone point visible.
        for step, value in run[:: len(run) // MAX_POINTS + 1]:
            if value is not None:
                across = LEFT + (RIGHT - LEFT) * (step - first) / span
                parts.append(pen.format(f"{across:.1f},{height(value):.1f}"))
            pen = "M{}h0" if value is None else "L{}"
        return "".join(parts)

    middle = math.sqrt(low) * math.sqrt(high) if logarithmic else low / 2 + high / 2
    ticks = [(round(height(value), 1), f"{value:.3g}") for value in sorted({low, middle, high})]
    lost_at = next((step for step, value in runs[0] if value is None), None)
    return Chart(path(runs[0]), path(runs[1]), ticks, logarithmic, lost_at)


def _finite(value: float | None) -> float | None:
    return value if value is not None and math.isfinite(value) else None
