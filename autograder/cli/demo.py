"""`autograder demo`."""

from pathlib import Path

import click


@click.command()
@click.argument("assignment", required=False)
@click.option(
    "--students",
    metavar="N",
    default=30,
    show_default=True,
    type=click.IntRange(min=1),
    help="The size of the class.",
)
@click.option(
    "--out",
    metavar="DIR",
    default="demo",
    show_default=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="Where the submissions and their grades go.",
)
@click.pass_context
def demo(ctx: click.Context, assignment: str | None, students: int, out: Path) -> None:
    """Write a synthetic class, and grade it.

    ASSIGNMENT is the course's first by default; outside a course, a small example.
    """
    from autograder.authoring.demo import run_demo

    ctx.exit(run_demo(assignment, students, out))
