"""What an answer's helpers, constants and modules were when it was written.

Students reuse names such as `predict` or `eps` for the next question, and never go back to see the
last one break.
"""

import ast
import builtins
import inspect
import sys
from types import BuiltinFunctionType, FunctionType, ModuleType
from typing import Any, NamedTuple

import numpy as np

_CODE = FunctionType | BuiltinFunctionType | ModuleType | type | np.ufunc
_DATA = int, float, str, tuple, list, dict, np.generic, np.ndarray
_MAX_BYTES = 10_000  # Larger data is not kept alive.


class _Version(NamedTuple):
    statement: int
    value: Any  # None if it was not kept.
    uses: set[str]  # The top-level names in its definition.


class History:
    """Every value that each name has held between two statements."""

    def __init__(self, names: dict[str, Any]) -> None:
        self._names = names
        self._ids = {name: id(value) for name, value in names.items()}
        self._versions: dict[str, list[_Version]] = {}

    def after(self, node: ast.stmt | SyntaxError, index: int) -> None:
        for name, value in list(self._names.items()):
            if self._ids.get(name) != id(value):
                self._ids[name] = id(value)
                is_defined = isinstance(node, ast.FunctionDef | ast.ClassDef) and node.name == name
                uses = _free_names(node) if is_defined else set()
                kept = value if is_defined or _is_light(value) else None
                self._versions.setdefault(name, []).append(_Version(index, kept, uses))

    def changed_since(self, answer: str) -> dict[str, Any]:
        """What the answer relies on, directly or not, that has been given another value since."""
        now, versions = self._names.get(answer), self._versions.get(answer, [])
        own = [version for version in versions if version.value is now][:1]
        found, seen = {}, {answer}
        if displaced := [version for version in versions if _is_unrelated(now, version.value)]:
            own, found[answer] = displaced[-1:], displaced[-1].value
        written = own[0].statement if own else 0
        for user in own:
            for name in sorted(user.uses & self._versions.keys() - seen):
                seen.add(name)
                first, *later = self._versions[name]
                then = [first, *(each for each in later if each.statement <= written)][-1]
                own.append(then)
                value = then.value
                if name in vars(builtins) and not callable(value):  # As after `float = 0.5`.
                    value = vars(builtins)[name] if then.statement > written else None
                if value is not None and value is not self._names.get(name):
                    found[name] = value
        return found


def _is_unrelated(now: object, earlier: object) -> bool:
    """Whether a name was taken for something that cannot even be called as the earlier one was."""
    if isinstance(now, type) and isinstance(earlier, type):
        methods = {name for name in vars(earlier) if not name.startswith("_")}
        return 2 * len(methods.difference(dir(now))) > len(methods)
    if isinstance(now, FunctionType) and isinstance(earlier, FunctionType):
        try:
            inspect.signature(now).bind(*range(earlier.__code__.co_argcount))
        except TypeError:
            return True
    return False


def _is_light(value: object) -> bool:
    kind = type(value)
    return issubclass(kind, _CODE) or (
        issubclass(kind, _DATA) and sys.getsizeof(value) < _MAX_BYTES
    )


def _free_names(definition: Any) -> set[str]:
    read, local = set(), set()
    for node in ast.walk(definition):
        match node:
            case ast.Name(name, ast.Load()):
                read.add(name)
            case ast.Name(name) | ast.arg(name):
                local.add(name)
    return read - local
