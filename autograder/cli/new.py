"""`autograder new`."""

import os
from pathlib import Path

import click


@click.command()
@click.argument("name")
def new(name: str) -> None:
    """Start an assignment from a small working example.

    It goes into the course around this folder. If there is none, this folder becomes one.
    """
    from autograder.authoring.new import new_assignment
    from autograder.course.assignment import find_course

    assignment = new_assignment(find_course(Path.cwd()) or Path.cwd(), name)
    public, secret = map(os.path.relpath, (assignment.folder, assignment.secrets))
    click.echo(f"{public}: the settings, lesson and public checks, which students see.")
    click.echo(f"{secret}: the solution, hidden checks and known mistakes, which they never do.")
    click.echo(f"Edit them, then run `autograder build {name}` and `autograder audit {name}`.")
