import normalization_tools as tools
import numpy as np
import pytest

from autograder import check, expect

X = np.array([[100.0, 5000], [700, 1000], [100, 1000], [700, 5000], [400, 3000]])
TERMS = {
    "min_max": ([100, 1000], [700, 5000]),
    "z_score": ([400, 3000], [720**0.5 * 10, 3.2e6**0.5]),
}
UNIT = np.array([[0, 1], [1, 0], [0, 0], [1, 1], [0.5, 0.5]])
SCALED = {"min_max": UNIT, "z_score": (UNIT - 0.5) * 5**0.5}

LOW, HIGH = np.array([100.0, -200]), np.array([500.0, 800])
NEW_ROWS = np.array([[200.0, 0], [600, -600], [350, 600]])
NEW_SCALED = {
    "min_max": np.array([[0.25, 0.2], [1.25, -0.4], [0.625, 0.8]]),
    "z_score": np.array([[0.2, 0.25], [1, -0.5], [0.5, 1]]),
}

each_method = pytest.mark.parametrize("method", tools.METHODS)


@check("normalize")
@each_method
def test_scaled_example(student, method):
    """Scales each column of a small table, by both methods."""
    Z, _, _ = tools.normalized(student, X, method)
    expect.close(Z, SCALED[method], name="Z")


@check("normalize", hint=tools.TERMS)
@each_method
def test_terms_example(student, method):
    """Returns that table's terms."""
    _, term1, term2 = tools.normalized(student, X, method)
    expect.close(term1, TERMS[method][0], name="term1")
    expect.close(term2, TERMS[method][1], name="term2")


@check("normalize", points=0.5, hint=tools.CONSTANT)
@each_method
def test_constant_example(student, method):
    """A column of sevens becomes zeros."""
    Z, _, _ = tools.normalized(student, X * [0, 1] + [7, 0], method)
    expect.close(Z, SCALED[method] * [0, 1], name="Z")


@check("normalize", points=0.5, hint=tools.UNKNOWN_METHOD)
def test_unknown_method_example(student):
    """The method "median" raises ValueError."""
    tools.normalized(student, X, "min_max")
    with pytest.raises(ValueError):
        student.normalize(X, "median")


@check("apply_normalization")
@each_method
def test_apply_example(student, method):
    """Scales three new rows with the given terms."""
    expect.close(student.apply_normalization(NEW_ROWS, LOW, HIGH, method), NEW_SCALED[method])


@check("apply_normalization", points=0.5, hint=tools.CONSTANT)
@pytest.mark.parametrize(("method", "no_spread"), [("min_max", 7.0), ("z_score", 0.0)])
def test_apply_no_spread_example(student, method, no_spread):
    """A column whose terms have no spread becomes zeros, whatever it holds."""
    rows = np.array([[7.0, 100], [9, 200], [4, 300]])
    Z = student.apply_normalization(rows, np.array([7.0, 0]), np.array([no_spread, 400]), method)
    expect.close(Z, [[0, 0.25], [0, 0.5], [0, 0.75]])


@check("denormalize")
@each_method
def test_denormalize_example(student, method):
    """Brings three scaled rows back."""
    expect.close(student.denormalize(NEW_SCALED[method], LOW, HIGH, method), NEW_ROWS, atol=1e-5)


@check("train_test_split", hint=tools.TEST_ROWS)
def test_size_example(student):
    """Of 10 rows, test sizes of 0.5, 0.25 and 0.12 set aside 5, 3 and 2."""
    splits = [tools.split(student, *tools.numbered(10), size, 1) for size in (0.5, 0.25, 0.12)]
    expect.close([len(parts[1]) for parts in splits], [5, 3, 2], name="the numbers of test rows")


@check("train_test_split")
def test_partition_example(student):
    """Each of 12 rows appears once, with its label."""
    tools.expect_partition(student, *tools.numbered(12), 0.25, 1)


@check("train_test_split")
def test_shuffle_example(student):
    """The rows are shuffled, and the same seed shuffles them the same way."""
    tools.expect_shuffled(tools.held_out(student, 1))
    tools.expect_repeatable(student, 1, tools.REPEATABLE)
