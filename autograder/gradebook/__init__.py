"""One SQLite file of results and staff decisions, and the standing that follows from them."""

from autograder.gradebook.book import Gradebook
from autograder.gradebook.entries import Adjustment, Conflict, Mark, RubricItem, Student
from autograder.gradebook.late import LatePolicy
from autograder.gradebook.standing import Standing, WrittenStanding

__all__ = [
    "Adjustment",
    "Conflict",
    "Gradebook",
    "LatePolicy",
    "Mark",
    "RubricItem",
    "Standing",
    "Student",
    "WrittenStanding",
]
