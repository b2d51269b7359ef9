"""Each LMS's grade sheet: the TA's own, or one made from the ids we know, and its grade column."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from msgspec import Struct

from autograder.errors import UsageError
from autograder.gradebook.sheet import number
from autograder.intake.people import Person, squeeze
from autograder.intake.roster import Roster


class System(Struct, frozen=True, kw_only=True):
    """How one LMS wants its sheet."""

    name: str
    download: str  # What the TA should give as `--roster`.
    keys: tuple[str, ...]  # The kinds of id that it imports by.
    graded: str  # A pattern for a grade column's header, with its `title` and perhaps `most`.
    new_column: str  # The header that makes a new one.
    identify: Callable[[Person], dict[str, str]]  # A student's cells in a sheet of our own.


SYSTEMS = {
    "canvas": System(
        name="Canvas",
        download="gradebook export",
        keys=("canvas", "sid", "username"),
        graded=r"(?P<title>.+?)\s*\(\d+\)",
        new_column="{title}",
        identify=lambda person: {
            "Student": person.name,
            "ID": person.ids.get("canvas", ""),
            "SIS User ID": person.ids.get("sid", ""),
            "SIS Login ID": person.ids.get("username", ""),
            "Section": "",
        },
    ),
    "moodle": System(
        name="Moodle",
        download="grading worksheet",
        keys=("moodle",),
        graded="",
        new_column="Grade",
        identify=lambda person: {
            "Identifier": f"Participant {person.ids.get('moodle')}",
            "Full name": person.name,
            "Last modified (grade)": "-",
        },
    ),
    "blackboard": System(
        name="Blackboard",
        download="Grade Center download",
        keys=("username",),
        graded=r"(?P<title>.+?)\s*(\[[^:\]]*: \D*(?P<most>[\d.,]+)[^\]]*\]\s*(\|\d+)?|\|\d+)",
        new_column="{title} [Total Pts: {most} Score]",
        identify=lambda person: {"Username": person.ids.get("username", "")},
    ),
    "brightspace": System(
        name="Brightspace",
        download="grades export",
        keys=("sid", "username"),
        graded=r"(?i)(?P<title>.+?) Points Grade\s*(<.*?MaxPoints:(?P<most>[\d.,]+).*>|<.*>)?",
        new_column="{title} Points Grade",
        identify=lambda person: {
            "OrgDefinedId": person.ids.get("sid", ""),
            "Username": person.ids.get("username", ""),
        },
    ),
}

_CANVAS_ORDER = (
    *("Student", "LastName", "FirstName", "ID", "SIS User ID", "SIS Login ID"),
    *("Integration ID", "Root Account", "Section"),
)
_NUMBERING = re.compile(r"(hw|homework|assignment|lab|project|ps|pset|problem|set|week|the)?\d*")


class Column(Struct, frozen=True):
    """A grade column. `at` is `None` for one that the sheet lacks."""

    header: str
    title: str
    at: int | None
    most: float | None


def identity_columns(system: System, roster: Roster) -> dict[int, str]:
    """The place and header of each column that names a student; none if the LMS would refuse."""
    is_foreign = "canvas" in roster.columns and system.name != "Canvas"
    if is_foreign or not roster.columns.keys() & system.keys:
        return {}
    if system.name != "Canvas":
        names = ("moodle", "sid", "username", "email", "name", "first", "last")
        places = sorted(at for name, at in roster.columns.items() if name in names)
        return {at: roster.header[at].strip() for at in places}
    where = {squeeze(header): at for at, header in enumerate(roster.header)}
    found = {where[squeeze(name)]: name for name in _CANVAS_ORDER if squeeze(name) in where}
    is_named = where.keys() & {"student", "lastname"}
    return found if is_named and where.keys() >= {"id", "section"} else {}


def grade_columns(system: System, roster: Roster) -> list[Column]:
    """The sheet's columns that take a grade."""
    if not system.graded:
        at = roster.columns["grade"]
        return [Column(roster.header[at], "", at, _points(roster.cell(0, "maximum")))]
    possible = next((row for row in roster.rows if "pointspossible" in map(squeeze, row)), None)
    columns = []
    for at, header in enumerate(roster.header):
        found = re.fullmatch(system.graded, header.strip())
        most = possible[at] if possible else found and found.groupdict().get("most")
        if found or _points(most) is not None:
            columns.append(Column(header, found["title"] if found else header, at, _points(most)))
    return columns


def _points(text: str | None) -> float | None:
    """The last point or comma is the decimal mark, as in Canvas."""
    found = re.fullmatch(r"([\d.,]+?)(?:[.,](\d{1,2}))?", (text or "").strip())
    return float(f"0{squeeze(found[1])}.{found[2] or 0}") if found else None


def choose_column(columns: Sequence[Column], names: Sequence[str]) -> Column | None:
    """The column that bears one of these names, alone or after the likes of `HW 2:`."""
    wanted = set(map(squeeze, names)) - {""}
    for fits in (
        [one for one in columns if wanted & {squeeze(one.title), squeeze(one.header)}],
        [one for one in columns if _bare(one.title) in map(_bare, names)],
    ):
        if len(fits) > 1:
            headers = ", ".join(f"`{column.header}`" for column in fits)
            raise UsageError(f"Several columns fit: {headers}. Choose one with --column.")
        if fits:
            return fits[0]
    return None


def _bare(title: str) -> str:
    words = re.findall(r"[^\W_]+", title.casefold())
    return "".join(word for word in words if not _NUMBERING.fullmatch(word)) or squeeze(title)


def new_column(system: System, title: str, most: float) -> Column:
    """A column that the LMS will offer to add."""
    return Column(system.new_column.format(title=title, most=number(most)), title, None, most)
