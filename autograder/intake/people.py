"""Who a student is, and finding them in a list without ever guessing."""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence

from msgspec import Struct

# The kinds of id, surest first: three systems' own, the student number, the login, the address.
ID_KINDS = ("canvas", "moodle", "brightspace", "sid", "username", "email")


class Person(Struct, frozen=True, omit_defaults=True):
    """What a download or a roster says of someone. Ids are text, so leading zeros stay."""

    name: str
    ids: dict[str, str] = {}  # noqa: RUF012 - By kind; msgspec copies it for each instance.
    group: str = ""


def squeeze(name: str) -> str:
    """A name's letters and digits, in lower case, much as Canvas writes it."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", name).casefold())


def _spellings(name: str) -> set[str]:
    last, comma, first = name.partition(",")
    return {squeeze(name), squeeze(first + last if comma else name)} - {""}


def _unpadded(id: str) -> str:
    return (id.lstrip("0") or "0") if id.isdecimal() else id.casefold()


class Directory:
    """An index of the people on a roster."""

    def __init__(self, people: Sequence[Person]) -> None:
        self.people = people
        self._rows: dict[tuple[str, str], set[int]] = defaultdict(set)
        for row, person in enumerate(people):
            for kind, id in person.ids.items():
                self._rows[kind, id.casefold()].add(row)
                self._rows[f"unpadded {kind}", _unpadded(id)].add(row)
            self._rows["mailbox", person.ids.get("email", "").casefold().partition("@")[0]].add(row)
            self._rows["group", squeeze(person.group)].add(row)
            for spelling in _spellings(person.name):
                self._rows["name", spelling].add(row)

    def members(self, group: str) -> list[int]:
        """The rows of everyone in the group of that name."""
        return sorted(self._find("group", squeeze(group)))

    def match(self, people: Sequence[Person]) -> list[int | None]:
        """Each person's row, or `None` where there is none or any doubt.

        A name counts only where no id can be compared, and only if it is unique on both sides.
        """
        rows = [self._by_id(person) for person in people]
        by_name = [set() if row else self._by_name(p) for p, row in zip(people, rows, strict=True)]
        claims: dict[int, int] = defaultdict(int)
        for claimed in (*rows, *by_name):
            for row in claimed:
                claims[row] += 1
        found: list[int | None] = []
        for sure, named in zip(rows, by_name, strict=True):
            fits = sure or named
            is_clear = len(fits) == 1 and (sure or claims[min(fits)] == 1)
            found.append(min(fits) if is_clear else None)
        return found

    def _find(self, kind: str, value: str) -> set[int]:
        return self._rows.get((kind, value), set()) if value else set()

    def _by_id(self, person: Person) -> set[int]:
        # A plain file's name may be any id that a student knows.
        ids: Iterable[tuple[str, str]] = person.ids.items()
        if not ids:
            ids = [(kind, person.name) for kind in ("sid", "username", "email", "mailbox")]
            ids += [("canvas", person.name)]
            exact = set().union(*(self._find(kind, id.casefold()) for kind, id in ids))
            return exact or self._find("unpadded sid", _unpadded(person.name))
        for kind in ID_KINDS:
            id = person.ids.get(kind, "")
            # A spreadsheet strips the zeros from 000123.
            rows = self._find(kind, id.casefold()) or self._find(f"unpadded {kind}", _unpadded(id))
            if len(rows) == 1 and not self._contradicts(
                person, min(rows), ID_KINDS[: ID_KINDS.index(kind)]
            ):
                return rows
        return set()

    def _contradicts(self, person: Person, row: int, kinds: Iterable[str]) -> bool:
        """Whether both have an id of one of these kinds, given that none of those matched."""
        return any(kind in person.ids and kind in self.people[row].ids for kind in kinds)

    def _by_name(self, person: Person) -> set[int]:
        rows = set().union(*(self._find("name", name) for name in _spellings(person.name)))
        return {row for row in rows if not self._contradicts(person, row, ID_KINDS)}
