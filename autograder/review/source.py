"""Shows a student's code so that their own lines stand out from the starter's."""

from __future__ import annotations

MAX_LINES = 2_000
MAX_CHARACTERS = 200_000


def split_starter(code: str, starter: str) -> list[tuple[bool, list[str]]]:
    """Runs of lines, and whether each run was given. A blank line goes with the one above."""
    given = {line.strip() for line in starter.split("\n")}
    lines = code[:MAX_CHARACTERS].split("\n")[:MAX_LINES]
    if len("\n".join(lines)) < len(code):
        lines.append("[The rest is too long to show. Open the submission itself.]")
    runs: list[tuple[bool, list[str]]] = []
    for line in lines:
        is_given = line.strip() in given
        if not runs or (line.strip() and is_given != runs[-1][0]):
            runs.append((is_given, []))
        runs[-1][1].append(line.rstrip())
    return runs
