"""What runs on a student's machine. None of it needs fork, Unix or the sandbox."""

from typing import Any


def connect(grader: Any) -> None:
    """Ready an `otter.Notebook` for this handout: its checks, and an export that needs no PDF."""
    # The grader's stand-in for Otter has nothing to ready, and should pay for no import.
    if type(grader).__module__.startswith("otter."):
        from autograder.student.adapter import adapt

        adapt(grader)
