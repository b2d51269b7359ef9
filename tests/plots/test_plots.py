"""Every honest way of drawing passes, and pictures that only look right do not."""

from dataclasses import fields, replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from mpl_toolkits.mplot3d.art3d import Poly3DCollection

from autograder.expect import plots
from autograder.remote.failure import Failure
from autograder.remote.figures import Plot, describe

ROWS = np.random.default_rng(0).uniform([4, 20, -1], [7, 45, 1], (30, 3))
FLAT = ROWS[:, :2]
W, B = np.array([2.0, -0.3, 4.0]), -1.5
XS = np.array([3.5, 7.5])
XX, YY = np.meshgrid(np.linspace(3.5, 7.5, 70), np.linspace(18, 47, 60))
CORNERS = np.reshape(np.meshgrid(XS, [18, 47]), (2, 4))
EXTENT = (3.5, 7.5, 18, 47)


def height(x, b=B):
    return -(W[0] * x + b) / W[1]


def score(b=B):
    return W[0] * XX + W[1] * YY + b


def depth(x, y, b=B):
    return -(W[0] * x + W[1] * y + b) / W[2]


def axes(rows=FLAT):
    ax = Figure(figsize=(2, 2)).add_subplot(projection="3d" if rows.shape[1] == 3 else None)
    ax.scatter(*rows.T)
    return ax


def seaborn_points(ax):
    import seaborn

    seaborn.scatterplot(x=FLAT[:, 0], y=FLAT[:, 1], hue=FLAT[:, 0] > 5, ax=ax)


def patch(b):
    x, y = XS[[0, 1, 1, 0]], np.array([18, 18, 47, 47])
    return Poly3DCollection([np.column_stack([x, y, depth(x, y, b)])])


POINTS = {
    "coloured": lambda ax: ax.scatter(*FLAT.T, c=FLAT[:, 0]),
    "hollow": lambda ax: ax.scatter(*FLAT.T, facecolors="none", edgecolors="k"),
    "crosses": lambda ax: ax.scatter(*FLAT.T, c=FLAT[:, 0], marker="x"),
    "markers": lambda ax: ax.plot(*FLAT.T, "r+"),
    "row by row": lambda ax: [ax.scatter(*row) for row in FLAT],
    "pandas": lambda ax: pd.DataFrame(FLAT).plot.scatter(0, 1, ax=ax),
    "seaborn": seaborn_points,
}
LINES = {
    "plot": lambda ax, b: ax.plot(XS, height(XS, b)),
    "fine plot": lambda ax, b: ax.plot(XX[0], height(XX[0], b), "k--"),
    "dots": lambda ax, b: ax.plot(XX[0], height(XX[0], b), "."),
    "axline": lambda ax, b: ax.axline((0, height(0, b)), slope=-W[0] / W[1]),
    "collection": lambda ax, b: ax.add_collection(LineCollection([np.c_[XS, height(XS, b)]])),
    "contour": lambda ax, b: ax.contour(XX, YY, score(b), levels=[0]),
    "margins": lambda ax, b: ax.contour(XX, YY, score(b), levels=[-2, 0, 2]),
    "contour of labels": lambda ax, b: ax.contour(XX, YY, np.sign(score(b))),
    "contourf": lambda ax, b: ax.contourf(XX, YY, np.sign(score(b)), alpha=0.3),
    "fill_between": lambda ax, b: ax.fill_between(XX[0], height(XX[0], b), 60),
    "fill": lambda ax, b: ax.fill([*XS, XS[0]], [*height(XS, b), 60]),
    "pcolormesh": lambda ax, b: ax.pcolormesh(XX, YY, score(b) > 0),
    "pcolor": lambda ax, b: ax.pcolor(XX, YY, np.sign(score(b))),
    "imshow": lambda ax, b: ax.imshow(score(b) > 0, extent=EXTENT, origin="lower"),
    "imshow from the top": lambda ax, b: ax.imshow(score(b)[::-1] > 0, extent=EXTENT),
    "grid of markers": lambda ax, b: ax.scatter(XX, YY, c=score(b) > 0),
    "over shading": lambda ax, b: [ax.contourf(XX, YY, XX, 40), ax.plot(XS, height(XS, b))],
    "over a gradient": lambda ax, b: [ax.pcolormesh(XX, YY, score(b)), ax.plot(XS, height(XS, b))],
}
X3, Y3 = XX[::7, ::7], YY[::7, ::7]
PLANES = {
    "surface": lambda ax, b: ax.plot_surface(X3, Y3, depth(X3, Y3, b), cmap="gray", alpha=0.4),
    "strided": lambda ax, b: ax.plot_surface(XX, YY, depth(XX, YY, b), rcount=8, ccount=8),
    "trimmed": lambda ax, b: ax.plot_surface(X3, Y3, np.ma.masked_outside(depth(X3, Y3, b), -1, 1)),
    "trisurf": lambda ax, b: ax.plot_trisurf(*FLAT.T, depth(*FLAT.T, b)),
    "wireframe": lambda ax, b: ax.plot_wireframe(X3, Y3, depth(X3, Y3, b)),
    "polygon": lambda ax, b: ax.add_collection3d(patch(b)),
    "contour": lambda ax, b: ax.contour(XX, YY, depth(XX, YY, b), 20),
    "contourf": lambda ax, b: ax.contourf(XX, YY, depth(XX, YY, b), 40),
    "dots": lambda ax, b: ax.scatter(X3, Y3, depth(X3, Y3, b)),
}
WAYS = [
    pytest.param(rows, draw, id=f"{rows.shape[1]}D {name}")
    for rows, ways in ((FLAT, LINES), (ROWS, PLANES))
    for name, draw in ways.items()
]


