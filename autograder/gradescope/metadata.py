"""What Gradescope says of a submission. Its layout may change, so each part is read by itself."""

from __future__ import annotations

import json
from contextlib import suppress
from datetime import datetime, timedelta, timezone
from pathlib import Path
from typing import Any, TypeVar

from dateutil.parser import parse
from msgspec import Struct

T = TypeVar("T")


class Earlier(Struct, frozen=True, kw_only=True):
    """A previous submission. Only the latest has `results`, and so what follows it here."""

    score: Any
    autograder_error: bool
    results: dict[str, Any]
    status: str
    free: list[str]  # The times of those before it that did not count.


class Metadata(Struct, frozen=True):
    created_at: datetime | None
    due: datetime | None  # The student's own; for a group, the latest of its members'.
    history: dict[datetime, Earlier]  # What came before, oldest first, even on a regrade.

    @classmethod
    def read(cls, path: Path) -> Metadata:
        try:
            return cls.of(json.loads(path.read_bytes()))
        except (OSError, ValueError):
            return cls.of({})

    @classmethod
    def of(cls, data: object) -> Metadata:
        created, general = _moment(data, "created_at"), _due(data)
        own = [_due(user) or general for user in _part(data, "users", list)]
        previous = _part(data, "previous_submissions", list)
        found = {at: each for each in previous if (at := _moment(each, "submission_time"))}
        history = {at: _earlier(found[at]) for at in sorted(found) if created and at < created}
        return cls(created, max(filter(None, own), default=general), history)


def _part(owner: object, key: str, kind: type[T]) -> T:
    """An empty one, if it is absent or of another kind."""
    value = owner.get(key) if isinstance(owner, dict) else None
    return value if isinstance(value, kind) else kind()


def _moment(owner: object, key: str) -> datetime | None:
    with suppress(ValueError, OverflowError):
        moment: datetime = parse(_part(owner, key, str), default=datetime(2000, 1, 1, 23, 59, 59))
        return moment.replace(tzinfo=timezone(moment.utcoffset() or timedelta()))
    return None


def _due(owner: object) -> datetime | None:
    return _moment(_part(owner, "assignment", dict), "due_date")


def _earlier(entry: dict[str, Any]) -> Earlier:
    results = _part(entry, "results", dict)
    extra = _part(results, "extra_data", dict)
    return Earlier(
        score=entry.get("score"),
        autograder_error=entry.get("autograder_error") in (True, "true"),
        results=results and results | {"output": _part(results, "output", str)},
        status=_part(extra, "status", str),
        free=list(map(str, _part(extra, "free", list))),
    )
