"""The grader's end of a student's process."""

from __future__ import annotations

import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

import msgspec

from autograder.remote.failure import Failure, Stopped
from autograder.remote.link import TAMPERED, Link, Remote, StudentError
from autograder.remote.messages import Answer, Channel, Closed, Reply, Request
from autograder.sandbox.folders import remove
from autograder.sandbox.meter import TICK, OutOfTime
from autograder.sandbox.sandbox import Process

PROGRAM = "autograder.notebook.runner"
CRASHED = "Your code crashed the interpreter, or made it exit."
_CHORE_SECONDS = 10

T = TypeVar("T")


class Session:
    """A conversation with the notebook's process, or with one of its forks."""

    def __init__(self, process: Process, connection: socket.socket, lineage: tuple[int, ...]):
        self.process = process
        self._lineage = lineage  # The pids from the first process down to this one.
        connection.settimeout(TICK)
        self._channel = Channel(connection, process.meter.poll)
        self.link = Link(self._exchange)
        self._runner = Remote(self.link, 1, "runner")
        self._methods: dict[str, Any] = {}
        self._was_stopped = False
        self._parked: dict[str, Session] = {}

    @classmethod
    def of(cls, process: Process) -> Session:
        return cls(process, process.connection, (process.pid,))

    def allow(self, seconds: float) -> None:
        """Start a time limit for the requests that follow."""
        self.process.meter.allow(seconds, self._lineage[-1])

    def ask(self, returns: type[T], method: str, *args: Any) -> T:
        """Call a method of the process's `Runner`, and see that the reply is of that type."""
        try:
            if method not in self._methods:
                self._methods[method] = getattr(self._runner, method)
            return msgspec.convert(self._methods[method](*args), returns)
        except (msgspec.ValidationError, TypeError) as error:
            if isinstance(error, StudentError):
                raise
            raise Stopped(TAMPERED, hint=TAMPERED) from None

    def tidy(self) -> None:
        """Kill every process that the student's code has started."""
        parked = (fork._lineage[-1] for fork in self._parked.values())
        self.process.keep_only(*parked, *self._lineage)

    @contextmanager
    def fork(
        self, forbidden: tuple[str, ...] | None = None, seed: int = 0, *, name: str = ""
    ) -> Iterator[Session]:
        """A copy of this process. Its changes, new files and children end with it.

        With `forbidden`, even if empty, it serves checks: see `Host`. Forking is dear, so a copy
        with a `name` may be kept, stopped, for the next time that name is asked for.
        """
        files, fork = self._files(), None
        try:
            fork = self._resume(name, seed) or self._fork(forbidden, seed)
            yield fork
            if (
                name
                and not fork._was_stopped
                and self._has_room_for(fork)
                and self._files() == files
            ):
                self._parked[name], fork = fork, None
        finally:
            self.tidy()
            if fork:
                fork._channel.connection.close()
            for file in self._files() - files:
                remove(self.process.scratch / file)

    def _fork(self, forbidden: tuple[str, ...] | None, seed: int) -> Session:
        ours, theirs = socket.socketpair()
        self.process.sockets.enter_context(ours)
        with theirs, suppress(OSError):
            socket.send_fds(self.process.hatch, [b"."], [theirs.fileno()], socket.MSG_DONTWAIT)
        self.allow(_CHORE_SECONDS)
        try:
            pid = self.ask(int, "fork", forbidden, seed + 1)
        except StudentError as error:
            raise Stopped(f"Your notebook left its process unusable: {error}") from None
        return Session(self.process, ours, (*self._lineage, pid))

    def _resume(self, name: str, seed: int) -> Session | None:
        """Another question's code may have killed it meanwhile."""
        if fork := self._parked.pop(name, None):
            with suppress(Failure, StudentError):
                self.process.wake(fork._lineage[-1])
                fork.allow(1)
                fork.ask(type(None), "reseed", seed + 1)
                return fork
        return None

    def _has_room_for(self, fork: Session) -> bool:
        has_room = len(self._parked) < self.process.meter.limits.processes // 4
        return has_room and self.process.meter.is_small(fork._lineage[-1])

    def _files(self) -> set[str]:
        with suppress(OSError):
            return set(os.listdir(self.process.scratch))  # noqa: PTH208 - names are all we need.
        return set()

    def _exchange(self, request: Request, answer: Answer) -> Reply:
        self._was_stopped = True  # Unless the reply comes, and in time.
        try:
            reply = self._channel.exchange(request, answer)
        except Closed:
            raise Stopped(CRASHED, hint=CRASHED) from None
        if self.process.meter.overrun:
            where = reply.raised.where if reply.raised else ""
            raise Interrupted(self.process.meter.seconds, where)
        self._was_stopped = False
        return reply


class Interrupted(OutOfTime):
    """The time limit passed, but the code gave way, so the process can go on."""
