"""IPython's shell, as it should behave with nobody at the keyboard."""

from __future__ import annotations

import atexit
import builtins
import concurrent.futures
import getpass
import itertools
import pdb
import re
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterable, Iterator
from importlib.machinery import ModuleSpec
from importlib.util import find_spec, module_from_spec
from multiprocessing import context, pool
from types import ModuleType, SimpleNamespace
from typing import Any

from IPython.core import debugger
from IPython.core.displaypub import DisplayPublisher
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

INSTALL_NOTICE = "Installing packages does nothing here: the grader has its own."
_INSTALLS = re.compile(r"\b(pip3?|conda|mamba|apt|apt-get)\b.*\b(install|uninstall|update)\b")
_IDLE_MAGICS = "aimport autoreload colors debug edit gui matplotlib pdb pinfo pinfo2 store"
MAX_PROMPTS = 100


def _nothing(*_: object, **__: object) -> None:
    pass


class _NoDisplay(DisplayPublisher):
    def publish(self, *_: object, **__: object) -> None:
        pass

    def clear_output(self, wait: bool = False) -> None:
        pass


class Shell(InteractiveShell):
    """Runs magics and shell lines, but installs nothing, shows nothing and waits for nobody."""

    notice = ""  # Set when a line was passed over, to tell the student.
    kernel = None  # pandas lays its tables out for a terminal if there is no such attribute.

    def system(self, cmd: str) -> None:
        if _INSTALLS.search(cmd):
            self.notice = INSTALL_NOTICE
        else:
            expanded = self.var_expand(cmd, depth=1)  # type: ignore[no-untyped-call]
            subprocess.run(expanded, shell=True, check=False)

    def enable_gui(self, gui: object = None) -> None:
        pass

    def enable_matplotlib(self, gui: object = None) -> tuple[None, str]:
        return None, "agg"

    def init_virtualenv(self) -> None:
        pass


def make_shell() -> Shell:
    """The process's one shell, whose namespace becomes `__main__`."""
    config = Config()
    config.HistoryManager.enabled = False
    config.DisplayFormatter.active_types = []
    with tempfile.TemporaryDirectory(dir=".") as profile:
        shell = Shell.instance(config=config, ipython_dir=profile, display_pub_class=_NoDisplay)
    atexit.unregister(shell.atexit_operations)
    shell.builtin_trap.activate()
    vars(shell.display_formatter)["format"] = lambda *_, **__: ({}, {})
    shell.user_ns.update(exit=sys.exit, quit=sys.exit)
    _quieten_magics(shell)
    _answer_prompts()
    _stand_in_for_otter()
    _use_threads_for_pools()
    _stand_in_for_tqdm()

    import matplotlib.pyplot as plt

    plt.show = plt.pause = plt.waitforbuttonpress = _nothing
    plt.switch_backend("agg")
    plt.switch_backend = _nothing
    return shell


def _quieten_magics(shell: Shell) -> None:
    def install(_: str) -> None:
        shell.notice = INSTALL_NOTICE

    timeit = shell.find_line_magic("timeit")  # type: ignore[no-untyped-call]

    def time_once(line: str, cell: str | None = None) -> Any:
        options = re.sub(r"(^|\s)-[nr]\s*\d+", "", line)
        return timeit(f"-n1 -r1 {options}", cell, local_ns=shell.user_ns)

    magics = shell.magics_manager.magics
    magics["line"]["timeit"] = magics["cell"]["timeit"] = time_once
    magics["line"] |= dict.fromkeys(("pip", "conda", "mamba", "micromamba", "uv"), install)
    magics["line"] |= dict.fromkeys(_IDLE_MAGICS.split(), _nothing)
    assert shell.extension_manager
    shell.extension_manager.loaded.add("autoreload")


def _answer_prompts() -> None:
    prompts = itertools.count()

    def press_enter(*_: object, **__: object) -> str:
        if next(prompts) >= MAX_PROMPTS:
            raise EOFError("nobody is there to type")
        return ""

    builtins.input = getpass.getpass = press_enter
    sys.breakpointhook = pdb.set_trace = pdb.post_mortem = debugger.set_trace = _nothing
    pdb.Pdb.set_trace = debugger.Pdb.set_trace = _nothing  # type: ignore[method-assign]
    sys.modules["ipdb"] = pdb


def _stand_in_for_otter() -> None:
    """A notebook's own `grader.check` and `grader.export` decide nothing, so skip their work."""
    methods = ["check", "check_all", "export", "to_pdf", "run_plugin", "add_plugin_files", "submit"]
    otter = sys.modules["otter"] = ModuleType("otter")
    notebook = SimpleNamespace(**dict.fromkeys(methods, _nothing))
    vars(otter).update(Notebook=lambda *_, **__: notebook)


def _use_threads_for_pools() -> None:
    """Processes would need locks in shared memory, which the sandbox has none of."""

    def threads(_: object = None, *args: Any, processes: object = None, **kwargs: Any) -> Any:
        return pool.ThreadPool(1, *args, **kwargs)

    class Executor(concurrent.futures.ThreadPoolExecutor):
        def __init__(self, *_: object, **__: object) -> None:
            super().__init__(1)

    context.BaseContext.Lock = lambda _: threading.Lock()  # type: ignore[assignment,method-assign,return-value]
    vars(sys.modules["multiprocessing"])["Pool"] = threads
    vars(concurrent.futures)["ProcessPoolExecutor"] = Executor


class _Bar:
    """A progress bar that shows nothing."""

    write = staticmethod(_nothing)

    def __init__(self, iterable: Iterable[Any] = (), *_: object, **__: object) -> None:
        self._iterable = iterable

    def __iter__(self) -> Iterator[Any]:
        return iter(self._iterable)

    def __enter__(self) -> _Bar:
        return self

    def __getattr__(self, _: str) -> Any:
        return _nothing

    __exit__ = _nothing


def _stand_in_for_tqdm() -> None:
    """A progress bar in a training loop should not cost the answer where it is not installed."""
    missing = [] if find_spec("tqdm") else ["tqdm", "tqdm.auto"]
    for name in missing + ["tqdm.notebook"] * bool(missing or not find_spec("ipywidgets")):
        module = sys.modules[name] = module_from_spec(ModuleSpec(name, None, is_package=True))
        vars(module).update(tqdm=_Bar, trange=lambda *args, **_: _Bar(range(*args)))
