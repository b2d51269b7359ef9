"""Comparisons for plots, which judge what a reader sees and not how it was drawn."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from autograder.remote.failure import Failure
from autograder.remote.figures import Drawing, Floats, Plot

# Distances are fractions of the rows' range on each axis, so the units of a feature do not matter.
EXACT = 0.003  # about a pixel
COARSEST_GRID = 0.04  # The most that tracing on a grid can excuse.
CLUTTER = 6.0  # The length of other lines, such as margins and axes, that leaves a plot readable.


def labelled(plot: Plot) -> None:
    """Expect a visible label on every axis."""
    for name, label in zip("xyz", _readable(plot).labels, strict=False):
        if not label.strip():
            raise Failure(
                f"The {name} axis has no visible label. Add one with ax.set_{name}label(...).",
                hint="An axis of the plot has no visible label.",
            )


def points(plot: Plot, rows: ArrayLike) -> None:
    """Expect a visible point at every row: column 0 on the x axis, 1 on y and, if any, 2 on z."""
    data = np.asarray(rows, dtype=float)
    drawn = _readable(plot, data).points
    if not len(drawn):
        raise Failure(
            "The plot has no visible points. Draw the rows with ax.scatter(...).",
            symptom="No points are visible on the axes that you return.",
        )
    slack = EXACT * _span(data)
    exact = set(map(tuple, drawn[: 4 * len(data)].tolist()))
    doubtful = (row for row in data.tolist() if tuple(row) not in exact)
    missing = [row for row in doubtful if not (np.abs(drawn - row) <= slack).all(axis=1).any()]
    if missing:
        raise Failure(
            f"{len(missing)} of the {len(data)} rows have no point, such as {_at(missing[0])}. "
            "Draw every row, with its columns along the axes in order.",
            symptom="Some rows are left out of the plot, or are not drawn at their own values.",
        )
    outside = data[~_in_view(plot, data, slack)]
    if len(outside):
        raise Failure(
            f"{len(outside)} of the {len(data)} rows are out of view, such as {_at(outside[0])}.",
            hint="The axis limits cut off some rows. Work the limits out from the data.",
        )


def boundary(plot: Plot, weights: ArrayLike, bias: float, rows: ArrayLike) -> None:
    """Expect the line or plane `x @ weights + bias = 0` wherever it passes between the rows."""
    data, normal = np.asarray(rows, dtype=float), np.asarray(weights, dtype=float).ravel()
    wanted = _Boundary(normal, bias, data)
    crossings = wanted.crossings()
    _readable(plot, data)
    shape = "line" if len(normal) == 2 else "plane"
    # Layers are judged apart, so that shading behind a clear line does not count as clutter.
    layers = [plot.lines, plot.edges, wanted.dotted(plot.points)]
    showing = [layer for layer in layers if wanted.covered_by(layer, crossings)]
    if not any(layers):
        raise Failure(
            f"The plot shows no {shape}. Draw it where the weighted sum plus the bias is zero.",
            symptom="No boundary is visible on the axes that you return.",
        )
    if not showing:
        raise Failure(
            f"No {shape} in the plot follows the boundary all the way between the rows. "
            f"It should pass through {_at(crossings[0])} and {_at(crossings[-1])}.",
            hint=_mistake([*plot.lines, *plot.edges], normal, bias, data),
            symptom="What you draw is not where the model's prediction flips, or it stops short.",
        )
    if _in_view(plot, crossings, EXACT * wanted.span).mean() < 0.9:
        raise Failure(
            f"The {shape} is drawn, but the axis limits hide it where it passes between the rows.",
            hint="The axis limits cut off the boundary. Work the limits out from the data.",
        )
    if all(wanted.lost_in(layer) for layer in showing):
        raise Failure(
            f"The boundary is lost among many other {shape}s. Draw only the model's own.",
            hint="So much else is drawn that a reader cannot tell which is the boundary.",
        )


class _Boundary:
    """A line or plane, measured in the space where the rows fill the unit square or cube."""

    def __init__(self, weights: Floats, bias: float, rows: Floats) -> None:
        self.rows, self.low, self.span = rows, rows.min(axis=0), _span(rows)
        size = np.linalg.norm(weights * self.span)
        self.weights, self.bias = weights / size, bias / size

    def distance(self, places: Floats) -> Floats:
        return np.asarray(places @ self.weights + self.bias)

    def scaled(self, places: Floats) -> Floats:
        return np.asarray((places - self.low) / self.span)

    def tolerance(self, cell: Floats) -> float:
        # A trace along one axis shows the size of its cells in that direction only.
        size = max(np.abs(cell) @ np.abs(self.weights), np.abs(cell / self.span)[:2].max())
        return EXACT + min(float(size), COARSEST_GRID)

    def crossings(self) -> Floats:
        """Where the boundary separates pairs of rows, from one end to the other."""
        side = self.distance(self.rows)
        above, below = (r[:: len(r) // 50 + 1] for r in (self.rows[side > 0], self.rows[side < 0]))
        if not (len(above) and len(below)):
            raise ValueError("expect.boundary needs rows on both sides of the boundary")
        up, down = self.distance(above)[:, None, None], self.distance(below)[None, :, None]
        found = ((up * below - down * above[:, None]) / (up - down)).reshape(-1, len(self.span))
        return np.asarray(found[np.argsort(self.scaled(found) @ self.directions()[0])])

    def directions(self) -> Floats:
        """Unit vectors along the boundary: one for a line, a fan of them for a plane."""
        basis = np.linalg.svd([self.weights * self.span])[2][1:]
        if len(basis) == 1:
            return basis
        angles = np.linspace(0, np.pi, 12, endpoint=False)
        return np.asarray(np.column_stack([np.cos(angles), np.sin(angles)]) @ basis)

    def among_rows(self, segments: Floats) -> Floats:
        """The parts inside the rows' box, short of its rim, where a region's frame may run."""
        start, step = segments[:, 0], segments[:, 1] - segments[:, 0]
        with np.errstate(all="ignore"):
            walls = (
                np.array([self.low + at * self.span - start for at in (EXACT, 1 - EXACT)]) / step
            )
        enters, leaves = walls.min(axis=0).max(axis=1), walls.max(axis=0).min(axis=1)
        ends = np.column_stack([enters, leaves]).clip(0, 1)
        parts = start[:, None] + ends[..., None] * step[:, None]
        return np.asarray(parts[ends[:, 0] < ends[:, 1]])

    def split(self, layer: list[Drawing], leeway: float = 1) -> tuple[Floats, Floats]:
        """The layer's segments, scaled: those on the boundary, and the others."""
        none = np.empty((0, 2, len(self.span)))
        on, off = [none], [none]
        for whole, cell in layer:
            segments = self.among_rows(whole) if len(self.span) == 2 else whole
            near = np.abs(self.distance(segments)).max(axis=1) <= leeway * self.tolerance(cell)
            on.append(segments[near])
            off.append(segments[~near])
        return self.scaled(np.concatenate(on)), self.scaled(np.concatenate(off))

    def dotted(self, drawn: Floats) -> list[Drawing]:
        """A boundary made of markers, as if they were joined up."""
        dots = drawn[np.abs(self.distance(drawn)) <= EXACT]
        if len(dots) < max(10, (len(drawn) - len(self.rows)) / 2):
            return []
        return [(np.stack([dots[:-1], dots[1:]], axis=1), np.zeros_like(self.span))]

    def covered_by(self, layer: list[Drawing], crossings: Floats) -> bool:
        directions = self.directions().T
        on, _ = self.split(layer)
        drawn, due = on @ directions, self.scaled(crossings) @ directions
        if not len(drawn):
            return False
        stops = np.linspace(due.min(axis=0), due.max(axis=0), 50)
        starts, ends = drawn.min(axis=1) - EXACT, drawn.max(axis=1) + EXACT
        if len(self.span) == 2:
            return bool(((starts <= stops.T) & (ends >= stops.T)).any(axis=0).mean() >= 0.85)
        if len(drawn) < min(4, len(np.unique(np.concatenate(on), axis=0))):
            return False  # A few loose strokes on the plane do not picture it.
        # A mesh has gaps, and may be trimmed to the view: a plane need only reach far enough.
        reached = (starts.min(axis=0) <= stops) & (stops <= ends.max(axis=0))
        return bool(reached.mean(axis=0).min() >= 0.5)

    def lost_in(self, layer: list[Drawing]) -> bool:
        on, off = self.split(layer, leeway=2)
        # A plane's mesh may be of any density, so other planes are weighed against it.
        return _length(off) > CLUTTER + (3 * _length(on) if len(self.span) == 3 else 0)


