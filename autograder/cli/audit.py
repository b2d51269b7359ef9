"""`autograder audit`."""

import click

from autograder.cli.build import named_or_all


@click.command()
@click.argument("assignments", metavar="[ASSIGNMENT]...", nargs=-1)
@click.pass_context
def audit(ctx: click.Context, assignments: tuple[str, ...]) -> None:
    """Measure the checks of some assignments, or of the whole course.

    Grades other right answers, known mistakes and mutants of the solution. All of that is your
    own code, so it runs unconfined.

    Exits with 1 if a wrong answer passes, a right one fails, or a check proves nothing.
    """
    from autograder.batch.graders import use_one_thread

    use_one_thread()
    from autograder.audit.auditor import Auditor
    from autograder.audit.findings import show
    from autograder.grading.grader import AssignmentGrader
    from autograder.sandbox.policy import Policy

    clean = True
    for assignment in named_or_all(assignments):
        result = Auditor(AssignmentGrader(assignment, Policy(trusted=True))).run()
        show(result)
        clean &= not result.problems
    ctx.exit(0 if clean else 1)
