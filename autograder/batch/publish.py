"""Keeping `grades.csv`, `report.html` and the students' files in line with the gradebook.

The gradebook remembers what each output was written from, and how the file looked then. So only
what is stale, edited or gone is written again.
"""

import hashlib
import os
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec
from filelock import FileLock

from autograder.errors import GraderFault, UsageError
from autograder.gradebook import Gradebook, Standing
from autograder.gradebook.database import FILENAME
from autograder.gradebook.sheet import write_grades
from autograder.reports.results_json import standing_json

PARTIAL = ".partial"


def publish(book: Gradebook, *, report: bool = True) -> None:
    """Update `grades.csv`, every student's files and the report."""
    with _Outputs.locked(book) as outputs:
        outputs.write_once("grades.csv", outputs.write_grades)
        faults = outputs.write_everyone()
        if report:
            outputs.write_once("report.html", outputs.write_report)
    if faults:
        raise GraderFault(
            f"The grades are saved, but not {len(faults)} feedback pages: {faults[0]}"
        )


def publish_students(book: Gradebook, keys: Iterable[str]) -> None:
    """Update only these students' files. A page that fails is left for `publish` to report."""
    with _Outputs.locked(book) as outputs:
        outputs.write_students(keys)


def refuse_foreign_grades(folder: Path) -> None:
    """A `grades.csv` without a gradebook is someone's own, perhaps the LMS's."""
    if (folder / "grades.csv").exists() and not (folder / FILENAME).exists():
        raise UsageError(f"{folder}/grades.csv would be overwritten. Move it, or change --out.")


class _Outputs:
    def __init__(self, book: Gradebook) -> None:
        self.book = book
        # Read first: a change that comes while we write then leaves the outputs marked as stale.
        self.revision = str(book.revision)
        self.outline = book.outline
        self.gradescope = book.gradescope

    @classmethod
    @contextmanager
    def locked(cls, book: Gradebook) -> Iterator["_Outputs"]:
        with FileLock(book.folder / ".publish.lock"):
            try:
                yield cls(book)
            finally:
                (book.folder / PARTIAL).unlink(missing_ok=True)

    def write_grades(self, path: Path) -> None:
        with path.open("w", encoding="utf-8", newline="") as file:
            write_grades(file, self.outline, self.book.standings())

    def write_report(self, path: Path) -> None:
        from autograder.reports.report import write_report

        write_report(self.book, path)

    def write_once(self, name: str, write: Callable[[Path], object]) -> None:
        if self.book.published(name) != (self.revision, self._look(name)):
            self._replace(name, write)
            self.book.set_published(name, self.revision, self._look(name))

    def write_everyone(self) -> list[str]:
        book = self.book
        for folder in book.withdrawn():
            shutil.rmtree(book.folder / folder, ignore_errors=True)
        unchanged = book.published("students")[0] == self.revision
        faults = self.write_students(
            filter(self._is_damaged, book.keys()) if unchanged else book.keys()
        )
        if not faults:
            book.set_published("students", self.revision, "")
        return faults

    def write_students(self, keys: Iterable[str]) -> list[str]:
        """Returns what went wrong: one page that cannot be drawn must not cost the others."""
        book = self.book
        shared = msgspec.json.encode((self.outline, self.gradescope, book.fingerprint))
        faults = []
        for standing in book.standings(keys):
            key = standing.student.key
            source = hashlib.sha256(shared + msgspec.json.encode(standing)).hexdigest()
            if book.published(f"students/{key}") == (source, self._look(*_files(key))):
                continue
            try:
                self._write_student(standing)
            except OSError:
                raise
            except Exception as error:
                faults.append(f"{key}: {error!r}")
            else:
                book.set_published(f"students/{key}", source, self._look(*_files(key)))
        return faults

    def _is_damaged(self, key: str) -> bool:
        return self.book.published(f"students/{key}")[1] != self._look(*_files(key))

    def _write_student(self, standing: Standing) -> None:
        from autograder.reports.feedback import render_feedback

        results, feedback = _files(standing.student.key)
        (self.book.folder / results).parent.mkdir(parents=True, exist_ok=True)
        document = msgspec.json.encode(standing_json(self.outline, standing, self.gradescope))
        self._replace(results, lambda path: path.write_bytes(msgspec.json.format(document)))
        page = render_feedback(self.outline, standing)
        self._replace(feedback, lambda path: path.write_text(page, encoding="utf-8"))

    def _replace(self, name: str, write: Callable[[Path], object]) -> None:
        """Readers see the old file or the new. What a killed run leaves, the next removes."""
        partial = self.book.folder / PARTIAL
        write(partial)
        partial.replace(self.book.folder / name)

    def _look(self, *names: str) -> str:
        try:
            found = [os.stat(f"{self.book.folder}/{name}") for name in names]  # noqa: PTH116
        except FileNotFoundError:
            return "gone"
        return " ".join(f"{one.st_size}@{one.st_mtime_ns}" for one in found)


def _files(key: str) -> tuple[str, str]:
    return f"students/{key}/results.json", f"students/{key}/feedback.html"
