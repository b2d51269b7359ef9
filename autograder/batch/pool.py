"""Forked workers, which are replaced if they die and never outlive their parent."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections import Counter, deque
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import TypeVar

from autograder.errors import GraderFault

Item = TypeVar("Item")
T = TypeVar("T")
ATTEMPTS = 3  # For a task whose worker dies.


def run_forked(
    task: Callable[[Item], T], items: Sequence[Item], jobs: int | None = None
) -> Generator[tuple[int, T | Exception], None, None]:
    """Yield each item's position and the task's value or exception for it, as they come.

    Workers inherit the items, so only what comes back is pickled. By default each core has one.
    """
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count()
    waiting = deque(range(len(items)))
    deaths: Counter[int] = Counter()
    workers: dict[Connection, BaseProcess] = {}
    busy: dict[Connection, int] = {}
    lifeline = os.pipe()
    gc.freeze()  # Or each worker's first collection would copy the whole heap.

    def start() -> Connection:
        ours, theirs = multiprocessing.Pipe()
        process = multiprocessing.get_context("fork").Process(
            target=_work, args=(lambda at: task(items[at]), theirs, lifeline)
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
            while waiting and len(workers) < (jobs or cores or 1):
                assign(start())
            ready = wait(list(busy), timeout=1)
            # A dead worker's pipe stays open as long as any child of it lives.
            for worker in [w for w in busy if w in ready or not (ready or workers[w].is_alive())]:
                index = busy.pop(worker)
                try:
                    if not worker.poll():
                        raise EOFError
                    value = worker.recv()
                except (EOFError, OSError):
                    code = stop(worker)
                    deaths[index] += 1
                    if deaths[index] < ATTEMPTS:
                        waiting.append(index)
                        continue
                    value = GraderFault(
                        f"A worker died {ATTEMPTS} times, last with exit code {code}."
                    )
                else:
                    if waiting:
                        assign(worker)  # First, so that it works while we save.
                    else:
                        stop(worker)
                yield index, value
    finally:
        for worker in list(workers):
            stop(worker)
        for end in lifeline:
            os.close(end)


def _work(task: Callable[[int], object], parent: Connection, lifeline: tuple[int, int]) -> None:
    signal.signal(signal.SIGINT, lambda *_: None)  # The parent answers Ctrl-C.
    os.close(lifeline[1])
    exit_when_closed(lifeline[0])
    while True:
        position = parent.recv()
        try:
            value = task(position)
        except Exception as error:
            value = error
        parent.send(value)


def exit_when_closed(pipe: int, clean_up: Callable[[], object] = lambda: None) -> None:
    """End this process once the pipe has no writer, which happens however its holder ends."""

    def watch() -> None:
        os.read(pipe, 1)
        clean_up()
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
