"""The program in the student's process: runs statements, forks, and answers requests.

The student's code can change any of this, so the grader relies on none of it for a verdict.
"""

from __future__ import annotations
import __future__

import ast
import asyncio
import importlib
import inspect
import linecache
import os
import resource
import signal
import socket
import sys
import tempfile
import threading
import time
import warnings
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from types import ModuleType
from typing import Any

import matplotlib.pyplot as plt

from autograder.intake.definitions import defined_names, is_stub
from autograder.notebook import helpers, seeding, stand_in
from autograder.notebook.history import History
from autograder.notebook.libraries import (
    Libraries,
    allow_warnings,
    close_figures,
    warnings_are_errors,
)
from autograder.notebook.names import Keeper
from autograder.notebook.shell import Shell, make_shell
from autograder.notebook.statements import (
    Ending,
    Kind,
    definitions_in,
    forgiving,
    is_mended,
    kind_of,
    parse,
    to_python,
)
from autograder.remote.host import Host
from autograder.remote.messages import Answer, Channel, Reply, Request
from autograder.remote.peer import describe_error
from autograder.remote.tripwire import Tripwire
from autograder.remote.wire import TooLarge


def prepare(runner: type[Runner] | None = None) -> Callable[[socket.socket, socket.socket], None]:
    """Do once, in the nursery, what every submission would otherwise pay for."""
    warnings.simplefilter("ignore")
    shell = make_shell()
    to_python("%time pass", shell.transform_cell)
    plt.subplots()[1].scatter([0], [0])
    close_figures("all")
    seeding.replace_entropy()
    with suppress(ImportError):  # scikit-learn has it read /proc/self/maps, which is fenced off.
        vars(importlib.import_module("threadpoolctl"))["_HAS_PROCFS"] = False

    def serve(connection: socket.socket, hatch: socket.socket) -> None:
        (runner or Runner)(shell, hatch).serve(connection)

    return serve


