"""What an audit comes to, and how it is shown."""

from collections import Counter
from dataclasses import dataclass
from enum import Enum

import click
from rich.box import SIMPLE_HEAD
from rich.console import Console
from rich.table import Table

from autograder.audit.dismissals import FILE


class Kind(Enum):
    """What was tried, by its column in the table."""

    CHECK = "Checks\nsound"
    RIGHT = "Right\npassed"
    MISTAKE = "Mistakes\nnamed"
    MUTANT = "Mutants\ncaught"
    DISMISSED = "Mutants\ndismissed"


class Problem(Enum):
    """What went wrong, by its heading."""

    SOLUTION_FAILS = "The solution fails these checks, so nothing else was tried."
    UNUSABLE = "These checks would stop all grading."
    CANNOT_FAIL = "These checks accept any result. Compare it, or add a known mistake they catch."
    BREAKS = "A check breaks on these answers, which would leave a student without a grade."
    LOSES_MARKS = "These right answers lose marks."
    LUCK = "These verdicts change with the seed. Make a check decide them on any data."
    MISTAKE_PASSES = "These known mistakes earn full marks."
    HANGS = "These known mistakes hang or crash. Remove them: they run in the grader's process."
    WRONG_HINT = "These known mistakes do not draw their hint. Add a check that tells them apart."
    SURVIVES = "These wrong answers earn full marks."
    DISMISSED_FAILS = f"These lose marks, though {FILE} calls them right. Mend it or the check."
    STALE = f"The solution no longer has these mutants. Remove them from {FILE}."


@dataclass(frozen=True)
class Trial:
    """What became of one check, right answer, known mistake or mutant."""

    question: str  # Empty if it concerns the whole assignment.
    kind: Kind | None
    problem: Problem | None = None
    detail: str = ""


@dataclass(frozen=True)
class Audit:
    """The trials of one assignment."""

    name: str
    questions: list[str]
    trials: list[Trial]

    @property
    def problems(self) -> list[Trial]:
        return [trial for trial in self.trials if trial.problem]


_COLOURS = {"-": "red", "+": "green", "@": "cyan"}
_HOW_TO_DISMISS = """\
Add a check that catches each wrong answer. If one is in fact right, copy its diff into
solutions/{name}/{file}:

  [[mutant]]
  reason = "Why it is right."
  diff = '''
  @@ ...
  '''
"""


def show(audit: Audit) -> None:
    """The problems by question, then a table of everything that was tried."""
    problems = audit.problems
    for question in *audit.questions, "":
        for problem in Problem:
            if found := [t for t in problems if (t.question, t.problem) == (question, problem)]:
                click.secho(f"{question or audit.name}: {problem.value}", bold=True)
                for line in (line for trial in found for line in trial.detail.strip().splitlines()):
                    click.secho(f"  {line}", fg=_COLOURS.get(line[:1]))
                click.echo()
    if any(trial.problem is Problem.SURVIVES for trial in problems):
        click.echo(_HOW_TO_DISMISS.format(name=audit.name, file=FILE))
    _show_table(audit)
    verdict = f"{len(problems)} problem{'s' * (len(problems) > 1)}" if problems else "clean"
    click.secho(f"{audit.name}: {verdict}.\n", fg="red" if problems else "green", bold=True)


def _show_table(audit: Audit) -> None:
    table = Table("Question", box=SIMPLE_HEAD, title=audit.name, show_edge=False)
    for kind in Kind:
        table.add_column(kind.value, justify="right")
    rows = [(id, [t for t in audit.trials if t.question == id]) for id in audit.questions]
    for label, trials in *rows, ("All", audit.trials):
        tried = Counter(trial.kind for trial in trials)
        good = Counter(trial.kind for trial in trials if not trial.problem)
        table.add_row(label, *(f"{good[k]}/{tried[k]}" if tried[k] else "-" for k in Kind))
    Console(markup=False, emoji=False, highlight=False).print(table)
