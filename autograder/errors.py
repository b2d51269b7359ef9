"""The ways things go wrong, kept apart because each has a different owner."""


class UsageError(Exception):
    """Staff can mend this: a wrong path, a broken setting. Shown as one line, exit code 2."""


class Unreadable(Exception):
    """A submission holds nothing that can be graded. The message gives the student the cause."""


class GraderFault(Exception):
    """We or a check failed. The student gets no score, never a zero."""
