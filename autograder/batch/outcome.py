"""Submissions' way to their results, whatever goes wrong."""

from collections.abc import Generator, Sequence
from contextlib import closing
from typing import NamedTuple

from autograder.batch.pool import run_forked
from autograder.errors import Unreadable
from autograder.intake.attempts import Upload
from autograder.records import Grader, Outline, Result, Submission, Work, fault


class Outcome(NamedTuple):
    """What is saved of an upload. Without `work`, the gradebook keeps what it had."""

    upload: Upload
    result: Result
    work: Work | None = None


def read(upload: Upload, outline: Outline) -> Submission | Outcome:
    """The submission or, if there is nothing to run, already the outcome."""
    try:
        return upload.read(outline)
    except Unreadable as error:
        return Outcome(upload, Result(status="unreadable", notes=(str(error),)), Work())
    except Exception as error:
        return Outcome(upload, fault(error))


def grade(grader: Grader, submission: Submission) -> Result:
    try:
        return grader.grade(submission)
    except Exception as error:
        return fault(error)


def grade_locally(
    grader: Grader, uploads: Sequence[Upload], jobs: int | None
) -> Generator[Outcome, None, None]:
    """Grade in forks of an entered grader, and yield each outcome as it comes."""

    def task(upload: Upload) -> tuple[Result, Work | None]:
        found = read(upload, grader.outline)
        return found.result if isinstance(found, Outcome) else grade(grader, found), found.work

    with closing(run_forked(task, uploads, jobs)) as finished:
        for index, value in finished:
            result, work = (fault(value), None) if isinstance(value, Exception) else value
            yield Outcome(uploads[index], result, work)
