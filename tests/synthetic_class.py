"""A made-up class in a real gradebook, for testing, timing and picturing the pages."""

import io
import math
import random
import re
from datetime import datetime, timedelta
from functools import cache

from autograder.gradebook import Gradebook, LatePolicy, Mark, RubricItem, Student
from autograder.intake.people import Person
from autograder.records import CheckResult, Curves, Outline, QuestionResult, Result, Work, Written

MISTAKES = {
    "standardize": [
        "You divide by n - 1. This question uses the population standard deviation.",
        "You average along each row. Each column is a feature, so use axis=0.",
    ],
    "predict": ["A score of exactly 0 belongs to class 1: compare with >=, not >."],
    "loss": ["Your result is m times too large: take the mean, not the sum."],
    "gradient": ["Your result has the opposite sign.", "You leave out the bias's gradient."],
    "train": ["You step along the gradient. To descend, subtract it."],
}
STUB = 'def {}(X, y, w):\n    """See the lesson."""\n{}\n\n'
OUTLINE = Outline(
    name="descent",
    title="Gradient descent",
    questions=dict.fromkeys(MISTAKES, 8),
    max_score=40,
    written={
        "step_size": Written(r"Why does the loss **diverge** once $\eta > 2 / \lambda_{\max}$?", 4),
        "scaling": Written("How does standardizing the features help?", 2),
    },
    starter="import numpy as np\n\n"
    + "".join(STUB.format(id, "    raise NotImplementedError") for id in MISTAKES),
)
ANSWERS = [
    "Along an eigenvector of the Hessian, each step multiplies the error by $1 - \\eta\\lambda$:\n"
    "$$e_t = (1 - \\eta \\lambda)^t \\, e_0$$\n"
    "So it shrinks only if $|1 - \\eta\\lambda| < 1$, that is $\\eta < \\frac{2}{\\lambda}$. "
    "The *steepest* direction breaks first, which is the zigzag in my plot.",
    "The steps are too big, so it **overshoots** the minimum and lands higher on the other side.",
    "I tried three rates:\n\n| `lr` | final loss |\n|---|---|\n| 0.1 | 0.08 |\n| 3 | `inf` |",
]
DUE = datetime(2030, 3, 1, 23, 59)


def original_code(rng):
    """Code that shares idioms with any other, and no more."""

    def term(depth):
        if not depth:
            return rng.choice(["X", "y", "w", "error", "len(y)", "X.T", "2", "0.5", "w[0]"])
        forms = ["{} + {}", "{} * {}", "({} - {})", "{} @ {}", "{} / {}", "np.dot({}, {})"]
        forms += ["np.mean({}, axis=0)", "np.exp(-{})", "np.maximum({}, {})", "np.sum({} ** 2)"]
        return rng.choice(forms).format(term(depth - 1), term(rng.randrange(depth)))

    def body():
        lines = [f"{rng.choice(['error', 'w', 'total'])} = {term(2)}" for _ in range(5)]
        lines = ["X = np.asarray(X, dtype=float)", *lines, f"return {term(1)}"]
        return "\n".join(f"    {line}" for line in lines)

    return "import numpy as np\n\n" + "".join(STUB.format(id, body()) for id in MISTAKES)


def disguised(code):
    """With other names, comments and spacing, and the functions in another order."""
    names = {"X": "data", "y": "labels", "w": "theta", "error": "residual", "total": "acc"}
    code = re.sub(r"\w+", lambda word: names.get(word[0], word[0]), code)
    code = code.replace(" * ", "*").replace("    return", "    # My own work.\n    return")
    head, *functions = code.split("def ")
    return "def ".join([head, *reversed(functions)])


@cache
def figure():
    from matplotlib.figure import Figure

    plot, png = Figure((4, 2.4), layout="tight"), io.BytesIO()
    axes = plot.subplots()
    for rate in (0.7, 0.9, 1.03):
        axes.plot([rate**step for step in range(30)])
    axes.set(xlabel="step", ylabel="loss")
    plot.savefig(png, format="png")
    return png.getvalue()


