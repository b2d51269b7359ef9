"""The student's notebook: the lesson, with stubs and checks where its markers stand."""

import ast
import hashlib
import re
from collections import Counter
from collections.abc import Iterator, Sequence

import jupytext
import nbformat
from nbformat import v4

from autograder.authoring.stubs import first_line, make_stubs
from autograder.course.assignment import Assignment
from autograder.course.solution import defined_names
from autograder.course.toml import place_of
from autograder.errors import UsageError
from autograder.intake.written import question_cells
from autograder.records import Cell

_MARKER = re.compile(r"(?im)^[ \t]*(<!--\s*(?:question|written)s?\b.*?-->)[ \t]*$")

# The grader watches code that says "modules", "importlib" or "exec" more closely, at a cost.
_SET_UP = """\
# Run this cell first. On Google Colab it asks for {name}-handout.zip, and installs it.
import os
import shutil

if "google.colab" in str(get_ipython()):
    if not os.path.isfile("assignment.toml"):
        if not os.path.isdir("{name}"):
            from google.colab import files

            shutil.unpack_archive(*files.upload())
        os.chdir("{name}")
    get_ipython().run_line_magic("pip", "install --quiet -r requirements.txt")

import otter
from autograder.student import connect

grader = otter.Notebook()
connect(grader)"""

_HAND_IN = """\
## Hand in

Restart the kernel and run all cells, to see that they work from top to bottom. **Save the
notebook**, run the cell below, and hand in the zip that it writes."""


def make_template(assignment: Assignment) -> list[Cell]:
    """The blank notebook's cells."""
    lesson = list(_expand(assignment, read_lesson(assignment)))
    # The set-up goes below the title and introduction, which end at any code or second heading.
    at = int(lesson[0].kind == "text" and lesson[0].source.startswith("# "))
    set_up = Cell("code", _SET_UP.format(name=assignment.name))
    ending = Cell("text", _HAND_IN), Cell("code", "grader.export()")
    return [*lesson[:at], set_up, *lesson[at:], *ending]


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
        # An import has no name to place, so every statement takes the comments above it along.
        text = "\n".join(lines[min(start, first_line(node) - 1) : node.end_lineno])
        code[at], start = f"{code.get(at, '')}{text}\n", node.end_lineno or start
    cells = list(template)
    for at in {*code, *answered}:
        stub = "" if at in answered else f"\n\n{cells[at].source}"
        cells[at] = Cell("code", (code.get(at, "") + stub).strip(), cells[at].metadata)
    return cells


def stub_name(cell: Cell) -> str:
    """The name that a template's cell asks the student to define, if any."""
    return str(cell.metadata.get("autograder", {}).get("stub", ""))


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


def read_lesson(assignment: Assignment) -> list[Cell]:
    """The lesson's own cells. Each marker is a text cell by itself."""
    if not assignment.lesson.is_file():
        raise UsageError(f"{assignment.lesson} is missing. Write the lesson there.")
    text = assignment.lesson.read_text(encoding="utf-8-sig")
    # jupytext would run a fence in any language that it knows, but leaves tildes alone.
    text = re.sub(
        r"(?ms)^```(\w*)(.*?)^```",
        lambda fence: fence[0] if fence[1] in ("python", "") else f"~~~{fence[1]}{fence[2]}~~~",
        text,
    )
    cells = []
    for cell in jupytext.reads(text, {"extension": ".md", "split_at_heading": True}).cells:
        if cell.cell_type == "code":
            cells.append(Cell("code", cell.source))
        else:
            parts = (part.strip("\n") for part in _MARKER.split(cell.source) if part.strip())
            cells += [Cell("text", part) for part in parts]
    return cells


def _expand(assignment: Assignment, lesson: list[Cell]) -> Iterator[Cell]:
    settings, stubs = assignment.settings, make_stubs(assignment)
    unplaced = {"question": list(settings.questions), "written": list(settings.written)}
    for cell, following in zip(lesson, [*lesson[1:], Cell("code", "")], strict=True):
        if cell.kind == "code" or not _MARKER.match(cell.source):
            yield cell
            continue
        place = place_of(assignment.lesson, cell.source)
        kind, *ids = re.findall(r"\w[\w-]*", cell.source[4:-3])
        kind = kind.lower().removesuffix("s")
        for id in ids:
            if id not in unplaced[kind]:
                left = ", ".join(unplaced[kind]) or "none"
                raise UsageError(
                    f"{place}: `{id}` is placed twice, or is not in assignment.toml. "
                    f"Correct the id; still to be placed: {left}."
                )
            unplaced[kind].remove(id)
            if kind == "written":
                yield from question_cells(id, settings.written[id])
                continue
            if (name := settings.target(id).partition(".")[0]) in stubs:
                yield Cell("code", stubs.pop(name), {"autograder": {"stub": name}})
            yield Cell("code", f'grader.check("{id}")')
        if kind == "written" and following.kind == "text" and not _opens_part(following.source):
            raise UsageError(
                f"{place}: the text after this would be read as part of the student's answer. "
                "Put a heading before it."
            )
    for kind, ids in unplaced.items():
        if ids:
            raise UsageError(
                f"{assignment.lesson}:1: `{ids[0]}` has no place in the lesson. "
                f"Add `<!-- {kind}: {ids[0]} -->` on a line of its own."
            )


def _opens_part(text: str) -> bool:
    return bool(re.match(r"#{1,6} ", text) or _MARKER.match(text))
