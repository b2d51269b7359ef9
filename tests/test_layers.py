"""Imports point down the table in docs/architecture.md, and to the right within a row."""

import ast
import re
from pathlib import Path

ROOT = Path(__file__).parents[1]


def imported(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            names = (f"{prefix}{alias.name}".split(".") for alias in node.names)
            yield from (parts[1] for parts in names if parts[0] == "autograder" and parts[1:])


def test_imports_point_one_way():
    page = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")
    order = re.findall(r"`(\w+)/`", " ".join(re.findall(r"(?m)^\| [^|]+", page)))
    assert sorted(order) == sorted(p.parent.name for p in ROOT.glob("autograder/*/__init__.py"))
    upwards = [
        f"{path.relative_to(ROOT)} imports {other}"
        for at, folder in enumerate(order)
        for path in (ROOT / "autograder" / folder).rglob("*.py")
        for other in imported(path)
        if other in order[:at]
    ]
    assert not upwards
