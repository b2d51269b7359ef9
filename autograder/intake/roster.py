"""Reading a roster or gradebook sheet, as an LMS wrote it or as a spreadsheet saved it."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

from msgspec import Struct

from autograder.errors import UsageError
from autograder.intake.files import MB
from autograder.intake.people import ID_KINDS, Person, squeeze

MAX_ROSTER_BYTES = 32 * MB
MAX_TITLE_ROWS = 30

# What each column holds, by its squeezed header. Of several, the earlier spelling wins.
_HEADERS = {
    "canvas": "canvasuserid canvasid",
    "moodle": "identifier",
    "brightspace": "brightspaceid d2lid",
    "sid": "sisuserid sid orgdefinedid studentid studentnumber studentno idnumber userid id "
    "matrikelnummer",
    "username": "sisloginid username loginid login netid benutzername",
    "email": "email emailaddress emailadresse mail",
    "name": "student fullname name studentname",
    "first": "firstname givenname first vorname",
    "last": "lastname surname familyname last nachname",
    "group": "group groupname team gruppe groupe grupo",
    "role": "role",
    "section": "section",
    "end": "endoflineindicator",
    "status": "status",
    "submitted": "lastmodifiedsubmission",
    "grade": "grade",
    "maximum": "maximumgrade",
    "changeable": "gradecanbechanged",
}
_IDENTIFYING = {*ID_KINDS, "name", "first", "last"}
_STAFF = re.compile(r"instructor|ta|reader|teacher|teachingassistant|grader|observer|designer")
_PARTICIPANT = re.compile(r"([^\W\d][^\d@,]*)(\d+)")
_NUMBER = re.compile(r"\d+([.,]\d+)?")
_ROUNDED = re.compile(r"\d([.,]\d+)?E\+\d+", re.IGNORECASE)


class Roster(Struct, frozen=True, kw_only=True):
    """A sheet of students. `export` fills it in, so its cells are kept."""

    header: list[str]
    rows: list[list[str]]  # All below the header, each at least as long as it.
    columns: dict[str, int]  # By the keys of `_HEADERS`.
    people: list[Person]
    places: list[list[int]]  # Each person's rows: someone in two sections may have two.

    def cell(self, person: int, column: str) -> str:
        """What a column says of a person, or nothing if there is no such column."""
        row = self.rows[self.places[person][0]]
        return row[self.columns[column]] if column in self.columns else ""


def read_roster(path: Path) -> Roster:
    """Read a CSV file with a header, or raise `UsageError` with the cause."""
    header, rows, columns = _read_table(path)
    places: dict[object, tuple[Person, list[int]]] = {}
    for place, row in enumerate(rows):
        cells = {column: " ".join(row[at].split()) for column, at in columns.items()}
        person = _person(cells)
        if not person.ids and (rounded := next(filter(_ROUNDED.fullmatch, cells.values()), "")):
            raise UsageError(
                f"{path}: a spreadsheet has rounded an id to {rounded}. Download the file again."
            )
        if row != header and _is_student(person, cells, row):
            identity = (person.name, *person.ids.items()) if person.ids else place
            places.setdefault(identity, (person, []))[1].append(place)
    if not places:
        raise UsageError(f"{path} lists no students.")
    return Roster(
        header=header,
        rows=rows,
        columns=columns,
        people=[person for person, _ in places.values()],
        places=[found for _, found in places.values()],
    )


def _read_table(path: Path) -> tuple[list[str], list[list[str]], dict[str, int]]:
    """The header is the row, under any separator, that says most about who a student is."""
    text = _read_text(path)
    best: tuple[int, str, int, dict[str, int]] = (0, ",", 0, {})
    for separator in ",;\t|":
        with suppress(csv.Error):
            top = list(islice(_rows(text, separator), MAX_TITLE_ROWS + 5))
            for at, row in enumerate(top[: MAX_TITLE_ROWS + 1]):
                columns = _columns(row, top[at + 1 :])
                if (score := len(_IDENTIFYING & columns.keys())) > best[0]:
                    best = score, separator, at, columns
    _, separator, at, columns = best
    if not columns:
        raise UsageError(
            f"{path} has no header that names a column of names or ids, such as `Name`, "
            "`Student ID`, `Username` or `Email`. Give the LMS's own gradebook or roster CSV."
        )
    try:
        header, *rows = islice(_rows(text, separator, strict=True), at, None)
    except csv.Error as error:
        raise UsageError(f"{path} is not valid CSV: {error}. Is a quote left open?") from None
    while not header[-1].strip():
        header.pop()
    if len(header) * len(rows) > MAX_ROSTER_BYTES:
        raise UsageError(f"{path} has more than the limit of {MAX_ROSTER_BYTES:,} cells.")
    width = len(header)
    return header, [row[:width] + [""] * (width - len(row)) for row in rows], columns


def _read_text(path: Path) -> str:
    from bs4 import UnicodeDammit

    try:
        with path.open("rb") as file:
            content = file.read(MAX_ROSTER_BYTES + 1)
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}.") from None
    if len(content) > MAX_ROSTER_BYTES:
        raise UsageError(f"{path} is larger than the limit of {MAX_ROSTER_BYTES // MB} MB.")
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise UsageError(f"{path} is a workbook or a zip. Save the sheet as CSV.")
    return UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""


def _rows(text: str, separator: str, *, strict: bool = False) -> Iterator[list[str]]:
    rows = csv.reader(
        io.StringIO(text, newline=""), delimiter=separator, strict=strict, skipinitialspace=True
    )
    return (row for row in rows if "".join(row).strip())


def _columns(header: Sequence[str], below: Sequence[Sequence[str]]) -> dict[str, int]:
    where = {squeeze(title): at for at, title in reversed(list(enumerate(header)))}
    columns = {
        column: found[0]
        for column, spellings in _HEADERS.items()
        if (found := [where[spelling] for spelling in spellings.split() if spelling in where])
    }
    is_canvas = where.keys() & {"sisuserid", "sisloginid"} or (
        "section" in where and where.keys() & {"student", "lastname"}
    )
    if is_canvas and "id" in where:
        columns = {name: at for name, at in columns.items() if at != where["id"]}
        columns["canvas"] = where["id"]
    elif "moodle" in columns and "grade" not in columns:
        columns.setdefault("sid", columns.pop("moodle"))
    elif "moodle" not in columns and (translated := _translated_worksheet(header, below)):
        columns = {name: at for name, at in columns.items() if at > 1} | translated
    return columns


def _translated_worksheet(header: Sequence[str], below: Sequence[Sequence[str]]) -> dict[str, int]:
    """Moodle translates its headers and the word before each number, but keeps the layout."""
    rows = [row for row in below if len(row) == len(header) > 7]
    numbered = [_PARTICIPANT.fullmatch(row[0].strip()) for row in rows]
    words = {match and match[1].strip() for match in numbered}
    if len(words) != 1 or len(words.pop() or "") < 3 or _PARTICIPANT.fullmatch(header[0]):
        return {}
    if sum(bool(re.search(r"[(\uff08]", title)) for title in header) < 2:
        return {}  # It lacks the two `Last modified (...)`.
    for at in range(len(header) - 3, 2, -1):
        if len({row[at] for row in rows}) == 1 and _NUMBER.fullmatch(rows[0][at].strip()):
            return {"moodle": 0, "name": 1, "grade": at - 1, "maximum": at}
    return {}


def _person(cells: dict[str, str]) -> Person:
    ids = {}
    for kind in ID_KINDS:
        # Brightspace writes #123; spreadsheets and their users write ="123", '123 and 123.0.
        id = re.sub(r"""^[#'="]+|"$|(?<=\d)[.,]0{1,2}$""", "", cells.get(kind, ""))
        if kind == "moodle":
            id = re.sub(r"^\D+", "", id)
        if squeeze(id) and id.upper() != "N/A" and not _ROUNDED.fullmatch(id):
            ids[kind] = id
    parts = [cells.get("first", ""), cells.get("last", "")]
    joined = ", ".join(reversed(parts)) if "canvas" in cells else " ".join(parts)
    return Person(cells.get("name") or joined.strip(", "), ids, cells.get("group", ""))


def _is_student(person: Person, cells: dict[str, str], row: Sequence[str]) -> bool:
    if _STAFF.fullmatch(squeeze(cells.get("role", ""))):
        return False
    if "canvas" in cells:  # Its sheet has rows of settings, and a pretend student.
        is_pretend = squeeze(person.name) in ("studenttest", "teststudent")
        return bool(person.ids) and not (is_pretend and "sid" not in person.ids)
    is_footnote = len(row) > 2 and sum(bool(cell.strip()) for cell in row) == 1
    return bool(person.ids or person.name) and not is_footnote
