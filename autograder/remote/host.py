"""The student's side: runs what the checks ask for, and reports what happened."""

from __future__ import annotations

import io
import itertools
import operator
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, redirect_stdout
from typing import Any

import msgspec
import numpy as np

from autograder.remote.frames import student_lines
from autograder.remote.messages import Operation, Reply, Request, Transport
from autograder.remote.peer import Peer, builtin_class, describe_error
from autograder.remote.tripwire import Tripwire
from autograder.remote.wire import Array, Handle, Node, Packed
from autograder.text import MAX_TEXT, clip

MAX_ITEMS = 1_000_000
_NOTHING = nullcontext()

_OPERATIONS: dict[Operation, Callable[..., Any]] = {
    "call": lambda function, /, *args, **kwargs: function(*args, **kwargs),
    "getattr": getattr,
    "setattr": setattr,
    "getitem": operator.getitem,
    "len": len,
    "list": lambda items: list(itertools.islice(items, MAX_ITEMS)),
    "dir": dir,
    "isinstance": lambda kind, value: isinstance(value, kind),
    "shares": lambda one, other, name: _overlap(getattr(one, name), getattr(other, name)),
}


class Host(Peer):
    """Answers requests about `roots`, whose handles are 0, 1 and so on.

    With a `tripwire` each request is a check's: watched, and starting with no figure of the last.
    """

    side = "student"

    def __init__(
        self,
        *roots: object,
        transport: Transport,
        tripwire: Tripwire | None = None,
        capture: bool = True,
    ) -> None:
        super().__init__()
        self.transport = transport
        self._tripwire = tripwire
        self._capture = capture
        for root in roots:
            self.export(root)

    def answer(self, request: Request) -> Reply:
        """Carry out a request. Whatever the student's code raises is part of the reply."""
        output = Printed()
        try:
            args, kwargs = self.arguments(request)
            operation, target = _OPERATIONS[request.operation], self.objects[request.target]
            given = [*args, *kwargs.values()]
            before = {
                # An array's parts are exactly what was sent, but a table's or a set's need not be.
                at: sent if isinstance(sent, Array) else self.pack(given[at])
                for at, sent in enumerate([*request.args, *request.kwargs.values()])
                if isinstance(sent, Node)
            }
            with (
                redirect_stdout(output if self._capture else sys.stdout),
                _closing_figures() if self._tripwire and request.operation == "call" else _NOTHING,
                self._tripwire.armed() if self._tripwire else _NOTHING,
            ):
                reply = Reply(self.pack(operation(target, *args, **kwargs)))
            after = {at: self.pack(given[at]) for at in before}
            reply.changed = {at: now for at, now in after.items() if _differ(now, before[at])}
        except BaseException as error:
            reply = Reply(raised=describe_error(error, student_lines(error)))
        reply.printed = clip(output.getvalue())
        return reply

    def make_proxy(self, handle: Handle) -> Any:
        def ask(operation: Operation, /, *args: Any, **kwargs: Any) -> Any:
            reply = self.transport(self.request(operation, handle.id, *args, **kwargs), self.answer)
            if reply.raised:
                raise builtin_class(reply.raised)(reply.raised.text)
            return self.unpack(reply.value)

        def function(*args: Any, **kwargs: Any) -> Any:
            return ask("call", *args, **kwargs)

        if handle.callable:
            return function
        return type(handle.kind, (), {"__getattr__": lambda _, name: ask("getattr", name)})()


class Printed(io.StringIO):
    """Standard output that keeps only the beginning."""

    encoding = "utf-8"

    def write(self, text: str) -> int:
        if self.tell() <= MAX_TEXT:
            super().write(text[: MAX_TEXT + 1])
        return len(text)

    def close(self) -> None:
        """Stay readable, whatever the student's code does."""

    def fileno(self) -> int:
        return 1

    def reconfigure(self, **_: object) -> None:
        """Scripts written on Windows call this."""


def _differ(one: Packed, other: Packed) -> bool:
    """As bytes in the end, where NaN equals NaN."""
    return one != other and msgspec.msgpack.encode(one) != msgspec.msgpack.encode(other)


def _overlap(one: object, other: object) -> bool:
    arrays = isinstance(one, np.ndarray) and isinstance(other, np.ndarray)
    return bool(np.shares_memory(one, other)) if arrays else one is other


@contextmanager
def _closing_figures() -> Iterator[None]:
    """Close the figures opened inside, as a notebook does after each cell."""

    def open_figures() -> set[int]:
        pyplot = sys.modules.get("matplotlib.pyplot")
        return set(pyplot.get_fignums()) if pyplot else set()

    before = open_figures()
    try:
        yield
    finally:
        for number in open_figures() - before:
            sys.modules["matplotlib.pyplot"].close(number)
