"""`autograder check`."""

from pathlib import Path

import click


@click.command()
@click.argument("notebook", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option(
    "--seconds",
    metavar="N",
    type=click.FloatRange(min=0, min_open=True, max=86_400),
    help="How long one cell or question may take.  [default: 30]",
)
@click.pass_context
def check(ctx: click.Context, notebook: Path, seconds: float | None) -> None:
    """Run your notebook afresh, then its public checks.

    Exits with 1 if a cell or a check fails. The saved file is read, and not changed.
    """
    from autograder.student.rerun import rerun

    problems = 0
    for passed, text in rerun(notebook, seconds):
        headline, _, rest = text.partition("\n")
        click.secho(headline, fg="green" if passed else "red")
        if rest:
            click.echo(f"{rest}\n")
        problems += not passed
    click.echo(f"To mend: {problems}." if problems else "Every cell ran, and every check passed.")
    ctx.exit(1 if problems else 0)
