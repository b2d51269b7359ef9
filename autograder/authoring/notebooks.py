"""Notebooks made from the template: filled in, and written out."""

import ast
import hashlib
from collections import Counter
from collections.abc import Sequence

import nbformat
from nbformat import v4

from autograder.course.template import stub_name
from autograder.intake.definitions import defined_names
from autograder.records import Cell


def fill(template: Sequence[Cell], source: str) -> list[Cell]:
    """The template with a module's answers in place of their stubs; other stubs stay.

    Imports and helpers go into the first stub's cell, or the first in which they can run.
    """
    places = {name: at for at, cell in enumerate(template) if (name := stub_name(cell))}
    graded, first = dict(places), min(places.values())
    code: dict[int, str] = {}
    answered: set[int] = set()
    lines, start = source.split("\n"), 0
    for node in ast.parse(source).body:
        own = [graded[name] for name in defined_names(node) & graded.keys()]
        names = {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}
        needed = [] if isinstance(node, ast.FunctionDef) else map(places.get, names)
        at = min(own) if own else max(filter(None, needed), default=first)
        places |= dict.fromkeys(defined_names(node), at)
        answered.update(own)
        text = "\n".join(lines[start : node.end_lineno])  # With the comments above it.
        code[at], start = f"{code.get(at, '')}{text}\n", node.end_lineno or start
    cells = list(template)
    for at in {*code, *answered}:
        stub = "" if at in answered else f"\n\n{cells[at].source}"
        cells[at] = Cell("code", (code.get(at, "") + stub).strip(), cells[at].metadata)
    return cells


def notebook_bytes(name: str, cells: Sequence[Cell]) -> bytes:
    """An assignment's cells as an `.ipynb` file."""
    notebook = v4.new_notebook(  # type: ignore[no-untyped-call]
        metadata={
            "kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"},
            "language_info": {"name": "python"},
            "otter": {"assignment_name": name},
        }
    )
    seen: Counter[str] = Counter()
    for cell in cells:
        # An id that follows the content keeps a lesson's diffs small.
        seen[cell.source] += 1
        id = hashlib.sha256(f"{seen[cell.source]}{cell.source}".encode()).hexdigest()[:12]
        new = v4.new_code_cell if cell.kind == "code" else v4.new_markdown_cell
        notebook.cells.append(new(cell.source, id=id, metadata=cell.metadata))  # type: ignore[no-untyped-call]
    return f"{nbformat.writes(notebook)}\n".encode()  # type: ignore[no-untyped-call]
