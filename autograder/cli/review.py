"""`autograder review`."""

import signal
from pathlib import Path

import click

from autograder.errors import UsageError


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="By default, any free one.")
def review(folder: Path, port: int) -> None:
    """Mark written answers and adjust scores in the browser.

    DIR is the --out folder of `grade`.
    """
    try:
        from autograder.review.app import open_server
    except ModuleNotFoundError as error:
        raise UsageError(
            f"`review` needs {error.name}. Install it with: pip install 'ml-autograder[review]'"
        ) from error

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with open_server(folder, port) as (server, address):
        click.echo(f"Review at {address}\nEvery change is saved at once. Press Ctrl-C to stop.")
        server.serve_forever()
    click.echo("grades.csv, the feedback pages and the report are up to date.")
