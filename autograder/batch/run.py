"""`grade`: from the files that were handed in to a gradebook and its outputs."""

import time
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

from filelock import FileLock, Timeout

from autograder.batch import graders, terminal
from autograder.batch.enrol import (
    refuse_other_assignment,
    updated_students,
    with_known_groups,
    without_older,
)
from autograder.batch.outcome import Outcome, grade_locally
from autograder.batch.publish import publish, publish_students, refuse_foreign_grades
from autograder.errors import GraderFault, UsageError
from autograder.gradebook import Gradebook, Student
from autograder.intake.attempts import Upload
from autograder.intake.roster import read_roster
from autograder.intake.uploads import Uploads, find_uploads
from autograder.records import Grader, fault

DEFAULT_FOLDER = Path("grades")
INTERRUPTED = 130
PUBLISH_SECONDS = 0.1  # Results are saved one by one, but their pages are cheaper a few at a time.


def grade_class(
    assignment: str,
    paths: Sequence[Path],
    out: Path | None = None,
    *,
    jobs: int | None = None,
    roster: Path | None = None,
    scheduler: str | None = None,
    trusted: bool = False,
) -> int:
    """Grade whatever has no current result in `out`, tell the terminal, and return an exit code."""
    found = graders.find_assignment(assignment)
    private = [path.resolve() for path in (*paths, out or DEFAULT_FOLDER, roster) if path]
    open_grader = partial(graders.open_grader, found, trusted=trusted, private=private)
    grader = open_grader()
    outline, fingerprint = grader.outline, grader.fingerprint
    folder = out or DEFAULT_FOLDER / graders.folder_name(found, outline)
    listed = with_known_groups(read_roster(roster) if roster else None, folder)
    uploads = find_uploads(paths, outline, listed, ignore=[out or DEFAULT_FOLDER])
    terminal.say(*uploads.notes)

    def grade(some: Sequence[Upload]) -> Generator[Outcome, None, None]:
        if not some:
            return
        preload = graders.common_imports(some, outline)
        if scheduler:
            from autograder.batch.cluster import grade_on_cluster
            from autograder.batch.node import Parcel, pack

            parcel = Parcel(*pack(found), outline, trusted, preload)
            yield from grade_on_cluster(scheduler, parcel, some, folder)
            return
        # The sandbox itself may have been killed, so errors get a second chance in a fresh one.
        again = []
        grader.policy = replace(grader.policy, preload=preload)
        with closing(_grade_here(grader, some, jobs)) as outcomes:
            for outcome in outcomes:
                if outcome.result.status == "error":
                    again.append(outcome.upload)
                else:
                    yield outcome
        if again:
            yield from _grade_here(open_grader(preload=preload), again, jobs)

    settings = graders.gradescope_settings(found)
    with _alone_in(folder), Gradebook.create(folder, outline, settings) as book:
        try:
            graded, faults = _grade_pending(book, uploads, fingerprint, grade)
            del uploads  # The report can use the room.
            publish(book)
        except KeyboardInterrupt:
            publish(book, report=False)
            terminal.say("Stopped. What was graded is saved; run the same command for the rest.")
            return INTERRUPTED
        terminal.summarise(book, graded)
        return 1 if faults else 0


def _grade_pending(
    book: Gradebook,
    uploads: Uploads,
    fingerprint: str,
    grade: Callable[[Sequence[Upload]], Generator[Outcome, None, None]],
) -> tuple[int, int]:
    """Returns how many had no current result, and on how many of those the grader failed."""
    refuse_other_assignment(book, uploads.uploads)
    uploads = without_older(book, uploads)
    students = updated_students(book, uploads)
    current = book.digests(fingerprint)
    digests = {
        upload.student: digest
        for upload in uploads.uploads
        if (digest := upload.digest()) != current.get(upload.student)
    }
    if not (digests or students or book.unfinished or fingerprint != book.fingerprint):
        return 0, 0
    teams = _teams(uploads.uploads, digests)
    outcomes = grade([upload for upload in uploads.uploads if upload.student in teams])
    with book.run(fingerprint), closing(outcomes):
        return len(digests), _save(book, outcomes, teams, students, digests)


@contextmanager
def _alone_in(folder: Path) -> Iterator[None]:
    """A second run waits for the first, and then finds little left to do."""
    lock = FileLock(folder / ".grade.lock")
    try:
        refuse_foreign_grades(folder)
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire(blocking=False)
    except Timeout:
        terminal.say(f"Waiting for another run that is writing to {folder}.")
        lock.acquire()
    except (FileExistsError, NotADirectoryError, PermissionError) as error:
        raise UsageError(f"{folder}: {error.strerror}. Choose another --out folder.") from None
    try:
        yield
    finally:
        lock.release()


def _teams(uploads: Sequence[Upload], digests: dict[str, str]) -> dict[str, tuple[str, ...]]:
    """Shared work is graded once: for each student whose work is, the others who get its result."""
    firsts: dict[tuple[str, str], str] = {}
    teams: dict[str, tuple[str, ...]] = {}
    for upload in uploads:
        if (key := upload.student) in digests:
            first = firsts.setdefault((upload.team, digests[key]), key) if upload.team else key
            teams[first] = (*teams[first], key) if first != key else ()
    return teams


def _grade_here(
    grader: Grader, uploads: Sequence[Upload], jobs: int | None
) -> Generator[Outcome, None, None]:
    with ExitStack() as stack:
        try:
            stack.enter_context(grader)
        except GraderFault as error:
            yield from (Outcome(upload, fault(error)) for upload in uploads)
        else:
            yield from grade_locally(grader, uploads, jobs)


def _save(
    book: Gradebook,
    outcomes: Iterator[Outcome],
    teams: dict[str, tuple[str, ...]],
    students: dict[str, Student],
    digests: dict[str, str],
) -> int:
    """Save each outcome as it comes, and count the faults. A new time goes in with its result."""
    with book.transaction():
        for key in sorted(students.keys() - digests.keys()):
            book.save_student(students[key])
    unpublished, published_at, faults = [], 0.0, 0
    for upload, result, work in terminal.track(outcomes, len(teams)):
        with book.transaction():
            for key in upload.student, *teams[upload.student]:
                student = students.get(key) or book.student(key)
                stored = book.save_result(student, result, work, digests[key])
                unpublished.append(key)
                faults += stored.status == "error"
        if time.monotonic() > published_at + PUBLISH_SECONDS:
            publish_students(book, unpublished)
            unpublished, published_at = [], time.monotonic()
    book.share_marks()
    return faults