def _question(rng, id, skill):
    titles = ["Matches the worked example", "Works on one row", "Agrees on random data"]
    right, kind = rng.random() < skill, rng.randrange(4)
    checks = []
    for position, (title, points) in enumerate(zip(titles, (2, 2, 4), strict=True)):
        hidden, failure = position == 2, {}
        if not right and position >= kind % 3:
            detail = f"{id}(X, y, w) differs at [0]: got {kind + 1.25}, expected 0.75."
            failure = {"staff_detail" if hidden else "message": detail}
        if failure and hidden and id == "train":
            steps = tuple(range(0, 200, 5))
            rising = tuple(0.7 + step / 300 for step in steps)
            falling = tuple(0.1 + 0.6 * math.exp(-step / 40) for step in steps)
            failure["curves"] = Curves("loss", steps, rising, falling)
        outcome = "failed" if failure else "passed"
        checks += [
            CheckResult(title=title, points=points, outcome=outcome, hidden=hidden, **failure)
        ]
    return QuestionResult(
        id=id,
        score=sum(check.points for check in checks if check.outcome == "passed"),
        max_score=8,
        checks=tuple(checks),
        diagnosis="" if right or kind == 1 else MISTAKES[id][kind % len(MISTAKES[id])],
        behaviour="" if right else str(kind),
    )


def write_class(folder, size):
    """`s0001` copies `s0000`, as in each later hundred. Every fiftieth student has no score."""
    rng, code = random.Random(0), ""
    ungraded = [
        Result(status="unreadable", notes=("The notebook is cut short. Save it again.",)),
        Result(status="missing"),
        Result(status="error", attention=("The check `Works on one row` raised KeyError.",)),
    ]
    with Gradebook.create(folder, OUTLINE) as book, book.transaction():
        book.set_late_policy(LatePolicy(due=DUE, zone="UTC", percent_per_day=10))
        for n in range(size):
            student = Student(
                key=f"s{n:04}",
                person=Person(name=f"Sample Student {n}", ids={"sid": f"00{7000 + n}"}),
                submitted_at=DUE + timedelta(hours=30 if n % 20 == 7 else -5),
            )
            if n % 50 == 9:
                book.save_result(student, ungraded[n // 50 % 3])
                continue
            skill = rng.betavariate(5, 1.3)
            questions = [_question(rng, id, skill - 0.06 * i) for i, id in enumerate(MISTAKES)]
            score = sum(question.score for question in questions)
            code = disguised(code) if n % 100 == 1 else original_code(rng)
            answers = {"step_size": ANSWERS[n % 3], "scaling": "It makes the valley round."}
            work = Work(code=code, answers={} if n % 25 == 4 else answers, figures=(figure(),))
            result = Result(status="graded", score=score, questions=tuple(questions))
            book.save_result(student, result, work)


def write_hostile_class(folder, text):
    """Two students, alike, with `text` wherever a student or a member of staff can put any."""
    curves = Curves(text, (0, 1), (1, None), (1, 0))
    check = CheckResult(
        title=text, points=8, outcome="failed", message=f"{text}.", staff_detail=text, curves=curves
    )
    failure = QuestionResult(
        id="train", score=0, max_score=8, checks=(check,), diagnosis=text, note=text
    )
    result = Result(
        status="graded", score=0, questions=(failure,), notes=(text,), attention=(text,)
    )
    code = original_code(random.Random(0)).replace("    return", f"    # {text}\n    return")
    work = Work(code=code, answers={"step_size": text}, figures=(text.encode(),))
    with Gradebook.create(folder, OUTLINE) as book:
        item = book.save_item(RubricItem("step_size", text, 1))
        for key in ("a #1%", "b"):
            person = Person(name=text, ids={"sid": text})
            book.save_result(Student(key=key, person=person, source=text), result, work)
            mark = Mark(answer_id="earlier", items=(item.id,), comment=text)
            book.save_mark(key, "step_size", mark, version=0)
            book.adjust(key, 1, text)
