"""The reference's answer to one question, for a student's code to call in place of its own."""

import sys
from collections.abc import Callable
from contextlib import suppress
from functools import reduce
from types import FrameType, ModuleType
from typing import Any

import numpy as np


def answer_in(solution: ModuleType, target: str) -> Any:
    """The function, class, method or variable with that dotted name."""
    found: object = solution
    for name in target.split("."):
        found = getattr(found, name, None)
    return found


class Substitute:
    """Runs here, on the student's time limit, since the student chooses the arguments."""

    def __init__(self, solution: ModuleType, target: str, poll: Callable[[], None]) -> None:
        self.was_used = False
        self.misfit = False  # It wanted an attribute that the student's object lacks.
        self._solution, self._poll = solution, poll
        *self._path, self._name = target.split(".")

    def call(self, *args: Any, **kwargs: Any) -> Any:
        self.was_used, tracer = True, sys.gettrace()
        sys.settrace(self._meter)
        try:
            return self._call(*args, **kwargs)
        except AttributeError:
            self.misfit = True
            raise
        finally:
            sys.settrace(tracer)

    def _call(self, *args: Any, **kwargs: Any) -> Any:
        owner: Any = reduce(getattr, self._path, self._solution)
        if not self._path:
            return getattr(owner, self._name)(*map(_as_array, args), **kwargs)
        # A method works on a copy of the student's instance, whose new state goes back.
        instance = object.__new__(owner)
        vars(instance).update(args[0])
        return getattr(instance, self._name)(*map(_as_array, args[1:]), **kwargs), vars(instance)

    def _meter(self, frame: FrameType, *_: object) -> Any:
        if frame.f_globals is not vars(self._solution):
            return None
        self._poll()
        return self._meter


def _as_array(value: Any) -> Any:
    """Students pass lists and tables to their own functions, where a reference expects arrays."""
    if isinstance(value, list) or hasattr(type(value), "to_numpy"):
        with suppress(ValueError):
            if (array := np.asarray(value)).dtype.kind in "biuf":
                return array
    return value
