"""The `autograder` command. Each command imports its machinery when run, so help is instant."""

import io
import sys
from typing import Any

import click

from autograder.cli.audit import audit
from autograder.cli.build import build
from autograder.cli.check import check
from autograder.cli.demo import demo
from autograder.cli.export import export
from autograder.cli.grade import grade
from autograder.cli.gradebook import gradebook
from autograder.cli.new import new
from autograder.cli.review import review
from autograder.errors import GraderFault, UsageError


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except click.UsageError as error:
            click.echo(f"Error: {' '.join(error.format_message().split())}", err=True)
            ctx.exit(2)
        except (UsageError, GraderFault, OSError) as error:
            click.echo(f"Error: {error}", err=True)
            ctx.exit(2 if isinstance(error, UsageError) else 1)


@click.group(cls=_Commands)
@click.version_option(package_name="ml-autograder")
def main() -> None:
    """Build, check and grade machine-learning assignments."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # Windows' pipes lack most characters.
        sys.stdout.reconfigure(errors="replace")


for command in audit, build, check, demo, export, grade, gradebook, new, review:
    main.add_command(command)
