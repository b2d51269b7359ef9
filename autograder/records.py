"""The frozen records that flow from submission to report.

Gradebooks store `Outline`, `Work` and `Result` as JSON: a new field needs a default, and any other
change needs a migration.
"""

from __future__ import annotations

import traceback
from typing import Any, Literal, Protocol

from msgspec import Struct

from autograder.errors import GraderFault

Status = Literal["graded", "unreadable", "missing", "error"]
Outcome = Literal["passed", "failed", "not_attempted", "skipped"]
Visibility = Literal["visible", "after_due_date", "after_published", "hidden"]


class Written(Struct, frozen=True, forbid_unknown_fields=True):
    """A question that a person marks. `prompt` is Markdown."""

    prompt: str
    points: float


class Outline(Struct, frozen=True, kw_only=True):
    """What the rest of the pipeline knows of an assignment. Nothing in it is secret."""

    name: str
    title: str
    questions: dict[str, float]  # Id to points, in order.
    max_score: float  # The questions' sum, unless an Otter bundle scales it.
    written: dict[str, Written] = {}
    names: tuple[str, ...] = ()  # The top-level names that a submission should define.
    starter: str = ""  # The code that every student was given.


class Cell(Struct, frozen=True):
    """A notebook cell. A script is one code cell."""

    kind: Literal["code", "text"]
    source: str
    metadata: dict[str, Any] = {}


class Work(Struct, frozen=True, kw_only=True):
    """What staff read of a submission."""

    code: str = ""
    answers: dict[str, str] = {}  # Markdown, by written question. Unanswered ones are absent.
    figures: tuple[bytes, ...] = ()  # The PNG outputs saved in the notebook.


class Submission(Struct, frozen=True, kw_only=True):
    """A student's files, read and ready to run."""

    cells: tuple[Cell, ...]
    filename: str = "submission.py"  # The file that the cells came from.
    content: bytes = b""  # That file, as it was handed in.
    files: dict[str, bytes] = {}  # Its neighbours, by safe relative POSIX path.
    metadata: dict[str, Any] = {}  # The notebook's own.
    notes: tuple[str, ...] = ()  # For the student, such as which of several files was chosen.
    attention: tuple[str, ...] = ()  # For staff.
    work: Work = Work()

    @property
    def is_script(self) -> bool:
        return len(self.cells) == 1 and self.filename.endswith(".py")


class Curves(Struct, frozen=True):
    """A run that did not converge as it should, beside one that does. `None` is not finite."""

    label: str
    steps: tuple[int, ...]
    student: tuple[float | None, ...]
    expected: tuple[float | None, ...]


class CheckResult(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One check's verdict. A student may see every field but `staff_detail`."""

    title: str
    points: float
    outcome: Outcome
    hidden: bool = False
    visibility: Visibility | None = None  # When Gradescope shows it, if not the default.
    message: str = ""  # Plain text.
    staff_detail: str = ""  # What a hidden check keeps out of `message`.
    curves: Curves | None = None


class QuestionResult(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One question's verdict. `diagnosis` and `note` are for the student."""

    id: str
    score: float
    max_score: float
    checks: tuple[CheckResult, ...]
    diagnosis: str = ""  # Names the mistake, in the same words for all who made it.
    note: str = ""
    behaviour: str = ""  # Equal for answers that fail in the same way.


class Result(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What grading one submission came to. Only a `graded` one has a score."""

    status: Status
    score: float | None = None
    questions: tuple[QuestionResult, ...] = ()
    notes: tuple[str, ...] = ()  # For the student: failed cells, or why the file is unreadable.
    attention: tuple[str, ...] = ()  # For staff alone: our fault, or what a person should see.
    metrics: dict[str, float] = {}  # What checks recorded for a leaderboard.
    shows_stdout: bool = False  # Otter's `show_stdout`, for results.json.


class Grader(Protocol):
    """Grades submissions to one assignment, be it ours or an Otter bundle.

    Use it as a context manager, which starts and stops its sandbox. Once entered it may be
    forked, and each fork may grade, one submission at a time and from one thread.
    """

    outline: Outline

    @property
    def fingerprint(self) -> str:
        """Changes with the checks, solution, settings, data or environment."""

    def __enter__(self) -> Grader: ...

    def __exit__(self, *exception: object) -> None: ...

    def grade(self, submission: Submission) -> Result:
        """Whatever the student did, return a result; `error` if the fault was ours."""


def fault(cause: object) -> Result:
    """No score, and the cause for staff."""
    if isinstance(cause, BaseException) and not isinstance(cause, GraderFault):
        cause = "".join(traceback.format_exception(cause))
    return Result(status="error", attention=(str(cause),))
