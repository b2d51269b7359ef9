"""Refusing a lesson that leans on what its author has, and students will not."""

import ast
import builtins
import re
from collections.abc import Sequence
from contextlib import suppress
from difflib import get_close_matches

from autograder.course.assignment import SETTINGS_FILE, Assignment
from autograder.course.lesson import read_lesson
from autograder.course.requirements import brought_by, installed_modules
from autograder.course.stubs import parse_solution
from autograder.course.template import stub_name
from autograder.course.toml import place_of
from autograder.errors import UsageError
from autograder.intake.definitions import imported_name, imports
from autograder.records import Cell


def refuse_unknown_modules(assignment: Assignment, template: Sequence[Cell]) -> None:
    """What this machine happens to have, students' machines and Gradescope will lack."""
    settings, packages = assignment.settings, installed_modules()
    given = brought_by(["ml-autograder", *settings.requirements])
    for cell in template:
        for module in imports(cell.source) if cell.kind == "code" else ():
            top = module.partition(".")[0]
            if top in packages.keys() - {"otter", "google"} and given.isdisjoint(packages[top]):
                raise UsageError(
                    f"{place_of(assignment.lesson, module)}: students will not have `{top}`. "
                    f'Add "{min(packages[top])}" to `requirements` in assignment.toml.'
                )
    for name in {name for id in settings.questions for name in settings.forbidden(id)}:
        top = name.partition(".")[0]
        if top not in packages and (near := get_close_matches(top.lower(), packages, 1, 0.8)):
            raise UsageError(
                f"{place_of(assignment.folder / SETTINGS_FILE, name)}: no module is called "
                f"`{top}`, so this forbids nothing. Did you mean `{near[0]}`?"
            )


def place_in_lesson(assignment: Assignment, cell: Cell, line: int) -> str:
    first = next((part.line for part in read_lesson(assignment) if part.source == cell.source), 1)
    return f"{assignment.lesson}:{first + line - 1}"


def refuse_borrowed_names(assignment: Assignment, template: Sequence[Cell]) -> None:
    """The solved notebook has the solution's imports and helpers, which students do not."""
    trees = {}
    for at, cell in enumerate(template):
        with suppress(SyntaxError):
            if cell.kind == "code":
                trees[at] = ast.parse(re.sub(r"(?m)^([ \t]*)[%!].*", r"\1pass", cell.source))
    given = {name for tree in trees.values() for name in _bound(tree)}
    borrowed = _bound(parse_solution(assignment)) - given - {*dir(builtins)}
    for at, tree in trees.items():
        for node in ast.walk(tree):
            if isinstance(node, ast.Name) and node.id in borrowed:
                place = place_in_lesson(assignment, template[at], node.lineno)
                if name := stub_name(template[at]):
                    place = place_of(assignment.solution, f" {name}")
                raise UsageError(
                    f"{place}: students' notebooks have no `{node.id}`, as only the solution "
                    "does. Import or define it in the lesson."
                )


def _bound(tree: ast.Module) -> set[str]:
    names = set()
    for node in ast.walk(tree):
        match node:
            case ast.Name(name, ast.Store()) | ast.arg(name):
                names.add(name)
            case ast.FunctionDef(name) | ast.ClassDef(name):
                names.add(name)
            case ast.alias():
                names.add(imported_name(node))
    return names
