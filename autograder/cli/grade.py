"""`autograder grade`."""

from pathlib import Path
from typing import Any

import click


@click.command()
@click.argument("assignment")
@click.argument(
    "submissions", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path)
)
@click.option(
    "--out",
    metavar="DIR",
    type=click.Path(file_okay=False, path_type=Path),
    help="Where the grades go.  [default: grades/ASSIGNMENT]",
)
@click.option(
    "--jobs",
    metavar="N",
    type=click.IntRange(min=1),
    help="How many to grade at once.  [default: one for each core]",
)
@click.option(
    "--roster",
    metavar="CSV",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Your LMS's gradebook or roster, to name students and find who is missing.",
)
@click.option("--scheduler", metavar="ADDRESS", help="Grade on this Dask cluster.")
@click.option("--trusted", is_flag=True, help="Run the submissions unconfined, with your rights.")
@click.pass_context
def grade(
    ctx: click.Context, /, assignment: str, submissions: tuple[Path, ...], **options: Any
) -> None:
    """Grade files, folders or an LMS download.

    ASSIGNMENT is a name in this course, an assignment's folder, or an Otter autograder.zip.
    Running it again grades only what is new, changed or unfinished.

    Exits with 0 whatever the students did, 1 if the grader failed on anyone, 2 for a wrong call.
    """
    from autograder.batch.run import grade_class

    ctx.exit(grade_class(assignment, submissions, **options))
