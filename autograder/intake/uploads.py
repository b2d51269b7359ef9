"""The class to grade: one `Upload` for each student, matched against the roster."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from autograder.errors import UsageError
from autograder.intake.attempts import Upload, latest_of
from autograder.intake.downloads import Attempt, parse_time
from autograder.intake.layout import PLAIN, find_downloads
from autograder.intake.people import Directory, Person, squeeze
from autograder.intake.plain import plain_attempts
from autograder.intake.roster import Roster
from autograder.records import Outline
from autograder.text import clean

_MAX_KEY_BYTES = 180
_TOO_MANY_STRANGERS = 5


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
    found = [sender for system, some in attempts.items() for sender in _senders(system, some)]
    if not found:
        raise UsageError(f"There are no submissions in {', '.join(map(str, paths))}.")

    people = roster.people if roster else []
    found = _with_mended_files(found, people, notes)
    usual = systems[0] if systems else PLAIN
    matches = _match(found, people, usual) if roster else [[]] * len(found)
    named = sum(one.system != PLAIN and bool(one.person.name) for one in found)
    if roster and named >= _TOO_MANY_STRANGERS and not any(matches):
        # All on it would enter the gradebook as `missing`, and stay there.
        raise UsageError("Nobody in the download is on the roster. Is it this class's?")
    claims: dict[tuple[object, ...], list[Upload]] = defaultdict(list)
    for index, (sender, rows) in enumerate(zip(found, matches, strict=True)):
        if not rows:
            claims["stranger", index] += sender.uploads(sender.person, sender.person)
        for row in rows:
            assert roster
            # Plain files say nothing of time, so neither of two may replace the other.
            who = ("file", index, row) if sender.system == PLAIN else ("row", row)
            claims[who] += _on_roster(sender, roster, row, notes)

    latest = _with_unique_keys(
        [latest_of(rivals, outline, notes) for rivals in claims.values()], set()
    )
    strangers = [
        upload.student
        for who, upload in zip(claims, latest, strict=True)
        if roster and who[0] == "stranger"
    ]
    present = {row for rows in matches for row in rows}
    missing = [
        Upload(student=_key(usual, person), person=person)
        for row, person in enumerate(people)
        if row not in present
    ]
    return Uploads(
        uploads=sorted(latest, key=lambda upload: upload.student),
        missing=_with_unique_keys(missing, {upload.student.casefold() for upload in latest}),
        strangers=strangers,
        notes=notes,
    )


class _Sender(Struct, frozen=True):
    """A student or a group as a download names them, with all their attempts."""

    system: str
    person: Person
    attempts: list[Attempt]

    def uploads(
        self, named_after: Person, person: Person, *, is_group: bool = False
    ) -> list[Upload]:
        return [
            Upload(
                student=_key(self.system, named_after),
                person=person,
                team=attempt.source if is_group or len(attempt.people) > 1 else "",
                source=attempt.source,
                files=attempt.files,
                submitted_at=attempt.submitted_at,
                serial=attempt.serial,
                late=attempt.late,
            )
            for attempt in self.attempts
        ]


def _match(senders: Sequence[_Sender], people: Sequence[Person], system: str) -> list[list[int]]:
    """Each sender's rows. Work that came by email may be named after a missing student's key."""
    matches = Directory(people).match([sender.person for sender in senders])
    absent = set(range(len(people))).difference(*matches)
    by_key: dict[str, list[int]] = defaultdict(list)
    for row in absent:
        by_key[_key(system, people[row])].append(row)
    for at, sender in enumerate(senders):
        if not (matches[at] or sender.person.ids) and len(by_key[sender.person.name]) == 1:
            matches[at] = by_key[sender.person.name]
    return matches


def _on_roster(sender: _Sender, roster: Roster, row: int, notes: list[str]) -> list[Upload]:
    """A sender's attempts, as those of one person on the roster."""
    listed, name = roster.people[row], squeeze(sender.person.name)
    if sender.person.is_group_of(listed):
        uploads = sender.uploads(listed, listed, is_group=True)
    else:
        uploads = sender.uploads(sender.person, sender.person.as_on(listed))
        if sender.system == "Canvas" and sorted(name) != sorted(squeeze(listed.name or name)):
            notes.append(
                f"{uploads[0].source} is not named after {listed.name}. If it is a group's, "
                "only a roster with a `group_name` column gives the others their grade."
            )
    if sender.system != "Moodle":
        return uploads
    # Moodle's download has no times, but its worksheet does.
    time = parse_time(roster.cell(row, "submitted"))
    late = bool(re.search(r"\blate\b", roster.cell(row, "status")))
    return [replace(upload, submitted_at=time, late=late) for upload in uploads]


def _senders(system: str, attempts: Sequence[Attempt]) -> list[_Sender]:
    """Gather the attempts that bear one id. Those without any are never gathered."""
    senders: dict[object, _Sender] = {}
    for index, attempt in enumerate(attempts):
        for person in attempt.people:
            ids = person.ids
            id = ids.get("email", "").casefold() or next(iter(ids.values()), (index, person.name))
            # A Moodle group may have the number of a participant.
            who = (id, person.name) if system == "Moodle" else id
            senders.setdefault(who, _Sender(system, person, [])).attempts.append(attempt)
    return list(senders.values())


def _with_mended_files(
    senders: Sequence[_Sender], people: Sequence[Person], notes: list[str]
) -> list[_Sender]:
    """A plain file that bears the key of a student in a download stands in for their work."""
    plain = {one.person.name: one for one in senders if one.system == PLAIN}
    members = defaultdict(list)
    for person in (person for person in people if person.group):
        members[squeeze(person.group)].append(person)
    kept, used = [], set()
    for sender in senders:
        owners = sender.person, *members.get(squeeze(sender.person.name), ())
        keys = (_key(sender.system, owner) for owner in owners)
        if sender.system != PLAIN and (key := next(filter(plain.get, keys), "")):
            [mended] = plain[key].attempts
            notes.append(f"{mended.source} counts in place of what {key} handed in.")
            attempts = [replace(attempt, files=mended.files) for attempt in sender.attempts]
            sender = replace(sender, attempts=attempts)
            used.add(id(plain[key]))
        kept.append(sender)
    return [sender for sender in kept if id(sender) not in used]


def _key(system: str, person: Person) -> str:
    """The same from a download as from a roster, so an extension outlasts being `missing`."""
    ids = person.ids
    if id := ids.get(system.lower()):
        return f"{squeeze(person.name)}_{id}"
    if "anonymous" in ids:
        return f"anon_{ids['anonymous']}"
    kinds = ("email", "sid") if system == "Gradescope" else ("username", "sid", "email")
    return next((ids[kind] for kind in kinds if kind in ids), person.name)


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
        unique.append(upload if key == upload.student else replace(upload, student=key))
    return unique


def _safe(name: str) -> str:
    name = clean(name).encode()[:_MAX_KEY_BYTES].decode(errors="ignore")
    return re.sub(r'[\x00-\x1f/\\:*?"<>|]|^[. ]|[. ]$', "_", name) or "_"