def _mistake(drawings: list[Drawing], weights: Floats, bias: float, rows: Floats) -> str:
    """Name the slip, if exactly one explains a boundary that was drawn exactly."""
    slips = {
        "The boundary that you draw leaves out the bias.": (weights, 0.0),
        "The boundary that you draw has the wrong sign on the bias.": (weights, -bias),
        "The boundary that you draw has the weights in reverse order.": (weights[::-1], bias),
    }
    for axis, signs in zip("xyz", 1 - 2 * np.eye(len(weights)), strict=False):
        hint = f"The boundary that you draw is mirrored along {axis}: check your minus signs."
        slips[hint] = weights * signs, bias

    def drawn(line: _Boundary) -> bool:
        return any(np.abs(line.distance(s)).max(initial=0) <= EXACT for s, _ in drawings)

    fitting = [hint for hint, slip in slips.items() if drawn(_Boundary(*slip, rows))]
    # With a zero weight, unrelated slips draw the same line.
    telling = len(fitting) == 1 and weights.all() and not drawn(_Boundary(weights, bias, rows))
    return fitting[0] if telling else ""


def _length(segments: Floats) -> float:
    return float(np.linalg.norm(segments[:, 1] - segments[:, 0], axis=1).sum())


def _span(rows: Floats) -> Floats:
    span = np.ptp(rows, axis=0)
    return np.where(span > 0, span, 1.0)


