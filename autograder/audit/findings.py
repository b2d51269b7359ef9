"""What an audit comes to, and how it is shown."""

from collections import Counter
from dataclasses import dataclass, field
from textwrap import indent

import click

from autograder.audit.dismissals import FILE

COLUMNS = ("Checks", "Right answers", "Known mistakes", "Mutants")


@dataclass(frozen=True)
class Trial:
    """What became of one check, right answer, known mistake or mutant."""

    question: str
    column: str
    problem: str = ""  # Its first line says what is wrong.
    dismissed: bool = False


@dataclass
class Audit:
    """The trials of one assignment."""

    name: str
    questions: list[str]
    trials: list[Trial] = field(default_factory=list)

    @property
    def problems(self) -> list[Trial]:
        return [trial for trial in self.trials if trial.problem]


SURVIVES = "These wrong answers earn full marks."


def show(audit: Audit) -> None:
    """The problems by question, then a table of everything that was tried."""
    for question in dict.fromkeys([*audit.questions, ""]):
        problems: dict[str, list[str]] = {}
        for trial in audit.problems:
            if trial.question == question:
                heading, _, detail = trial.problem.partition("\n")
                problems.setdefault(heading, []).append(detail)
        for heading, details in problems.items():
            click.secho(f"{'/'.join(filter(None, [audit.name, question]))}: {heading}", bold=True)
            for line in indent("\n".join(details), "  ").splitlines():
                click.secho(line, fg={"  -": "red", "  +": "green", "  @": "cyan"}.get(line[:3]))
            click.echo()
    _show_table(audit)
    if any(trial.problem.startswith(SURVIVES) for trial in audit.trials):
        click.echo(
            "Add a check that catches each wrong answer. If one is in fact right, copy its diff "
            f"into solutions/{audit.name}/{FILE}:\n"
            "  [[mutant]]\n  reason = \"Why it is right.\"\n  diff = '''\n  @@ ...\n  '''"
        )
    count = len(audit.problems)
    verdict = f"{count} problem{'s' * (count > 1)}" if count else "clean"
    click.secho(f"{audit.name}: {verdict}.\n", fg="red" if count else "green", bold=True)


def _show_table(audit: Audit) -> None:
    from rich.box import SIMPLE_HEAD
    from rich.console import Console
    from rich.table import Table

    table = Table("Question", box=SIMPLE_HEAD, title=audit.name, pad_edge=False)
    for heading in (
        "Checks\nsound",
        "Right\npassed",
        "Mistakes\nnamed",
        "Mutants\ncaught",
        "Dismissed",
    ):
        table.add_column(heading, justify="right")
    rows = {id: [t for t in audit.trials if t.question == id] for id in audit.questions}
    for label, trials in (*rows.items(), ("All", audit.trials)):
        tried = Counter(t.column for t in trials if not t.dismissed)
        good = Counter(t.column for t in trials if not t.dismissed and not t.problem)
        counts = (f"{good[column]}/{tried[column]}" for column in COLUMNS)
        table.add_row(label, *counts, str(sum(trial.dismissed for trial in trials)))
    Console(markup=False, emoji=False, highlight=False).print(table)
