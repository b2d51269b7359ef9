"""The reference solution, and known mistakes: small edits that make it wrong."""

import ast
import io
import textwrap
import traceback
from contextlib import redirect_stdout
from dataclasses import dataclass
from types import ModuleType

from autograder.course.assignment import Assignment
from autograder.course.files import working_in
from autograder.course.settings import Table
from autograder.course.toml import place_of, read_toml
from autograder.errors import UsageError
from autograder.intake.definitions import defined_names


@dataclass(frozen=True)
class Mistake:
    """The whole solution with one thing wrong, and what to tell a student who does the same."""

    question: str
    hint: str
    source: str


class _Edit(Table, frozen=True):
    question: str
    hint: str
    new: str
    old: str | None = None  # Without it, `new` replaces the question's whole definition.


class _MistakesFile(Table, frozen=True):
    mistake: tuple[_Edit, ...] = ()


def read_solution(assignment: Assignment) -> str:
    """The source of `solution.py`."""
    if not assignment.solution.is_file():
        raise UsageError(f"{assignment.solution} is missing. Write the reference solution there.")
    return assignment.solution.read_text(encoding="utf-8-sig")


def run_source(assignment: Assignment, source: str) -> ModuleType:
    """Run staff's own code in this process, from the folder that holds `data/`."""
    module, file = ModuleType("solution"), str(assignment.solution)
    try:
        with working_in(assignment.folder), redirect_stdout(io.StringIO()):
            exec(compile(source, file, "exec", dont_inherit=True), vars(module))
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == file]
        line = lines[-1] if lines else getattr(error, "lineno", 1)
        raise UsageError(f"{file}:{line}: {type(error).__name__}: {error}. Mend it.") from None
    return module


def find_definition(tree: ast.Module, target: str) -> ast.stmt | None:
    """The statement that defines a dotted name: a function, class, method or variable."""
    found: ast.stmt | None = None
    body = tree.body
    for name in target.split("."):
        found = next((node for node in reversed(body) if name in defined_names(node)), None)
        body = found.body if isinstance(found, ast.ClassDef) else []
    return found


def read_mistakes(assignment: Assignment) -> list[Mistake]:
    """The known mistakes in `mistakes.toml`, each applied to the solution."""
    path = assignment.secrets / "mistakes.toml"
    if not path.exists():
        return []
    source = read_solution(assignment)
    tree = ast.parse(source)
    mistakes = []
    for edit in read_toml(path, _MistakesFile).mistake:
        try:
            if edit.question not in assignment.settings.questions:
                raise ValueError(f"there is no question `{edit.question}`. Correct the id")
            node = find_definition(tree, assignment.settings.target(edit.question))
            mistakes.append(Mistake(edit.question, edit.hint, _apply(edit, source, node)))
        except ValueError as error:
            raise UsageError(f"{place_of(path, edit.hint[:40])}: {error}.") from None
    return mistakes


def _apply(edit: _Edit, source: str, node: ast.stmt | None) -> str:
    if node is None:
        raise ValueError(f"the solution does not answer `{edit.question}`. Define it there")
    lines = source.splitlines(keepends=True)
    span = slice(node.lineno - 1, node.end_lineno)
    definition = "".join(lines[span])
    if edit.old is None:
        lines[span] = textwrap.indent(textwrap.dedent(edit.new), " " * node.col_offset), "\n"
    elif definition.count(edit.old) == 1:
        lines[span] = [definition.replace(edit.old, edit.new)]
    elif source.count(edit.old) == 1:
        return source.replace(edit.old, edit.new)
    else:
        raise ValueError(f"`old` must occur exactly once in the solution's `{edit.question}`")
    return "".join(lines)
