"""`new`: a working assignment to edit."""

import re
from pathlib import Path

import autograder
from autograder.course.assignment import Assignment
from autograder.course.files import read_folder, write_folder
from autograder.errors import UsageError

EXAMPLE = Path(autograder.__file__).with_name("example")


def new_assignment(course: Path, name: str) -> Assignment:
    """Copy the example into a course, which need not exist yet."""
    if not re.fullmatch(r"[A-Za-z0-9][\w-]*", name):
        raise UsageError(f"`{name}` cannot be a name. Use letters, digits, `_` and `-`.")
    if not EXAMPLE.is_dir():
        raise UsageError("This is a student's copy of ml-autograder. Install the whole package.")
    parts = "assignments", "solutions"
    for part in parts:
        # Names that differ in case alone are one folder on macOS and Windows.
        for taken in (course / part).glob("*"):
            if taken.name.lower() == name.lower():
                raise UsageError(f"{taken} exists already. Choose another name.")
    for part in parts:
        write_folder(course / part / name, read_folder(EXAMPLE / part / "example"))
    return Assignment.load(course / "assignments" / name)