class Runner:
    """What the grader can ask of a student's process. Its handle is 1, and the namespace's is 0."""

    def __init__(self, shell: Shell, hatch: socket.socket) -> None:
        self.shell = shell
        self._libraries = Libraries(shell.user_ns)
        self._hatch = hatch
        self._statements: list[tuple[str, ast.stmt | SyntaxError]] = []
        self._flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
        self._keeper = Keeper(shell.user_ns)
        self._history = History(shell.user_ns)
        self._connection = hatch
        seeding.reseed(0)
        tempfile.tempdir = None
        sys.argv[:] = ["notebook"]
        _import_from_here()

    def serve(self, connection: socket.socket, tripwire: Tripwire | None = None) -> None:
        """Answer requests until the grader hangs up."""
        pid, turn = os.getpid(), threading.RLock()

        def leave_if_forked() -> None:
            if os.getpid() != pid:  # The student's code forked, and both halves came back.
                os._exit(0)

        def call_back(request: Request, answer: Answer) -> Reply:
            with turn:
                depth = sys.getrecursionlimit()
                sys.setrecursionlimit(depth + 100)  # Half a message would end the conversation.
                try:
                    return channel.exchange(request, answer)
                finally:
                    sys.setrecursionlimit(depth)

        def interrupt(*_: object) -> None:
            if is_busy:
                raise KeyboardInterrupt

        self._connection = connection
        channel = Channel(connection, leave_if_forked)
        host = Host(self.shell.user_module, self, transport=call_back, tripwire=tripwire)
        is_busy = False
        signal.signal(signal.SIGINT, interrupt)
        while isinstance(request := channel.receive(), Request):
            is_busy = True
            reply = host.answer(request)
            is_busy = False
            try:
                channel.send(reply)
            except TooLarge as error:
                channel.send(Reply(raised=describe_error(error)))

    def forgive(self, wanted: list[str]) -> None:
        """Depart from Jupyter where it would lose a right answer under one of these names."""
        self._keeper.wanted = wanted
        self._flags |= __future__.annotations.compiler_flag  # They may name what is not installed.
        helpers.forgive(self.shell)
        self.shell.user_ns["__file__"] = str(Path("notebook.py").absolute())
        self.shell.magics_manager.magics["line"]["reset"] = lambda _: None

    def split(self, filename: str, source: str) -> list[tuple[int, Kind, list[str]]]:
        """Begin a cell. Returns each statement's line, kind and names, for `run` to take up."""
        close_figures("all")
        linecache.cache[filename] = (len(source), None, source.splitlines(True), filename)
        nodes = parse(to_python(source, self.shell.transform_cell), filename)
        self._statements += [(filename, node) for node in nodes]
        return [(node.lineno or 1, kind_of(node), sorted(defined_names(node))) for node in nodes]

    def run(self, index: int) -> str:
        """Run a statement, counting over all cells. Returns a notice for the student, if any."""
        filename, node = self._statements[index]
        if (stub := is_stub(node)) and defined_names(node) & self.shell.user_ns.keys():
            return "This unfilled stub was passed over, as its name is already defined."
        if is_mended(node) and any(map(self._keeper.is_own, defined_names(node))):
            return "This has a syntax error, so the earlier definition was kept."
        if self._keeper.is_superseded(defined_names(node), index):
            return ""
        try:
            if isinstance(node, ast.stmt):
                self._libraries.watch(node)
            return self.execute(filename, node) or self._libraries.mend()
        except Exception:
            match node:
                case ast.FunctionDef(name) | ast.ClassDef(name) if not self._keeper.is_own(name):
                    self.execute(filename, forgiving(node))
            raise
        finally:
            self._define_unreached(filename, node)
            self._libraries.mend()
            self._keeper.after(node, index, stub=stub)
            self._history.after(node, index)

    def _define_unreached(self, filename: str, node: ast.stmt | SyntaxError) -> None:
        """An import that fails only here must not cost the definitions in the rest of its block."""
        for name, part in definitions_in(node):
            if name not in self.shell.user_ns or self._keeper.is_stub(name):
                with suppress(Exception):
                    self.execute(filename, part)

    def execute(self, filename: str, node: ast.stmt | SyntaxError, *, show: bool = False) -> str:
        """Run a statement as it stands. With `show`, its value goes to `sys.displayhook`."""
        if isinstance(node, SyntaxError):
            raise node
        if isinstance(node, ast.ImportFrom) and node.module == "__future__":
            self._flags |= getattr(__future__, node.names[0].name).compiler_flag
        self.shell.notice = ""
        tree = ast.Interactive([node]) if show else ast.Module([node], [])
        code = compile(tree, filename, "single" if show else "exec", self._flags, dont_inherit=True)
        if inspect.iscoroutine(pending := eval(code, self.shell.user_ns)):
            asyncio.run(pending)
        return self.shell.notice

    def finish(self) -> Ending:
        """End the notebook, and bring back the functions whose names it reused."""
        signal.setitimer(signal.ITIMER_REAL, 0)
        restored = self._keeper.restore()
        close_figures("all")
        settings = ["the handling of warnings"] * warnings_are_errors()
        changed = {
            answer: [*(f"`{name}`" for name in self._history.changed_since(answer)), *settings]
            for answer in self._keeper.wanted
        }
        return Ending(restored, changed, has_threads=len(sys._current_frames()) > 1)

    def fork(self, forbidden: tuple[str, ...] | None, seed: int) -> int:
        """Serve the connection waiting in the hatch from a copy of this process."""
        for limit in resource.RLIMIT_NPROC, resource.RLIMIT_NOFILE:
            with suppress(ValueError):  # The notebook may have used up all but the reserve.
                resource.setrlimit(limit, resource.getrlimit(limit)[1:] * 2)
        (descriptor,) = socket.recv_fds(self._hatch, 1, 1)[1]
        with socket.socket(fileno=descriptor) as connection:
            if pid := _fork_patiently():
                return pid
            try:
                self._connection.close()
                seeding.reseed(seed)
                names = self.shell.user_ns
                self.serve(connection, None if forbidden is None else Tripwire(forbidden, names))
            finally:
                os._exit(0)

    def rewind(self, answer: str) -> None:
        """Undo what later cells did to whatever an answer relies on."""
        self.shell.user_ns.update(self._history.changed_since(answer))
        allow_warnings()

    def reseed(self, seed: int) -> None:
        seeding.reseed(seed)

    def stand_in(self, target: str, reference: Callable[..., Any], imitate: bool) -> None:
        stand_in.install(self.shell.user_module, target, reference, imitate)

    def load(self, module: str) -> ModuleType:
        """A module for the grader to call in this process."""
        return importlib.import_module(module)


def _import_from_here() -> None:
    """As in Jupyter, helper modules come after the standard library and before installed ones."""
    installed = (at for at, entry in enumerate(sys.path) if entry.endswith("-packages"))
    sys.path.insert(next(installed, len(sys.path)), str(Path.cwd()))
    sys.path.append("")
    sys.dont_write_bytecode = True
    for helper in Path().glob("*.py"):
        if helper.stem not in {*sys.stdlib_module_names, "__main__", "otter"}:
            sys.modules.pop(helper.stem, None)


def _fork_patiently() -> int:
    """Processes that were just killed count against the limit until they are reaped."""
    for _ in range(100):
        with suppress(ChildProcessError):
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass
        with suppress(BlockingIOError):
            return os.fork()
        time.sleep(0.02)
    return os.fork()
