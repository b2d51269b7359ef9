"""The closed set of plain values that may cross between processes. Nothing is ever pickled."""

from __future__ import annotations

import math
import numbers
import re
from collections import abc, deque
from decimal import Decimal
from typing import Any, Literal, Protocol

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from autograder.remote.forms import BUILDERS, take_apart
from autograder.text import clean

MAX_DEPTH = 32
MAX_BYTES = 32 * 2**20

_PLAIN_DTYPE = re.compile(r"[<>|]([biufcSU][1-9]\d*|[mM]8\[\w{1,2}\])")


class TooLarge(Exception):
    """A value is too big or too deeply nested to send."""


class Node(Struct, tag=True, array_like=True):
    """A value that MessagePack has no type for."""


class Array(Node):
    dtype: str
    shape: list[int]
    data: bytes


class Items(Node):
    kind: Literal["list", "tuple", "set"]
    items: list[Packed]


class Pairs(Node):
    keys: list[Packed]
    values: list[Packed]


class Made(Node):
    """One of the `forms`."""

    kind: str
    parts: list[Packed]


class Handle(Node):
    """Stands for an object that stays in its owner's process."""

    owner: Literal["student", "checks"]
    id: int
    kind: str
    callable: bool


Scalar = bool | int | float | str | None
Packed = Scalar | Array | Items | Pairs | Made | Handle


class Proxy:
    """Stands for an object on the other side, and goes back there as a handle."""

    __slots__ = ()


class Export(Protocol):
    def __call__(self, value: object, /) -> Handle: ...


def pack(value: Any, export: Export, depth: int = 0) -> Packed:
    """Reduce a value to plain data. `export` gives a handle for whatever is not data."""
    kind = type(value)
    if value is None or kind is float or kind is bool:
        return value  # type: ignore[no-any-return]
    if kind is int:
        return _pack_integer(value)
    if kind is np.ndarray and value.dtype.kind in "biuf":
        return _pack_array(value)
    if depth > MAX_DEPTH:
        raise TooLarge(f"it is nested more than {MAX_DEPTH} deep, or contains itself")

    def each(items: abc.Iterable[Any]) -> list[Packed]:
        return [pack(item, export, depth + 1) for item in items]

    if isinstance(value, str):
        return clean(value)
    if isinstance(value, float):
        return float(value)
    if isinstance(value, tuple):
        return Items("tuple", each(value))
    if isinstance(value, list | deque | range):
        return Items("list", each(value))
    if isinstance(value, np.bool_):
        return bool(value)
    if isinstance(value, np.timedelta64):  # It passes for an integer.
        return _pack_array(np.asarray(value))
    if isinstance(value, numbers.Integral):
        return _pack_integer(int(value))
    if isinstance(value, numbers.Real | Decimal):
        return float(value)
    if isinstance(value, abc.Set):
        return Items("set", each(value))
    if isinstance(value, dict):
        return Pairs(each(value), each(value.values()))
    if isinstance(value, Proxy):
        return export(value)
    if form := take_apart(value):
        return Made(form[0], each(form[1:]))
    if not hasattr(kind, "__array__"):
        return export(value)
    if isinstance(value, np.ma.MaskedArray) and np.ma.is_masked(value):
        value = np.ma.filled(value.astype(float), np.nan)
    array = np.asarray(value)
    if _PLAIN_DTYPE.fullmatch(array.dtype.str):
        return _pack_array(array)
    return pack(array.tolist(), export, depth + 1)


def unpack(node: Packed, resolve: abc.Callable[[Handle], Any], depth: int = 0) -> Any:
    """Rebuild a value. A forged node raises an `Exception`, and can do nothing else."""
    if not isinstance(node, Node):
        return node
    if depth > MAX_DEPTH + 1:
        raise ValueError("nested too deeply")

    def each(nodes: abc.Iterable[Packed]) -> list[Any]:
        return [unpack(item, resolve, depth + 1) for item in nodes]

    match node:
        case Array(dtype, shape, data):
            # An empty array can claim a billion rows, which a check might then loop over.
            extent = math.prod(max(length, 1) for length in shape[:64])
            if not _PLAIN_DTYPE.fullmatch(dtype) or extent > MAX_BYTES:
                raise ValueError("not a plain array")
            return np.frombuffer(data, dtype).reshape(shape).copy()
        case Items(kind, items):
            return {"list": list, "tuple": tuple, "set": set}[kind](each(items))
        case Handle():
            return resolve(node)
        case Pairs(keys, values):
            return dict(zip(each(keys), each(values), strict=True))
        case Made(kind, parts):
            return BUILDERS[kind](*each(parts))


def _pack_array(array: NDArray[Any]) -> Array:
    if array.nbytes > MAX_BYTES:
        raise TooLarge(f"it holds an array of shape {array.shape}, over {MAX_BYTES >> 20} MB")
    return Array(array.dtype.str, list(array.shape), array.tobytes())


def _pack_integer(value: int) -> int | float:
    if value.bit_length() < 64:
        return value
    return float(value) if value.bit_length() < 1024 else math.inf * (1 if value > 0 else -1)
