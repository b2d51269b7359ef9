"""What the student's process says of a piece of test code that it ran."""

from typing import NamedTuple


class Thrown(NamedTuple):
    """An exception."""

    text: str  # As a traceback ends.
    test_line: int
    where: str  # The student's own lines.


class Event(NamedTuple):
    """One doctest example, test function or top level of a test file."""

    printed: str
    thrown: Thrown | None
