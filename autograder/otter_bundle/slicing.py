"""Cutting a test file down to what some of its names need, so the rest is never run or sent."""

import ast
from collections.abc import Collection, Iterator

from autograder.course.stubs import first_line
from autograder.intake.definitions import imported_name

_Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef


def needed_for(names: Collection[str], body: list[ast.stmt]) -> list[ast.stmt]:
    """The top-level statements that give these names their values, directly or not."""
    needed, kept = set(names), set[ast.stmt]()
    subjects = {node: set(subjects_of(node)) for node in body}
    while found := [node for node in body if node not in kept and subjects[node] & needed]:
        kept.update(found)
        needed.update(*map(mentions, found))
    return [node for node in body if node in kept]


def excerpt(source: str, statements: list[ast.stmt]) -> str:
    """The text of these statements alone, on the lines where they were."""
    kept = {at for node in statements for at in range(first_line(node), (node.end_lineno or 0) + 1)}
    return "\n".join(line * (at in kept) for at, line in enumerate(source.split("\n"), 1))


def mentions(node: ast.AST) -> set[str]:
    """The names that a statement may take from the top level."""
    names = {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}
    if isinstance(node, ast.FunctionDef):
        names -= {argument.arg for argument in node.args.args}
    return names


def subjects_of(node: ast.AST) -> Iterator[str]:
    """The names that a statement binds or changes: `a = 1`, `b[0] = 1`, `c.append(1)`."""
    if isinstance(node, _Definition):
        yield node.name
    elif isinstance(node, ast.alias):
        yield imported_name(node)
    elif isinstance(node, ast.Expr) or isinstance(getattr(node, "ctx", None), ast.Store):
        while isinstance(node, ast.Expr | ast.Attribute | ast.Subscript | ast.Starred | ast.Call):
            node = node.func if isinstance(node, ast.Call) else node.value
        if isinstance(node, ast.Name):
            yield node.id
        for part in getattr(node, "elts", []):
            yield from subjects_of(part)
    else:
        for child in ast.iter_child_nodes(node):
            yield from subjects_of(child)
