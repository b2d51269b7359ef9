"""The blank notebook: the lesson, with stubs and checks where its markers stand."""

import re
from collections.abc import Iterator

from autograder.course.assignment import Assignment
from autograder.course.lesson import Part, lesson_cells, read_lesson
from autograder.course.stubs import make_stubs
from autograder.errors import UsageError
from autograder.intake.written import question_cells
from autograder.records import Cell

# The grader watches code that says "modules", "importlib" or the like more closely, at a cost.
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
    """The cells that every student starts with."""
    if not (parts := read_lesson(assignment)):
        raise UsageError(f"{assignment.lesson} is missing or empty. Write the lesson there.")
    lesson = list(_expand(assignment, parts))
    # The set-up goes below the title and its introduction.
    at = int(lesson[0].kind == "text" and lesson[0].source.startswith("# "))
    set_up = Cell("code", _SET_UP.format(name=assignment.name))
    ending = Cell("text", _HAND_IN), Cell("code", "grader.export()")
    return [*lesson[:at], set_up, *lesson[at:], *ending]


def starter_code(assignment: Assignment) -> str:
    """The template's code. A lesson that cannot be built is no reason to withhold grades."""
    try:
        return "\n".join(cell.source for cell in make_template(assignment) if cell.kind == "code")
    except UsageError:
        return "\n".join(lesson_cells(assignment))


def stub_name(cell: Cell) -> str:
    """The name that a template's cell asks the student to define, if any."""
    return str(cell.metadata.get("autograder", {}).get("stub", ""))


def _expand(assignment: Assignment, parts: list[Part]) -> Iterator[Cell]:
    settings, stubs = assignment.settings, make_stubs(assignment)
    unplaced = {"question": list(settings.questions), "written": list(settings.written)}
    for part, following in zip(parts, [*parts[1:], Part("code", "", 0)], strict=True):
        if part.kind != "marker":
            yield Cell(part.kind, part.source)
            continue
        place = f"{assignment.lesson}:{part.line}"
        kind, *ids = re.findall(r"\w[\w-]*", part.source[4:-3])
        kind = kind.lower().removesuffix("s")
        if not ids:
            raise UsageError(f"{place}: this names no question. Put ids after the colon.")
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
            if (name := settings.top_level_name(id)) in stubs:
                yield Cell("code", stubs.pop(name), {"autograder": {"stub": name}})
            yield Cell("code", f'grader.check("{id}")')
        if kind == "written" and following.kind == "text" and not following.source.startswith("#"):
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
