"""`autograder export`."""

from functools import partial
from pathlib import Path
from typing import Any

import click

FORMATS = ("canvas", "moodle", "brightspace", "blackboard", "gradescope", "otter")
_FILE = click.Path(dir_okay=False, path_type=Path)


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option("--to", "format", required=True, type=click.Choice(FORMATS, case_sensitive=False))
@click.option("--roster", metavar="CSV", type=_FILE, help="The LMS's own sheet, to fill in.")
@click.option("--out", required=True, type=_FILE, help="The file to write.")
@click.option("--column", help="The sheet's column, if it is not named after the assignment.")
@click.option("--scale", is_flag=True, help="Scale grades to the column's maximum.")
@click.option("--partial", is_flag=True, help="Include students with unmarked written answers.")
def export(folder: Path, format: str, out: Path, **options: Any) -> None:
    """Write the grades in DIR as a file that an LMS imports."""
    from autograder.exports.export import export

    count = export(folder, format, out, partial(click.echo, err=True), **options)
    click.echo(f"Wrote {count} grade{'' if count == 1 else 's'} to {out}.")
