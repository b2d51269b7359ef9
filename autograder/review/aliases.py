"""Stand-ins for students' keys, so that neither an address nor the order gives a name away."""

from __future__ import annotations

import hashlib
from functools import cache

from autograder.errors import UsageError
from autograder.gradebook import Gradebook


@cache
def alias(assignment: str, key: str) -> str:
    """The same from one day to the next, and different in each assignment."""
    return hashlib.sha256(f"{assignment}/{key}".encode()).hexdigest()[:16]


def key_of(book: Gradebook, wanted: str) -> str:
    assignment, keys = book.outline.name, book.keys()
    for key in keys:
        if alias(assignment, key) == wanted:
            return key
    raise UsageError("This gradebook has no such student.")
