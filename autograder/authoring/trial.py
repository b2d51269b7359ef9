"""Trying an assignment before any student does: solved, blank, and as the handout has it."""

import re
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path

from autograder.authoring.borrowed import (
    place_in_lesson,
    refuse_borrowed_names,
    refuse_unknown_modules,
)
from autograder.authoring.notebooks import fill
from autograder.checks.suite import Suite
from autograder.course.assignment import Assignment
from autograder.course.files import Files, write_folder
from autograder.course.solution import read_solution
from autograder.course.template import make_template, stub_name
from autograder.course.toml import place_of
from autograder.errors import GraderFault, UsageError
from autograder.grading.grader import AssignmentGrader
from autograder.records import Cell, Outcome, Outline, Result, Submission
from autograder.remote.link import Link
from autograder.sandbox.policy import Policy


def try_out(assignment: Assignment, handout: Files) -> Outline:
    """Raise unless the solved notebook runs and earns everything, and the blank one nothing."""
    template = make_template(assignment)
    refuse_borrowed_names(assignment, template)
    solved = fill(template, read_solution(assignment))
    refuse_unknown_modules(assignment, template)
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
            place = place_in_lesson(assignment, cell, int(found[2]))
    return UsageError(
        f"{place}: the solved notebook fails here. Mend it. {' '.join(cause.split())}"
    )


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
