"""What the gradebook stores beside results. Like them, these are kept as JSON."""

import hashlib
from datetime import datetime
from typing import Literal

from msgspec import Struct

from autograder.errors import UsageError
from autograder.intake.people import Person

MarkState = Literal["blank", "unmarked", "marked", "changed"]


class Conflict(UsageError):
    """Someone else saved first. Nothing was written."""


class Student(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Whose row this is, and when their work came in."""

    key: str  # Safe as a folder name.
    person: Person = Person()
    team: str = ""  # Shared by those who handed in one piece of work together.
    source: str = ""  # The files' name, for staff.
    submitted_at: datetime | None = None  # Without a zone, it is in the late policy's.
    order: int = 0  # As an upload's: which attempt this is.
    late: bool = False  # The LMS says so.
    stranger: bool = False  # Matches nobody on the roster.


class RubricItem(Struct, frozen=True):
    """A reusable remark on a written question. Negative points deduct."""

    question: str
    text: str
    points: float
    id: int = 0  # 0 until saved.
    version: int = 0


class Mark(Struct, frozen=True, kw_only=True):
    """A person's verdict on one written answer: `points` plus those of its rubric items."""

    answer_id: str  # Of the answer that the person read.
    points: float = 0
    items: tuple[int, ...] = ()
    comment: str = ""


class Adjustment(Struct, frozen=True):
    """Points added to, or taken from, an autograded question or else the total."""

    id: int
    points: float
    reason: str
    question: str | None
    score_then: float  # The automatic score that it corrected.


class Event(Struct, frozen=True):
    """A line of the history. `student` is empty if it concerns the whole class."""

    at: str
    who: str
    student: str
    what: str


def answer_id(answer: str) -> str:
    """Equal for answers that differ only in spacing, and empty for no answer."""
    words = " ".join(answer.split())
    return words and hashlib.sha256(words.encode(errors="replace")).hexdigest()[:16]


def mark_state(current_id: str, marked_id: str | None) -> MarkState:
    """Where marking stands, from the ids of today's answer and of the one that was marked."""
    if marked_id is None:
        return "unmarked" if current_id else "blank"
    return "marked" if marked_id == current_id else "changed"
