"""Comparisons for checks. Each takes the student's value first, and explains any difference.

`name` is what a message calls the value. `hint` names the mistake that must lie behind a failure;
hidden checks show it too, so it holds fixed words and no data.
"""

from autograder.expect.plots import boundary, labelled, points
from autograder.expect.structures import equal
from autograder.expect.training import accuracy, diverges, falls, rate, reaches
from autograder.expect.values import array, close, parts, separate, that

__all__ = [
    "accuracy",
    "array",
    "boundary",
    "close",
    "diverges",
    "equal",
    "falls",
    "labelled",
    "parts",
    "points",
    "rate",
    "reaches",
    "separate",
    "that",
]
