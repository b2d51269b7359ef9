"""`autograder build`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from autograder.errors import UsageError

if TYPE_CHECKING:
    from autograder.course.assignment import Assignment


def named_or_all(names: tuple[str, ...]) -> list[Assignment]:
    """The named assignments or, with no names, all in this course."""
    from autograder.course.assignment import Assignment, assignment_folders

    names = names or tuple(map(str, assignment_folders(Path.cwd())))
    if not names:
        raise UsageError("There are no assignments here. Start one with `autograder new NAME`.")
    return [Assignment.find(name) for name in names]


@click.command()
@click.argument("assignments", metavar="[ASSIGNMENT]...", nargs=-1)
@click.option(
    "--out",
    metavar="DIR",
    default="dist",
    show_default=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="Where the zips go.",
)
@click.option("--check", is_flag=True, help="Write nothing; exit with 1 if a template is stale.")
@click.pass_context
def build(ctx: click.Context, assignments: tuple[str, ...], out: Path, check: bool) -> None:
    """Make students' notebooks and handouts.

    Builds the named assignments, or all in this course. Refuses unless the solution earns
    everything, the blank notebook earns nothing, and no secret would reach the handout.
    """
    from autograder.authoring.build import build_assignment
    from autograder.authoring.handout import stale_files

    found = named_or_all(assignments)
    if check:
        stale = [f"{each.name}/{file}" for each in found for file in stale_files(each)]
        for file in stale:
            click.echo(f"student_template/{file} is stale. Run `autograder build`.")
        ctx.exit(1 if stale else 0)
    for assignment in found:
        outline, zips = build_assignment(assignment, out)
        click.echo(
            f"{outline.name}: the solution earns all {outline.max_score:g} points, the blank none."
        )
        for path in f"student_template/{outline.name}/", *zips:
            click.echo(f"  {path}")
