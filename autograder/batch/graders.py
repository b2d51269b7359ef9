"""Choosing and preparing the grader for an assignment."""

import os
import re
import zlib
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from autograder.course.assignment import Assignment
from autograder.course.settings import Gradescope
from autograder.errors import UsageError
from autograder.intake.uploads import Upload
from autograder.records import Grader, Outline

SAMPLE_SIZE = 16
_IMPORT = re.compile(r"^[ \t]*(?:from[ \t]+([\w.]+)[ \t]+import\b|import[ \t]+([\w., \t]+))", re.M)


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


def open_grader(
    assignment: Assignment | Path,
    *,
    trusted: bool = False,
    private: Sequence[Path] = (),
    preload: Sequence[str] = (),
) -> Grader:
    """A grader that is not yet entered. This is cheap."""
    # Workers fill the cores already, and BLAS threads do not survive a fork. NumPy reads these
    # when it is first imported.
    for library in ("OMP_NUM", "OPENBLAS_NUM", "MKL_NUM", "VECLIB_MAXIMUM"):
        os.environ[f"{library}_THREADS"] = "1"
    from autograder.sandbox.policy import Policy

    policy = Policy(trusted=trusted, private=tuple(private), preload=tuple(preload))
    if isinstance(assignment, Assignment):
        from autograder.grading.grader import AssignmentGrader

        return AssignmentGrader(assignment, policy)
    from autograder.otter_bundle.grader import BundleGrader

    return BundleGrader(assignment, policy)


def common_imports(uploads: Sequence[Upload], outline: Outline) -> tuple[str, ...]:
    """The libraries worth importing once for everyone, judging by a sample of the class."""
    if len(uploads) < 2:
        return ()
    counts: Counter[str] = Counter()
    for upload in uploads[:: -(-len(uploads) // SAMPLE_SIZE)]:
        with suppress(Exception):  # Grading it will report whatever is wrong.
            submission = upload.read(outline)
            own = {
                part.removesuffix(".py") for name in submission.files for part in name.split("/")
            }
            own.add("otter")  # The sandbox has a light stand-in.
            code = "\n".join(cell.source for cell in submission.cells if cell.kind == "code")
            counts.update(name for name in _imports(code) if name.partition(".")[0] not in own)
    return tuple(sorted(name for name, count in counts.items() if count > 1))


def _imports(code: str) -> set[str]:
    """Packages and their subpackages, found by pattern, as a cell need not parse."""
    clauses = (part for found in _IMPORT.findall(code) for part in "".join(found).split(","))
    paths = [clause.split()[0].split(".") for clause in clauses if clause.strip()]
    return {".".join(path[:depth]) for path in paths if path[0] for depth in (1, 2)}
