"""The SQLite file: its tables, its version and its transactions."""

import getpass
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

import msgspec

from autograder.errors import GraderFault, UsageError

FILENAME = "gradebook.sqlite"
VERSION = 1

# Grading writes `results`, `work` and `answers`, and never a table of staff decisions.
_TABLES = [
    "facts (name TEXT PRIMARY KEY, value)",
    "results (student TEXT PRIMARY KEY, stamp, run, team, who, result, previous)",
    "work (student TEXT PRIMARY KEY, code, figures)",
    "answers (student, question, answer_id, answer, PRIMARY KEY (student, question))",
    "marks (student, question, version, answer_id, mark, PRIMARY KEY (student, question))",
    "rubric (id INTEGER PRIMARY KEY AUTOINCREMENT, version, question, text, points)",
    "adjustments (id INTEGER PRIMARY KEY AUTOINCREMENT, student, points, reason, question, score)",
    "extensions (student TEXT PRIMARY KEY, due)",
    "history (at, who, student, what)",
    "published (name TEXT PRIMARY KEY, stamp)",
]
_INDEXES = [
    "teams ON results (team)",
    "adjusted ON adjustments (student)",
    "told ON history (student)",
]


class Database:
    """A connection, for one thread."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with self._explained():
            self._connection = sqlite3.connect(path, timeout=60, isolation_level=None)
        [(version,)] = self.run("PRAGMA user_version")
        if version == 0:
            self._create()
        elif version != VERSION:
            raise UsageError(f"{path} was written by a newer autograder. Upgrade this one.")

    def _create(self) -> None:
        self.run("PRAGMA journal_mode = WAL")  # So that reading never holds up a mark.
        with self.transaction():
            for table in _TABLES:
                self.run(f"CREATE TABLE IF NOT EXISTS {table}")
            for index in _INDEXES:
                self.run(f"CREATE INDEX IF NOT EXISTS {index}")
            self.run(f"PRAGMA user_version = {VERSION}")

    def close(self) -> None:
        self._connection.close()

    def run(self, statement: str, *values: object) -> list[Any]:
        """Run one statement, and return its rows."""
        with self._explained():
            return self._connection.execute(statement, values).fetchall()

    def value(self, query: str, *values: object) -> Any:
        """The first column of the first row, if there is one."""
        rows = self.run(query, *values)
        return rows[0][0] if rows else None

    @contextmanager
    def transaction(self, *, write: bool = True) -> Iterator[None]:
        """All or nothing, and unaffected by other connections. Inner ones join the outer."""
        if self._connection.in_transaction:
            yield
            return
        try:
            self.run("BEGIN IMMEDIATE" if write else "BEGIN")
            yield
            self.run("COMMIT")
        finally:
            self._connection.rollback()

    def fact(self, name: str, kind: Any, default: Any = None) -> Any:
        stored = self.value("SELECT value FROM facts WHERE name = ?", name)
        return default if stored is None else msgspec.json.decode(stored, type=kind)

    def set_fact(self, name: str, value: object) -> None:
        self.run("REPLACE INTO facts VALUES (?, ?)", name, to_json(value))

    def log(self, student: str, what: str) -> None:
        now = datetime.now(timezone.utc).isoformat(timespec="seconds")
        self.run("INSERT INTO history VALUES (?, ?, ?, ?)", now, _user(), student, what)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.OperationalError as error:
            raise GraderFault(f"{self.path}: {error}. What was saved before is safe.") from error
        except sqlite3.DatabaseError as error:
            raise UsageError(f"{self.path}: {error}. Restore it, or use another folder.") from error


def to_json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def _user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container's user may have no name.
        return ""
