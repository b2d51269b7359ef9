"""Matplotlib axes as plain data: what a reader would see, found without rendering."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

# One artist: its segments, (s, 2, d), and how far along each axis they may be off for having been
# traced on a grid of cells, (d,).
Drawing = tuple[Floats, Floats]

MOST_REGIONS = 8  # A picture with more colours is a gradient, which has no edges.
FEWEST_GRID_POINTS = 400  # Fewer markers read as points, not as a shaded background.


@dataclass(frozen=True)
class Plot:
    """The visible contents of axes with d = 2 or 3 dimensions, in data coordinates."""

    labels: tuple[str, ...]
    limits: Floats  # (d, 2): the lowest and highest value in view
    points: Floats  # (k, d)
    lines: list[Drawing]  # in 3D, also the meshes of surfaces
    edges: list[Drawing]  # outlines of filled regions in 2D


def describe(axes: Any) -> Plot:
    """Reduce `axes` to its labels, view, points, lines and region edges."""
    names = "xyz" if axes.name == "3d" else "xy"
    # Asking for the limits settles autoscaling, on which axline and axvline depend.
    limits = np.sort(_floats([getattr(axes, f"get_{name}lim")() for name in names]))
    points = [np.empty((0, len(names)))]
    lines: list[Drawing] = []
    edges: list[Drawing] = []
    for artist in (*axes.lines, *axes.collections, *axes.patches, *axes.images):
        if not (axes.get_visible() and _shown(artist)):
            continue
        if hasattr(artist, "update_scalarmappable"):
            artist.update_scalarmappable()  # Colour maps are otherwise applied while rendering.
        markers = _markers(artist)
        if markers.shape[1] == len(names):
            points.append(markers[np.isfinite(markers).all(axis=1)])
        picture = _picture(artist, markers)
        polylines = _colour_borders(*picture) if picture else _polylines(artist)
        segments = _segments(polylines, len(names))
        if len(segments):
            cell = np.ptp(segments, axis=1).max(axis=0) * (1 if picture else _roughness(artist))
            region = len(names) == 2 and (picture is not None or _has_face(artist))
            (edges if region else lines).append((segments, cell))
    labels = tuple(_label(axes, name) for name in names)
    return Plot(labels, limits, np.concatenate(points), lines, edges)


def _roughness(artist: Any) -> float:
    """How far a contour may lie from the true curve, in cells of its grid."""
    if not hasattr(artist, "levels"):
        return 0
    of_labels = artist.zmin % 1 == artist.zmax % 1 == 0
    terraced = artist.filled and artist.axes.name == "3d"
    return 1 if of_labels or terraced else 0.1  # Smooth values are interpolated.


def _label(axes: Any, name: str) -> str:
    axis = getattr(axes, f"{name}axis")
    axes_on = axes._axis3don if axes.name == "3d" else axes.axison
    return str(axis.label.get_text()) if axes_on and _shown(axis) and _shown(axis.label) else ""


def _shown(artist: Any) -> bool:
    return bool(artist.get_visible() and np.any(np.asarray(artist.get_alpha()) != 0))


def _inked(colours: Any, width: Any = 1) -> bool:
    from matplotlib.colors import to_rgba_array

    return bool(to_rgba_array(colours)[:, 3].any() and np.any(width))


def _has_face(artist: Any) -> bool:
    from matplotlib.collections import Collection

    # In 3D a collection's own getter projects it first, which needs a drawn figure.
    if isinstance(artist, Collection):
        return _inked(Collection.get_facecolor(artist))
    return hasattr(artist, "get_facecolor") and _inked(artist.get_facecolor())


def _painted(artist: Any) -> bool:
    """Whether a collection or a patch has a face or an outline."""
    return _has_face(artist) or _inked(artist.get_edgecolor(), artist.get_linewidth())


def _floats(values: Any) -> Floats:
    return np.asarray(np.ma.filled(np.ma.asarray(values, dtype=float), np.nan))


def _in_data(artist: Any, vertices: Any, transform: Any) -> Floats:
    return _floats((transform - artist.axes.transData).transform(_floats(vertices)))


def _vertices(line: Any) -> Floats:
    if hasattr(line, "get_data_3d"):
        return np.column_stack([_floats(values) for values in line.get_data_3d()])
    return _in_data(line, line.get_xydata(), line.get_transform())


def _markers(artist: Any) -> Floats:
    """Where the artist puts visible markers."""
    from matplotlib.collections import PathCollection
    from matplotlib.lines import Line2D

    if isinstance(artist, Line2D):
        has_shape = artist.get_marker() not in ("None", "none", "", " ") and artist.get_markersize()
        outlined = _inked(artist.get_markeredgecolor(), artist.get_markeredgewidth())
        if has_shape and (outlined or _inked(artist.get_markerfacecolor())):
            return _vertices(artist)
    elif isinstance(artist, PathCollection) and artist.get_sizes().any() and _painted(artist):
        if hasattr(artist, "_offsets3d"):
            return np.column_stack(np.broadcast_arrays(*map(_floats, artist._offsets3d)))
        return _in_data(artist, artist.get_offsets(), artist.get_offset_transform())
    return np.empty((0, 2))


def _polylines(artist: Any) -> Iterable[Floats]:
    """The visible strokes and outlines of anything but a picture."""
    from matplotlib.collections import Collection, PathCollection
    from matplotlib.lines import Line2D

    if isinstance(artist, Line2D):
        stroked = _inked(artist.get_color(), artist.get_linewidth())
        return [_vertices(artist)] if stroked and artist.get_linestyle() != "None" else []
    if isinstance(artist, PathCollection) or not _painted(artist):
        return []
    if artist.axes.name == "3d":
        return _polylines_3d(artist)
    paths = artist.get_paths() if isinstance(artist, Collection) else [artist.get_path()]
    return [
        piece
        for path in paths
        for piece in _pieces(_in_data(artist, path.vertices, artist.get_transform()), path.codes)
    ]


def _polylines_3d(artist: Any) -> Iterable[Floats]:
    """Matplotlib has no public way to read these back."""
    if hasattr(artist, "_3dverts_codes"):  # contours
        return [piece for v, codes in artist._3dverts_codes for piece in _pieces(_floats(v), codes)]
    if hasattr(artist, "_faces"):  # surfaces, padded to one length
        padding = np.broadcast_to(artist._invalid_vertices, artist._faces.shape[:2])
        faces = [face[~unused] for face, unused in zip(artist._faces, padding, strict=True)]
    elif hasattr(artist, "_segslices"):  # surfaces in older Matplotlib
        faces = [artist._vec[:3, face].T for face in artist._segslices]
    else:  # wireframes
        return map(_floats, getattr(artist, "_segments3d", []))
    return [np.concatenate([face, face[:1]]) for face in faces]


def _pieces(vertices: Floats, codes: Any) -> Iterator[Floats]:
    """Split a path wherever the pen is lifted."""
    from matplotlib.path import Path

    codes = np.full(len(vertices), Path.LINETO) if codes is None else np.asarray(codes)
    starts = np.flatnonzero(codes[1:] == Path.MOVETO) + 1
    for piece, moves in zip(np.split(vertices, starts), np.split(codes, starts), strict=True):
        yield np.where((moves == Path.CLOSEPOLY)[:, None], piece[:1], piece)


def _segments(polylines: Iterable[Floats], dimensions: int) -> Floats:
    gap = np.full((1, dimensions), np.nan)
    fitting = (line for line in polylines if line.shape[1:] == (dimensions,))
    chain = np.concatenate([gap, *(part for line in fitting for part in (line, gap))])
    segments = np.stack([chain[:-1], chain[1:]], axis=1)
    return np.asarray(segments[np.isfinite(segments).all(axis=(1, 2))])


def _picture(artist: Any, markers: Floats) -> tuple[Floats, Floats, Any] | None:
    """The x, y and RGBA colour of each cell of an image, a mesh or a full grid of markers."""
    from matplotlib.image import AxesImage

    if isinstance(artist, AxesImage):
        colours = artist.to_rgba(np.ma.asarray(artist.get_array()))
        left, right, bottom, top = artist.get_extent()
        first, last = (top, bottom) if artist.origin == "upper" else (bottom, top)
        x = np.linspace(left, right, 2 * colours.shape[1] + 1)[1::2]
        y = np.linspace(first, last, 2 * colours.shape[0] + 1)[1::2]
        return x, y, colours
    if hasattr(artist, "get_coordinates"):
        colours = artist.to_rgba(artist.get_array())
        at = _floats(artist.get_coordinates())
        if at.shape[:2] != colours.shape[:2]:  # These are corners, not centres.
            at = (at[1:, 1:] + at[:-1, :-1]) / 2
        return at[..., 0], at[..., 1], colours
    if markers.shape[1] == 2 and len(markers) >= FEWEST_GRID_POINTS and _has_face(artist):
        x, y, colours = np.unique(markers[:, 0]), np.unique(markers[:, 1]), artist.get_facecolor()
        if len(x) * len(y) == len(markers) == len(colours):
            return x, y, colours[np.lexsort(markers.T)].reshape(len(y), len(x), 4)
    return None


def _colour_borders(x: Floats, y: Floats, colours: Any) -> list[Floats]:
    from contourpy import contour_generator

    codes = (_floats(colours) * 255).astype(np.uint8) @ 256 ** np.arange(4, dtype=np.int64)
    regions = np.unique(codes)
    if len(regions) > MOST_REGIONS or min(codes.shape) < 2:
        return []
    # Every border of the first region is also a border of another.
    tracers = (contour_generator(x, y, codes == code, line_type="Separate") for code in regions[1:])
    return [_floats(border) for tracer in tracers for border in tracer.lines(0.5)]
