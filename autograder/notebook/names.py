"""Bringing back functions whose names a later cell reused: `auc = auc(x, y)`."""

import ast
import builtins
import sys
from typing import Any

import numpy as np


class Keeper:
    """Remembers the last function under each name that the checks or the student's code call."""

    def __init__(self, names: dict[str, Any]) -> None:
        self.wanted: list[str] = []
        self._names = names
        self._kept: dict[str, Any] = {}
        self._defined_at: dict[str, int] = {}
        self._called: set[str] = set()
        self._stubs: dict[str, Any] = {}

    def after(self, node: ast.stmt | SyntaxError, index: int, *, stub: bool) -> None:
        """Take note of what a statement left."""
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            calls = (part.func for part in ast.walk(node) if isinstance(part, ast.Call))
            self._called |= {call.id for call in calls if isinstance(call, ast.Name)}
            if stub:
                self._stubs[node.name] = self._names.get(node.name)
        for name in self._called.union(self.wanted):
            now, old = self._names.get(name), self._kept.get(name, len)
            # A library's function never displaces the student's own.
            may_borrow = name in self._called and callable(now)
            if now is not old and (self.is_own(name) or (may_borrow and _is_a_librarys(old))):
                self._kept[name], self._defined_at[name] = now, index

    def is_superseded(self, names: set[str], index: int) -> bool:
        """Whether a statement that is being tried again would undo a later one."""
        return any(self._defined_at.get(name, 0) > index for name in names)

    def is_own(self, name: str) -> bool:
        """Whether the name holds a function or class of the student's, and not a stub."""
        now = self._names.get(name)
        return callable(now) and not self.is_stub(name) and not _is_a_librarys(now)

    def is_stub(self, name: str) -> bool:
        return name in self._stubs and self._names.get(name) is self._stubs[name]

    def restore(self) -> list[str]:
        """Returns the names that had been reused."""
        shadowed = self._called & self._names.keys() & vars(builtins).keys()
        kept = {name: vars(builtins)[name] for name in shadowed} | self._kept
        lost = {name: old for name, old in kept.items() if self._names.get(name) is not old}
        self._names.update(lost)
        return sorted(lost)


def _is_a_librarys(function: Any) -> bool:
    """Whether Python or a package defines it. One that wraps the student's own does not count."""
    module = str(getattr(function, "__module__", ""))
    home = sys.modules.get(module)
    installed = module.partition(".")[0] in sys.stdlib_module_names or "-packages" in repr(home)
    defined_there = getattr(home, str(getattr(function, "__name__", "")), None) is function
    return isinstance(function, np.ufunc) or (defined_there and installed)
