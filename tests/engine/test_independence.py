import pytest

from autograder.grading.independence import Demonstrations
from autograder.notebook.cells import Code

LESSON = ["import numpy as np\nX = np.ones(3)\n", "print(f(X))\n"]
ANSWER = "def f(X):\n    return np.sum(X)"


def to_run(own, lesson=LESSON):
    cells = [Code(f"cell {n}", source) for n, source in enumerate([lesson[0], own, lesson[1]])]
    demonstrations = Demonstrations(LESSON, ["f"])
    needs_lesson = demonstrations.independence_of(cells).needs_lesson
    kept = cells if needs_lesson else demonstrations.without(cells)
    return [cell.source for cell in kept]


@pytest.mark.parametrize(
    "own",
    [
        ANSWER,
        f"%matplotlib inline\nEPS = -1e-9\n{ANSWER} + EPS\nrows = [1]\nprint(f(rows))",
        "class f:\n    def __init__(self, n=1):\n        self.seen = [n]\n        self.seen[0] = 2",
    ],
)
def test_only_the_lessons_imports_run_beside_independent_answers(own):
    assert to_run(own) == ["import numpy as np", own]


@pytest.mark.parametrize(
    "own",
    [
        "def f(rows):\n    return X.sum()",
        "def f(rows):\n    return [X for _ in rows]",
        f"{ANSWER}\nprint(X)",
        "def f(rows):\n    return globals()['X']",
        "def f(rows):\n    global calls\n    calls = 1",
        "seen = []\ndef f(rows):\n    seen.append(rows)",
        "def f(rows, seen=[]):\n    seen.append(rows)",
        "def f(rows):\n    f.last = rows",
        "class f:\n    seen = []",
        "class f:\n    def g(self):\n        self.__class__.n = 1",
        "import functools\n@functools.cache\ndef f(rows): pass",
        "f = make_f()",
        pytest.param("@a" + ".b" * 600 + "\ndef f(rows): pass", id="too deep to examine"),
        f"%time y = 1\n{ANSWER}",
    ],
)
def test_everything_runs_if_an_answer_could_tell(own):
    assert to_run(own) == [LESSON[0], own, LESSON[1]]


def test_an_edited_lesson_cell_is_the_students_own():
    edited = [LESSON[0], "print(f(2 * X))"]
    assert to_run(ANSWER, edited) == [edited[0], ANSWER, edited[1]]


@pytest.mark.parametrize(
    ("own", "stateless"), [(f"{ANSWER}\nprint(f(X))", True), ("def f(rows): return X.sum()", False)]
)
def test_trying_an_answer_on_the_lessons_data_does_not_make_it_stateful(own, stateless):
    found = Demonstrations(LESSON, ["f"]).independence_of([Code("cell 1", own)])
    assert found == (stateless, True)
