"""Requests, replies, and the socket that carries them."""

from __future__ import annotations

import socket
from collections.abc import Callable
from typing import Annotated, Any, Literal, TypeVar

import msgspec
from msgspec import Meta, Struct

from autograder.remote.wire import MAX_BYTES, Packed, TooLarge
from autograder.text import MAX_TEXT

T = TypeVar("T")
Text = Annotated[str, Meta(max_length=MAX_TEXT)]
Operation = Literal[
    "call", "getattr", "setattr", "getitem", "len", "list", "dir", "isinstance", "shares"
]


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
        return _decoder.decode(data)
    except (msgspec.DecodeError, RecursionError, UnicodeDecodeError) as error:
        raise Garbled(str(error)[:200]) from None


class Channel:
    """Messages over a stream socket. `waiting` runs before each read and write, and may raise."""

    def __init__(self, connection: socket.socket, waiting: Callable[[], None] = lambda: None):
        self.connection = connection
        self._waiting = waiting
        self._unread = bytearray()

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
        rest = memoryview(len(data).to_bytes(_LENGTH_BYTES, "big") + data)
        while rest:
            rest = rest[self._patiently(self.connection.send, rest) :]

    def receive(self) -> Request | Reply:
        length = int.from_bytes(self._read(_LENGTH_BYTES), "big")
        if length > MAX_BYTES:
            raise Garbled("an oversized message")
        return decode(self._read(length))

    def _read(self, length: int) -> bytearray:
        while len(self._unread) < length:
            self._unread += self._patiently(self.connection.recv, 65536)
        data = self._unread[:length]
        del self._unread[:length]
        return data

    def _patiently(self, transfer: Callable[[Any], T], argument: object) -> T:
        while True:
            self._waiting()
            try:
                if moved := transfer(argument):
                    return moved
            except TimeoutError:
                continue
            except OSError:
                pass
            raise Closed
