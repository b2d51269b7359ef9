"""`autograder audit`."""

from pathlib import Path
from typing import TYPE_CHECKING, cast

import click

if TYPE_CHECKING:
    from autograder.grading.grader import AssignmentGrader


@click.command()
@click.argument("assignments", metavar="[ASSIGNMENT]...", nargs=-1)
@click.pass_context
def audit(ctx: click.Context, assignments: tuple[str, ...]) -> None:
    """Measure the checks of some assignments, or of the whole course.

    Grades other right answers, known mistakes and mutants of the solution. All of that is your
    own code, so it runs unconfined.

    Exits with 1 if a wrong answer passes, a right one fails, or a check proves nothing.
    """
    from autograder.batch.graders import open_grader
    from autograder.course.assignment import Assignment, assignment_folders
    from autograder.errors import UsageError

    chosen = [Assignment.find(name) for name in assignments]
    chosen = chosen or [Assignment.load(folder) for folder in assignment_folders(Path.cwd())]
    if not chosen:
        raise UsageError("There are no assignments here. Run this in a course, or name a folder.")
    clean = True
    for assignment in chosen:
        grader = open_grader(assignment, trusted=True)  # It must come before NumPy's import.
        from autograder.audit.auditor import Auditor
        from autograder.audit.findings import show

        result = Auditor(cast("AssignmentGrader", grader)).run()
        show(result)
        clean &= not result.problems
    ctx.exit(0 if clean else 1)
