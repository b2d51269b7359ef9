"""Learning what the solution's expressions hold, so that only a matrix is ever transposed."""

import ast
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np

from autograder.course.assignment import Assignment
from autograder.course.solution import run_source

_Span = tuple[int | None, ...]
_RECORDER = "_record_"
_WATCHED = (ast.Name, ast.Attribute, ast.Subscript, ast.Call, ast.BinOp, ast.UnaryOp, ast.IfExp)


@dataclass
class Seen:
    """What was ever true of one expression's value."""

    array: bool = False
    matrix: bool = False
    floats: bool = False
    negative: bool = False
    above_one: bool = False
    first: object = None  # The first plain number or text.

    def add(self, value: Any) -> None:
        if self.first is None and type(value) in (int, float, str, bool):
            self.first = value
        if isinstance(value, np.ndarray):
            self.array |= value.ndim > 0
            self.matrix |= value.ndim == 2 and min(value.shape) > 1
        elif isinstance(value, list) and value:
            value = value[0]
        if isinstance(value, float):
            low = high = value
        elif isinstance(value, np.ndarray) and value.dtype.kind == "f" and value.size:
            low, high = (0, 0) if self.negative and self.above_one else (value.min(), value.max())
        else:
            return
        self.floats = True
        self.negative = self.negative or low < 0
        self.above_one = self.above_one or high > 1


class Observer(ast.NodeTransformer):
    """Rewrites the solution so that its expressions report their values here."""

    def __init__(self, solution: str) -> None:
        self._seen: dict[_Span, Seen] = defaultdict(Seen)
        self._solution = solution

    def run(self, assignment: Assignment) -> dict[str, Any]:
        """The names that the rewritten solution defines."""
        run_source(assignment, self._solution)  # So that its errors come with their true lines.
        tree = self.visit(ast.parse(self._solution))
        # The top level runs before the recorder can be handed in, and after any `__future__`.
        start = sum(getattr(node, "module", "") == "__future__" for node in tree.body)
        start += bool(ast.get_docstring(tree))
        tree.body[start:start] = ast.parse(f"{_RECORDER} = lambda _, value: value").body
        names = vars(run_source(assignment, ast.unparse(tree)))
        names[_RECORDER] = self._record
        return names

    def seen(self, node: ast.expr) -> Seen:
        """What is known of a node from any parse of the same solution."""
        return self._seen[_span(node)]

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, ast.JoinedStr | ast.pattern | ast.arg):
            return node
        self.generic_visit(node)
        is_read = not isinstance(getattr(node, "ctx", None), ast.Store | ast.Del)
        if isinstance(node, _WATCHED) and is_read:
            return ast.Call(ast.Name(_RECORDER), [ast.Name(str(_span(node))), node], [])
        return node

    def _record(self, span: _Span, value: Any) -> Any:
        self._seen[span].add(value)
        return value


def _span(node: ast.expr) -> _Span:
    return node.lineno, node.col_offset, node.end_lineno, node.end_col_offset
