"""The labels of pandas' tables and series."""

from typing import Any

from autograder.remote.failure import Failure
from autograder.remote.link import show


def aligned(got: Any, want: Any, name: str, hint: str) -> Any:
    """The student's table with its columns in the expected order, if its labels are right.

    Rows that are merely numbered 0, 1, 2 and so on may bear any labels.
    """
    if got.ndim == want.ndim == 2:
        columns, wanted = list(got.columns), list(want.columns)
        if sorted(map(repr, columns)) != sorted(map(repr, wanted)):
            raise Failure(
                f"The columns of {name} are {show(columns)}, but they should be {show(wanted)}.",
                hint=hint,
                symptom="Your table does not have the columns that are asked for.",
            )
        got = got if columns == wanted else got[wanted]
    rows, wanted = list(got.index), list(want.index)
    if wanted != list(range(len(wanted))) and list(map(str, rows)) != list(map(str, wanted)):
        raise Failure(
            f"The rows of {name} are labelled {show(rows)}, but they should be {show(wanted)}.",
            hint=hint,
            symptom="Your rows have the wrong labels, or are in the wrong order.",
        )
    return got
