"""Keeps grades.csv, the feedback pages and the report in step with marking.

The writing is done by another process, since a thread that rewrote a large class's pages would hold
up every request. Started in its own session, it also finishes if the server is killed.
"""

from __future__ import annotations

import subprocess
import sys
import threading
from pathlib import Path

from autograder.batch.publish import publish
from autograder.gradebook import Gradebook

PAUSE = 3  # Seconds without a change before the report, the slowest output, is written too.


class Publisher:
    """A context manager. On leaving it, every file agrees with the gradebook."""

    def __init__(self, folder: Path) -> None:
        self.fault = ""  # Why the files are behind, if they are.
        self._folder = folder.resolve()
        self._changed = threading.Event()
        self._stopping = False
        self._thread = threading.Thread(target=self._follow, daemon=True)

    def __enter__(self) -> Publisher:
        self.notify()  # The last run may have been cut short.
        self._thread.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._stopping = True
        self.notify()
        self._thread.join()
        _publish(self._folder, report=True)

    def notify(self) -> None:
        self._changed.set()

    def _follow(self) -> None:
        busy = False
        while not self._stopping:
            if busy := self._changed.wait(PAUSE if busy else None):
                self._changed.clear()
            if not self._stopping:
                self._run("grades" if busy else "all")

    def _run(self, what: str) -> None:
        run = subprocess.run(
            [sys.executable, "-m", __name__, str(self._folder), what],
            cwd=Path(__file__).parents[2],  # Python imports from here: never among students' files.
            start_new_session=True,
            capture_output=True,
            text=True,
            errors="replace",
        )
        self.fault = (run.stderr.splitlines() or ["Killed."])[-1] if run.returncode else ""


def _publish(folder: Path, *, report: bool) -> None:
    with Gradebook.open(folder) as book:
        publish(book, report=report)


if __name__ == "__main__":
    _publish(Path(sys.argv[1]), report=sys.argv[2] == "all")
