"""The lesson: Markdown whose `python` fences are code, and whose markers place the questions."""

import re
from typing import Literal, NamedTuple

from autograder.course.assignment import Assignment
from autograder.errors import UsageError

_BOUNDARY = re.compile(
    r"""^(?P<fence>`{3,}|~{3,})[ \t]*(?P<language>\w*)[^\n`]*\n(?P<code>(?s:.*?))^(?P=fence)[ \t]*$
    | ^[ \t]*(?P<marker><!--\s*(?:question|written)s?\b.*?-->)[ \t]*$
    | ^(?=\#{1,6}[ ])""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)


class Part(NamedTuple):
    """A cell of the lesson, or a marker."""

    kind: Literal["code", "text", "marker"]
    source: str
    line: int


def read_lesson(assignment: Assignment) -> list[Part]:
    """The lesson's parts; a heading starts a new one. Grading works without a lesson."""
    if not assignment.lesson.is_file():
        return []
    try:
        text = assignment.lesson.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise UsageError(f"{assignment.lesson}: not UTF-8. Save it as UTF-8.") from None
    parts, start = [], 0

    def add(kind: Literal["code", "text", "marker"], start: int, end: int) -> None:
        if source := text[start:end].strip("\n").rstrip():
            parts.append(Part(kind, source, text.count("\n", 0, text.index(source, start)) + 1))

    for found in _BOUNDARY.finditer(text):
        if found["fence"] and found["language"].lower() not in ("py", "python", "python3"):
            continue
        add("text", start, found.start())
        add("code", *found.span("code"))
        add("marker", *found.span("marker"))
        start = found.end()
    add("text", start, len(text))
    return parts


def lesson_cells(assignment: Assignment) -> list[str]:
    """The lesson's own code."""
    return [part.source for part in read_lesson(assignment) if part.kind == "code"]
