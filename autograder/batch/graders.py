"""Choosing and preparing the grader for an assignment."""

from __future__ import annotations

import os
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from autograder.course.assignment import Assignment
from autograder.course.settings import Gradescope
from autograder.errors import UsageError
from autograder.intake.attempts import Upload
from autograder.intake.definitions import imports
from autograder.records import Outline, Submission
from autograder.sandbox.policy import Policy

if TYPE_CHECKING:
    from autograder.grading.grader import AssignmentGrader
    from autograder.otter_bundle.grader import BundleGrader

SAMPLE_SIZE = 16


def find_assignment(name_or_path: str) -> Assignment | Path:
    """One of our assignments, or the path of an Otter bundle."""
    path = Path(name_or_path)
    if path.suffix.lower() != ".zip":
        return Assignment.find(name_or_path)
    if not path.is_file():
        raise UsageError(f"There is no file {path}.")
    return path.resolve()


def folder_name(assignment: Assignment | Path, outline: Outline) -> str:
    """Bundles that are all called `autograder.zip` must not share a gradebook."""
    if isinstance(assignment, Path) and outline.name == "autograder":
        return f"{assignment.parent.name}-{zlib.crc32(bytes(assignment)):08x}"
    return outline.name


def gradescope_settings(assignment: Assignment | Path) -> Gradescope:
    return assignment.settings.gradescope if isinstance(assignment, Assignment) else Gradescope()


def use_one_thread() -> None:
    """Workers fill the cores, and BLAS threads do not survive a fork. Call before NumPy loads."""
    from autograder.sandbox.nursery import THREADS

    os.environ.update(THREADS)


def open_grader(
    assignment: Assignment | Path,
    *,
    trusted: bool = False,
    private: Sequence[Path] = (),
    preload: Sequence[str] = (),
) -> AssignmentGrader | BundleGrader:
    """A grader that is not yet entered."""
    use_one_thread()
    policy = Policy(trusted=trusted, private=tuple(private), preload=tuple(preload))
    if isinstance(assignment, Assignment):
        from autograder.grading.grader import AssignmentGrader

        return AssignmentGrader(assignment, policy)
    from autograder.otter_bundle.grader import BundleGrader

    return BundleGrader(assignment, policy)


def sample(uploads: Sequence[Upload], outline: Outline) -> Iterator[Submission]:
    """A few submissions from all over the class."""
    for upload in uploads[:: len(uploads) // SAMPLE_SIZE + 1]:
        with suppress(Exception):  # Grading it will report whatever is wrong.
            yield upload.read(outline)


def common_imports(uploads: Sequence[Upload], outline: Outline) -> tuple[str, ...]:
    """The libraries worth importing once for everyone."""
    counts: Counter[str] = Counter()
    for submission in sample(uploads, outline) if len(uploads) > 1 else ():
        own = {part.removesuffix(".py") for name in submission.files for part in name.split("/")}
        own |= {"", "otter"}  # The sandbox has a light stand-in for Otter.
        code = "\n".join(cell.source for cell in submission.cells if cell.kind == "code")
        paths = [module.split(".") for module in imports(code)]
        counts.update(
            {".".join(path[:depth]) for path in paths if path[0] not in own for depth in (1, 2)}
        )
    return tuple(sorted(name for name, count in counts.items() if count > 1))
