"""Noticing a graded function hand its job to a library.

This runs beside the student's code. It catches shortcuts, not someone who sets out to disarm it.
"""

from __future__ import annotations

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

import numpy as np

from autograder.remote.frames import is_students, module_of

# Calls through these, as in `np.vectorize(routine)`, are still the student's own.
_GO_BETWEENS = (
    *("numpy.", "functools.", "pandas.core.apply.", "pandas.core.algorithms."),
    *("concurrent.futures.", "multiprocessing.", "threading.", "joblib."),
)
# So are calls through a library's decorators, whose names would tell the student nothing.
_DECORATORS = (
    "sklearn.utils._param_validation.",
    "sklearn._config.",
    "scipy.stats._axis_nan_policy.",
    "scipy._lib.",
)
_NOT_ROUTINES = {"<module>", "__getattr__", "__del__"}


class ForbiddenCall(BaseException):
    """Its text is the routine that was called."""


class Tripwire:
    """Watches for calls into the modules, or to the routines, that `forbidden` names."""

    def __init__(self, forbidden: tuple[str, ...], namespace: dict[str, Any]) -> None:
        self._prefixes = tuple(f"{name}." for name in forbidden)
        self._namespace = namespace
        self._called = ""
        self._swapped: list[tuple[dict[str, Any], str, Any]] = []

    @contextmanager
    def armed(self) -> Iterator[None]:
        """Raise `ForbiddenCall` on leaving if such a call was made, even if it was caught."""
        if not self._prefixes or sys.getprofile() == self._on_event:
            yield
            return
        before, self._called = sys.getprofile(), ""
        self._wrap_ufuncs()
        sys.setprofile(self._on_event)
        threading.setprofile(self._on_event)
        try:
            yield
        finally:
            sys.setprofile(before)
            threading.setprofile(None)
            while self._swapped:
                names, name, original = self._swapped.pop()
                names[name] = original
            if self._called:
                raise ForbiddenCall(self._called)

    def _on_event(self, frame: FrameType, event: str, function: Any) -> None:
        name = frame.f_code.co_name
        if event == "call" and name not in _NOT_ROUTINES:
            if frame.f_code.co_varnames[:1] == ("self",) and self._forbids(module_of(frame)):
                name = f"{type(frame.f_locals.get('self')).__name__}.{name}"
            self._notice(f"{module_of(frame)}.{name}", frame.f_back)
        elif event == "c_call":
            self._notice(f"{function.__module__}.{function.__name__}", frame)
        elif event == "return" and name == "<module>" and module_of(frame) == "scipy.special":
            self._wrap_ufuncs()

    def _forbids(self, name: str) -> bool:
        return f"{name}.".startswith(self._prefixes)

    def _notice(self, routine: str, caller: FrameType | None) -> None:
        if not self._forbids(routine) or routine.startswith(_DECORATORS):
            return
        while caller and _is_go_between(caller):
            caller = caller.f_back
        if not caller or is_students(caller) or module_of(caller) == "autograder.remote.host":
            self._called = ".".join(part for part in routine.split(".") if part[:1] != "_")
            raise ForbiddenCall(self._called)

    def _wrap_ufuncs(self) -> None:
        """A profiler does not see calls to ufuncs, which is what `scipy.special.expit` is."""
        if not (special := sys.modules.get("scipy.special")):
            return
        ufuncs = {id(value) for value in vars(special).values() if isinstance(value, np.ufunc)}
        held = [vars(v) if isinstance(v, np.vectorize) else v for v in self._namespace.values()]
        for names in vars(special), self._namespace, *(v for v in held if type(v) is dict):
            for name, value in list(names.items()):
                if id(value) in ufuncs:
                    self._swapped.append((names, name, value))
                    names[name] = _Watched(value, self._notice)


def _is_go_between(frame: FrameType) -> bool:
    module = f"{module_of(frame)}."
    decorates = module.startswith(_DECORATORS) and frame.f_code.co_name.endswith("wrapper")
    return decorates or module.startswith(_GO_BETWEENS)


class _Watched:
    def __init__(self, ufunc: np.ufunc, notice: Callable[[str, FrameType], None]) -> None:
        self._ufunc, self._notice = ufunc, notice

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        self._notice(f"scipy.special.{self._ufunc.__name__}", sys._getframe(1))
        return self._ufunc(*args, **kwargs)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._ufunc, name)
