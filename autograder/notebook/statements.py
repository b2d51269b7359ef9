"""Cutting a cell into top-level statements, so that one bad line costs no other."""

from __future__ import annotations

import ast
import re
from collections.abc import Callable, Iterator
from typing import Literal

from autograder.course.solution import defined_names

Kind = Literal["definition", "assignment", "other"]
MAX_SYNTAX_ERRORS = 50

# Cell magics that only watch their body, which can then be cut up like any other cell.
_WATCHING_MAGIC = re.compile(r"\A(\s*(?:#.*\n\s*)*)%%(time|prun.*|capture|debug)[ \t]*$", re.M)
_CONTINUES_A_STATEMENT = re.compile(r"[\s#)\]}]|$|(else|elif|except|finally)\b")
_MAIN_GUARD = "__name__ == '__main__'"


def to_python(source: str, transform: Callable[[str], str]) -> str:
    """A cell with its magics translated, and its lines where they were."""
    source = _WATCHING_MAGIC.sub(lambda found: "\n" * found[0].count("\n"), source)
    blank = source[: len(source) - len(source.lstrip())].count("\n")
    try:
        return "\n" * blank + transform(source)
    except Exception:  # IPython tokenizes, and gives up on some syntax errors.
        return source


def parse(python: str, filename: str) -> Iterator[ast.stmt | SyntaxError]:
    """The statements that parse, after an error for each one that does not."""
    lines = python.replace("\0", "").split("\n")
    for _ in range(MAX_SYNTAX_ERRORS):
        try:
            yield from _flatten(ast.parse("\n".join(lines), filename).body)
            return
        except SyntaxError as error:
            yield error
            block = _block_around(lines, min(error.lineno or 1, len(lines)) - 1, str(error))
            lines[block] = [""] * len(lines[block])


def _block_around(lines: list[str], at: int, complaint: str) -> slice:
    # An empty `def` is only noticed on the next statement's line.
    if opener := re.search(r"expected an indented block.* on line (\d+)", complaint):
        at = int(opener[1]) - 1
    # A stray indented line does not take the statement above it along.
    if "unexpected indent" in complaint and not _in_definition(lines, at):
        return slice(at, at + 1)
    start = _start_of(lines, at)
    following = range(at + 1, len(lines))
    end = next((n for n in following if not _CONTINUES_A_STATEMENT.match(lines[n])), len(lines))
    while start and lines[start - 1].startswith("@"):
        start -= 1
    return slice(start, end)


def _start_of(lines: list[str], at: int) -> int:
    return next((n for n in range(at, 0, -1) if not _CONTINUES_A_STATEMENT.match(lines[n])), 0)


def _in_definition(lines: list[str], at: int) -> bool:
    return lines[_start_of(lines, at)].startswith(("def ", "class ", "async "))


def _flatten(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    for node in body:
        if isinstance(node, ast.Import):
            yield from (ast.copy_location(ast.Import([name]), node) for name in node.names)
        elif isinstance(node, ast.ImportFrom):
            for name in node.names:
                yield ast.copy_location(ast.ImportFrom(node.module, [name], node.level), node)
        elif isinstance(node, ast.If) and ast.unparse(node.test) == _MAIN_GUARD:
            yield from _flatten(node.body)
        else:
            yield node


def kind_of(node: ast.stmt | SyntaxError) -> Kind:
    if isinstance(node, ast.Import | ast.ImportFrom | ast.FunctionDef | ast.ClassDef):
        return "definition"
    return "assignment" if isinstance(node, ast.Assign | ast.AnnAssign) else "other"


def is_stub(node: ast.stmt) -> bool:
    """Whether it is `name = ...`, or a function or class that only raises NotImplementedError."""
    if isinstance(node, ast.Assign | ast.AnnAssign):
        return isinstance(node.value, ast.Constant) and node.value.value is ...
    if not isinstance(node, ast.FunctionDef | ast.ClassDef):
        return False
    body = node.body[1:] if ast.get_docstring(node) is not None else node.body
    if isinstance(node, ast.ClassDef):
        return bool(body) and all(map(is_stub, body))
    raises = len(body) == 1 and isinstance(body[0], ast.Raise)
    return raises and "NotImplementedError" in ast.unparse(body[0])


def answers_in(source: str) -> set[str]:
    """The names that a text defines, other than as stubs, if all of it is Python."""
    try:
        body = ast.parse(source).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return set()
    return {name for node in body if not is_stub(node) for name in defined_names(node)}


def imports_in(source: str) -> tuple[str, ...]:
    """The modules that a text imports, found without parsing it."""
    return tuple(dict.fromkeys(re.findall(r"(?m)^[ \t]*(?:import|from)[ \t]+(\w[\w.]*)", source)))
