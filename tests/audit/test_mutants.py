import ast
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.audit.dismissals import identity
from autograder.audit.mutants import make_mutants
from autograder.audit.observe import Observer
from autograder.course.assignment import Assignment
from autograder.course.settings import Question, Settings

FIT = '''
import numpy as np

FLOOR = 0.5
UNUSED = 7


def _centre(X):
    return X - X.mean(axis=0)


def fit(X, y, rate=0.1, steps=3, seed=None):
    """Words, 1 + 2."""
    X = _centre(np.asarray(X, dtype=float))
    w = np.random.default_rng(seed).normal(size=X.shape[1])
    for _ in range(steps):
        w -= rate * X.T @ (X @ w - y)
    if steps > 9:
        raise ValueError(f"{steps - 9} too many")
    return np.clip(w, -FLOOR, 9), X


def twice(X, y):
    return 2 * fit(X, y)[0]


class Model:
    def __init__(self):
        self.size = 1

    def grow(self):
        self.size += 1
        self.size += 1
'''
QUESTIONS = {
    "fit": Question(),
    "twice": Question(),
    "init": Question(target="Model.__init__"),
    "grow": Question(target="Model.grow"),
}


def mutants_of(source, questions=QUESTIONS):
    assignment = Assignment(Path(__file__).parent, Settings(title="", questions=questions))
    observer = Observer(source)
    names = observer.run(assignment)
    if "fit" in names:
        names["fit"](np.array([[1, 2], [3, 5], [4, 0]]), np.array([1.0, -2, 3]))
    return make_mutants(source, assignment.settings, observer.seen)


@pytest.fixture(scope="module")
def mutants():
    return mutants_of(FIT)


@pytest.mark.parametrize(
    ("family", "code"),
    [
        ("axis", "X.mean(axis=1)"),
        ("mean against sum", "X.sum(axis=0)"),
        ("sign", "w += rate"),
        ("comparison", "steps >= 9"),
        ("off by one", "range(steps - 1)"),
        ("dropped term", "w -= X.T @ (X @ w - y)"),
        ("transposition", "X.T)"),
        ("ignored parameter", "rate = 0.1"),
        ("changed default", "rate=0.2"),
        ("in-place update", "X -= X.mean(axis=0)"),
        ("dtype", "dtype=int"),
        ("rounding", "np.round(X, 4)"),
        ("clipping", "return (w, X)"),
        ("early stop", "range(min(steps, 100))"),
        ("seed", "default_rng(seed or None)"),
        ("fixed size", "size=2"),
        ("constant", "FLOOR = 1.0"),
    ],
)
def test_each_family_is_made(mutants, family, code):
    assert any(f", {family}\n" in each.diff and code in each.diff for each in mutants)


def test_mutants_are_distinct_and_leave_words_alone(mutants):
    assert len({each.source for each in mutants}) == len(mutants)
    assert len({identity(each.diff) for each in mutants}) == len(mutants)
    assert not any("Words" in each.source or "steps + 9" in each.source for each in mutants)


def test_a_mutant_goes_to_the_questions_that_use_its_code(mutants):
    assert {each.diff.split()[1]: each.questions for each in mutants} == {
        "FLOOR": ("fit",),
        "_centre": ("fit",),
        "fit": ("fit",),
        "twice": ("twice",),
        "Model.__init__": ("init", "grow"),
        "Model.grow": ("grow",),
    }


def test_identities_outlast_unrelated_edits(mutants):
    edited = "# A comment.\n\n" + FIT.replace("    if steps > 9", "    print(w)\n    if (steps>9)")
    assert {identity(each.diff) for each in mutants_of(edited)} == {
        identity(each.diff) for each in mutants
    }


def test_an_identity_is_the_same_on_every_python():
    assert identity("@@ f @@ line 3, sign\n-  (a, b) = c\n+  for (i, j) in d:") == identity(
        "  @@ f\n  - a, b = c\n\n  + for i, j in d:\n"
    )
    assert identity("@@ f\n+ x = -(a + b)") != identity("@@ f\n+ x = -a + b")


FORMS = """({} + {})|({} / {})|({} if {} else 0)|np.where({} < {} <= 2, 1, 0)|max(*{}, {})
    |[{} for i in range({})]|(lambda k=1: {} and {})|{}[1:{}]|f(axis=0, **{}).std({})|-{} ** {}"""
expressions = st.recursive(
    st.sampled_from(["x", "seed", "(1)", "(0.5)", "len(x)", "x.shape[0]", "x.T"]),
    lambda inner: st.builds(str.format, st.sampled_from(FORMS.split("|")), inner, inner),
    max_leaves=5,
)


@settings(derandomize=True, max_examples=40, deadline=None, database=None)
@given(expressions)
def test_any_code_gives_mutants_that_parse_and_differ(expression):
    source = f"def g(x, seed):\n    while x:\n        x += {expression}\n    return x"
    found = [ast.dump(ast.parse(each.source)) for each in mutants_of(source, {"g": Question()})]
    assert ast.dump(ast.parse(f"import numpy as np\n{source}")) not in found
    assert len(set(found)) == len(found) > 3
