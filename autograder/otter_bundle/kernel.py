"""The program in the student's process: a `Runner` that behaves as Otter's kernel does.

It runs what it is sent and says what happened. Which case comes next, and what a doctest should
print, only the grader knows.
"""

from __future__ import annotations
import __future__

import ast
import builtins
import gc
import getpass
import inspect
import io
import socket
import sys
import traceback
import warnings
from collections.abc import Callable
from contextlib import redirect_stdout
from types import SimpleNamespace
from typing import Any

import matplotlib
import matplotlib.pyplot as plt
from IPython.core.error import StdinNotImplementedError

from autograder.notebook import runner
from autograder.notebook.libraries import close_figures
from autograder.notebook.seeding import seed_globals
from autograder.notebook.statements import Kind
from autograder.otter_bundle.decorator import stand_in_for_otter
from autograder.otter_bundle.events import Event, Thrown
from autograder.remote.frames import student_lines

MAX_OUTPUT = 200_000  # Characters kept from each end of what an example prints.
_TEST_FILE = "<test>"


def prepare() -> Callable[[socket.socket, socket.socket], None]:
    """As `runner.prepare`, for the nursery."""

    def refuse_input(*_: object, **__: object) -> str:
        raise StdinNotImplementedError("nobody is there to type")

    serve = runner.prepare(Kernel)
    builtins.input = getpass.getpass = refuse_input
    _use_backend("inline")
    vars(matplotlib)["use"] = _use_backend
    return serve


def _use_backend(backend: str, *_: object, **__: object) -> None:
    """Of the backends that Otter can run, the inline one alone closes the figures that it shows."""
    plt.show = lambda *_, **__: close_figures("all") if "inline" in backend else None


class Kernel(runner.Runner):
    """Adds seeds, `grader.check` and the two kinds of test case."""

    def begin(self, check: Callable[[str], bool], seed: int | None, variable: str | None) -> None:
        """`check` has the grader run a test file here and now."""
        self._seed, self._seed_variable = seed, variable
        self._examined = self.shell.user_ns
        self._test: dict[str, Any] = {}
        warnings.simplefilter("default")  # Tests may record them.
        sys.displayhook = self._remember
        self.shell.magics_manager.magics["line"]["matplotlib"] = _use_backend
        notebook = sys.modules["otter"].Notebook()

        def check_here(question: str, global_env: dict[str, Any] | None = None) -> object:
            outer = self._examined
            self._examined = sys._getframe(1).f_globals if global_env is None else global_env
            try:
                passed = check(question)
            finally:
                self._examined = outer
            return SimpleNamespace(name=question, passed_all=passed, passed_all_public=passed)

        notebook.check = check_here
        vars(stand_in_for_otter()).update(Notebook=lambda *_, **__: notebook, __version__="7.0.0")

    def split(self, filename: str, source: str) -> list[tuple[int, Kind, list[str]]]:
        if self._seed is not None and not source.startswith("%%"):
            if self._seed_variable:
                self.shell.user_ns[self._seed_variable] = self._seed
            else:
                seed_globals(self._seed)
        self.shell.user_ns["_ih"].append(source)
        self.shell.execution_count += 1
        self._quiet = source.rstrip().endswith(";")
        return super().split(filename, source)

    def run(self, index: int) -> str:
        filename, node = self._statements[index]
        last = index == len(self._statements) - 1 and not self._quiet
        return self.execute(filename, node, show=last and isinstance(node, ast.Expr))

    def load_test(self, source: str) -> Event:
        """Run a test file's top level, in place of the last one's."""

        def load() -> None:
            code = compile(source, _TEST_FILE, "exec", dont_inherit=True)
            for _ in range(2):  # Otter first runs it to learn its format.
                self._test = {}
                exec(code, self._test)

        event = _watch(load)
        if not source:
            gc.collect()  # Its functions and their globals hold each other.
        return event

    def call_case(self, function: str) -> Event:
        """Call a function of the test file with the notebook's values for its parameters."""

        def call() -> None:
            case, names = self._test[function].test_func, self._examined
            parameters = inspect.signature(case).parameters
            case(**{name: names if name == "env" else names.get(name) for name in parameters})

        return _watch(call)

    def run_examples(self, sources: list[str]) -> list[Event]:
        """Run a doctest's examples on a shallow copy of the notebook's names."""
        names, flags = self._examined.copy(), 0
        for name in __future__.all_feature_names:
            if names.get(name) is (feature := getattr(__future__, name)):
                flags |= feature.compiler_flag

        def run(source: str) -> Event:
            return _watch(lambda: exec(compile(source, _TEST_FILE, "single", flags, True), names))

        hook, sys.displayhook = sys.displayhook, sys.__displayhook__
        try:
            return [run(source) for source in sources]
        finally:
            sys.displayhook = hook

    def _remember(self, value: object) -> None:
        """Set `_` and `Out`, and draw nothing."""
        if value is not None:
            self.shell.displayhook.update_user_ns(value)


def _watch(action: Callable[[], object]) -> Event:
    output, thrown = io.StringIO(), None
    try:
        with redirect_stdout(output):
            action()
    except KeyboardInterrupt:
        raise
    except BaseException as error:
        thrown = _describe(error)
    printed = output.getvalue()
    if len(printed) > 2 * MAX_OUTPUT:
        printed = f"{printed[:MAX_OUTPUT]}…{printed[-MAX_OUTPUT:]}"
    return Event(printed, thrown)


def _describe(error: BaseException) -> Thrown:
    lines = traceback.format_exception_only(error)
    if isinstance(error, SyntaxError):  # doctest passes over the quoted code.
        lines = [line for line in lines if not line.startswith(" ")]
    test_line, entry = 0, error.__traceback__
    while entry:
        if entry.tb_frame.f_code.co_filename == _TEST_FILE:
            test_line, error.__traceback__ = test_line or entry.tb_lineno, entry.tb_next
        entry = entry.tb_next
    return Thrown("".join(lines)[:MAX_OUTPUT], test_line, student_lines(error))
