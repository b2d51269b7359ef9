"""Values that travel in parts: dates, paths, plots and pandas' objects, with their labels.

The first part is the content. The others say how to read it, and may be forged like any reply.
"""

import datetime
import re
from collections.abc import Callable
from importlib import import_module
from pathlib import Path, PurePath
from typing import Any

import numpy as np

from autograder.remote.figures import Plot, describe

# pandas would take any other text too, such as a time zone that is a file's path.
_COLUMN_TYPE = re.compile(
    r"U?Int\d+|Float\d+|boolean|str|string|period\[[\w-]+\]|timedelta64\[\w+\]"
    r"|interval\[(int|float)64, \w+\]|datetime64\[\w+(, [A-Za-z]+[\d:+-]*(/[\w+-]+)*)?\]"
)


def is_a(value: object, package: str, name: str) -> bool:
    """`isinstance`, for a library that may not be imported, or whose names were overwritten."""
    return (package, name) in _lineage(value)


def is_table(value: object) -> bool:
    """Whether it is a data frame or a series."""
    return not _lineage(value).isdisjoint({("pandas", "DataFrame"), ("pandas", "Series")})


def _lineage(value: object) -> set[tuple[str, str]]:
    return {(str(each.__module__).partition(".")[0], each.__name__) for each in type(value).__mro__}


def take_apart(value: Any) -> tuple[Any, ...]:
    """A key of `BUILDERS` and the parts to give it, or nothing for any other value."""
    if found := _take_apart_pandas(value):
        return found
    match value:
        case complex() | np.complexfloating():
            return "complex", value.real, value.imag
        case bytes() | bytearray():
            return "bytes", np.frombuffer(value, np.uint8)
        case datetime.datetime():
            return "datetime", value.isoformat()
        case datetime.date():
            return "date", value.isoformat()
        case datetime.time():
            return "time", value.isoformat()
        case datetime.timedelta():
            return "timedelta", value.days, value.seconds, value.microseconds
        case PurePath():
            return "path", value.as_posix()
    return ("plot", vars(describe(value))) if is_a(value, "matplotlib", "Axes") else ()


def _take_apart_pandas(value: Any) -> tuple[Any, ...]:
    kinds = {name for package, name in _lineage(value) if package == "pandas"}
    if "Series" in kinds:
        return "series", _entries(value), _labels(value.index), value.name
    if "DataFrame" in kinds:
        columns = [_entries(column) for _, column in value.items()]
        return "frame", columns, _labels(value.index), _labels(value.columns)
    if "Categorical" in kinds:
        return "categorical", value.codes, _labels(value.categories), value.ordered
    if "ExtensionArray" in kinds and _COLUMN_TYPE.fullmatch(kind := str(value.dtype)):
        entries = zip(value, value.isna(), strict=True)
        return "column", [None if is_gone else one for one, is_gone in entries], kind
    if "Timestamp" in kinds:
        return "timestamp", value.isoformat()
    if "Timedelta" in kinds:
        return "duration", value.to_timedelta64()
    if "Period" in kinds:
        return "period", str(value), value.freqstr
    if "Interval" in kinds:
        return "interval", value.left, value.right, value.closed
    return ("missing", "NaTType" in kinds) if kinds & {"NaTType", "NAType"} else ()


def _entries(column: Any) -> Any:
    return column.to_numpy() if isinstance(column.dtype, np.dtype) else column.array


def _labels(index: Any) -> list[tuple[Any, Any]]:
    levels = map(index.get_level_values, range(index.nlevels))
    return [(_entries(level), level.name) for level in levels]


def _pandas() -> Any:
    return import_module("pandas")


def _series(entries: Any, labels: Any = None, name: Any = None) -> Any:
    if type(entries) is list:
        entries = np.fromiter(entries, object)
    if not isinstance(entries, np.ndarray | _pandas().api.extensions.ExtensionArray):
        raise ValueError("pandas would repeat a lone number down the whole index")
    series = _pandas().Series(entries, dtype=entries.dtype, name=name)
    return series if labels is None else series.set_axis(_index(labels))


def _index(labels: Any) -> Any:
    levels = [_series(entries, name=name) for entries, name in labels]
    if len(levels) > 1:
        return _pandas().MultiIndex.from_arrays(levels)
    return _pandas().Index(levels[0], dtype=levels[0].dtype)


def _frame(columns: Any, rows: Any, names: Any) -> Any:
    index, series = _index(rows), dict(enumerate(map(_series, columns)))
    if any(len(column) != len(index) for column in series.values()):
        raise ValueError("a ragged table")
    frame = _pandas().DataFrame(series, range(len(index)))
    return frame.set_axis(index).set_axis(_index(names), axis=1)


def _column(entries: Any, kind: Any) -> Any:
    if not _COLUMN_TYPE.fullmatch(kind):
        raise ValueError("not a plain column")
    return _pandas().array(entries, kind)


BUILDERS: dict[str, Callable[..., Any]] = {
    "complex": complex,
    "bytes": np.ndarray.tobytes,
    "datetime": datetime.datetime.fromisoformat,
    "date": datetime.date.fromisoformat,
    "time": datetime.time.fromisoformat,
    "timedelta": datetime.timedelta,
    "path": Path,
    "plot": lambda fields: Plot(**fields),
    "series": _series,
    "frame": _frame,
    "column": _column,
    "categorical": lambda codes, labels, ordered: _pandas().Categorical.from_codes(
        codes, _index(labels), ordered
    ),
    "timestamp": lambda text: _pandas().Timestamp.fromisoformat(text),
    "duration": lambda length: _pandas().Timedelta(length[()]),
    "period": lambda text, frequency: _pandas().Period(text, frequency),
    "interval": lambda left, right, closed: _pandas().Interval(left, right, closed),
    "missing": lambda is_time: _pandas().NaT if is_time else _pandas().NA,
}
