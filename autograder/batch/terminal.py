"""What `grade` shows while it runs, and afterwards."""

import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

import click

from autograder.gradebook import Gradebook
from autograder.gradebook.sheet import number
from autograder.gradebook.standing import STRANGER

T = TypeVar("T")
MAX_LISTED = 8
MAX_LINE = 300


def printable(text: str) -> str:
    """One line, in which nothing that a student wrote can act on the terminal."""
    return "".join(c if c.isprintable() else "?" for c in " ".join(text.split()))


def say(*lines: str) -> None:
    for line in lines:
        click.echo(printable(line), err=True)


def track(items: Iterable[T], total: int) -> Iterator[T]:
    """Show a progress bar, on a terminal. It has no thread, so workers can be forked under it."""
    if not (total and sys.stderr.isatty()):
        yield from items
        return
    with click.progressbar(items, total, "Grading", show_pos=True, file=sys.stderr) as bar:
        yield from bar


def summarise(book: Gradebook, graded_now: int) -> None:
    """A table of the questions, what needs a person, and where to look next."""
    if graded_now:
        _print_class(book)
        changed = [f"{one.student}: {one}" for one in book.changes() if one.before]
        print_some("Changed since the last run (see `autograder gradebook changes`)", changed)
    print_some("Not on the roster", [one.key for one in book.students() if one.stranger])
    statuses = ", ".join(f"{count} {status}" for status, count in book.statuses().items())
    click.echo(f"{statuses}. Graded now: {graded_now or 'none, as nothing has changed'}.")
    click.echo(f"Wrote grades.csv, report.html and students/ in {printable(str(book.folder))}")


def _print_class(book: Gradebook) -> None:
    from rich.box import SIMPLE_HEAD
    from rich.console import Console
    from rich.table import Table

    outline = book.outline
    most = {**outline.questions, "All": outline.max_score}
    sums, full = [0.0] * len(most), [0] * len(most)
    graded = unmarked = 0
    doubts: dict[str, list[str]] = defaultdict(list)
    for one in book.standings():
        causes = one.result.notes[:1] if one.result.status == "unreadable" else one.attention
        for cause in (cause for cause in causes if cause != STRANGER):
            label = "" if one.result.status == "graded" else f"{one.result.status}: "
            doubts[label + _gist(cause)].append(one.student.key)
        if one.auto_score is not None:
            graded += 1
            unmarked += len(one.unmarked)
            scores = [*(one.scores.get(id, 0) for id in outline.questions), one.auto_score]
            for row, (score, points) in enumerate(zip(scores, most.values(), strict=False)):
                sums[row] += score
                full[row] += score >= points - 1e-9
    if graded:
        table = Table("Question", box=SIMPLE_HEAD, title=printable(outline.title))
        for heading in ("Mean", "Out of", "Full marks"):
            table.add_column(heading, justify="right")
        for (id, points), total, count in zip(most.items(), sums, full, strict=False):
            table.add_row(id, f"{total / graded:.2f}", number(points), f"{count / graded:.0%}")
        Console(markup=False, emoji=False, highlight=False).print(table)
    ordered = sorted(doubts.items(), key=lambda item: not item[0].startswith("error: "))
    print_some("Needs attention", [f"{_names(keys)}: {cause}" for cause, keys in ordered])
    if unmarked:
        click.echo(f"Written answers to mark with `autograder review`: {unmarked}")


def _gist(cause: str) -> str:
    """A traceback ends with its point; any other text starts with it."""
    return (cause.strip().splitlines()[-1] if cause.startswith("Traceback") else cause)[:MAX_LINE]


def _names(keys: Sequence[str]) -> str:
    return ", ".join(keys) if len(keys) <= 3 else f"{keys[0]} and {len(keys) - 1} others"


def print_some(heading: str, lines: Sequence[str]) -> None:
    if lines:
        click.echo(f"{heading}:")
    for line in lines[:MAX_LISTED]:
        click.echo(f"  {printable(line)}")
    if len(lines) > MAX_LISTED:
        click.echo(f"  and {len(lines) - MAX_LISTED} more")
