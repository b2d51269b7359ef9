"""The half of the gradebook that grading writes."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec
from msgspec import Struct

from autograder.course.settings import Gradescope
from autograder.errors import UsageError
from autograder.gradebook.database import STUDENT_TABLES, Database, to_json
from autograder.gradebook.entries import Event, Student, answer_id
from autograder.gradebook.sheet import number
from autograder.intake.people import spellings, unaccented
from autograder.records import Outline, Result, Work


class Change(Struct, frozen=True):
    """A student whose status or scores the last run changed. A new one has no `before`."""

    student: str
    before: Result | None
    after: Result

    def __str__(self) -> str:
        if self.before is None:
            return f"new: {_verdict(self.after)}"
        old, new = _scores(self.before), _scores(self.after)
        moved = ", ".join(
            f"{id} {number(old[id])} to {number(score)}"
            for id, score in new.items()
            if old.get(id, score) != score
        )
        return f"{_verdict(self.before)} to {_verdict(self.after)}" + (moved and f" ({moved})")


class Results:
    """The assignment, its students, their work and its results."""

    def __init__(self, database: Database) -> None:
        self._db = database
        self.folder: Path = database.path.parent

    @property
    def outline(self) -> Outline:
        outline: Outline = self._db.fact("outline", Outline)
        return outline

    @property
    def gradescope(self) -> Gradescope:
        """The assignment's settings for `results.json`."""
        settings: Gradescope = self._db.fact("gradescope", Gradescope)
        return settings

    def keys(self) -> list[str]:
        """Every student's key, in order."""
        return [key for (key,) in self._db.run("SELECT student FROM results ORDER BY student")]

    def students(self) -> Iterator[Student]:
        rows = self._db.run("SELECT who FROM results ORDER BY student")
        return (msgspec.json.decode(who, type=Student) for (who,) in rows)

    def statuses(self) -> dict[str, int]:
        """How many students have each status, commonest first."""
        query = "SELECT status, count(*) FROM results GROUP BY status ORDER BY 2 DESC, 1"
        return dict(self._db.run(query))

    def find(self, text: str) -> str:
        """The key of the one student who has this key, id or name."""
        students = list(self.students())
        keys = [one.key for one in students if one.key == text] or [
            one.key
            for one in students
            if text.casefold() in map(str.casefold, (one.key, *one.person.ids.values()))
            or spellings(unaccented(text)) & spellings(unaccented(one.person.name)) - {""}
        ]
        if len(keys) > 1:
            raise UsageError(f"`{text}` could be {' or '.join(keys)}. Use one of those.")
        return self.student(keys[0] if keys else text).key

    def student(self, key: str) -> Student:
        return msgspec.json.decode(self._column("who", key), type=Student)

    def team(self, key: str) -> list[str]:
        """A student's key, and those of all who handed in the same work with them."""
        team = self.student(key).team
        rows = self._db.run("SELECT student FROM results WHERE team = ?", team) if team else []
        return [member for (member,) in rows] or [key]

    def result(self, key: str) -> Result:
        return msgspec.json.decode(self._column("result", key), type=Result)

    def _column(self, name: str, key: str) -> str:
        stored: str | None = self._db.value(f"SELECT {name} FROM results WHERE student = ?", key)
        if stored is None:
            raise UsageError(f"There is no student `{key}`. Use a `student` of grades.csv.")
        return stored

    def code(self, key: str) -> str:
        """A student's code, without the cost of loading their figures."""
        return self._db.value("SELECT code FROM work WHERE student = ?", key) or ""

    def work(self, key: str) -> Work:
        figures = self._db.value("SELECT figures FROM work WHERE student = ?", key)
        return Work(
            code=self.code(key),
            answers=self._answers(key),
            figures=msgspec.msgpack.decode(figures, type=tuple[bytes, ...]) if figures else (),
        )

    def _answers(self, key: str) -> dict[str, str]:
        return dict(self._db.run("SELECT question, answer FROM answers WHERE student = ?", key))

    def history(self, key: str | None = None) -> list[Event]:
        """What has happened, oldest first: everything, or what concerns one student."""
        where, values = ("WHERE student IN (?, '')", [key]) if key else ("", [])
        rows = self._db.run(f"SELECT * FROM history {where} ORDER BY rowid", *values)
        return [Event(*row) for row in rows]

    @property
    def fingerprint(self) -> str:
        """That of the grader which ran last."""
        return str(self._db.fact("fingerprint", str, ""))

    @contextmanager
    def run(self, fingerprint: str) -> Iterator[None]:
        """A run of `grade`. One that was cut short is continued, so that no change goes untold."""
        # A power cut may then cost the last few results, which the next run makes again.
        self._db.run("PRAGMA synchronous = NORMAL")
        with self._db.transaction():
            run = self._db.fact("finished", int, 0) + 1
            self._db.set_fact("run", run)
            self._db.set_fact("fingerprint", fingerprint)
        yield
        with self._db.transaction():
            self._db.set_fact("finished", run)

    @property
    def unfinished(self) -> bool:
        """Whether the last run was cut short, or still goes on."""
        return bool(self._db.fact("run", int, 0) != self._db.fact("finished", int, 0))

    def digests(self, fingerprint: str) -> dict[str, str]:
        """By student, the digest of the files that this grader has a lasting result for."""
        query = "SELECT student, digest FROM results WHERE fingerprint = ? AND digest != ''"
        return dict(self._db.run(query, fingerprint))

    def save_student(self, student: Student) -> None:
        """Update a name, an id or a time. Someone new is `missing` until a result is saved."""
        with self._db.transaction():
            if self._db.value("SELECT 1 FROM results WHERE student = ?", student.key):
                update = "UPDATE results SET who = ?, team = ? WHERE student = ?"
                self._db.run(update, to_json(student), student.team, student.key)
                self._db.touch()
            else:
                self.save_result(student, Result(status="missing"))

    def rename(self, old: str, new: str) -> None:
        """Move all that is known of a student to a key that is not in use."""
        with self._db.transaction():
            student = msgspec.structs.replace(self.student(old), key=new)
            for table in STUDENT_TABLES:
                self._db.run(
                    f"UPDATE OR REPLACE {table} SET student = ? WHERE student = ?", new, old
                )
            self.save_student(student)
            self._db.log(new, f"Renamed from {old}")

    def remove(self, key: str) -> None:
        """Take a student off the list. What staff decided stays, and applies if they come back."""
        with self._db.transaction():
            self._db.log(key, f"Removed, with the result: {_verdict(self.result(key))}")
            for table in "results", "work", "answers":
                self._db.run(f"DELETE FROM {table} WHERE student = ?", key)

    def save_result(
        self, student: Student, result: Result, work: Work | None = None, digest: str = ""
    ) -> Result:
        """Replace a result and, if given, the work. Returns the result as it was stored.

        An `error` never lasts, whatever its digest.
        """
        key, db = student.key, self._db
        result = _storable(result)
        with db.transaction():
            run = db.fact("run", int, 0)
            rows = db.run("SELECT run, result, previous FROM results WHERE student = ?", key)
            last_run, last, previous = rows[0] if rows else (None, None, None)
            db.run(
                "REPLACE INTO results VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                *(key, self.fingerprint, "" if result.status == "error" else digest, run),
                *(result.status, student.team, to_json(student), to_json(result)),
                previous if last_run == run else last,
            )
            db.touch()
            if change := _change(key, last, result):
                db.log(key, f"Result: {change}")
            if work is not None:
                figures = msgspec.msgpack.encode(work.figures)
                db.run("REPLACE INTO work VALUES (?, ?, ?)", key, work.code, figures)
                db.run("DELETE FROM answers WHERE student = ?", key)
                for id, text in work.answers.items():
                    db.run(
                        "INSERT INTO answers VALUES (?, ?, ?, ?)", key, id, answer_id(text), text
                    )
        return result

    def changes(self) -> Iterator[Change]:
        """What the last run of `grade` changed."""
        query = "SELECT student FROM results WHERE run = ? ORDER BY student"
        for (key,) in self._db.run(query, self._db.fact("run", int, 0)):
            previous = self._db.value("SELECT previous FROM results WHERE student = ?", key)
            if change := _change(key, previous, self.result(key)):
                yield change

    @property
    def revision(self) -> int:
        """Grows with every change that an output may show."""
        return int(self._db.fact("revision", int, 0))

    def published(self, name: str) -> tuple[str, str]:
        """What an output was last written from, and how its files looked then."""
        rows = self._db.run("SELECT source, look FROM published WHERE name = ?", name)
        return rows[0] if rows else ("", "")

    def withdrawn(self) -> list[str]:
        """The published folders of students who have since been removed or renamed."""
        query = """SELECT name FROM published WHERE name LIKE 'students/%'
            AND substr(name, 10) NOT IN (SELECT student FROM results)"""
        return [name for (name,) in self._db.run(query)]

    def set_published(self, name: str, source: str, look: str) -> None:
        self._db.run("REPLACE INTO published VALUES (?, ?, ?)", name, source, look)


def _storable(result: Result) -> Result:
    """The result as it will be read back. One that could not be must not spoil the gradebook."""
    try:
        finite = {name: float(x) for name, x in result.metrics.items() if math.isfinite(x)}
        stored = to_json(msgspec.structs.replace(result, metrics=finite))
        return msgspec.json.decode(stored, type=Result)
    except (TypeError, msgspec.MsgspecError) as error:
        return Result(status="error", attention=(f"The result cannot be stored: {error}",))


def _change(key: str, stored: str | None, after: Result) -> Change | None:
    before = msgspec.json.decode(stored, type=Result) if stored else None
    if before and (_verdict(before), _scores(before)) == (_verdict(after), _scores(after)):
        return None
    return Change(key, before, after)


def _verdict(result: Result) -> str:
    return number(result.score) or result.status


def _scores(result: Result) -> dict[str, float]:
    return {question.id: question.score for question in result.questions}
