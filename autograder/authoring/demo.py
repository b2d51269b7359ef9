"""`demo`: writing a sample class, and grading it."""

import shutil
import tempfile
from pathlib import Path

from autograder.authoring.new import EXAMPLE, new_assignment
from autograder.authoring.sample_class import PREFIX, SampleClass
from autograder.batch import terminal
from autograder.batch.run import grade_class
from autograder.course.assignment import Assignment, assignment_folders
from autograder.course.files import write_folder
from autograder.errors import UsageError
from autograder.gradebook import Gradebook
from autograder.gradebook.database import FILENAME
from autograder.sandbox.policy import Policy, choose_fence


def run_demo(name: str | None, students: int, out: Path) -> int:
    """Grade a sample class into `out`, and return the exit code of `grade`."""
    known = assignment_folders(Path.cwd())
    with tempfile.TemporaryDirectory() as scratch:
        if not known and name in (None, EXAMPLE.name):
            assignment = new_assignment(Path(scratch), EXAMPLE.name)
        else:
            assignment = Assignment.find(name or str(known[0]))
        files, folder = SampleClass(assignment).files(students), out / "submissions"
        _clear_last_demo(out, folder)
        write_folder(folder, files)
        terminal.say(f"Wrote {students} synthetic submissions to `{assignment.name}` in {folder}")
        paths = [folder / name for name in files]
        return grade_class(str(assignment.folder), paths, out, trusted=not _can_confine())


def _clear_last_demo(out: Path, submissions: Path) -> None:
    if (out / FILENAME).exists():
        with Gradebook.open(out) as book:
            keys = list(book.keys())
        if not all(key.startswith(PREFIX) for key in keys):
            raise UsageError(f"{out} holds real grades. Choose another --out folder.")
        for key in keys:
            shutil.rmtree(out / "students" / key, ignore_errors=True)
        for path in [*out.glob(f"{FILENAME}*"), out / "grades.csv"]:
            path.unlink(missing_ok=True)
    for path in submissions.glob(f"{PREFIX}*.ipynb"):
        path.unlink()


def _can_confine() -> bool:
    """The samples are made of the instructor's own code, so they can do without."""
    try:
        choose_fence(Policy())
    except UsageError:
        return False
    return True