def judge(ax, rows=FLAT):
    plots.boundary(describe(ax), W[: rows.shape[1]], B, rows)


@pytest.mark.parametrize("draw", POINTS.values(), ids=POINTS)
def test_points_are_seen_however_drawn(draw):
    ax = Figure().add_subplot()
    draw(ax)
    plots.points(describe(ax), FLAT)
    with pytest.raises(Failure, match="1 of the 31 rows have no point"):
        plots.points(describe(ax), [*FLAT, (5, 30)])


@pytest.mark.parametrize(
    "style", [{"alpha": 0}, {"s": 0}, {"visible": False}, {"color": "none"}, {"c": [np.nan] * 30}]
)
def test_invisible_points_do_not_count(style):
    ax = Figure().add_subplot()
    ax.scatter(*FLAT.T, **style)
    ax.plot(*FLAT.T)
    with pytest.raises(Failure, match="no visible points"):
        plots.points(describe(ax), FLAT)


@pytest.mark.parametrize(("rows", "draw"), WAYS)
def test_boundary_is_seen_however_drawn_and_only_where_it_is(rows, draw):
    right, wrong = axes(rows), axes(rows)
    draw(right, B)
    draw(wrong, B + 0.8)
    judge(right, rows)
    right.figure.draw_without_rendering()
    judge(right, rows)
    plots.points(describe(right), rows)
    with pytest.raises(Failure):
        judge(wrong, rows)


@pytest.mark.parametrize(
    ("weights", "bias", "draw"),
    [
        ([1, 0], -5, lambda ax: ax.axvline(5)),
        ([1, 0], -5, lambda ax: ax.vlines(5, 18, 47)),
        ([1, 0], -5, lambda ax: ax.axvspan(5, 9)),
        ([1, 0], -5, lambda ax: ax.plot(XS, (5 - XS) / 1e-12)),
        ([1, 0], -5, lambda ax: ax.contour(XX[::3, ::3], YY[::3, ::3], XX[::3, ::3] > 5, [0.5])),
        ([0, 2], -60, lambda ax: ax.axhline(30)),
        ([0, 1, 0], -30, lambda ax: ax.plot_surface(X3, 0 * X3 + 30, (Y3 - 30) / 10)),
    ],
)
def test_boundary_along_an_axis(weights, bias, draw):
    rows = ROWS[:, : len(weights)]
    ax = axes(rows)
    draw(ax)
    plots.boundary(describe(ax), weights, bias, rows)
    with pytest.raises(Failure, match="follows the boundary"):
        plots.boundary(describe(ax), weights, bias * 1.05, rows)


