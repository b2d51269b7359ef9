"""Grades answers that were written without sight of the checks, and lists each diagnosis.

    python benchmarks/trials.py solutions/*/trials/1.toml

Exits 1 if a right answer loses a mark, or a wrong one loses none.
"""

import sys
from collections import Counter
from pathlib import Path

import msgspec

from autograder.course.assignment import Assignment
from autograder.grading.grader import AssignmentGrader
from autograder.intake.definitions import imports
from autograder.records import Cell, QuestionResult, Submission
from autograder.sandbox.policy import Policy


class Wrong(msgspec.Struct):
    question: str
    base: str
    mistake: str
    old: str
    new: str
    allowed: str = ""  # Why the contract, fairly read, lets it pass after all.


class Trial(msgspec.Struct):
    right: dict[str, str]
    wrong: list[Wrong]


def lost_questions(grader: AssignmentGrader, source: str) -> dict[str, QuestionResult]:
    result = grader.grade(Submission(cells=(Cell("code", source),)))
    if result.status != "graded":
        sys.exit("\n".join(result.attention))
    return {each.id: each for each in result.questions if each.score < each.max_score}


def run(path: Path, tally: Counter[str]) -> None:
    trial = msgspec.toml.decode(path.read_bytes(), type=Trial)
    policy = Policy(preload=tuple(imports("\n".join(trial.right.values()))))
    with AssignmentGrader(Assignment.find(path.parents[1].name), policy) as grader:
        for style, source in trial.right.items():
            lost = lost_questions(grader, source)
            tally.update({"right": 1, "right, lost marks": bool(lost)})
            for id, question in lost.items():
                why = next(
                    c.staff_detail or c.message for c in question.checks if c.outcome != "passed"
                )
                print(f"UNFAIR {id} ({style}): {why}")
        for number, wrong in enumerate(trial.wrong, 1):
            if wrong.allowed:
                tally["allowed"] += 1
                continue
            lost = lost_questions(grader, trial.right[wrong.base].replace(wrong.old, wrong.new))
            # A wrong default, say, shows only in the question that uses it.
            own = lost.pop(wrong.question if wrong.question in lost else next(iter(lost), ""), None)
            diagnosis = own.diagnosis if own else ""
            tally.update({"wrong": 1, "wrong, lost none": not own, "diagnosed": bool(diagnosis)})
            tally["wrong, cost another question"] += bool(lost)
            print(f"{number} {wrong.question}: {wrong.mistake}")
            print(f"   {(diagnosis or 'NO DIAGNOSIS') if own else 'MISSED'}")
            if lost:
                print(f"   ALSO LOST {', '.join(lost)}")


if __name__ == "__main__":
    totals: Counter[str] = Counter()
    for argument in sys.argv[1:]:
        print(f"\n{argument}")
        run(Path(argument), totals)
    print(dict(totals))
    sys.exit(bool(totals["right, lost marks"] + totals["wrong, lost none"]))
