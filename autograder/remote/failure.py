"""How an answer falls short."""

from autograder.records import Curves


class Failure(BaseException):
    """The student's answer is wrong. Not an `Exception`, so that no check catches it by accident.

    The message may hold inputs and student text, so a hidden check shows it to staff alone.
    `hint` (the mistake) and `symptom` (what it looks like) reach the student: fixed words only.
    Answers that leave equal `evidence` went wrong in the same way.
    """

    def __init__(
        self,
        message: str,
        *,
        hint: str = "",
        symptom: str = "",
        evidence: object = None,
        curves: Curves | None = None,
    ) -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint
        self.symptom = symptom
        self.evidence = evidence
        self.curves = curves


class NotAttempted(Failure):
    """The stub is still there."""


class Stopped(Failure):
    """The process crashed or passed a limit, and can answer no more."""


class Forbidden(Failure):
    """A library did the job, which costs the whole question."""
