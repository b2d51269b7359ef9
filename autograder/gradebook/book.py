"""The gradebook: results, what staff decide on top of them, and the standings that follow."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from datetime import datetime
from pathlib import Path

import msgspec

from autograder.course.settings import Gradescope
from autograder.errors import UsageError
from autograder.gradebook.database import FILENAME, Database, to_json
from autograder.gradebook.entries import (
    Adjustment,
    Conflict,
    Mark,
    MarkState,
    RubricItem,
    mark_state,
)
from autograder.gradebook.late import LatePolicy
from autograder.gradebook.results import Results
from autograder.gradebook.standing import Rules, Standing, automatic_score
from autograder.records import Outline

MAX_POINTS = 1e6
MAX_TEXT = 20_000


class Gradebook(Results):
    """One assignment's gradebook. Opening is cheap, so open one for each thread or request.

    Every change is saved at once, with a line in the history. Bad input raises `UsageError`.
    """

    @classmethod
    def open(cls, folder: Path) -> Gradebook:
        """The gradebook that `grade` left in a folder."""
        if (folder / FILENAME).is_file():
            book = cls(Database(folder / FILENAME))
            if book._db.fact("outline", Outline):
                return book
            book.close()
        raise UsageError(f"{folder} holds no gradebook. Give the --out folder of `grade`.")

    @classmethod
    def create(
        cls, folder: Path, outline: Outline, gradescope: Gradescope | None = None
    ) -> Gradebook:
        """Start a gradebook, or bring the outline of this assignment's own up to date."""
        folder.mkdir(parents=True, exist_ok=True)
        book = cls(Database(folder / FILENAME))
        with book.transaction():
            name = book._db.fact("outline", Outline, outline).name
            if name == outline.name:
                book._db.set_fact("outline", outline)
                book._db.set_fact("gradescope", gradescope or Gradescope())
                return book
        book.close()
        raise UsageError(f"{folder} holds the grades of `{name}`. Choose another --out folder.")

    def __enter__(self) -> Gradebook:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._db.close()

    def transaction(self, *, write: bool = True) -> AbstractContextManager[None]:
        """Save several changes as one, or read without seeing anyone else's."""
        return self._db.transaction(write=write)

    def standing(self, key: str) -> Standing:
        [standing] = self.standings([key])
        return standing

    def standings(self, keys: Iterable[str] | None = None) -> Iterator[Standing]:
        """Everyone's standing, in order of key and one at a time, or only these students'."""
        rules = Rules(
            outline=self.outline,
            rubric={item.id: item for item in self.rubric()},
            dropped=self.dropped,
            late_policy=self.late_policy,
            fingerprint=self.fingerprint,
        )
        for key in self.keys() if keys is None else keys:
            with self._db.transaction(write=False):
                standing = self._standing(key, rules)
            yield standing

    def _standing(self, key: str, rules: Rules) -> Standing:
        db, result, answers = self._db, self.result(key), self._answers(key)
        due = db.value("SELECT due FROM extensions WHERE student = ?", key)
        adjustments = db.run(
            "SELECT id, points, reason, question, score FROM adjustments WHERE student = ?", key
        )
        student = self.student(key)
        typed = "SELECT at FROM handed_in WHERE student = ? AND attempt IN (?, 0)"
        if at := db.value(typed, key, student.order):
            student = msgspec.structs.replace(student, submitted_at=datetime.fromisoformat(at))
        return rules.standing(
            student,
            result,
            {
                id: rules.written(id, answers.get(id, ""), *self._mark(key, id))
                for id in rules.outline.written
            },
            tuple(Adjustment(*row) for row in adjustments),
            datetime.fromisoformat(due) if due else None,
            self._column("fingerprint", key),
        )

    def mark_states(self, question: str) -> dict[str, MarkState]:
        """How marking one written question stands, for everyone whose work could be read."""
        rows = self._db.run(
            """SELECT work.student, answers.answer_id, marks.answer_id FROM work
            LEFT JOIN answers ON answers.student = work.student AND answers.question = ?1
            LEFT JOIN marks ON marks.student = work.student AND marks.question = ?1
            ORDER BY work.student""",
            question,
        )
        return {key: mark_state(current or "", marked) for key, current, marked in rows}

    def _mark(self, key: str, question: str) -> tuple[Mark | None, int]:
        query = "SELECT mark, version FROM marks WHERE student = ? AND question = ?"
        [(mark, version)] = self._db.run(query, key, question) or [("null", 0)]
        return msgspec.json.decode(mark, type=Mark | None), version

    def save_mark(self, key: str, question: str, mark: Mark | None, *, version: int) -> None:
        """Set or clear a mark, for the student's whole team.

        Raises `Conflict` unless `version` is still that of the `WrittenStanding`.
        """
        with self.transaction():
            _require(question, self.outline.written, "written question")
            if self._mark(key, question)[1] != version:
                raise Conflict("Someone else has changed this mark. Look at theirs first.")
            told = "cleared"
            if mark:
                _validate(mark.points, mark.comment)
                rubric = {item.id: item.text for item in self.rubric(question)}
                if not rubric.keys() >= set(mark.items):
                    raise Conflict("Someone else has changed the rubric. Look at it first.")
                mark = msgspec.structs.replace(mark, items=tuple(sorted(set(mark.items))))
                parts = [f"{mark.points:g} points", *map(rubric.get, mark.items), mark.comment]
                told = "; ".join(filter(None, parts))
            for member in self.team(key):
                next_version = self._mark(member, question)[1] + 1
                self._db.run(
                    "REPLACE INTO marks VALUES (?, ?, ?, ?, ?)",
                    *(member, question, next_version, mark and mark.answer_id, to_json(mark)),
                )
                self._db.log(member, f"Mark for {question}: {told}")

    def share_marks(self) -> None:
        """Give members who joined a team after it was marked the marks for that same answer."""
        self._db.run(
            """INSERT OR IGNORE INTO marks
            SELECT member.student, marks.question, version, marks.answer_id, mark FROM marks
            JOIN results AS marked ON marked.student = marks.student AND marked.team != ''
            JOIN results AS member ON member.team = marked.team
            LEFT JOIN answers ON answers.student = member.student
                AND answers.question = marks.question
            WHERE marks.answer_id = coalesce(answers.answer_id, '')"""
        )

    def rubric(self, question: str | None = None) -> list[RubricItem]:
        """The rubric items of one written question, or of all, oldest first."""
        rows = self._db.run("SELECT question, text, points, id, version FROM rubric ORDER BY id")
        return [RubricItem(*row) for row in rows if question in (None, row[0])]

    def save_item(self, item: RubricItem) -> RubricItem:
        """Add a rubric item, or change one and with it every mark that uses it."""
        _validate(item.points, item.text, required="A rubric item needs a text.")
        with self.transaction():
            _require(item.question, self.outline.written, "written question")
            if item.id:
                self._require_current(item)
            self._db.run(
                "REPLACE INTO rubric VALUES (?, ?, ?, ?, ?)",
                *(item.id or None, item.version + 1, item.question, item.text, item.points),
            )
            id = self._db.value("SELECT last_insert_rowid()")
            self._db.log("", f"Rubric item {id} of {item.question}: {item.points:+g}, {item.text}")
        return msgspec.structs.replace(item, id=id, version=item.version + 1)

    def remove_item(self, item: RubricItem) -> None:
        """Take an item off the rubric, and its points off the marks that use it."""
        with self.transaction():
            self._require_current(item)
            self._db.run("DELETE FROM rubric WHERE id = ?", item.id)
            self._db.log("", f"Rubric item {item.id} of {item.question}: removed")

    def _require_current(self, item: RubricItem) -> None:
        if (item.id, item.version) not in [(i.id, i.version) for i in self.rubric(item.question)]:
            raise Conflict("Someone else has changed this rubric item. Look at it first.")

    def adjust(self, key: str, points: float, reason: str, question: str | None = None) -> None:
        """Add points, or take some, on an autograded question or the total. Students see why."""
        _validate(points, reason, required="An adjustment needs a reason.")
        with self.transaction():
            if question is not None:
                _require(question, self.outline.questions, "autograded question")
            score = automatic_score(self.result(key), question)
            if score is None:
                raise UsageError(f"`{key}` has no score to adjust. Grade their work first.")
            self._db.run(
                "INSERT INTO adjustments VALUES (NULL, ?, ?, ?, ?, ?)",
                *(key, points, reason, question, score),
            )
            id = self._db.value("SELECT last_insert_rowid()")
            self._db.log(key, f"Adjustment {id}: {points:+g} on {question or 'total'}, {reason}")

    def remove_adjustment(self, key: str, id: int) -> None:
        with self.transaction():
            if id not in [one.id for one in self.standing(key).adjustments]:
                raise Conflict(f"`{key}` has no adjustment {id}. It may have been removed.")
            self._db.run("DELETE FROM adjustments WHERE id = ?", id)
            self._db.log(key, f"Adjustment {id}: removed")

    @property
    def dropped(self) -> dict[str, str]:
        """The reason, by dropped question."""
        return dict(self._db.fact("dropped", dict[str, str], {}))

    def drop(self, question: str, reason: str | None) -> None:
        """Give everyone graded a faulty question's full points. `None` makes it count again."""
        if reason is not None:
            _validate(0, reason, required="Dropping a question needs a reason.")
        with self.transaction():
            outline = self.outline
            _require(question, [*outline.questions, *outline.written], "question")
            dropped = {**self.dropped, question: reason}
            self._db.set_fact("dropped", {id: why for id, why in dropped.items() if why})
            self._db.log("", f"Dropped {question}: {reason}" if reason else f"Restored {question}")

    @property
    def late_policy(self) -> LatePolicy | None:
        policy: LatePolicy | None = self._db.fact("late_policy", LatePolicy | None)
        return policy

    def set_late_policy(self, policy: LatePolicy | None) -> None:
        with self.transaction():
            self._db.set_fact("late_policy", policy)
            self._db.log("", f"Late policy: {policy or 'none'}")

    def set_submitted(self, key: str, at: datetime) -> None:
        """Record a time of submission, which counts until the student hands in again."""
        with self.transaction():
            order = self.student(key).order
            self._db.run("REPLACE INTO handed_in VALUES (?, ?, ?)", key, at.isoformat(), order)
            self._db.log(key, f"Submitted at {at}")

    def extend(self, key: str, due: datetime | None, reason: str = "") -> None:
        """Give a student a deadline of their own, or take it back. Only staff see the reason."""
        with self.transaction():
            self.student(key)
            self._db.run("REPLACE INTO extensions VALUES (?, ?)", key, due and due.isoformat())
            self._db.log(key, f"Extension: {due or 'none'}" + (reason and f", {reason}"))


def _require(id: str, known: Iterable[str], kind: str) -> None:
    if id not in known:
        raise UsageError(f"There is no {kind} `{id}`. There are: {', '.join(known) or 'none'}.")


def _validate(points: float, text: str, required: str = "") -> None:
    if math.isnan(points) or abs(points) > MAX_POINTS:
        raise UsageError(f"Points must be a number within ±{MAX_POINTS:,.0f}, not {points}.")
    if len(text) > MAX_TEXT:
        raise UsageError(f"That text is too long. The limit is {MAX_TEXT:,} characters.")
    if required and not text.strip():
        raise UsageError(required)
