"""`report.html`: how the class did, what to teach again, and what staff should look at."""

from __future__ import annotations

import base64
import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from autograder.gradebook import Gradebook, Student
from autograder.reports.pages import PAGES, TEMPLATES
from autograder.reports.similarity import find_similar
from autograder.reports.summary import Summary

MAX_LISTED_PAIRS = 200  # The rest are only named.
MAX_LINE = 300


def write_report(book: Gradebook, path: Path) -> None:
    """Write a page that needs no other file."""
    with book.transaction(write=False), path.open("w", encoding="utf-8", errors="replace") as file:
        file.writelines(_page(book))


def _page(book: Gradebook) -> Iterator[str]:
    outline = book.outline
    pairs = find_similar(_authors(book.students()), book.code, outline.starter)
    summary = Summary(outline, book.standings())
    script = (TEMPLATES / "report.js").read_text(encoding="utf-8")
    return PAGES.get_template("report.html").generate(
        outline=outline,
        summary=summary,
        rows=map(summary.row, book.standings()),
        dropped=book.dropped,
        unfinished=book.unfinished,
        names=_names(book.students()),
        pairs=pairs,
        listed=MAX_LISTED_PAIRS,
        excerpt=lambda key, matching: _excerpt(book.code(key), matching),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _authors(students: Iterable[Student]) -> list[str]:
    """A team's members hand in the same code, so the first stands for all."""
    firsts: dict[str, str] = {}
    return [s.key for s in students if not s.team or firsts.setdefault(s.team, s.key) == s.key]


def _names(students: Iterable[Student]) -> dict[str, str]:
    """What to call each student. Namesakes are told apart by their keys."""
    names = {one.key: one.person.name or one.key for one in students}
    uses = Counter(names.values())
    return {key: name if uses[name] == 1 else f"{name} ({key})" for key, name in names.items()}


def _excerpt(code: str, matching: set[int]) -> Iterator[tuple[str, str, bool]]:
    """The matching lines among their neighbours: number, text, and whether it matches."""
    lines = code.split("\n", max(matching) + 1)
    shown = {near for line in matching for near in range(line - 3, line + 1) if near >= 0}
    for number in sorted(shown):
        if number - 1 not in shown and number > min(matching):
            yield "⋮", "", False
        yield str(number + 1), lines[number][:MAX_LINE].rstrip(), number in matching
