"""The class to grade: one `Upload` for each student, matched against the roster."""

from __future__ import annotations

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from datetime import datetime
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from autograder.errors import UsageError
from autograder.intake.downloads import Attempt, parse_time
from autograder.intake.files import MAX_FILES, MAX_TOTAL_BYTES, WORK, File, clean
from autograder.intake.layout import PLAIN, find_downloads, plain_attempts
from autograder.intake.people import Directory, Person, squeeze
from autograder.intake.roster import Roster
from autograder.intake.submission import read_files
from autograder.records import Outline, Submission

_MAX_KEY_BYTES = 180


class Upload(Struct, frozen=True, kw_only=True):
    """One student's files, not yet read. The members of a team have one each."""

    student: str  # Unique whatever the letter case, and safe as a folder name.
    person: Person
    team: str = ""
    source: str = ""  # Where the files are in the download, for staff.
    files: tuple[File, ...] = ()
    submitted_at: datetime | None = None  # Without a zone if the LMS gives none.
    late: bool = False

    def read(self, outline: Outline) -> Submission:
        """Raises `Unreadable` with the cause."""
        return read_files(self.files, outline)

    def digest(self) -> str:
        """Changes whenever the files do. Nothing is parsed or inflated."""
        digest = hashlib.sha256()
        room = MAX_TOTAL_BYTES
        for file in self.files[: MAX_FILES + 1]:
            digest.update(repr((file.name, file.size, file.refusal, file.stamp(room))).encode())
            room -= file.size if file.size <= room else 0
        return digest.hexdigest()


class Uploads(Struct, frozen=True):
    """A class. `strangers` are the keys of the uploads that match nobody on the roster."""

    uploads: list[Upload]
    missing: list[Upload]
    strangers: list[str]
    notes: list[str]  # For the TA.


def find_uploads(
    paths: Sequence[Path],
    outline: Outline,
    roster: Roster | None = None,
    *,
    ignore: Collection[Path] = (),
) -> Uploads:
    """Find each student's latest work among files, folders and LMS downloads."""
    notes: list[str] = []
    attempts: dict[str, list[Attempt]] = defaultdict(list)
    for download in find_downloads(paths, outline, ignore, notes):
        attempts[download.system] += download.attempts
        attempts[PLAIN] += plain_attempts(download.strays, notes)
    systems = [system for system in attempts if system != PLAIN]
    notes[:0] = [f"Recognised a {system} download." for system in systems]
    found = [pair for system, some in attempts.items() for pair in _by_student(system, some)]
    if not found:
        raise UsageError(f"There are no submissions in {', '.join(map(str, paths))}.")

    people = roster.people if roster else []
    matches = Directory(people).match([person for _, person, _ in found])
    claimed: dict[object, list[tuple[Upload, Attempt]]] = defaultdict(list)
    unknown: set[object] = set()
    for index, ((system, person, own), rows) in enumerate(zip(found, matches, strict=True)):
        for row in rows or [None]:
            is_group = len(rows) > 1 or (row is not None and _is_group(person, people[row]))
            known = (
                person if row is None else people[row] if is_group else person.as_on(people[row])
            )
            key = _key(system, known if is_group else person)
            # Plain files say nothing of time, so neither of two may replace the other.
            identity = (index, row) if row is None or system == PLAIN else row
            unknown |= {identity} if roster and row is None else set()
            for attempt in own:
                team = attempt.source if len(rows) > 1 or len(attempt.people) > 1 else ""
                upload = Upload(
                    student=key,
                    person=known,
                    team=team,
                    source=attempt.source,
                    files=attempt.files,
                    submitted_at=attempt.submitted_at,
                    late=attempt.late,
                )
                if roster and row is not None and system == "Moodle":
                    upload = _timed_by_worksheet(upload, roster, row)
                claimed[identity].append((upload, attempt))
            if system == "Canvas" and not is_group and squeeze(known.name) != squeeze(person.name):
                if row is not None and "canvas" in people[row].ids:
                    notes.append(
                        f"{own[0].source} is not named after {known.name}. If it is a group's, "
                        "only a roster with a `group_name` column gives the others their grade."
                    )

    present = {row for rows in matches for row in rows}
    missing = [
        Upload(student=_key(systems[0] if systems else PLAIN, person), person=person)
        for row, person in enumerate(people)
        if row not in present
    ]
    latest = [_latest(rivals, notes) for rivals in claimed.values()]
    uploads = _with_unique_keys(latest, taken=set())
    return Uploads(
        uploads=sorted(uploads, key=lambda upload: upload.student),
        missing=_with_unique_keys(missing, taken={one.student.casefold() for one in uploads}),
        strangers=[
            one.student for who, one in zip(claimed, uploads, strict=True) if who in unknown
        ],
        notes=notes,
    )


