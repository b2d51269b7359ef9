"""Running just the lines of a test file that name and weigh its cases.

The rest may be slow, or need a student's files, so it runs only in the student's process.
"""

import ast
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from autograder.course.files import working_in
from autograder.otter_bundle.decorator import MODULES, stand_in_for_otter
from autograder.otter_bundle.slicing import mentions, needed_for, subjects_of
from autograder.sandbox.folders import make_scratch


def declarations(source: str, filename: str, support: dict[str, bytes]) -> dict[str, Any]:
    """The file's `OK_FORMAT`, and its `test` or else its settings and cases."""
    body = ast.parse(source, filename).body
    bound = {name for node in body for name in subjects_of(node)}
    # Files from older courses do not say which format they have.
    is_ok = _run(needed_for({"OK_FORMAT"}, body), filename).get("OK_FORMAT", "test" in bound)
    statements = needed_for({"test", "*"} if is_ok else _cases_and_settings(body), body)
    try:
        names = _run(statements, filename)
    except (OSError, ImportError):
        with _among(support):
            names = _run(statements, filename)
    return names | {"OK_FORMAT": is_ok}


def _cases_and_settings(body: list[ast.stmt]) -> set[str]:
    """Also empties the cases, whose bodies would drag in all that they use."""
    wanted, marks = {"name", "points", "all_or_nothing"}, {"otter", "test_case"}
    for node in body:
        if isinstance(node, ast.Import | ast.ImportFrom) and "otter" in ast.unparse(node):
            marks.update(subjects_of(node))
            wanted.update(subjects_of(node))
        elif mentions(node) & marks:
            wanted.update(subjects_of(node))
            if isinstance(node, ast.FunctionDef) and node.decorator_list:
                node.body = [ast.copy_location(ast.Pass(), node)]
            else:  # It makes cases, so whatever uses it may as well.
                marks.update(subjects_of(node))
    return wanted


def _run(statements: list[ast.stmt], filename: str) -> dict[str, Any]:
    names: dict[str, Any] = {}
    real = {name: sys.modules[name] for name in MODULES if name in sys.modules}
    stand_in_for_otter()
    try:
        exec(compile(ast.Module(statements, []), filename, "exec"), names)
    finally:
        for name in MODULES:
            del sys.modules[name]
        sys.modules.update(real)
    return names


@contextmanager
def _among(support: dict[str, bytes]) -> Iterator[None]:
    """Work in a folder of the support files, and forget the modules that came from it."""
    with tempfile.TemporaryDirectory() as root:
        folder = str(make_scratch(Path(root), support))
        sys.path.append(folder)
        try:
            with working_in(Path(folder)):
                yield
        finally:
            sys.path.remove(folder)
            for name, module in list(sys.modules.items()):
                if str(getattr(module, "__file__", "")).startswith(folder):
                    del sys.modules[name]
