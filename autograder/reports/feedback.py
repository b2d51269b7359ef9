"""`feedback.html`: what one student should mend, and how their grade adds up."""

from __future__ import annotations

from typing import TYPE_CHECKING

from autograder.records import Outline, QuestionResult
from autograder.reports.pages import PAGES

if TYPE_CHECKING:
    from autograder.gradebook import Standing


def falls_short(question: QuestionResult) -> bool:
    return question.score < question.max_score - 1e-9 or any(
        check.outcome != "passed" for check in question.checks
    )


def render_feedback(outline: Outline, standing: Standing) -> str:
    """A page that needs no other file, and holds nothing meant for staff."""
    questions = standing.result.questions
    return PAGES.get_template("feedback.html").render(
        outline=outline,
        standing=standing,
        to_mend=[question for question in questions if falls_short(question)],
        right=[question for question in questions if not falls_short(question)],
    )
