"""How much of an assignment some code answers, judged from its text. Nothing is run.

Each definition is parsed alone, so magics and syntax errors elsewhere do not hide it.
"""

from __future__ import annotations

import ast
import re
import warnings
from itertools import islice
from textwrap import dedent

from autograder.records import Outline

_MAX_PARSED = 100_000  # Characters. Anything longer is no stub.
_MAX_REDEFINITIONS = 10
_IMPORT = re.compile(
    r"^[ \t]*(?:from +\.*(?P<source>\w[\w.]{0,200}) +import *(?P<names>\([^()]*\)|.+)"
    r"|import +(?P<modules>.+)"
    r"|(?:%(?:run|load) +(?:-\w +)*|exec\(open\()['\"]?(?:[\w.]*/)*(?P<script>\w[\w ()-]*))",
    re.MULTILINE,
)


def parse(source: str) -> ast.Module | None:
    """The syntax tree of a short, valid piece of code."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return ast.parse(source) if len(source) <= _MAX_PARSED else None
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def _definition(name: str) -> str:
    name = re.escape(name)
    return rf"(?m)^(?:([ \t]*)(?:def|class) +{name} *[(:\[]|{name} *(?::[^=\n]+)?=(?!=))"


def defines(code: str, name: str) -> bool:
    """Whether the code has a `def`, a `class` or a top-level assignment of that name."""
    return name in code and bool(re.search(_definition(name), code))


def progress(code: str, outline: Outline) -> dict[str, int]:
    """For each wanted name that the code defines, how many of its bodies are more than stubs."""
    found: dict[str, int] = {}
    for name in outline.names:
        for start in islice(re.finditer(_definition(name), code), _MAX_REDEFINITIONS):
            dedented = re.compile(rf"\n[ \t]{{0,{len(start[1] or '')}}}[^\s#)\]}}]")
            end = dedented.search(code, start.end())
            block = dedent(code[start.start() : end.start() if end else None]).strip()
            found[name] = max(found.get(name, 0), _bodies_written(block, outline.starter))
    return found


def _bodies_written(block: str, starter: str) -> int:
    if f"\n{block}\n" in f"\n{starter}\n":
        return 0
    tree = parse(block)
    if not tree or not tree.body:
        return 1
    node = tree.body[0]
    if isinstance(node, ast.ClassDef):
        methods = [part for part in node.body if isinstance(part, ast.FunctionDef)]
        return sum(not is_stub(method) for method in methods)
    return int(not is_stub(node))


def is_stub(node: object) -> bool:
    """Whether it is `name = ...`, or a function or class that does none of its job."""
    match node:
        case ast.Assign() | ast.AnnAssign():
            return isinstance(node.value, ast.Constant) and node.value.value is ...
        case ast.ClassDef():
            methods = [part for part in node.body if isinstance(part, ast.FunctionDef)]
            return bool(methods) and all(map(is_stub, methods))
        case ast.FunctionDef():
            raises = (ast.unparse(part) for part in node.body if isinstance(part, ast.Raise))
            returns = any(isinstance(part, ast.Return) for part in ast.walk(node))
            gives_up = not returns and any("NotImplementedError" in line for line in raises)
            return gives_up or all(map(_is_idle, node.body))
    return False


def _is_idle(node: ast.stmt) -> bool:
    match node:
        case ast.Pass() | ast.Expr(ast.Constant()) | ast.Return(None):
            return True
        case ast.Return(ast.Constant(value)):
            return value in (None, ...)
    return is_stub(node)


def answers_in(source: str) -> set[str]:
    """The names that a text defines, other than as stubs, if all of it is Python."""
    body = tree.body if (tree := parse(source)) else []
    return {name for node in body if not is_stub(node) for name in defined_names(node)}


def defined_names(node: object) -> set[str]:
    """The names that a definition or an assignment binds."""
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        return {node.name}
    if isinstance(node, ast.Assign | ast.AnnAssign):
        names = (part for part in ast.walk(node) if isinstance(part, ast.Name))
        return {name.id for name in names if isinstance(name.ctx, ast.Store)}
    return set()


def imported_name(alias: ast.alias) -> str:
    """The name that an import binds: `np` for `numpy as np`, and `os` for `os.path`."""
    return alias.asname or alias.name.partition(".")[0]


def imports(code: str) -> dict[str, set[str]]:
    """The modules that the code imports or `%run`s, and the names it takes from each, or `*`."""
    found: dict[str, set[str]] = {}
    for match in _IMPORT.finditer(code):
        if match["modules"]:
            for module in re.findall(r"(?:^|,) *([\w.]+)", match["modules"].partition("#")[0]):
                found.setdefault(module, set())
        else:
            names = re.findall(r"\w+|\*", match["names"] or "*")
            found.setdefault(match["source"] or match["script"].strip(), set()).update(names)
    return found
