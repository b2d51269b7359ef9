"""Grading on a Dask cluster.

A Dask worker has threads and open connections, so it is no place to fork a sandbox from. Each of
its threads keeps a node: a fresh process that grades as a local worker would.
"""

import hashlib
import logging
import socket
import threading
import time
from collections import Counter, deque
from collections.abc import Generator, Sequence
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

from msgspec.structs import replace

from autograder.batch import terminal
from autograder.batch.node import Node, Parcel
from autograder.batch.outcome import Outcome, read
from autograder.batch.pool import ATTEMPTS
from autograder.errors import GraderFault, UsageError
from autograder.intake.attempts import Upload
from autograder.records import Outline, Result, Submission, Work, fault

try:
    import distributed
    from distributed.comm.addressing import get_address_host_port
except ImportError:
    raise UsageError("--scheduler needs Dask: pip install 'ml-autograder[cluster]'") from None

QUEUED_PER_THREAD = 3
RECOUNT_SECONDS = 2  # Workers come and go.
LOST = "The scheduler has gone. What was graded is saved; run the command again for the rest."


class _Nodes(distributed.WorkerPlugin):
    """Carries the assignment once to each worker, including those that join later."""

    def __init__(self, parcel: Parcel) -> None:
        self.parcel = parcel
        self.nodes: dict[int, Node] = {}

    def grade(self, submission: Submission, folder: str) -> Result:
        thread = threading.get_ident()
        if thread not in self.nodes:
            self.nodes[thread] = Node(self.parcel, Path(folder))
        try:
            return self.nodes[thread].grade(submission)
        except (EOFError, OSError):
            self.nodes.pop(thread).close()
            raise

    def teardown(self, worker: distributed.Worker) -> None:
        for node in list(self.nodes.values()):
            node.close()


def _grade(plugin: str, submission: Submission) -> Result:
    worker = distributed.get_worker()
    nodes = worker.plugins[plugin]
    assert isinstance(nodes, _Nodes)
    return nodes.grade(submission, worker.local_directory)


def grade_on_cluster(
    address: str, parcel: Parcel, uploads: Sequence[Upload], out: Path
) -> Generator[Outcome, None, None]:
    """Read each upload here, grade it there, and yield each outcome as it comes."""
    # Named after the folder, so that a rerun replaces what a killed run has left on the workers.
    place = f"{socket.gethostname()}:{out.resolve()}".encode(errors="replace")
    plugin = "autograder-" + hashlib.sha256(place).hexdigest()[:16]
    for name in ("distributed.client", "distributed.utils"):  # We report their errors in a line.
        logging.getLogger(name).setLevel(logging.CRITICAL)
    try:
        get_address_host_port(address)  # A client that fails on this takes a minute to close.
        client: Any = distributed.Client(address, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, RuntimeError, TypeError, ValueError) as error:
        raise UsageError(f"Cannot use the scheduler at {address}: {error}") from None
    with client:
        client.register_plugin(_Nodes(parcel), name=plugin)
        try:
            if not client.nthreads():
                terminal.say(f"Waiting for a worker to join {address}.")
            yield from _grade_all(client, plugin, parcel.outline, uploads)
        finally:
            if client.status == "running":
                with suppress(OSError):
                    client.unregister_worker_plugin(plugin)


def _grade_all(
    client: Any, plugin: str, outline: Outline, uploads: Sequence[Upload]
) -> Generator[Outcome, None, None]:
    waiting = deque(uploads)
    failures: Counter[str] = Counter()
    running: dict[Any, tuple[Upload, Work]] = {}
    finished: SimpleQueue[Any] = SimpleQueue()
    while waiting or running:
        # Enough to keep every thread busy, and so little that memory does not grow with the class.
        room = QUEUED_PER_THREAD * max(1, sum(client.nthreads().values()))
        counted_at = time.monotonic()
        while (waiting or running) and time.monotonic() - counted_at < RECOUNT_SECONDS:
            if waiting and len(running) < room:
                upload = waiting.popleft()
                found = read(upload, outline)
                if isinstance(found, Outcome):
                    yield found
                    continue
                future = client.submit(_grade, plugin, replace(found, work=Work()), pure=False)
                running[future] = upload, found.work
                future.add_done_callback(finished.put)
                continue
            try:
                future = finished.get(timeout=RECOUNT_SECONDS)
            except Empty:
                break
            upload, work = running.pop(future)
            try:
                yield Outcome(upload, future.result(), work)
            except Exception as error:
                if client.status != "running":
                    raise GraderFault(LOST) from None
                failures[upload.student] += 1
                if failures[upload.student] < ATTEMPTS:
                    waiting.append(upload)
                else:
                    yield Outcome(upload, fault(error), work)
