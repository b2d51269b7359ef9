"""`grade`: from the files that were handed in to a gradebook and its outputs."""

import os
import sys
from collections import defaultdict
from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from autograder.batch import graders, terminal
from autograder.batch.enrol import updated_students
from autograder.batch.outcome import Outcome, fault
from autograder.batch.pool import grade_locally
from autograder.batch.publish import publish, publish_students
from autograder.course.assignment import Assignment
from autograder.errors import GraderFault, UsageError
from autograder.gradebook import Gradebook, Student
from autograder.intake.roster import read_roster
from autograder.intake.uploads import Upload, find_uploads

INTERRUPTED = 130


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
    grader = graders.open_grader(found, trusted=trusted)
    outline = grader.outline
    # Unconfined code could have forged its result, so a confined run does not take its word.
    fingerprint = grader.fingerprint + ("+trusted" if trusted else "")
    out = out or Path("grades", outline.name)
    uploads = find_uploads(paths, outline, read_roster(roster) if roster else None, ignore=[out])
    terminal.say(*uploads.notes)

    with _alone_in(out), Gradebook.create(out, outline, graders.gradescope_settings(found)) as book:
        students = updated_students(book, uploads)
        digests = {upload.student: upload.digest() for upload in uploads.uploads}
        current = book.digests(fingerprint)
        pending = [u for u in uploads.uploads if current.get(u.student) != digests[u.student]]
        try:
            if pending or students or book.unfinished or fingerprint != book.fingerprint:
                private = [path.resolve() for path in (*paths, out, *filter(None, [roster]))]
                teams = _teams(pending, digests)
                firsts = [team[0] for team in teams.values()]
                outcomes = _grade(found, book, firsts, private, jobs, scheduler, trusted)
                with book.run(fingerprint), closing(outcomes):
                    _save(book, outcomes, teams, students, digests)
            publish(book)
        except KeyboardInterrupt:
            publish(book, keys=(), report=False)
            terminal.say("Stopped. What was graded is saved; run the same command for the rest.")
            return INTERRUPTED
        terminal.summarise(book, len(pending), uploads.strangers)
        graded = book.digests(fingerprint)
        return 0 if all(upload.student in graded for upload in pending) else 1


@contextmanager
def _alone_in(out: Path) -> Iterator[None]:
    """A second run waits for the first, and then finds little left to do."""
    lock = FileLock(out / ".grade.lock")
    try:
        out.mkdir(parents=True, exist_ok=True)
        lock.acquire(blocking=False)
    except Timeout:
        terminal.say(f"Waiting for another run that is writing to {out}.")
        lock.acquire()
    except (FileExistsError, NotADirectoryError, PermissionError) as error:
        raise UsageError(f"{out}: {error.strerror}. Choose another --out folder.") from None
    try:
        yield
    finally:
        lock.release()


def _teams(pending: Sequence[Upload], digests: dict[str, str]) -> dict[str, list[Upload]]:
    """Those who share one piece of work, which is graded once, by their first member's key."""
    teams = defaultdict(list)
    for upload in pending:
        work = (upload.team, digests[upload.student]) if upload.team else upload.student
        teams[work].append(upload)
    return {team[0].student: team for team in teams.values()}


def _grade(
    assignment: Assignment | Path,
    book: Gradebook,
    uploads: Sequence[Upload],
    private: Sequence[Path],
    jobs: int | None,
    scheduler: str | None,
    trusted: bool,
) -> Generator[Outcome, None, None]:
    if not uploads:
        return
    outline = book.outline
    preload = graders.common_imports(uploads, outline)
    if scheduler:
        from autograder.batch.cluster import grade_on_cluster
        from autograder.batch.node import Parcel, pack

        parcel = Parcel(*pack(assignment), outline, trusted, preload)
        yield from grade_on_cluster(scheduler, parcel, uploads, book.folder)
        return
    grader = graders.open_grader(assignment, trusted=trusted, private=private, preload=preload)
    with ExitStack() as stack:
        try:
            stack.enter_context(grader)
        except GraderFault as error:
            yield from (Outcome(upload, fault(error)) for upload in uploads)
        else:
            yield from grade_locally(grader, uploads, jobs or _cores())


def _save(
    book: Gradebook,
    outcomes: Iterator[Outcome],
    teams: dict[str, list[Upload]],
    students: dict[str, Student],
    digests: dict[str, str],
) -> None:
    """Save each outcome as it comes. A new time of submission is saved only with its result."""
    pending = {upload.student for team in teams.values() for upload in team}
    with book.transaction():
        for key in sorted(students.keys() - pending):
            book.save_student(students[key])
    for upload, result, work in terminal.track(outcomes, len(teams)):
        keys = [member.student for member in teams[upload.student]]
        with book.transaction():
            for key in keys:
                book.save_result(students.get(key) or book.student(key), result, work, digests[key])
        publish_students(book, keys)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
