"""What exception-format tests import from Otter, which itself takes a second to import."""

from __future__ import annotations

import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from types import ModuleType

MODULES = (
    "otter",
    "otter.api",
    "otter.export",
    "otter.test_files",
    "otter.test_files.exception_test",
)


@dataclass
class Decorator:
    """`otter.test_files.test_case`."""

    name: str | None = None
    points: float | None = None
    hidden: bool = False
    success_message: str | None = None
    failure_message: str | None = None
    test_func: Callable[..., object] = field(default=lambda: None, init=False)

    def __call__(self, test_func: Callable[..., object]) -> Decorator:
        self.test_func = test_func
        return self


def stand_in_for_otter() -> ModuleType:
    """Make one module answer to each name that tests import, and return it."""
    otter = ModuleType("otter")
    vars(otter).update({name.rpartition(".")[2]: otter for name in MODULES}, test_case=Decorator)
    vars(otter).update(export_notebook=lambda *_, **__: None)
    sys.modules.update(dict.fromkeys(MODULES, otter))
    return otter
