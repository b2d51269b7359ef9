"""The grader's end of the nursery: asking for a confined process, and being rid of it."""

from __future__ import annotations

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import msgspec

from autograder.course.settings import Limits
from autograder.errors import GraderFault, UsageError
from autograder.sandbox.folders import make_root, make_scratch, remove
from autograder.sandbox.meter import Meter, send
from autograder.sandbox.nursery import ENVIRONMENT, Plan
from autograder.sandbox.policy import (
    PACKAGE,
    Policy,
    cannot_confine,
    choose_fence,
    import_paths,
    readable_paths,
)

# The libraries need these to load, and to find their caches. No fork keeps them.
_FOR_LOADING = ("HOME", "LD_LIBRARY_PATH", "MPLCONFIGDIR", "OPENBLAS_CORETYPE", "XDG_CACHE_HOME")
# The package's parent may be a checkout, so it is on the path only until the package is found.
_BOOT = (
    "import sys; sys.path[:] = sys.argv[1:-1]; import autograder; sys.path.pop(); "
    "from autograder.sandbox.nursery import main; main()"
)


@dataclass(frozen=True)
class Process:
    """A confined process, and whatever it has forked."""

    pid: int
    scratch: Path
    meter: Meter
    connection: socket.socket  # For messages.
    hatch: socket.socket  # For handing it the connections of its forks.
    sockets: ExitStack  # Closed when it ends.

    def keep_only(self, *pids: int) -> None:
        """Kill every other process in the group, and leave all but the last of these stopped."""
        send(-self.pid, signal.SIGSTOP)  # So that none can fork while we look.
        for pid in set(self.meter.members()) - set(pids):
            send(pid, signal.SIGKILL)
        self.wake(pids[-1])

    def wake(self, pid: int) -> None:
        if self.meter.is_member(pid):
            send(pid, signal.SIGCONT)


class Sandbox:
    """Starts warming up when entered. Forks of the entering process can all `spawn`."""

    def __init__(self, policy: Policy, limits: Limits, program: str) -> None:
        self._policy, self._limits, self._program = policy, limits, program
        self._exit = ExitStack()

    def __enter__(self) -> Sandbox:
        self.fence = choose_fence(self._policy)
        readable = readable_paths()
        if self.fence != "none":
            _refuse_overlap([*self._policy.private, Path(tempfile.gettempdir())], readable)
        self._root, lock = make_root()
        plan = Plan(
            program=self._program,
            fence=self.fence,
            root=str(self._root),
            lock=lock,
            readable=[str(path) for path in readable],
            private=[str(path.resolve()) for path in self._policy.private],
            preload=list(self._policy.preload),
            limits=self._limits,
        )
        arguments = [*import_paths(), str(PACKAGE.parent), msgspec.json.encode(plan).decode()]
        self._orders, theirs = socket.socketpair()
        self._log = self._exit.enter_context(tempfile.TemporaryFile())
        with theirs:
            nursery = subprocess.Popen(
                [sys.executable, "-c", _BOOT, *arguments],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=self._log,
                cwd=self._root,
                env=ENVIRONMENT
                | {name: os.environ[name] for name in _FOR_LOADING & os.environ.keys()},
                pass_fds=[lock],
                start_new_session=True,  # To outlive a Ctrl-C for long enough to tidy up.
            )
        os.close(lock)
        self._exit.callback(remove, self._root)
        self._exit.callback(nursery.wait)
        self._exit.callback(self._orders.close)
        self._exit.callback(self._dismiss)
        return self

    def __exit__(self, *exception: object) -> None:
        self._exit.close()

    def _dismiss(self) -> None:
        with suppress(OSError):  # Unlike closing, this works while forks still hold the socket.
            self._orders.shutdown(socket.SHUT_RDWR)

    def verify(self) -> None:
        """Wait for the warm-up, and raise unless a confined process can be had."""
        with self.spawn({}):
            pass

    @contextmanager
    def spawn(self, files: dict[str, bytes]) -> Iterator[Process]:
        """A confined process in a scratch folder with these files. Nothing of it is left after."""
        with ExitStack() as stack:
            scratch = make_scratch(self._root, files)
            stack.callback(remove, scratch)
            ours, theirs = zip(*(socket.socketpair() for _ in range(3)), strict=True)
            leash, connection, hatch = (stack.enter_context(each) for each in ours)
            try:
                with theirs[0], theirs[1], theirs[2]:
                    connection.sendall(os.fsencode(scratch))
                    socket.send_fds(self._orders, [b"."], [each.fileno() for each in theirs])
                report = leash.recv(4096).decode()
            except ConnectionError:
                report = ""
            if not report:
                raise self._lost()
            if not report.isdigit():
                raise cannot_confine(report)
            pid = int(report)
            stack.callback(self._release, leash, pid)
            yield Process(pid, scratch, Meter(pid, scratch, self._limits), connection, hatch, stack)

    def _release(self, leash: socket.socket, group: int) -> None:
        """Have the nursery end a group, and wait until it has."""
        try:
            leash.send(b".")
        except OSError:
            # The processes died with the nursery, which must not pass for the student's crash.
            send(-group, signal.SIGKILL)
            raise self._lost() from None
        with suppress(ConnectionError):
            leash.recv(1)
        if shutil.disk_usage(self._root).free < 2**20:  # A write may have failed for that.
            raise GraderFault(f"The disk that holds {self._root.parent} is full.")

    def _lost(self) -> GraderFault:
        self._log.seek(0)
        last_words = self._log.read().decode(errors="replace").strip().rpartition("\n")[2]
        return GraderFault(f"The sandbox's warm process has ended. {last_words}".strip())


def _refuse_overlap(private: list[Path], readable: list[Path]) -> None:
    folders = {path.resolve() for path in readable}
    for path in private:
        if inside := folders.intersection([path.resolve(), *path.resolve().parents]):
            raise UsageError(
                f"{path} is inside {min(inside)}, which student code may read. Move it elsewhere."
            )
