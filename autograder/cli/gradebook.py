"""`autograder gradebook`: the decisions that staff make after grading."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from autograder.errors import UsageError

if TYPE_CHECKING:
    from autograder.gradebook import Gradebook

_folder = click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
_undo = click.option("--undo", is_flag=True, help="Take it back.")


@click.group(invoke_without_command=True)
@click.pass_context
def gradebook(ctx: click.Context) -> None:
    """Late policy, extensions, adjustments, dropped questions and history.

    DIR is the --out folder of `grade`. Its files are updated after every change.
    """
    if not ctx.invoked_subcommand:
        click.echo(ctx.get_help())


@contextmanager
def _changing(folder: Path) -> Iterator[Gradebook]:
    """Open the gradebook; afterwards say whose totals moved, and update the outputs."""
    from autograder.batch.publish import publish
    from autograder.batch.terminal import print_some
    from autograder.gradebook import Gradebook
    from autograder.gradebook.sheet import number

    with Gradebook.open(folder) as book:
        before = {one.student.key: one.total for one in book.standings()}
        yield book
        moved = [
            f"{one.student.key}: {number(before[one.student.key])} to {number(one.total)}"
            for one in book.standings()
            if one.total != before.get(one.student.key, one.total)
        ]
        print_some("Totals that changed", moved)
        click.echo("Saved." if moved else "Saved. No total has changed.")
        publish(book)


@gradebook.command()
@_folder
@click.option("--due", metavar="TIME", help="Such as '2027-03-01 23:59'.")
@click.option("--zone", metavar="ZONE", help="The course's time zone, such as Europe/Berlin.")
@click.option("--per-day", metavar="PERCENT", type=float, help="Lost for each day begun.")
@click.option("--at-most", metavar="PERCENT", type=float, default=100, help="The largest penalty.")
@click.option("--grace", metavar="MINUTES", type=float, default=0, help="Lateness that is free.")
@_undo
def late(
    folder: Path,
    due: str | None,
    zone: str | None,
    per_day: float | None,
    at_most: float,
    grace: float,
    undo: bool,
) -> None:
    """Set the deadline and the penalty for missing it."""
    from autograder.gradebook.late import LatePolicy, parse_time

    policy = None
    if not undo:
        if due is None or zone is None or per_day is None:
            raise UsageError("A late policy needs --due, --zone and --per-day.")
        policy = LatePolicy(parse_time(due), zone, per_day, at_most, grace)
    with _changing(folder) as book:
        book.set_late_policy(policy)
        graded = (one.student for one in book.standings() if one.total is not None)
        if policy and (untimed := sum(not student.submitted_at for student in graded)):
            click.echo(f"No time of submission is known for {untimed}: see `gradebook submitted`.")


@gradebook.command()
@_folder
@click.argument("student")
@click.argument("due", metavar="[TIME]", required=False)
@click.option("--reason", default="", help="For the history. The student does not see it.")
@_undo
def extend(folder: Path, student: str, due: str | None, reason: str, undo: bool) -> None:
    """Give a student a later deadline."""
    from autograder.gradebook.late import parse_time

    if undo == bool(due):
        raise UsageError("Give either the new deadline or --undo.")
    with _changing(folder) as book:
        book.extend(book.find(student), parse_time(due) if due else None, reason)


@gradebook.command()
@_folder
@click.argument("student")
@click.argument("time")
def submitted(folder: Path, student: str, time: str) -> None:
    """Say when a student handed in, if the download does not."""
    from autograder.gradebook.late import parse_time

    with _changing(folder) as book:
        book.set_submitted(book.find(student), parse_time(time))


@gradebook.command()
@_folder
@click.argument("question")
@click.option("--reason", default="", help="Students see it.")
@_undo
def drop(folder: Path, question: str, reason: str, undo: bool) -> None:
    """Give everyone a faulty question's full points."""
    with _changing(folder) as book:
        book.drop(question, None if undo else reason)


@gradebook.command(context_settings={"ignore_unknown_options": True})  # So that -1 is a number.
@_folder
@click.argument("student")
@click.argument("points", type=float, required=False)
@click.option("--question", help="An autograded question.  [default: the total]")
@click.option("--reason", default="", help="The student sees it.")
@click.option("--undo", metavar="ID", type=int, help="Remove the adjustment with this history id.")
def adjust(
    folder: Path,
    student: str,
    points: float | None,
    question: str | None,
    reason: str,
    undo: int | None,
) -> None:
    """Add points to a student's grade, or take some."""
    with _changing(folder) as book:
        if points is not None and undo is None:
            book.adjust(book.find(student), points, reason, question)
        elif points is None and undo is not None:
            book.remove_adjustment(book.find(student), undo)
        else:
            raise UsageError("Give either the points or --undo.")


@gradebook.command()
@_folder
@click.argument("students", metavar="[STUDENT]...", nargs=-1)
@click.option("--missing", is_flag=True, help="All who are `missing`, as after a wrong roster.")
def remove(folder: Path, students: tuple[str, ...], missing: bool) -> None:
    """Take out rows that do not belong. Grading them again brings them back, with their marks."""
    from autograder.batch.terminal import print_some

    if not (students or missing):
        raise UsageError("Name the students, or give --missing.")
    with _changing(folder) as book, book.transaction():
        keys = set(map(book.find, students))
        if missing:
            keys |= {one.student.key for one in book.standings() if one.result.status == "missing"}
        for key in keys:
            book.remove(key)
        print_some("Removed", sorted(keys))


@gradebook.command()
@_folder
def changes(folder: Path) -> None:
    """List the results that the last run of `grade` changed."""
    from autograder.batch.terminal import printable
    from autograder.gradebook import Gradebook

    with Gradebook.open(folder) as book:
        lines = [printable(f"{one.student}: {one}") for one in book.changes()]
    click.echo("\n".join(lines) or "The last run changed no result.")


@gradebook.command()
@_folder
@click.argument("student", required=False)
def history(folder: Path, student: str | None) -> None:
    """List who changed what and when, for the class or one student."""
    from autograder.batch.terminal import printable
    from autograder.gradebook import Gradebook

    with Gradebook.open(folder) as book:
        for event in book.history(book.find(student) if student else None):
            click.echo(
                printable(f"{event.at} {event.who}: [{event.student or 'all'}] {event.what}")
            )
