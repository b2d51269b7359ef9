"""The folder in which Gradescope, or Otter, lays out the bundle and one upload."""

from pathlib import Path

from autograder.course.assignment import Assignment, assignment_folders

CONTAINER = Path("/autograder")


def load_assignment(root: Path) -> Assignment:
    (folder,) = assignment_folders(root / "source" / "course")
    return Assignment.load(folder)
