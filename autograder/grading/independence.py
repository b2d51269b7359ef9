"""Recognising code that names none of the lesson's variables and keeps no state between calls.

No check can tell whether the lesson's own cells ran beside such code, or whether another question
went first, and those two are most of what grading costs. On any doubt, the answer is no.
"""

from __future__ import annotations

import ast
import re
import symtable
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from autograder.intake.definitions import imported_name, parse
from autograder.notebook.cells import Code

# Ways to state that a syntax tree does not show.
_INDIRECT = re.compile(
    r"globals|locals|vars|dir|eval|exec|setattr|modules|type|open|load\w*|read\w*"
    r"|__(?!init__|name__)\w+__"
)
_IDLE_LINE = re.compile(r"(?m)^(%matplotlib|[%!]pip)\b.*")


class Independence(NamedTuple):
    stateless: bool = False  # Of the functions, whatever the student tries out between them.
    needs_lesson: bool = True


class Demonstrations:
    """The code cells of one lesson."""

    def __init__(self, cells: Iterable[str], graded: Iterable[str]) -> None:
        self._graded = set(graded)
        self._imports: dict[str, str] = {}  # What is left of each cell when it is skipped.
        self._variables: set[str] = set()
        for source in cells:
            if tree := parse(source):
                imports = [n for n in tree.body if isinstance(n, ast.Import | ast.ImportFrom)]
                self._imports[source.strip()] = "\n".join(map(ast.unparse, imports))
                symbols = symtable.symtable(source, "", "exec").get_symbols()
                top_level = {name for node in imports for name in _bound(node)}
                bound = (s.get_name() for s in symbols if s.is_assigned() or s.is_imported())
                self._variables |= set(bound) - top_level

    def independence_of(self, cells: list[Code]) -> Independence:
        """What can be said of the student's own code."""
        own = [cell.source for cell in cells if cell.source.strip() not in self._imports]
        with suppress(SyntaxError, RecursionError, MemoryError):
            return self._independence(_IDLE_LINE.sub("", "\n".join(own)))
        return Independence()

    def without(self, cells: list[Code]) -> list[Code]:
        """The cells, with untouched demonstrations cut down to their imports."""
        kept = [Code(c.name, self._imports.get(c.source.strip(), c.source)) for c in cells]
        return [cell for cell in kept if cell.source]

    def _independence(self, source: str) -> Independence:
        if not (tree := parse(source)):
            return Independence()
        table = symtable.symtable(source, "", "exec")
        used_inside = self._graded.union(*map(_globals_of, table.get_children()))
        changeable = {name for node in tree.body if not _is_fixed(node) for name in _bound(node)}
        stateless = not (
            (changeable | self._variables) & used_inside
            or any(_may_keep_state(node, used_inside) for node in ast.walk(tree))
        )
        uses_lesson = not self._variables.isdisjoint(table.get_identifiers())
        return Independence(stateless, needs_lesson=uses_lesson or not stateless)


def _globals_of(table: symtable.SymbolTable) -> set[str]:
    own = {symbol.get_name() for symbol in table.get_symbols() if symbol.is_global()}
    return own.union(*map(_globals_of, table.get_children()))


def _is_fixed(node: ast.stmt) -> bool:
    if isinstance(node, ast.Assign):
        return _is_constant(node.value)
    return isinstance(node, ast.Import | ast.ImportFrom | ast.FunctionDef | ast.ClassDef)


def _is_constant(node: ast.expr | None) -> bool:
    return isinstance(node.operand if isinstance(node, ast.UnaryOp) else node, ast.Constant | None)


def _bound(statement: ast.stmt) -> Iterator[str]:
    for node in ast.walk(statement):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            yield node.id
        elif isinstance(node, ast.alias):
            yield imported_name(node)


def _may_keep_state(node: ast.AST, shared: set[str]) -> bool:
    match node:
        case ast.Global() | ast.alias(name="*"):
            return True
        case ast.Name(id=word) | ast.Attribute(attr=word) if _INDIRECT.fullmatch(word):
            return True
        case ast.arguments():
            return not all(map(_is_constant, [*node.defaults, *node.kw_defaults]))
        case ast.FunctionDef():
            return any(ast.unparse(each) != "staticmethod" for each in node.decorator_list)
        case ast.ClassDef():
            plain = all(_is_fixed(part) or isinstance(part, ast.Expr) for part in node.body)
            return bool(node.decorator_list) or not plain
        case ast.Attribute(ctx=ast.Store()) | ast.Subscript(ctx=ast.Store()):
            owner: ast.AST = node
            while isinstance(owner, ast.Attribute | ast.Subscript):
                owner = owner.value
            return not isinstance(owner, ast.Name) or owner.id in shared
    return False
