"""Who a student is, and finding them in a list without ever guessing."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence

from msgspec import Struct

# The kinds of id, surest first: three systems' own, the student number, the login, the address.
ID_KINDS = ("canvas", "moodle", "brightspace", "sid", "username", "email")
_WITHOUT_ACCENTS = dict.fromkeys(range(0x300, 0x370)) | str.maketrans("đłø\u0131", "dloi")


class Person(Struct, frozen=True, omit_defaults=True):
    """What a download or a roster says of someone. Ids are text, so leading zeros stay."""

    name: str = ""
    ids: dict[str, str] = {}  # By kind.
    group: str = ""

    def is_group_of(self, listed: Person) -> bool:
        """A download names a group where it would name a student."""
        return bool(listed.group) and squeeze(self.name) == squeeze(listed.group)

    def as_on(self, listed: Person) -> Person:
        """This person completed by their entry on a roster, or this group's member."""
        if self.is_group_of(listed):
            return listed
        return Person(listed.name or self.name, listed.ids | self.ids, listed.group)


def squeeze(name: str) -> str:
    """A name's letters and digits, in lower case, much as Canvas writes it."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", name).casefold())


def spellings(name: str) -> set[str]:
    """A name squeezed, in both orders if it has a comma."""
    last, _, first = name.partition(",")
    return {squeeze(name), squeeze(first + last)}


def unaccented(name: str) -> str:
    return unicodedata.normalize("NFD", name.casefold()).translate(_WITHOUT_ACCENTS)


def _unpadded(id: str) -> str:
    return (id.lstrip("0") or "0") if id.isdecimal() else ""


class Directory:
    """An index of the people on a roster."""

    def __init__(self, people: Sequence[Person]) -> None:
        self.people = people
        self._rows: dict[tuple[str, str], list[int]] = defaultdict(list)
        for row, person in enumerate(people):
            first, _, last = person.name.rpartition(" ")
            keys = [
                *((kind, id.casefold()) for kind, id in person.ids.items()),
                *(("name", spelling) for spelling in spellings(person.name)),
                *(("bare name", spelling) for spelling in spellings(unaccented(person.name))),
                ("surname first", squeeze(last + first)),
                ("mailbox", person.ids.get("email", "").casefold().partition("@")[0]),
                ("group", squeeze(person.group)),
            ]
            for key in keys:
                self._rows[key].append(row)

    def match(self, people: Sequence[Person]) -> list[list[int]]:
        """The rows that each stands for: their own, a group's members, or none if in any doubt.

        A name counts only where no id can be compared, and only if it is unique on both sides.
        """
        sure = [self._members(person) or self._by_id(person) for person in people]
        named = [set() if rows else self._by_name(p) for p, rows in zip(people, sure, strict=True)]
        claims = Counter(row for rows in (*sure, *named) for row in rows)
        return [
            sorted(rows or (namesakes if sum(claims[row] for row in namesakes) == 1 else ()))
            for rows, namesakes in zip(sure, named, strict=True)
        ]

    def _find(self, kind: str, value: str) -> set[int]:
        return set(self._rows.get((kind, value.casefold()), ())) if value else set()

    def _members(self, person: Person) -> set[int]:
        return set() if person.group else self._find("group", squeeze(person.name))

    def _by_id(self, person: Person) -> set[int]:
        if not person.ids:  # A plain file, whose name may be any id that a student knows.
            kinds = ("sid", "username", "email", "mailbox", "canvas")
            rows = set().union(*(self._find(kind, person.name) for kind in kinds))
            rows = rows or self._find("sid", _unpadded(person.name))
            return rows if len(rows) == 1 else set()
        for rank, kind in enumerate(ID_KINDS):
            id = person.ids.get(kind, "")
            # A spreadsheet strips the zeros from 000123.
            rows = self._find(kind, id) or self._find(kind, _unpadded(id))
            if len(rows) == 1 and not self._differ(person, min(rows), ID_KINDS[:rank]):
                listed = self.people[min(rows)]
                # Moodle numbers groups and participants separately, so the numbers collide.
                if (
                    kind != "moodle"
                    or not listed.group
                    or squeeze(listed.name) in squeeze(person.name)
                ):
                    return rows
        return set()

    def _by_name(self, person: Person) -> set[int]:
        rows = set().union(*(self._find("name", name) for name in spellings(person.name)))
        bare = spellings(unaccented(person.name))
        rows = rows or set().union(*(self._find("bare name", name) for name in bare))
        if "canvas" in person.ids:
            rows |= self._find("surname first", squeeze(person.name))
        return {row for row in rows if not self._differ(person, row, ID_KINDS)}

    def _differ(self, person: Person, row: int, kinds: Sequence[str]) -> bool:
        ours, theirs = person.ids, self.people[row].ids
        return any(
            theirs[kind].casefold() not in (ours[kind].casefold(), _unpadded(ours[kind]))
            for kind in kinds
            if kind in ours and kind in theirs
        )
