"""`equivalent.toml`: the mutants that the author holds to be right answers, and why."""

import ast
import re
from contextlib import suppress

from autograder.course.assignment import Assignment
from autograder.course.settings import Table
from autograder.course.toml import read_toml

FILE = "equivalent.toml"


class _Dismissal(Table, frozen=True):
    reason: str
    diff: str  # One or more, as the audit prints them.

    def __post_init__(self) -> None:
        if not self.reason.strip():
            raise ValueError("`reason` must say why the mutant is right")
        if not self.diff.lstrip().startswith("@@"):
            raise ValueError("`diff` must start with its `@@` line")


class _File(Table, frozen=True):
    mutant: tuple[_Dismissal, ...] = ()


def read_dismissals(assignment: Assignment) -> dict[str, str]:
    """The dismissed diffs, by their `identity`."""
    path = assignment.secrets / FILE
    entries = read_toml(path, _File).mutant if path.exists() else ()
    diffs = (diff for entry in entries for diff in re.split(r"(?m)^\s*(?=@@)", entry.diff))
    return {identity(diff): diff.strip() for diff in diffs if diff.strip()}


def identity(diff: str) -> str:
    """What a diff says, without its line number, its layout or this Python's way of writing it."""
    heading, *lines = (line.strip() for line in diff.splitlines() if line.strip())
    changes = [line[0] + _plain(line[1:]) if line[0] in "+-" else _plain(line) for line in lines]
    return "\n".join([heading.split("@@")[1].strip(), *changes])


def _plain(line: str) -> str:
    for statement in line.strip(), f"{line.strip()} pass":
        with suppress(SyntaxError):
            return ast.unparse(ast.parse(statement))
    return line.strip()
