"""One submission's way to a result, whatever goes wrong."""

import traceback
from typing import NamedTuple

from autograder.errors import GraderFault, Unreadable
from autograder.intake.uploads import Upload
from autograder.records import Grader, Outline, Result, Submission, Work

ATTEMPTS = 3  # For a submission whose worker dies.


class Outcome(NamedTuple):
    """What is saved of an upload. Without `work`, the gradebook keeps what it had."""

    upload: Upload
    result: Result
    work: Work | None = None


def fault(cause: object) -> Result:
    """No score, and the cause for staff."""
    if isinstance(cause, BaseException) and not isinstance(cause, GraderFault):
        cause = "".join(traceback.format_exception(cause))
    return Result(status="error", attention=(str(cause),))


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
