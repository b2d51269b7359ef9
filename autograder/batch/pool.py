"""Workers forked from a warm grader, which are replaced if they die and never outlive it."""

import gc
import multiprocessing
import os
import signal
import threading
from collections import Counter, deque
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess

from autograder.batch.outcome import ATTEMPTS, Outcome, fault, grade, read
from autograder.intake.uploads import Upload
from autograder.records import Grader, Submission


def grade_locally(
    grader: Grader, uploads: Sequence[Upload], jobs: int
) -> Generator[Outcome, None, None]:
    """Grade in `jobs` processes, and yield each outcome as it comes. `grader` must be entered."""
    waiting = deque(range(len(uploads)))
    deaths: Counter[int] = Counter()
    workers: dict[Connection, BaseProcess] = {}
    busy: dict[Connection, int] = {}
    lifeline = os.pipe()
    gc.freeze()  # Or each worker's first collection would copy the whole heap.

    def start() -> Connection:
        ours, theirs = multiprocessing.Pipe()
        process = multiprocessing.get_context("fork").Process(
            target=_work, args=(grader, uploads, theirs, lifeline)
        )
        process.start()
        workers[ours] = process
        theirs.close()
        return ours

    def assign(worker: Connection) -> None:
        busy[worker] = waiting.popleft()
        with suppress(OSError):  # If it has died, `wait` will say so.
            worker.send(busy[worker])

    def stop(worker: Connection) -> int | None:
        process = workers.pop(worker)
        process.kill()
        process.join()
        worker.close()
        return process.exitcode

    try:
        while waiting or busy:
            while waiting and len(workers) < jobs:
                assign(start())
            ready = wait(list(busy), timeout=1)
            # A dead worker's pipe stays open as long as any child of it lives.
            for worker in [w for w in busy if w in ready or not (ready or workers[w].is_alive())]:
                index = busy.pop(worker)
                try:
                    if not worker.poll():
                        raise EOFError
                    outcome = Outcome(uploads[index], *worker.recv())
                except (EOFError, OSError):
                    code = stop(worker)
                    deaths[index] += 1
                    if deaths[index] < ATTEMPTS:
                        waiting.append(index)
                        continue
                    cause = f"Its worker died {ATTEMPTS} times, last with exit code {code}."
                    outcome = Outcome(uploads[index], fault(cause))
                else:
                    if waiting:
                        assign(worker)  # First, so that it works while we save.
                    else:
                        stop(worker)
                yield outcome
    finally:
        for worker in list(workers):
            stop(worker)
        for end in lifeline:
            os.close(end)


def _work(
    grader: Grader, uploads: Sequence[Upload], parent: Connection, lifeline: tuple[int, int]
) -> None:
    signal.signal(signal.SIGINT, lambda *_: None)  # The parent answers Ctrl-C.
    os.close(lifeline[1])
    exit_when_closed(lifeline[0])
    while True:
        found = read(uploads[parent.recv()], grader.outline)
        if isinstance(found, Submission):
            parent.send((grade(grader, found), found.work))
        else:
            parent.send((found.result, found.work))


def exit_when_closed(pipe: int, clean_up: Callable[[], object] = lambda: None) -> None:
    """End this process once the pipe has no writer, which happens however its holder ends."""

    def watch() -> None:
        os.read(pipe, 1)
        clean_up()
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
