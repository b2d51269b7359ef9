"""What a notebook may do to the libraries themselves, by a slip or for an experiment."""

import ast
import warnings
from types import ModuleType
from typing import Any

import matplotlib.pyplot as plt
import numpy as np

close_figures = plt.close  # An Otter notebook may say `plt.close = "all"`, and is not mended.


class Libraries:
    """Undoes slips such as `np.random.seed = 42`, which break whatever calls the function next."""

    def __init__(self, names: dict[str, Any]) -> None:
        self._names = names
        self._at_risk: dict[tuple[ModuleType, str], Any] = {}

    def watch(self, statement: ast.stmt) -> None:
        """Remember the functions that a statement assigns to, now or whenever it is called."""
        for node in ast.walk(statement):
            if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
                module = self._module(node.value)
                if module and _is_code(found := vars(module).get(node.attr)):
                    self._at_risk[module, node.attr] = found

    def mend(self) -> str:
        """Returns a notice for the student, if anything had been overwritten."""
        notice = ""
        for (module, name), function in self._at_risk.items():
            if not _is_code(vars(module).get(name)):
                setattr(module, name, function)
                notice = f"This overwrites `{module.__name__}.{name}`, so it was undone."
        return notice

    def _module(self, node: ast.expr) -> ModuleType | None:
        found = self._names.get(node.id) if isinstance(node, ast.Name) else None
        if isinstance(node, ast.Attribute) and (parent := self._module(node.value)):
            found = getattr(parent, node.attr, None)
        return found if isinstance(found, ModuleType) else None


def _is_code(value: object) -> bool:
    return callable(value) or isinstance(value, ModuleType)


def warnings_are_errors() -> bool:
    try:
        np.log(np.exp([-1e3, 1e3]) * 0)
    except Exception:
        return True
    return False


def allow_warnings() -> None:
    np.seterr(all="ignore")
    vars(warnings)["filters"] = []
    warnings.simplefilter("ignore")