def _is_group(person: Person, listed: Person) -> bool:
    return bool(listed.group) and squeeze(person.name) == squeeze(listed.group)


def _by_student(
    system: str, attempts: Sequence[Attempt]
) -> Iterator[tuple[str, Person, list[Attempt]]]:
    """Gather the attempts that bear one id. Those without any are never gathered."""
    students: dict[object, tuple[str, Person, list[Attempt]]] = {}
    for index, attempt in enumerate(attempts):
        for person in attempt.people:
            ids = person.ids
            id = ids.get("email", "").casefold() or next(iter(ids.values()), (index, person.name))
            # A Moodle group may have the number of a participant.
            who = (id, person.name) if system == "Moodle" else id
            students.setdefault(who, (system, person, []))[2].append(attempt)
    return iter(students.values())


def _key(system: str, person: Person) -> str:
    """The same from a download as from a roster, so an extension outlasts being `missing`."""
    ids = person.ids
    if id := ids.get(system.lower()):
        return f"{squeeze(person.name)}_{id}"
    if "anonymous" in ids:
        return f"anon_{ids['anonymous']}"
    kinds = ("email", "sid") if system == "Gradescope" else ("username", "sid", "email")
    return next((ids[kind] for kind in kinds if kind in ids), person.name)


def _timed_by_worksheet(upload: Upload, roster: Roster, row: int) -> Upload:
    """Moodle's download has no times, but its worksheet does."""
    return replace(
        upload,
        submitted_at=parse_time(roster.cell(row, "submitted")),
        late=bool(re.search(r"\blate\b", roster.cell(row, "status"))),
    )


def _latest(rivals: Sequence[tuple[Upload, Attempt]], notes: list[str]) -> Upload:
    """The last attempt with any work in it. Of equals, the one from the later argument."""
    if len(rivals) == 1:
        return rivals[0][0]
    ordered = sorted(rivals, key=lambda pair: _when(pair[1]))
    uploads = [upload for upload, _ in ordered]
    working = [one for one in uploads if any(WORK.search(file.name) for file in one.files)]
    chosen = (working or uploads)[-1]
    if chosen is not uploads[-1]:
        notes.append(f"{uploads[-1].source} has no notebook, so {chosen.source} counts.")
    elif _when(ordered[-1][1]) == _when(ordered[-2][1]) and chosen.source != uploads[-2].source:
        notes.append(
            f"Cannot tell if {uploads[-2].source} is later than {chosen.source}, which counts."
        )
    return chosen


def _when(attempt: Attempt) -> tuple[float, int]:
    return attempt.submitted_at.timestamp() if attempt.submitted_at else 0, attempt.serial


def _with_unique_keys(uploads: Sequence[Upload], taken: set[str]) -> list[Upload]:
    """No namesake keeps the bare name, or a newcomer could inherit another's marks."""
    counts = Counter(_safe(upload.student).casefold() for upload in uploads)
    taken = taken | {key for key, count in counts.items() if count > 1}
    reserved = set(counts)
    unique = []
    for upload in uploads:
        key = _safe(upload.student)
        if key.casefold() in taken:
            key = stem = _safe(f"{upload.student} ({upload.source or 'roster'})")
            number = 1
            while key.casefold() in taken or key.casefold() in reserved:
                number += 1
                key = f"{stem} {number}"
        taken.add(key.casefold())
        unique.append(replace(upload, student=key))
    return unique


def _safe(name: str) -> str:
    name = clean(name).encode()[:_MAX_KEY_BYTES].decode(errors="ignore")
    return re.sub(r'[\x00-\x1f/\\:*?"<>|]|^[. ]|[. ]$', "_", name) or "_"
