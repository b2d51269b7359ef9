"""`grades.csv`, and how any spreadsheet of ours spells a cell."""

import csv
import re
from collections.abc import Iterable
from typing import TextIO

from autograder.gradebook.standing import Standing, tidy
from autograder.records import Outline

# A spreadsheet set to split at semicolons or tabs starts a new cell after each of them, too.
_FORMULA = re.compile(r"""(^|[;\t\r\n])(?=[\s"]*[=+\-@\uff1d\uff0b\uff0d\uff20])""")
_NUMBER = re.compile(r"[+-]?\d+([.,]\d+)?")


def inert(text: str) -> str:
    """The text, with an apostrophe before whatever a spreadsheet would run as a formula."""
    return text if _NUMBER.fullmatch(text) else _FORMULA.sub(r"\1'", text)


def number(points: float | None) -> str:
    """Points without needless digits. No score is blank, never zero."""
    return "" if points is None else f"{tidy(points):f}".rstrip("0").rstrip(".")


def write_grades(file: TextIO, outline: Outline, standings: Iterable[Standing]) -> None:
    """Write a row for each student to a file opened with `newline=""`."""
    own = ["student", "name", "status", "auto_score", "auto_max", "total"]
    extra = ["total_max", "adjustment", "days_late", "late_penalty", "unmarked"]
    ids = [*outline.questions, *outline.written]
    # Scripts find a question by its id, so an extra column gives way.
    header = [*own, *ids, *(f"{name}_" if name in ids else name for name in extra)]
    writer = csv.writer(file)
    writer.writerow(map(inert, header))
    for one in standings:
        scores = [
            *map(one.scores.get, outline.questions),
            *(written.score for written in one.written.values()),
            *(one.total_max, one.adjustment, one.days_late, one.late_penalty),
        ]
        graded = one.total is not None
        writer.writerow(
            [
                *map(inert, (one.student.key, one.student.person.name, one.result.status)),
                *map(number, (one.auto_score, one.auto_max, one.total)),
                *(number(score if graded else None) for score in scores),
                inert(" ".join(one.unmarked)),
            ]
        )
