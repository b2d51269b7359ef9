"""The warm process that every submission is forked from.

It is started afresh, so it has never held a solution, and it reads nothing of a student's. It also
ends each submission's processes as soon as the grader lets go of them, however that happens.
"""

from __future__ import annotations

import gc
import importlib
import os
import select
import signal
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import NoReturn

import msgspec

from autograder.course.settings import Limits
from autograder.sandbox.folders import furnish_chroot, remove
from autograder.sandbox.policy import Fence

THREADS = {
    f"{name}_THREADS": "1" for name in ("OMP_NUM", "OPENBLAS_NUM", "MKL_NUM", "VECLIB_MAXIMUM")
}
ENVIRONMENT = THREADS | {
    "JOBLIB_MULTIPROCESSING": "0",
    "LANG": "C.UTF-8",
    "MALLOC_ARENA_MAX": "1",
    "MPLBACKEND": "agg",
    "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.defpath}",
    "PIP_NO_INDEX": "1",
    "PYTHONHASHSEED": "0",
    "USER": "student",
}


class Plan(msgspec.Struct):
    """What the nursery is told as it starts."""

    program: str  # A module whose `prepare()` returns what each fork runs.
    fence: Fence
    root: str
    lock: int  # The descriptor that keeps other runs from sweeping `root` away.
    readable: list[str]
    private: list[str]
    preload: list[str]
    limits: Limits


def main() -> None:
    orders = socket.socket(fileno=os.dup(0))
    plan = msgspec.json.decode(sys.argv.pop(), type=Plan)
    root, readable = Path(plan.root), [Path(path) for path in plan.readable]
    children: dict[socket.socket, int] = {}
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    gc.disable()
    try:
        if plan.fence == "chroot":
            furnish_chroot(root, readable)
        confine = _confiner(plan, root, readable)
        serve = importlib.import_module(plan.program).prepare()
        _preload(plan.preload)
        gc.freeze()  # Or every fork's first collection would copy the whole heap.
        gc.enable()
        while True:
            for ready in select.select([orders, *children], [], [])[0]:
                if ready is not orders:
                    _end(children.pop(ready))
                    ready.close()
                    continue
                _, descriptors, _, _ = socket.recv_fds(orders, 1, 3)
                if not descriptors:
                    return
                leash, *sockets = (socket.socket(fileno=number) for number in descriptors)
                if (pid := os.fork()) == 0:
                    _become_student(confine, serve, leash, sockets, [orders, *children], plan.lock)
                with suppress(OSError):  # The child does so too; whoever is first wins the race.
                    os.setpgid(pid, pid)
                children[leash] = pid
                for each in sockets:
                    each.close()
    finally:
        for pid in children.values():
            _end(pid)
        remove(root)


def _confiner(plan: Plan, root: Path, readable: list[Path]) -> Callable[[Path], None]:
    if plan.fence == "none":
        return os.chdir
    from autograder.sandbox.confine import Confinement

    confinement = Confinement(plan.fence, root, readable)
    installation = [os.__file__, msgspec.__file__, __file__]

    def confine(scratch: Path) -> None:
        confinement.apply(scratch, plan.limits)
        # Or a library's first lazy import would fail, and pass for the student's mistake.
        if unreadable := [path for path in installation if not _opens(path)]:
            raise PermissionError(f"an unprivileged user cannot read {unreadable[0]}")
        if exposed := [path for path in plan.private if _opens(path)]:
            raise PermissionError(f"student code could read {exposed[0]}")

    return confine


def _opens(path: str) -> bool:
    try:
        os.close(os.open(path, os.O_RDONLY))
    except OSError:
        return False
    return True


def _preload(names: list[str]) -> None:
    """Import installed libraries. Students suggest the names, so none may be a program."""
    for name in names:
        parts = name.split(".")[:2]
        if parts[0] in sys.stdlib_module_names or any(part.startswith("_") for part in parts):
            continue
        for module in parts[0], ".".join(parts):
            with suppress(Exception, SystemExit):
                spec = find_spec(module)
                if spec and spec.origin and (spec.submodule_search_locations or ".api" in module):
                    importlib.import_module(module)


def _become_student(
    confine: Callable[[Path], None],
    serve: Callable[..., None],
    leash: socket.socket,
    sockets: list[socket.socket],
    others: list[socket.socket],
    lock: int,
) -> NoReturn:
    """Confine this fork, tell the grader how that went over the leash, let go of it, and serve."""
    try:
        os.setpgid(0, 0)
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        scratch = Path(os.fsdecode(sockets[0].recv(4096)))
        null = os.open(os.devnull, os.O_RDWR)
        for standard in range(3):
            os.dup2(null, standard)
        try:
            confine(scratch)
        except Exception as error:
            leash.sendall(str(error).encode())
            raise
        leash.sendall(str(os.getpid()).encode())
        for each in leash, *others:
            each.close()
        os.close(lock)
        os.environ.clear()
        os.environ.update(ENVIRONMENT, HOME=str(Path.cwd()), TMPDIR=str(Path.cwd()))
        serve(*sockets)
    finally:
        os._exit(0)


def _end(group: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(group, signal.SIGKILL)
    with suppress(ChildProcessError):
        while True:
            os.waitpid(-group, 0)
