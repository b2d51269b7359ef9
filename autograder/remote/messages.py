"""Requests, replies, and the socket that carries them."""

from __future__ import annotations

import socket
from collections.abc import Callable
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from autograder.remote.wire import MAX_BYTES, Packed, TooLarge

MAX_TEXT = 2000
Text = Annotated[str, Meta(max_length=MAX_TEXT)]
Operation = Literal["call", "getattr", "setattr", "getitem", "len", "list", "dir", "shares"]


class Request(Struct, tag=True):
    """Do something with one of the other side's objects."""

    operation: Operation
    target: int
    args: list[Packed] = []
    kwargs: dict[str, Packed] = {}


class Raised(Struct):
    """An exception, as text."""

    kind: Text
    builtin: Text  # The nearest built-in class.
    text: Text
    where: Text = ""  # The student's own lines.


class Reply(Struct, tag=True, omit_defaults=True):
    """What came of a request."""

    value: Packed = None
    raised: Raised | None = None
    changed: dict[int, Packed] = {}  # Arguments that the call altered, by position.
    printed: Text = ""


Answer = Callable[[Request], Reply]
# Sends a request and returns its reply, meanwhile answering the other side's requests.
Transport = Callable[[Request, Answer], Reply]


class Closed(Exception):
    """The other side has gone."""


class Garbled(Exception):
    """The other side sent something that is no message."""


_decoder = msgspec.msgpack.Decoder(Request | Reply)
_LENGTH_BYTES = 4


def decode(data: bytes | bytearray) -> Request | Reply:
    """Parse a message from a side that may be hostile."""
    try:
        return _decoder.decode(data)  # type: ignore[no-any-return]
    except (msgspec.DecodeError, RecursionError, UnicodeDecodeError) as error:
        raise Garbled(str(error)[:200]) from None


class Channel:
    """Messages over a stream socket. `waiting` runs before each read and write, and may raise."""

    def __init__(self, connection: socket.socket, waiting: Callable[[], None] = lambda: None):
        self.connection = connection
        self._waiting = waiting

    def exchange(self, request: Request, answer: Answer) -> Reply:
        """This channel as a `Transport`."""
        self.send(request)
        while isinstance(message := self.receive(), Request):
            self.send(answer(message))
        return message

    def send(self, message: Request | Reply) -> None:
        data = msgspec.msgpack.encode(message)
        if len(data) > MAX_BYTES:
            raise TooLarge(f"it takes over {MAX_BYTES >> 20} MB")
        self._move(self.connection.send, len(data).to_bytes(_LENGTH_BYTES, "big") + data)

    def receive(self) -> Request | Reply:
        length = int.from_bytes(self._read(_LENGTH_BYTES), "big")
        if length > MAX_BYTES:
            raise Garbled("an oversized message")
        return decode(self._read(length))

    def _read(self, length: int) -> bytearray:
        buffer = bytearray(length)
        self._move(self.connection.recv_into, buffer)
        return buffer

    def _move(self, transfer: Callable[[memoryview], int], data: bytes | bytearray) -> None:
        rest = memoryview(data)
        while rest:
            self._waiting()
            try:
                count = transfer(rest)
            except TimeoutError:
                continue
            except OSError:
                raise Closed from None
            if not count:
                raise Closed
            rest = rest[count:]