def _in_view(plot: Plot, places: Floats, slack: Floats) -> np.ndarray:
    low, high = plot.limits.T
    return np.asarray(((low - slack <= places) & (places <= high + slack)).all(axis=1))


def _at(place: Floats) -> str:
    return "(" + ", ".join(f"{value:.4g}" for value in place) + ")"


def _readable(plot: object, rows: Floats | None = None) -> Plot:
    """The plot, once it is known to be one and to have an axis for each column of `rows`."""
    if not (isinstance(plot, Plot) and _well_formed(plot)):
        got = "None" if plot is None else "something else"
        raise Failure(
            f"Expected Matplotlib axes, but got {got}. End the function with `return ax`.",
            hint="The function does not return the axes that it draws on.",
        )
    if rows is not None and rows.shape[1] != len(plot.labels):
        raise Failure(
            f"The data has {rows.shape[1]} features, but the axes are {len(plot.labels)}D. "
            'Make 2D axes with fig.add_subplot(), and 3D ones by adding projection="3d".',
            hint="The plot does not have one axis for each feature.",
        )
    return plot


def _well_formed(plot: Plot) -> bool:
    """The fields come from the student's process, so they may hold anything."""

    def numbers(value: object, *shape: int) -> bool:
        return (
            isinstance(value, np.ndarray)
            and value.dtype.kind == "f"
            and value.ndim == len(shape)
            and all(size in (-1, got) for size, got in zip(shape, value.shape, strict=True))
        )

    match plot:
        case Plot([*labels], limits, drawn, [*lines], [*edges]) if len(labels) in (2, 3):
            d = len(labels)
            return (
                all(isinstance(label, str) for label in labels)
                and numbers(limits, d, 2)
                and numbers(drawn, -1, d)
                and all(isinstance(pair, list | tuple) and len(pair) == 2 for pair in lines + edges)
                and all(numbers(s, -1, 2, d) and numbers(cell, d) for s, cell in lines + edges)
            )
    return False
