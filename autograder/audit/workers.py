"""Running trials on every core, in forks of a warm grader."""

import multiprocessing
import os
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from typing import NoReturn

import click

from autograder.audit.findings import Trial
from autograder.batch.pool import exit_when_closed
from autograder.errors import GraderFault

Job = Callable[[], Iterator[Trial]]
_jobs: list[Job] = []  # Filled in workers only, which inherit jobs that could not be pickled.


def run_jobs(jobs: Sequence[Job], label: str) -> list[Trial]:
    """The jobs' trials, in order. A terminal shows their progress."""
    lifeline = os.pipe()
    fork = multiprocessing.get_context("fork")
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else None
    pool = ProcessPoolExecutor(cores, fork, _start, (jobs, lifeline))
    try:
        results = pool.map(_run, range(len(jobs)))
        with click.progressbar(results, len(jobs), f"Auditing {label}", file=sys.stderr) as bar:
            return [trial for trials in bar for trial in trials]
    except BrokenProcessPool:
        raise GraderFault("A check or a known mistake crashed the interpreter.") from None
    finally:
        pool.shutdown(cancel_futures=True)
        for end in lifeline:
            os.close(end)


def _start(jobs: Sequence[Job], lifeline: tuple[int, int]) -> None:
    signal.signal(signal.SIGINT, lambda *_: None)  # The parent answers Ctrl-C.
    os.close(lifeline[1])
    exit_when_closed(lifeline[0])
    _jobs.extend(jobs)


def _run(index: int) -> list[Trial]:
    return list(_jobs[index]())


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
