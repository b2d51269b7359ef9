"""Filling in an LMS's sheet with one assignment's grades, and nothing else."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Sequence

from msgspec import Struct

from autograder.errors import UsageError
from autograder.exports.sheets import (
    SYSTEMS,
    Column,
    System,
    choose_column,
    grade_columns,
    identity_columns,
    new_column,
)
from autograder.gradebook import Student
from autograder.gradebook.sheet import number
from autograder.intake.people import Directory, Person, squeeze
from autograder.intake.roster import Roster

Tell = Callable[[str, Sequence[str]], None]  # A remark for the TA, and the students it is about.
_EXCUSED = ("ex", "excused", "exempt", "exempted")


class Grades(Struct, frozen=True, kw_only=True):
    """What there is to export."""

    name: str
    title: str
    most: float
    students: list[Student]  # All who handed something in, for namesakes' sake.
    totals: dict[str, float]  # By key, of those whose grade is ready.


def fill_sheet(
    format: str,
    grades: Grades,
    roster: Roster | None,
    tell: Tell,
    *,
    column: str | None,
    scale: bool,
) -> tuple[list[list[str]], int]:
    """The rows to import, header first, and how many grades they hold."""
    system = SYSTEMS[format]
    if all("anonymous" in student.person.ids for student in grades.students):
        raise UsageError(
            "An anonymous download does not say whose each grade is. Enter them in SpeedGrader, "
            "or download again once names are shown."
        )
    kept = identity_columns(system, roster) if roster else {}
    if roster is None or not kept:
        if scale:
            raise UsageError(f"--scale needs {system.name}'s own {system.download} as --roster.")
        target = new_column(system, column or grades.title, grades.most)
        header, rows = _new_sheet(system, grades, roster, tell)
        tell(
            f"With no {system.download} to fill in, this new sheet has the column", [target.header]
        )
        return _assemble(system, header, rows, target), len(rows)

    target = _target(system, roster, grades, column, tell)
    owners = _owners(grades, roster, tell)
    factor = _factor(target, grades, tell, scale=scale)
    filled: dict[int, str] = {}
    rows = [list(row) for row in roster.rows]
    excused, capped, locked = [], [], []
    for person, student in owners.items():
        if squeeze(roster.cell(person, "changeable")) == "no":
            locked.append(student.key)
            continue
        points = grades.totals[student.key] * factor
        if format == "moodle" and target.most is not None and points > target.most:
            if target.most < grades.most * factor - 1e-9:
                raise UsageError("Moodle would skip the grades above its maximum. Use --scale.")
            points = target.most
            capped.append(student.key)
        for place in roster.places[person]:
            if target.at is not None and squeeze(roster.rows[place][target.at]) in _EXCUSED:
                excused.append(student.key)
            else:
                filled[place] = number(round(points, 2) if scale else points)
                _restore_zeros(rows[place], roster, student.person)
    tell("Left out, as the sheet has them excused", excused)
    tell("Left out, as Moodle has their grades locked. Unlock them, and download again", locked)
    tell("Held to the maximum, as Moodle skips any grade above it", capped)

    if format == "moodle":  # It skips what is blank or unchanged, and wants every column back.
        assert target.at is not None
        for place, grade in filled.items():
            rows[place][target.at] = grade
        return [roster.header, *(rows[places[0]] for places in roster.places)], len(filled)
    # Other grades stay out: they may have changed since the download, and a blank would erase one.
    rows = [[*(rows[place][at] for at in kept), grade] for place, grade in sorted(filled.items())]
    return _assemble(system, list(kept.values()), rows, target), len(rows)


def _restore_zeros(row: list[str], roster: Roster, person: Person) -> None:
    """The LMS would not know 000123 as the 123 that a spreadsheet made of it."""
    for kind, id in person.ids.items():
        if (at := roster.columns.get(kind)) is not None and row[at] == id.lstrip("0"):
            row[at] = id


def _assemble(
    system: System, header: list[str], rows: list[list[str]], target: Column
) -> list[list[str]]:
    table = [[*header, target.header], *rows]
    if system.name == "Canvas" and target.most is not None:
        table.insert(1, ["    Points Possible", *[""] * (len(header) - 1), f"{target.most:.2f}"])
    if system.name == "Brightspace":
        table = [[*table[0], "End-of-Line Indicator"], *([*row, "#"] for row in rows)]
    return table


def _new_sheet(
    system: System, grades: Grades, roster: Roster | None, tell: Tell
) -> tuple[list[str], list[list[str]]]:
    """A sheet of our own making, from the ids in the download and on any roster."""
    listed = [(one.key, one.person) for one in grades.students if one.key in grades.totals]
    if roster:
        owners = _owners(grades, roster, tell).items()
        listed = [(one.key, one.person.as_on(roster.people[row])) for row, one in owners]
    known = [(key, person) for key, person in listed if person.ids.keys() & system.keys]
    if not known:
        raise UsageError(
            f"No student has a {system.name} id. Give its {system.download} as --roster."
        )
    tell(
        f"Left out, for want of an id that {system.name} knows",
        [key for key, person in listed if not person.ids.keys() & system.keys],
    )
    rows = [
        [*system.identify(person).values(), number(grades.totals[key])] for key, person in known
    ]
    return list(system.identify(known[0][1])), rows


def _owners(grades: Grades, roster: Roster, tell: Tell) -> dict[int, Student]:
    """Whose grade each person on the roster gets."""
    matches = Directory(roster.people).match([student.person for student in grades.students])
    claims: dict[int, list[Student]] = defaultdict(list)
    for student, rows in zip(grades.students, matches, strict=True):
        for row in rows:
            claims[row].append(student)
    unlisted, doubled = [], []
    for student, rows in zip(grades.students, matches, strict=True):
        if student.key in grades.totals and not rows:
            unlisted.append(student.key)
        elif any(len(claims[row]) > 1 for row in rows):
            doubled.append(student.key)
    tell("Left out, as no single row of the sheet is theirs", unlisted)
    tell("Left out, as they would fill the same row", doubled)
    return {
        row: first
        for row, (first, *others) in claims.items()
        if not others and first.key in grades.totals
    }


def _target(
    system: System, roster: Roster, grades: Grades, asked: str | None, tell: Tell
) -> Column:
    """The assignment's column: the one asked for, or that bears its name, or else a new one."""
    columns = grade_columns(system, roster)
    if system.name == "Moodle":
        return columns[0]
    # Blackboard starts each file's name with the assignment's title.
    sources = "\n".join(student.source for student in grades.students)
    titles = [
        c.title for c in columns if re.search(rf"(?m)^{re.escape(c.title)}_.+_attempt_", sources)
    ]
    names = [asked] if asked else titles or [grades.name, grades.title]
    if column := choose_column(columns, names):
        return column
    match columns:
        case [Column(at=int(at), most=grades.most) as only] if not asked:
            if not any(re.search(r"\d", roster.rows[rows[0]][at]) for rows in roster.places):
                tell("Filling the only column, which is empty and has this maximum", [only.header])
                return only
    headers = [column.header for column in columns]
    if asked and columns:
        raise UsageError(f"The sheet has no grade column `{asked}`. It has: {', '.join(headers)}.")
    column = new_column(system, asked or grades.title, grades.most)
    tell(f"Adding the column `{column.header}`. With --column you could fill one of these", headers)
    return column


def _factor(target: Column, grades: Grades, tell: Tell, *, scale: bool) -> float:
    if scale and not (target.most and grades.most):
        raise UsageError(f"The sheet gives no maximum for `{target.header}` to scale to.")
    if not target.most or abs(target.most - grades.most) < 0.005:
        return 1
    if scale:
        return target.most / grades.most
    tell(
        f"Points are written as they are, out of {number(grades.most)}. "
        "Add --scale to convert them to the column's maximum",
        [number(target.most)],
    )
    return 1
