"""The SQLite file: its tables, its version and its transactions."""

import getpass
import json
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

import msgspec

from autograder.errors import GraderFault, UsageError
from autograder.text import clean

FILENAME = "gradebook.sqlite"
VERSION = 1

# Grading writes `results`, `work` and `answers`, and never a table of staff decisions.
_TABLES = [
    "facts (name TEXT PRIMARY KEY, value)",
    "results (student TEXT PRIMARY KEY, fingerprint, digest, run, status, team, who, result, "
    "previous)",
    "work (student TEXT PRIMARY KEY, code, figures)",
    "answers (student, question, answer_id, answer, PRIMARY KEY (student, question))",
    "marks (student, question, version, answer_id, mark, PRIMARY KEY (student, question))",
    "rubric (id INTEGER PRIMARY KEY AUTOINCREMENT, version, question, text, points)",
    "adjustments (id INTEGER PRIMARY KEY AUTOINCREMENT, student, points, reason, question, score)",
    "extensions (student TEXT PRIMARY KEY, due)",
    "handed_in (student TEXT PRIMARY KEY, at, attempt)",
    "history (at, who, student, what)",
    "published (name TEXT PRIMARY KEY, source, look)",
]
STUDENT_TABLES = [table.split()[0] for table in _TABLES if "student" in table]
_INDEXES = [
    "teams ON results (team)",
    "adjusted ON adjustments (student)",
    "told ON history (student)",
]


class Database:
    """A connection, for one thread."""

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            self._connection = sqlite3.connect(path, timeout=60, isolation_level=None)
        except sqlite3.Error as error:
            raise UsageError(f"{path}: {error}. Check that you may write there.") from error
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
        try:
            return self._connection.execute(statement, values).fetchall()
        except UnicodeEncodeError:
            return self.run(statement, *(clean(v) if isinstance(v, str) else v for v in values))
        except sqlite3.OperationalError as error:
            raise GraderFault(f"{self.path}: {error}. What was saved before is safe.") from error
        except sqlite3.DatabaseError as error:
            raise UsageError(f"{self.path}: {error}. Restore it, or use another folder.") from error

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
        text = to_json(value)
        if text != self.value("SELECT value FROM facts WHERE name = ?", name):
            self.run("REPLACE INTO facts VALUES (?, ?)", name, text)
            self.touch()

    def touch(self) -> None:
        """Note that something has changed which an output may show."""
        self.run(
            "REPLACE INTO facts VALUES ('revision', ?)", str(self.fact("revision", int, 0) + 1)
        )

    def log(self, student: str, what: str) -> None:
        now = datetime.now(timezone.utc).isoformat(timespec="seconds")
        self.run("INSERT INTO history VALUES (?, ?, ?, ?)", now, _user(), student, what)
        self.touch()


def to_json(value: object) -> str:
    try:
        return msgspec.json.encode(value).decode()
    except UnicodeEncodeError:
        return clean(json.dumps(msgspec.to_builtins(value), ensure_ascii=False))


def _user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container's user may have no name.
        return ""