@pytest.mark.parametrize(
    ("rows", "draw", "message"),
    [
        (FLAT, lambda ax: ax.plot(XS, height(XS), alpha=0), "shows no line"),
        (FLAT, lambda ax: ax.plot(XS, height(XS), lw=0), "shows no line"),
        (FLAT, lambda ax: ax.plot(XS, height(XS), ls=""), "shows no line"),
        (FLAT, lambda ax: ax.plot(XS, height(XS) + 0.3), "follows"),
        (FLAT, lambda ax: ax.plot(XS, height(XS) + np.array([-0.5, 0.5])), "follows"),
        (FLAT, lambda ax: ax.contour(X3, Y3, score()[::7, ::7], [0.3]), "follows"),
        (FLAT, lambda ax: ax.plot([0, 5], height(np.array([0, 5]))), "follows"),
        (FLAT, lambda ax: [ax.plot(XS, height(XS)), ax.set_xlim(0, 1)], "limits hide"),
        (FLAT, lambda ax: [ax.plot(XS, height(XS) + k) for k in range(-9, 9)], "lost among"),
        (FLAT, lambda ax: ax.contourf(XX, YY, score(), 60), "lost among"),
        (ROWS, lambda ax: ax.plot(XS, [18, 47], depth(XS, np.array([18, 47]))), "follows"),
        (ROWS, lambda ax: ax.plot(*CORNERS, depth(*CORNERS)), "follows"),
        (ROWS, lambda ax: [ax.add_collection3d(patch(B + k)) for k in range(9)], "lost among"),
    ],
)
def test_misleading_boundaries_fail(rows, draw, message):
    ax = axes(rows)
    draw(ax)
    with pytest.raises(Failure, match=message):
        judge(ax, rows)


@pytest.mark.parametrize(
    ("ys", "hint"),
    [
        (height(XS, 0), "leaves out"),
        (height(XS, -B), "wrong sign"),
        (-height(XS), "mirrored along y"),
        (height(XS, 3), None),
    ],
)
def test_a_hint_names_only_the_slip_that_was_made(ys, hint):
    ax = axes()
    ax.plot(XS, ys)
    with pytest.raises(Failure) as caught:
        judge(ax)
    assert hint in caught.value.hint if hint else not caught.value.hint


@settings(derandomize=True, max_examples=25, deadline=None)
@given(angle=st.floats(0, 6.3), power=st.integers(-6, 6))
def test_verdict_is_the_same_at_any_angle_and_scale(angle, power):
    units = np.array([10.0**power, 1])
    rows = (FLAT - FLAT.min(axis=0)) / np.ptp(FLAT, axis=0) * units
    weights, centre = [np.cos(angle), np.sin(angle)] / units, units / 2
    along = [-np.sin(angle), np.cos(angle)] * units
    ax = axes(rows)
    ax.plot(*np.transpose([centre - along, centre + along]))
    plots.boundary(describe(ax), weights, -weights @ centre, rows)
    with pytest.raises(Failure):
        plots.boundary(describe(ax), weights, 0.01 - weights @ centre, rows)


def test_rows_must_be_in_view_on_axes_of_their_dimension():
    ax = axes()
    ax.invert_yaxis()
    plots.points(describe(ax), FLAT)
    with pytest.raises(Failure, match="axes are 2D"):
        plots.points(describe(ax), ROWS)
    ax.set_xlim(5, 9)
    with pytest.raises(Failure, match="out of view"):
        plots.points(describe(ax), FLAT)


def test_every_axis_needs_a_visible_label():
    ax = axes(ROWS)
    ax.set(xlabel="a", ylabel="b", zlabel=" ")
    with pytest.raises(Failure, match="z axis"):
        plots.labelled(describe(ax))
    ax.set_zlabel("c")
    plots.labelled(describe(ax))
    ax.set_axis_off()
    with pytest.raises(Failure, match="x axis"):
        plots.labelled(describe(ax))


@pytest.mark.parametrize("field", [field.name for field in fields(Plot)])
def test_malformed_plots_fail_cleanly(field):
    plot = describe(axes())
    for junk in (None, "xy", 1.0, [1.0, 2.0], np.zeros(3), [(np.zeros((1, 2, 3)), np.zeros(2))]):
        with pytest.raises(Failure, match="Expected Matplotlib axes"):
            plots.boundary(replace(plot, **{field: junk}), W[:2], B, FLAT)
