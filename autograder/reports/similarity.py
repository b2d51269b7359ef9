"""Finds submissions whose code is unusually alike: leads for a person, never a verdict.

Each line is reduced to its shape, which renaming, spacing and comments do not change. Shapes in the
starter code or in much of the class are dropped. The rarest of the rest suggest a few partners for
each student, so the work is linear, and RapidFuzz aligns each such pair token by token.
"""

from __future__ import annotations

import keyword
import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import lru_cache

from msgspec import Struct

MAX_CHARACTERS = 100_000  # Of one submission; the rest is not compared.
MAX_TOKENS = 10_000
MIN_RUN = 12  # Shorter runs of equal tokens are chance.
MIN_TOKENS = 60  # Two people can write about four unusual lines alike.
MIN_SHARE = 0.7
LONG_RUN, LONG_TOKENS = 50, 120  # This much in runs this long is a lead, however unlike the rest.

_PROSE = re.compile(
    r"""#.*|'''[\s\S]*?(?:'''|\Z)|\"\"\"[\s\S]*?(?:\"\"\"|\Z)"""
    r"""|'(?:\\.|[^'\\\n])*'?|"(?:\\.|[^"\\\n])*"?"""
)
_TOKEN = re.compile(r"self\.\w+|\.?\w+|\S")
_DEFINITION = re.compile(r"(?:def|class) +(\w+)")
_KEPT = {*keyword.kwlist, "abs", "enumerate", "float", "int", "len", "range", "sorted", "zip"}


class Line(Struct, frozen=True):
    number: int  # From 0, in the submission's code.
    definition: str  # The function or class that it is in.
    shape: str


class Pair(Struct, frozen=True):
    """Two alike submissions."""

    students: tuple[str, str]
    passages: list[tuple[set[int], set[int]]]  # Each one's lines, by function, longest first.
    tokens: int
    share: float  # Of the shorter one's uncommon code.


def find_similar(students: Collection[str], code: Callable[[str], str], starter: str) -> list[Pair]:
    """Each student's closest match if it is close enough, the strongest first."""
    if len(students) < 2:
        return []
    given = {line.shape for line in _lines(starter)}
    many = max(2, min(4, len(students) // 2), len(students) // 10)
    uses: Counter[str] = Counter()
    for student in students:  # Reading twice spares us holding every line of the class.
        uses.update({line.shape for line in _lines(code(student))} - given)
    uncommon = {
        student: own
        for student in students
        if (own := [line for line in _lines(code(student)) if 0 < uses[line.shape] <= many])
    }
    authors = defaultdict(list)
    for student, own in uncommon.items():
        for shape in dict.fromkeys(line.shape for line in own):
            authors[shape].append(student)
    pairs: dict[tuple[str, str], Pair] = {}
    for student, own in uncommon.items():
        partners = _partners(student, [authors[line.shape] for line in own])
        matches = (_compare(min(student, p), max(student, p), uncommon) for p in partners)
        if best := max(filter(None, matches), key=_strength, default=None):
            pairs[best.students] = best
    return sorted(pairs.values(), key=_strength, reverse=True)


def _strength(pair: Pair) -> float:
    return pair.tokens * pair.share


def _lines(source: str) -> list[Line]:
    """The lines with code on them, by definition, so that moving a function hides nothing."""
    bare = _PROSE.sub(lambda prose: "\n" * prose[0].count("\n"), source[:MAX_CHARACTERS])
    lines, name, size = [], "", 0
    for number, text in enumerate(bare.split("\n")):
        if shape := _shape(text):
            if text[0].isalpha():
                name = definition[1] if (definition := _DEFINITION.match(text)) else ""
            if (size := size + len(shape)) > MAX_TOKENS:
                break
            lines.append(Line(number, name, shape))
    return sorted(lines, key=lambda line: line.definition)


@lru_cache(maxsize=4096)  # A class repeats most of its lines.
def _shape(line: str) -> str:
    """A character for each token, even of code that does not parse."""
    return "".join(map(_symbol, _TOKEN.findall(line)))


@lru_cache(maxsize=4096)
def _symbol(token: str) -> str:
    renamable = token.startswith("self.") or (token.isidentifier() and token not in _KEPT)
    return "\0" if renamable else chr(1 + zlib.crc32(token.encode(errors="replace")) % 50_000)


def _partners(student: str, authors_by_line: list[list[str]]) -> Iterator[str]:
    """The few who share most of this student's rarest lines."""
    shared = sorted((authors for authors in authors_by_line if len(authors) > 1), key=len)
    votes = Counter(other for authors in shared[:20] for other in authors[:10] if other != student)
    return (other for other, count in votes.most_common(2) if count > 1)


def _compare(first: str, second: str, uncommon: Mapping[str, list[Line]]) -> Pair | None:
    from rapidfuzz.distance import Levenshtein

    left, right = ("".join(line.shape for line in uncommon[s]) for s in (first, second))
    runs = [r for r in Levenshtein.opcodes(left, right).as_matching_blocks() if r.size >= MIN_RUN]
    tokens = sum(run.size for run in runs)
    share = tokens / min(len(left), len(right))
    verbatim = sum(run.size for run in runs if run.size >= LONG_RUN)
    if verbatim < LONG_TOKENS and (tokens < MIN_TOKENS or share < MIN_SHARE):
        return None
    here, there = ([line for line in uncommon[s] for _ in line.shape] for s in (first, second))
    passages: dict[str, tuple[set[int], set[int]]] = defaultdict(lambda: (set(), set()))
    for run in runs:
        for offset in range(run.size):
            line = here[run.a + offset]
            passages[line.definition][0].add(line.number)
            passages[line.definition][1].add(there[run.b + offset].number)
    return Pair((first, second), sorted(passages.values(), key=lambda p: -len(p[0])), tokens, share)
