"""Shows a student's code so that their own lines stand out from the starter's."""

from __future__ import annotations

MAX_LINES = 2_000
MAX_CHARACTERS = 200_000


def own_lines(code: str, starter: str) -> list[tuple[str, bool]]:
    """Each line, and whether the student wrote it."""
    given = {line.strip() for line in starter.split("\n")}
    lines = code[:MAX_CHARACTERS].split("\n")[:MAX_LINES]
    if len("\n".join(lines)) < len(code):
        lines.append("[The rest is too long to show. Open the submission itself.]")
    return [(line.rstrip(), line.strip() not in given) for line in lines]
