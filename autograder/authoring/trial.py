"""Trying an assignment before any student does: solved, blank, and as the handout has it."""

import ast
import builtins
import re
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from difflib import get_close_matches
from pathlib import Path

from autograder.authoring.files import Files, write_folder
from autograder.authoring.notebooks import fill
from autograder.checks.suite import Suite
from autograder.course.assignment import SETTINGS_FILE, Assignment
from autograder.course.lesson import read_lesson
from autograder.course.requirements import brought_by, installed_modules
from autograder.course.solution import read_solution
from autograder.course.stubs import parse_solution
from autograder.course.template import make_template, stub_name
from autograder.course.toml import place_of
from autograder.errors import GraderFault, UsageError
from autograder.grading.grader import AssignmentGrader
from autograder.intake.definitions import imports
from autograder.records import Cell, Outcome, Outline, Result, Submission
from autograder.remote.link import Link
from autograder.sandbox.policy import Policy


def try_out(assignment: Assignment, handout: Files) -> Outline:
    """Raise unless the solved notebook runs and earns everything, and the blank one nothing."""
    template = make_template(assignment)
    _refuse_borrowed_names(assignment, template)
    solved = fill(template, read_solution(assignment))
    _refuse_unknown_modules(assignment, template)
    with ExitStack() as stack:
        grader = _enter(stack, assignment)
        full, blank = _grade(grader, solved), _grade(grader, template)
    if full.notes:
        raise _failed_cell(assignment, solved, full.notes[0])
    for place, _, detail in _checks(grader, full, lambda outcome: outcome != "passed"):
        raise UsageError(
            f"{place}: the solved notebook fails this check. Mend the solution, or the cell of "
            f"the lesson that disturbs it. {detail}"
        )
    for place, points, _ in _checks(grader, blank, lambda outcome: outcome == "passed"):
        if points:
            raise UsageError(
                f"{place}: the blank notebook passes this check. Make it ask for more."
            )
    _try_public_checks(grader, handout)
    return grader.outline


def _enter(stack: ExitStack, assignment: Assignment) -> AssignmentGrader:
    """Confined as students will be, if this machine allows. The code is the author's own."""
    grader = AssignmentGrader(assignment, Policy(), skip_demonstrations=False)
    try:
        return stack.enter_context(grader)
    except UsageError:
        grader.policy = Policy(trusted=True)
        return stack.enter_context(grader)


def _refuse_unknown_modules(assignment: Assignment, template: Sequence[Cell]) -> None:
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


def _grade(grader: AssignmentGrader, cells: Sequence[Cell]) -> Result:
    submission = Submission(cells=tuple(cells), filename="notebook.ipynb")
    result = grader.grade(submission, diagnose=False)
    if result.status != "graded":
        raise GraderFault(" ".join(result.attention))
    return result


def _checks(
    grader: AssignmentGrader, result: Result, wanted: Callable[[Outcome], bool]
) -> Iterator[tuple[str, float, str]]:
    for question in result.questions:
        for check, verdict in zip(grader.suite.of(question.id), question.checks, strict=True):
            if wanted(verdict.outcome):
                detail = verdict.staff_detail or verdict.message
                yield check.place, verdict.points, " ".join(detail.split())


def _failed_cell(assignment: Assignment, cells: Sequence[Cell], note: str) -> UsageError:
    """Turn the note that a student would read into a place in the author's files."""
    place, cause = f"{assignment.lesson}:1", note
    if found := re.match(r"In cell (\d+), line (\d+): (.*)\n((?s:.*))", note):
        cell, cause = cells[int(found[1]) - 1], found[4]
        if stub_name(cell):
            place = place_of(assignment.solution, found[3])
        else:
            place = _place_in_lesson(assignment, cell, int(found[2]))
    return UsageError(
        f"{place}: the solved notebook fails here. Mend it. {' '.join(cause.split())}"
    )


def _place_in_lesson(assignment: Assignment, cell: Cell, line: int) -> str:
    first = next((part.line for part in read_lesson(assignment) if part.source == cell.source), 1)
    return f"{assignment.lesson}:{first + line - 1}"


def _refuse_borrowed_names(assignment: Assignment, template: Sequence[Cell]) -> None:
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
                place = _place_in_lesson(assignment, template[at], node.lineno)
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
            case ast.alias(module, alias):
                names.add(alias or module.partition(".")[0])
    return names


def _try_public_checks(grader: AssignmentGrader, handout: Files) -> None:
    """They must need nothing but the handout."""
    assignment, names = grader.assignment, vars(grader.suite.bench.solution)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "handouts", assignment.name).resolve()
        write_folder(folder, handout)
        try:
            suite = Suite(Assignment.load(folder), hidden=False)
            for check in suite.checks:
                if failure := suite.run(check, Link.local(names)).failure:
                    raise UsageError(f"{check.place}: {failure.message}")
        except (UsageError, GraderFault) as error:
            cause = str(error).replace(str(folder), str(assignment.folder))
            raise UsageError(
                f"{cause} Public checks must work with no solutions/ folder."
            ) from None
