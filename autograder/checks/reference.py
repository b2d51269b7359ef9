"""The solution as checks see it, with each value computed once for the whole class."""

import hashlib
import inspect
from functools import partial
from types import ModuleType
from typing import Any, NoReturn

import msgspec

from autograder.remote.wire import Packed, TooLarge, pack, unpack

# Arguments may derive from a student's results, so the memo must not grow with the class.
MAX_MEMO_BYTES = 64 * 2**20


class _NotData(Exception):
    pass


def _refuse(_: object) -> NoReturn:
    raise _NotData


class Reference:
    """The solution's names. Calls from plain data to plain data are remembered."""

    def __init__(self, solution: ModuleType) -> None:
        self._solution = solution
        self._memo: dict[bytes, Packed] = {}
        self._room = MAX_MEMO_BYTES

    def __getattr__(self, name: str) -> Any:
        value = getattr(self._solution, name)
        return partial(self._call, name) if inspect.isfunction(value) else value

    def _call(self, name: str, /, *args: Any, **kwargs: Any) -> Any:
        function = getattr(self._solution, name)
        try:
            call = pack((name, args, kwargs), _refuse)
        except (_NotData, TooLarge):
            return function(*args, **kwargs)
        key = hashlib.sha256(msgspec.msgpack.encode(call)).digest()
        if key in self._memo:
            return unpack(self._memo[key], _refuse)
        _, args, kwargs = unpack(call, _refuse)
        value = function(*args, **kwargs)
        try:
            packed = pack(value, _refuse)
        except (_NotData, TooLarge):
            return value
        self._room -= len(msgspec.msgpack.encode(packed)) + 500
        if self._room > 0:
            self._memo[key] = packed
        return unpack(packed, _refuse)
