"""Grading against a clock, where whatever is unfinished at the end would be lost."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from autograder.records import Result


@dataclass(frozen=True)
class Pace:
    """Each step gets at most a share of the time that is left, so loops cannot use it all up."""

    seconds_left: Callable[[], float] = lambda: math.inf  # Of CPU time.
    so_far: Callable[[Result], None] | None = None  # Told the result as questions finish.

    def share(self, parts: float, limit: float = math.inf) -> float:
        """The usual limit or, if that is less, one of so many parts of the time left."""
        return min(limit, max(self.seconds_left() / parts, 0.5))


UNHURRIED = Pace()
