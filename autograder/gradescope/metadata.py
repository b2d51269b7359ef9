"""What Gradescope says of a submission. Any part of it may be absent."""

from __future__ import annotations

from datetime import datetime
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

Moment = Annotated[datetime, Meta(tz=True)]


class Dates(Struct, frozen=True):
    due_date: Moment | None = None


class User(Struct, frozen=True):
    assignment: Dates | None = None  # With this student's extension.


class Earlier(Struct, frozen=True):
    """A previous submission. Only the latest has `results`."""

    submission_time: Moment | None = None
    score: Any = None
    autograder_error: bool | None = None
    results: dict[str, Any] | None = None


class Metadata(Struct, frozen=True):
    created_at: Moment | None = None
    assignment: Dates | None = None
    users: list[User] | None = None
    previous_submissions: list[Earlier] | None = None

    @classmethod
    def read(cls, path: Path) -> Metadata:
        try:
            return msgspec.json.decode(path.read_bytes(), type=cls, strict=False)
        except (OSError, msgspec.DecodeError) as error:
            print(f"No rate limit or late penalty applies, for want of {path.name}: {error}")
            return cls()

    @property
    def due(self) -> datetime | None:
        """The student's own due date; for a group, the latest of its members'."""
        general = self.assignment.due_date if self.assignment else None
        own = [
            (u.assignment.due_date if u.assignment else None) or general for u in self.users or ()
        ]
        return max(filter(None, own), default=general)

    @property
    def history(self) -> dict[datetime, Earlier]:
        """What came before this submission, oldest first, even if it is being graded again."""
        found = {e.submission_time: e for e in self.previous_submissions or () if e.submission_time}
        return {at: found[at] for at in sorted(filter(None, found)) if at < (self.created_at or at)}
