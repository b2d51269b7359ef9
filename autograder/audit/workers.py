"""Running trials on every core, in forks of a warm grader."""

import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from typing import NoReturn

import click

from autograder.audit.findings import Trial
from autograder.batch.pool import run_forked

Job = Callable[[], Iterator[Trial]]


def run_jobs(jobs: Sequence[Job], label: str) -> list[Trial]:
    """The jobs' trials, in order. A terminal shows their progress."""
    trials = {}
    with (
        closing(run_forked(lambda job: list(job()), jobs)) as finished,
        click.progressbar(finished, len(jobs), f"Auditing {label}", file=sys.stderr) as bar,
    ):
        for index, value in bar:
            if isinstance(value, Exception):
                raise value
            trials[index] = value
    return [trial for index in sorted(trials) for trial in trials[index]]


@contextmanager
def interrupting(seconds: float) -> Iterator[None]:
    """Raise in whatever this process is running, each time it has used that much CPU time."""

    def interrupt(*_: object) -> NoReturn:
        raise TimeoutError

    signal.signal(signal.SIGPROF, interrupt)
    signal.setitimer(signal.ITIMER_PROF, seconds, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
