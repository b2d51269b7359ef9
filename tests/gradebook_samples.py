"""A small outline and results for it."""

from autograder.records import CheckResult, Outline, QuestionResult, Result, Written

OUTLINE = Outline(
    name="sums",
    title="Sums",
    questions={"add": 4, "mean": 6},
    max_score=10,
    written={"why": Written("Why?", 5)},
)


def graded(add=4, mean=6):
    """A result with these scores."""
    questions = tuple(
        QuestionResult(
            id=id,
            score=score,
            max_score=OUTLINE.questions[id],
            checks=(
                CheckResult(title="some", points=score, outcome="passed"),
                CheckResult(title="rest", points=OUTLINE.questions[id] - score, outcome="failed"),
            ),
        )
        for id, score in {"add": add, "mean": mean}.items()
    )
    return Result(status="graded", score=add + mean, questions=questions)
