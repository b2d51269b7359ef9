"""A fast, sandboxed autograder for machine-learning notebooks.

Checks import two names from here: the `check` mark and the `expect` module of comparisons.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pytest

    from autograder.records import Visibility


def check(
    question: str,
    *,
    points: float = 1,
    hint: str = "",
    visibility: Visibility | None = None,
    in_place: bool = False,
) -> pytest.MarkDecorator:
    """Mark a test as a check, titled by its docstring. It earns `points` if all its cases pass.

    `hint` is shown when this check fails although every check without a hint passes.
    `visibility` overrides when Gradescope shows the verdict.
    A call that changes its arguments fails the check, unless `in_place` lets the change through.
    """
    import pytest

    return pytest.mark.check(
        question, points=points, hint=hint, visibility=visibility, in_place=in_place
    )
