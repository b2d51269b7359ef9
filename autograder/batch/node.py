"""A process on a cluster's machine that receives an assignment once, then grades what comes."""

from __future__ import annotations

import multiprocessing
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
from contextlib import ExitStack, suppress
from multiprocessing.connection import Connection
from pathlib import Path

from msgspec import Struct

from autograder.batch.graders import find_assignment, open_grader
from autograder.batch.outcome import fault, grade
from autograder.batch.pool import exit_when_closed
from autograder.course.assignment import Assignment
from autograder.errors import GraderFault, UsageError
from autograder.records import Outline, Result, Submission


class Parcel(Struct, frozen=True):
    """All that it takes to grade an assignment on a machine that shares no files with ours."""

    files: dict[str, bytes]
    assignment: str  # Where it is among the files.
    outline: Outline
    trusted: bool
    preload: tuple[str, ...]


def pack(assignment: Assignment | Path) -> tuple[dict[str, bytes], str]:
    """The files of an assignment and its solution, or an Otter bundle, and which is which."""
    if isinstance(assignment, Path):
        return {assignment.name: assignment.read_bytes()}, assignment.name
    folders = {"assignments": assignment.folder, "solutions": assignment.secrets}
    files = {
        f"{kind}/{assignment.name}/{path.relative_to(folder).as_posix()}": path.read_bytes()
        for kind, folder in folders.items()
        for path in folder.rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
    }
    return files, f"assignments/{assignment.name}"


class Node:
    """Our end of a node. It raises `EOFError` or `OSError` if the process has died."""

    def __init__(self, parcel: Parcel, parent_folder: Path) -> None:
        self._parcel: Parcel | None = parcel
        self._folder = tempfile.mkdtemp(prefix="autograder-", dir=parent_folder)
        self._pipe, theirs = multiprocessing.Pipe()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-m", __name__, str(theirs.fileno())],
                cwd=self._folder,
                stdin=subprocess.PIPE,  # Never written to: the node ends when it closes.
                pass_fds=[theirs.fileno()],
            )

    def grade(self, submission: Submission) -> Result:
        if self._parcel:
            self._pipe.send(self._parcel)
            self._parcel = None
        self._pipe.send(submission)
        result: Result = self._pipe.recv()
        return result

    def close(self) -> None:
        self._process.kill()
        self._process.communicate()
        shutil.rmtree(self._folder, ignore_errors=True)


def _serve(pipe: Connection) -> None:
    folder = Path.cwd()
    exit_when_closed(sys.stdin.fileno(), lambda: shutil.rmtree(folder, ignore_errors=True))
    parcel: Parcel = pipe.recv()
    for name, contents in parcel.files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(contents)
    failure = None
    with ExitStack() as stack:
        try:
            grader = open_grader(
                find_assignment(parcel.assignment),
                trusted=parcel.trusted,
                private=[folder.parent],
                preload=parcel.preload,
            )
            if grader.outline != parcel.outline:
                raise GraderFault("The assignment reads differently. Install the same autograder.")
            stack.enter_context(grader)
        except (GraderFault, UsageError) as error:
            failure = fault(f"On {socket.gethostname()}: {error}")
        while True:
            submission = pipe.recv()
            pipe.send(failure or grade(grader, submission))


if __name__ == "__main__":
    with suppress(EOFError, ConnectionError):
        _serve(Connection(int(sys.argv[1])))
    threading.Event().wait()  # The worker has gone, and the lifeline is about to clean up.
