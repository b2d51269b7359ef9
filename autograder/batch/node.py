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
from autograder.batch.outcome import grade
from autograder.batch.pool import exit_when_closed
from autograder.course.assignment import Assignment
from autograder.course.files import write_folder
from autograder.errors import GraderFault, UsageError
from autograder.records import Grader, Outline, Result, Submission, fault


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
        both = assignment, assignment.with_suffix(".toml")
        return {path.name: path.read_bytes() for path in both if path.exists()}, assignment.name
    return assignment.course_files(), f"assignments/{assignment.name}"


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
    write_folder(folder, parcel.files)
    with ExitStack() as stack:
        grader = _enter(stack, parcel, folder)
        while True:
            submission = pipe.recv()
            result = grader if isinstance(grader, Result) else grade(grader, submission)
            if result.status == "error" and result is not grader:
                # The sandbox itself may have been killed, so try once more in a fresh one.
                stack.close()
                grader = _enter(stack, parcel, folder)
                result = grader if isinstance(grader, Result) else grade(grader, submission)
            pipe.send(result)


def _enter(stack: ExitStack, parcel: Parcel, folder: Path) -> Grader | Result:
    """A warm grader or, if there can be none here, the result that everyone gets."""
    try:
        grader: Grader = open_grader(
            find_assignment(parcel.assignment),
            trusted=parcel.trusted,
            private=[folder.parent],
            preload=parcel.preload,
        )
        if grader.outline != parcel.outline:
            raise GraderFault("The assignment reads differently. Install the same autograder.")
        return stack.enter_context(grader)
    except (GraderFault, UsageError) as error:
        return fault(f"On {socket.gethostname()}: {error}")


if __name__ == "__main__":
    with suppress(EOFError, ConnectionError):
        _serve(Connection(int(sys.argv[1])))
    threading.Event().wait()  # The worker has gone, and the lifeline is about to clean up.
