"""Recognising each system's bulk download from its names, and telling whose files are whose."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from datetime import datetime

from msgspec import Struct

from autograder.errors import Unreadable
from autograder.intake.files import MB, File
from autograder.intake.people import Person


class Attempt(Struct, frozen=True, kw_only=True):
    """What one student or team handed in at one time."""

    people: tuple[Person, ...]
    source: str  # Its name in the download.
    files: tuple[File, ...]  # Under the student's own names for them.
    submitted_at: datetime | None = None
    serial: int = 0  # Grows with time, for a system that gives no times.
    late: bool = False


Matches = Sequence[tuple[re.Match[str], File]]

_CANVAS = re.compile(
    r"(?:(?P<late_anonymous>(?i:late)_)?anon_(?P<anonymous>[A-Za-z0-9]+)"
    r"|(?P<name>[^\sA-Z/.]*?)_(?P<late>(?i:late)_)?"
    r"(?!\d\d?_\d{3,}_\d{3,}_)(?P<id>[1-9]\d*))"  # The 1 of `team_1` is no id,
    r"_(?!20\d\d_\d\d_\d\d)"  # and nor is the date on Otter's export.
    r"(?:(?P<serial>[1-9]\d{2,17})_(?P<file>.+)|(?:text|link)\.html)"
)
_MOODLE = re.compile(r"(?P<name>[^/]*?)_(?P<id>\d+)_assignsubmission_[a-z]+_?/?(?P<file>.*)")
_BLACKBOARD = re.compile(
    r"(?P<owner>[^/]+?)_attempt_(?P<time>\d{4}(-\d\d){5})(?:\.txt|_(?P<file>.+))"
)
_BRIGHTSPACE = re.compile(
    r"(?P<id>\d+)-(?P<other_id>\d+) ?- (?P<name>[^/]{1,200}?) ?- "
    r"(?P<date>(?:(?! - )[^/]){1,30}?\d{4}),?\s"
    r"(?P<hour>\d{1,2})[:_.]?(?P<minute>\d\d)\s?(?P<half>(?i:[ap]\.?m\.?))?(?: ?\(\d+\))?"
    r"(?:/| - )(?P<file>.*)"
)


def _grouped(matches: Matches, *parts: str) -> Iterator[Matches]:
    groups = defaultdict(list)
    for match, file in matches:
        groups[match.group(*parts)].append((match, file))
    return iter(groups.values())


def _own_names(matches: Matches) -> tuple[File, ...]:
    return tuple(file.renamed(match["file"] or file.name) for match, file in matches)


def _source(matches: Matches) -> str:
    return matches[-1][1].name.partition("/")[0]


def parse_time(text: str) -> datetime | None:
    """A time as an LMS spells it in English, unless day and month could be confused."""
    from dateutil.parser import parse

    with suppress(ValueError, OverflowError):
        if re.match(r"\d{4}-|.*[A-Za-z]{3}.* \d{4}\b", text):
            time: datetime = parse(text)
            return time
    return None


def _canvas(matches: Matches) -> Iterator[Attempt]:
    groups = list(_grouped(matches, "id", "anonymous"))
    if any(len({match["name"] for match, _ in group}) > 1 for group in groups):
        return  # One number with two names is no user id.
    for group in groups:
        group = sorted(group, key=lambda pair: int(pair[0]["serial"] or 0))
        last = group[-1][0]
        ids = {"canvas": last["id"]} if last["id"] else {"anonymous": last["anonymous"]}
        yield Attempt(
            people=(Person(last["name"] or "", ids),),
            source=_source(group),
            files=_unnumbered(_own_names(group)),
            serial=int(last["serial"] or 0),
            late=bool(last["late"] or last["late_anonymous"]),
        )


def _unnumbered(files: Sequence[File]) -> tuple[File, ...]:
    """Canvas calls a second `utils.py` `utils-1.py`, where the notebook would not find it."""
    named = {file.name: file for file in files}
    for name, file in list(named.items()) if len(named) > 1 else ():
        original = re.sub(r"^([^.]*)-\d+\.", r"\1.", name)
        if original != name and not name.lower().endswith((".ipynb", ".zip")):
            # The number may be the student's own, so data keeps both names.
            if name.endswith(".py") and original not in named:
                del named[name]
            named.setdefault(original, file.renamed(original))
    return tuple(named.values())


def _moodle(matches: Matches) -> Iterator[Attempt]:
    for group in _grouped(matches, "id", "name"):
        person = Person(group[0][0]["name"], {"moodle": group[0][0]["id"]})
        yield Attempt(people=(person,), source=_source(group), files=_own_names(group))


def _blackboard(matches: Matches) -> Iterator[Attempt]:
    # Titles and usernames both hold underscores. A receipt shows where one ends.
    groups = [(group, _receipt(group)) for group in _grouped(matches, "owner", "time")]
    common = os.path.commonprefix([match["owner"] for match, _ in matches])  # noqa: RUF071
    title = common[: common.rfind("_") + 1]
    for group, (_, username, _) in groups:
        if username and (owner := group[0][0]["owner"]).endswith(f"_{username}"):
            title = owner.removesuffix(username)
            break
    names = {username: name for _, (name, username, _) in groups}
    for group, (_, _, originals) in groups:
        first = group[0][0]
        username = first["owner"].removeprefix(title)
        day, time = first["time"][:10], first["time"][11:].replace("-", ":")
        yield Attempt(
            # A group's attempt is filed under its name, and signed by one member.
            people=(Person(names.get(username, username), {"username": username}),),
            source=_source(group),
            files=tuple(
                file.renamed(originals.get(file.name, match["file"]))
                for match, file in group
                if match["file"]
            ),
            submitted_at=parse_time(f"{day} {time}"),
        )


def _receipt(group: Matches) -> tuple[str, str, dict[str, str]]:
    """The name and username on an attempt's receipt, and each file's name before mangling."""
    text = ""
    for match, file in group:
        with suppress(Unreadable):
            text = text if match["file"] else file.read(MB).decode("utf-8-sig", "replace")
    text = text.replace("\r", "")
    signed = re.match(r"[^:\n]*: *(.{0,200}) \((.{1,200})\) *$", text, re.MULTILINE)
    pairs = re.findall(
        r"(?m)^[ \t]*Original filename: (\w[^/\\\0\n]{0,99})\n\s*Filename: (.+)", text
    )
    originals = {stored: original for original, stored in pairs}
    return (signed[1], signed[2], originals) if signed else ("", "", originals)


def _brightspace(matches: Matches) -> Iterator[Attempt]:
    # One number is the assignment's, and so the same for everyone.
    is_swapped = len({m["id"] for m, _ in matches}) < len({m["other_id"] for m, _ in matches})
    id = "other_id" if is_swapped else "id"
    for group in _grouped(matches, id, "date", "hour", "minute", "half"):
        first = group[0][0]
        ids = {"brightspace": first[id]}
        before, _, name = first["name"].rpartition(" - ")
        if before and re.fullmatch(r"[a-z\d][\w.@-]*", before):
            ids["username"] = before
        elif before:
            name = before  # A group's, before that of the member who uploaded.
        elif login := re.fullmatch(r"([a-z\d][\w.@-]*\d\w*) (.+)", name):
            ids["username"], name = login.groups()
        time = f"{first['date']} {first['hour']}:{first['minute']} {first['half'] or ''}"
        yield Attempt(
            people=(Person(name, ids),),
            source=_source(group),
            files=_own_names(group),
            submitted_at=parse_time(time),
        )


_SYSTEMS: dict[str, tuple[re.Pattern[str], Callable[[Matches], Iterator[Attempt]]]] = {
    "Moodle": (_MOODLE, _moodle),
    "Blackboard": (_BLACKBOARD, _blackboard),
    "Brightspace": (_BRIGHTSPACE, _brightspace),
    "Canvas": (_CANVAS, _canvas),
}


class Download(Struct, frozen=True):
    """A recognised download. `strays` are the files in it that the system did not put there."""

    system: str
    attempts: list[Attempt]
    strays: list[File]


def recognise(files: Sequence[File]) -> Download | None:
    """The download that these files are, if at least half of the top level is named like one."""
    files = [file for file in files if file.name != "index.html"]
    tops = {file.name.partition("/")[0] for file in files}
    for system, (pattern, read) in _SYSTEMS.items():
        tried = [(pattern.fullmatch(file.name), file) for file in files]
        matches = [(match, file) for match, file in tried if match]
        strays = [file for match, file in tried if not match]
        is_mostly = 2 * len({file.name.partition("/")[0] for file in strays}) <= len(tops)
        if matches and is_mostly and (attempts := list(read(matches))):
            return Download(system, attempts, strays)
    return None
