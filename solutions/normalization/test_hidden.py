import normalization_tools as tools
import numpy as np
import pytest

from autograder import check, expect

SHAPES = (
    "Your code goes wrong on a table with one row, one column, more columns than rows or many "
    "rows. Look for a size fixed in the code, a squeezed axis, or rows and columns confused."
)
INTEGERS = (
    "Your code goes wrong on integer arrays. One made from them by `copy` or `zeros_like` holds "
    "integers too, and cannot store fractions."
)
SCALES = (
    "Your code loses precision, or goes wrong at extreme scales. Only a spread of exactly zero is "
    "special: add no epsilon to it, compare it with no tolerance, and do not round or use float32."
)
INEXACT = (
    "Your scaled values are right in their first digits only, as when you use float32, round, or "
    "add a small number to the spread."
)
OTHER_SHAPES = (9, 1), (4, 4), (3, 7), (1100, 2), (1, 3), (1, 1)
FAR_ROWS = np.c_[[1, 1, 1, 1, 1, 40, -40]]
MAGNITUDES = np.array([1e-22, 1e-12, 1, 1e40])

each_method = pytest.mark.parametrize("method", tools.METHODS)


def table(rng, m=7, n=3):
    """Skewed columns with spreads of their own, which lie below, across and above zero."""
    ranks = rng.permuted(np.tile(np.arange(m), (n, 1)), axis=1).T
    skewed = ((ranks + rng.uniform(0, 0.5, (m, n))) / m) ** 2
    return (skewed + np.resize([-0.3, 0.6, -1.5], n)) * rng.uniform(1000, 9000, n)


def terms(rng, reference, method, n=3):
    return reference.normalize(table(rng, 5, n), method)[1:]


def expect_normalized(student, reference, X, method, hint="", tolerance=1e-7):
    Z, term1, term2 = tools.normalized(student, X, method)
    want = reference.normalize(X, method)
    rounding = 1e-7 * np.abs(X).max(axis=0)
    expect.close(Z, want[0], name="Z", rtol=tolerance, atol=tolerance)
    expect.close(term1, want[1], name="term1", atol=rounding, hint=hint)
    expect.close(term2, want[2], name="term2", atol=rounding, hint=hint)


def expect_applied(student, reference, *arguments, tolerance=1e-7):
    want = reference.apply_normalization(*arguments)
    expect.close(student.apply_normalization(*arguments), want, rtol=tolerance, atol=tolerance)


def expect_restored(student, reference, *arguments):
    want = reference.denormalize(*arguments)
    rounding = 1e-9 * np.abs(arguments[1:3]).max(axis=0)
    expect.close(student.denormalize(*arguments), want, atol=rounding + 1e-9 * ~want.any(axis=0))


def expect_scaled(student, reference, X, method):
    Z, want = tools.normalized(student, X, method)[0], reference.normalize(X, method)[0]
    expect.close(Z, want, name="Z", atol=1e-5)
    expect.close(Z, want, name="Z", atol=1e-8, hint=INEXACT)


@check("normalize", points=2)
def test_min_max(student, reference, rng):
    """Min-max scales each column."""
    expect_scaled(student, reference, table(rng), "min_max")


@check("normalize", points=2)
def test_z_score(student, reference, rng):
    """Standard scores scale each column."""
    expect_scaled(student, reference, table(rng), "z_score")


@check("normalize", hint=tools.TERMS)
@each_method
def test_terms(student, reference, rng, method):
    """Returns each column's terms."""
    X = table(rng)
    _, term1, term2 = tools.normalized(student, X, method)
    _, want1, want2 = reference.normalize(X, method)
    expect.close(term1, want1, name="term1")
    expect.close(term2, want2, name="term2")


@check("normalize", points=0.5, hint=tools.CONSTANT)
@each_method
def test_constant_columns(student, reference, rng, method):
    """Columns of equal values become zeros, and keep their true terms."""
    X = table(rng, 8, 5)
    X[:, [0, 2, 4]] = -3, 0, 12
    hint = (
        "A column of equal values becomes zeros, but you return the wrong terms for it. Return its "
        "true minimum and maximum, or mean and standard deviation, and no stand-in."
    )
    expect_normalized(student, reference, X, method, hint)
    expect_normalized(student, reference, X[:, [0, 4]], method, hint)


@check("normalize", points=0.5, hint=INTEGERS)
@each_method
def test_integers(student, reference, rng, method):
    """Scales integers."""
    expect_normalized(student, reference, table(rng).astype(int), method)


@check("normalize", points=0.5, hint=SHAPES)
@each_method
def test_shapes(student, reference, rng, method):
    """Works on tables of any shape."""
    for m, n in OTHER_SHAPES:
        expect_normalized(student, reference, table(rng, m, n), method)


@check("normalize", points=0.5, hint=SCALES)
@each_method
def test_scales(student, reference, rng, method):
    """Works on tiny and huge values, and on values that are nearly equal."""
    expect_normalized(student, reference, table(rng, 7, 4) * MAGNITUDES, method, tolerance=1e-11)
    # Whole numbers in eight rows have exact sums and squares, so every formula agrees.
    expect_normalized(student, reference, 2.0**20 + np.c_[rng.permutation(8)], method)


@check(
    "normalize",
    points=0.5,
    hint="A column of equal decimals does not become zeros. Rounding can leave its computed "
    "standard deviation just above 0, so look at the values themselves to see if they are equal.",
)
@each_method
def test_equal_decimals(student, reference, rng, method):
    """Equal values become zeros even where their mean is rounded."""
    for m in 3, 7, 30:
        X = table(rng, m, 6)
        X[:, 1:] = 0.1, -0.7, 1 / 3, 98765.4321, 1e12 + 0.1
        expect_normalized(student, reference, X, method)


@check(
    "normalize",
    points=0.5,
    hint="Your code goes wrong on a column in which all rows but one are equal. It is not "
    "constant: repeats count towards the terms, and no score is clipped.",
)
@each_method
def test_repeats_and_outliers(student, reference, method):
    """Counts repeated values and outliers like any others."""
    X = np.zeros((150, 3))
    X[[70, 0, 149], [0, 1, 2]] = 9000, -5000, 7000
    expect_normalized(student, reference, X, method)


@check("normalize", points=0.5, hint=tools.UNKNOWN_METHOD)
def test_unknown_methods(student, rng):
    """Other methods raise ValueError."""
    X = table(rng)
    tools.normalized(student, X, "z_score")
    for method in "robust", "", "min", "z", "minmax", "z_scores":
        with pytest.raises(ValueError):
            student.normalize(X, method)
    with pytest.raises(ValueError):
        student.normalize(np.ones((1, 2)), "robust")


@check("apply_normalization", points=1.5)
def test_apply_min_max(student, reference, rng):
    """Min-max scales new rows, inside the terms' range and far outside it."""
    X = table(rng) * FAR_ROWS
    expect_applied(student, reference, X, *terms(rng, reference, "min_max"), "min_max")


@check("apply_normalization", points=1.5)
def test_apply_z_score(student, reference, rng):
    """Standard scores scale new rows, near the mean and far from it."""
    X = table(rng) * FAR_ROWS
    expect_applied(student, reference, X, *terms(rng, reference, "z_score"), "z_score")


@check("apply_normalization", points=0.5, hint=tools.CONSTANT)
@each_method
def test_apply_no_spread(student, reference, rng, method):
    """Columns whose terms have no spread become zeros."""
    seen = table(rng, 8, 5)
    seen[:, [0, 2, 4]] = -3, 0, 12
    term1, term2 = reference.normalize(seen, method)[1:]
    expect_applied(student, reference, table(rng, 6, 5), term1, term2, method)


@check(
    "apply_normalization",
    points=0.5,
    hint="You treat a column as having no spread although its terms have one. Judge by the terms, "
    "not the new rows: minimum equal to maximum, or a standard deviation of 0.",
)
def test_apply_seeming_no_spread(student, reference, rng):
    """Only the terms decide whether a column has a spread."""
    X = table(rng)
    for method in tools.METHODS:
        expect_applied(student, reference, X[[0, 0]], *terms(rng, reference, method), method)
    term1, term2 = np.array([[500.0, -300, 0], [500, 300, 700]])
    expect_applied(student, reference, X, term1, term2, "z_score")
    term1, term2 = np.array([[-500.0, -300, 0], [0, 300, 700]])
    expect_applied(student, reference, X, term1, term2, "min_max")


@check("apply_normalization", points=0.5, hint=INTEGERS)
@each_method
def test_apply_integers(student, reference, rng, method):
    """Scales integers, with terms that are floats or integers."""
    X, given = table(rng).astype(int), np.array(terms(rng, reference, method))
    expect_applied(student, reference, X, *given, method)
    expect_applied(student, reference, X, *given.astype(int), method)


@check("apply_normalization", points=0.5, hint=SHAPES)
@each_method
def test_apply_shapes(student, reference, rng, method):
    """Works on tables of any shape."""
    for m, n in OTHER_SHAPES:
        given = terms(rng, reference, method, n)
        expect_applied(student, reference, table(rng, m, n), *given, method)


@check("apply_normalization", points=0.5, hint=SCALES)
@each_method
def test_apply_scales(student, reference, rng, method):
    """Works on tiny and huge values, and on terms that are nearly equal."""
    given = terms(rng, reference, method, 4) * MAGNITUDES
    X = table(rng, 7, 4) * MAGNITUDES
    expect_applied(student, reference, X, *given, method, tolerance=1e-11)
    X = 2.0**20 + np.c_[rng.permutation(8)]
    expect_applied(student, reference, X, *reference.normalize(X, method)[1:], method)


@check("denormalize", points=1.5)
def test_denormalize_min_max(student, reference, rng):
    """Undoes min-max scaling."""
    Z = rng.normal(0, 1, (7, 3)) * FAR_ROWS
    expect_restored(student, reference, Z, *terms(rng, reference, "min_max"), "min_max")


@check("denormalize", points=1.5)
def test_denormalize_z_score(student, reference, rng):
    """Undoes standard scores."""
    Z = rng.normal(0, 1, (7, 3)) * FAR_ROWS
    expect_restored(student, reference, Z, *terms(rng, reference, "z_score"), "z_score")


@check(
    "denormalize",
    points=0.5,
    hint="A column whose values were all equal does not come back. It became zeros, and the terms "
    "still hold its value.",
)
@each_method
def test_denormalize_constant(student, reference, rng, method):
    """Restores columns whose values were all equal."""
    X = table(rng, 8, 5)
    X[:, [0, 2, 4]] = -3, 0, 12
    expect_restored(student, reference, *reference.normalize(X, method), method)


@check("denormalize", points=0.5, hint=INTEGERS)
@each_method
def test_denormalize_integers(student, reference, rng, method):
    """Works when the scaled values or the terms are integers."""
    Z, given = rng.uniform(-3, 3, (7, 3)), np.array(terms(rng, reference, method))
    expect_restored(student, reference, Z.astype(int), *given, method)
    expect_restored(student, reference, Z, *given.astype(int), method)


@check("denormalize", points=0.5, hint=SHAPES)
@each_method
def test_denormalize_shapes(student, reference, rng, method):
    """Works on tables of any shape."""
    for m, n in OTHER_SHAPES:
        given = terms(rng, reference, method, n)
        expect_restored(student, reference, rng.random((m, n)), *given, method)


@check("denormalize", points=0.5, hint=SCALES)
@each_method
def test_denormalize_scales(student, reference, rng, method):
    """Works on tiny and huge values, and on values that are nearly equal."""
    for X in table(rng, 7, 4) * MAGNITUDES, 2.0**20 + np.c_[rng.permutation(8)]:
        expect_restored(student, reference, *reference.normalize(X, method), method)


@check("train_test_split", points=2)
def test_partition(student, rng):
    """Every row appears once, with its label."""
    for m, n, test_size in (23, 3, 0.3), (4, 9, 0.5), (6, 6, 0.4), (9, 1, 0.6), (2, 2, 0.5):
        X, y = rng.normal(size=(m, n)), rng.normal(size=m)
        tools.expect_partition(student, X, y, test_size, m)
    tools.expect_partition(student, *tools.numbered(1100), 0.2, 3)


@check("train_test_split", points=2, hint=tools.TEST_ROWS)
def test_sizes(student):
    """Sets aside the right number of rows."""
    # No product is near enough to a whole number for rounding error to decide its ceiling.
    cases = (21, 0.2), (16, 0.25), (9, 0.75), (13, 0.5), (5, 0.01), (333, 0.3334), (40, 0.97)
    got = [len(tools.split(student, *tools.numbered(m), size, 5)[1]) for m, size in cases]
    expect.close(got, [5, 4, 7, 7, 1, 112, 39], name="the numbers of test rows")


@check("train_test_split")
def test_seeds(student):
    """Each seed gives a shuffle of its own, and always the same one."""
    tools.expect_repeatable(student, 12345, tools.REPEATABLE)
    choices = [tools.held_out(student, seed) for seed in (1, 2, 3, 7, 42, 43, 2**31 - 1)]
    for numbers in choices:
        tools.expect_shuffled(numbers)
    expect.that(
        len({numbers.tobytes() for numbers in choices}) == len(choices),
        "Two seeds gave the same test rows.",
        hint="Different seeds give the same split. Start your random generator from `seed`.",
    )


@check(
    "train_test_split",
    points=0.5,
    hint="Seed 0 is not treated as a seed. Python counts 0 as false, so `if seed` and "
    "`seed or ...` take it for none.",
)
def test_seed_zero(student):
    """Seed 0 is a seed like any other."""
    tools.expect_repeatable(student, 0)
    zero, *others = (tools.held_out(student, seed) for seed in (0, 1, 42))
    expect.that(len(set(np.diff(zero))) > 3, "Seed 0 does not shuffle.")
    expect.that(not any(np.array_equal(zero, each) for each in others), "Seed 0 is replaced.")


@check("train_test_split", points=0.5, hint=tools.SHUFFLED)
def test_any_row(student):
    """Any row can land in either part."""
    # A fair shuffle keeps one of the four rows in the same part 30 times with chance below 1e-8.
    X, y = tools.numbered(4)
    tested = np.concatenate(
        [tools.split(student, X, y, 0.5, seed)[1][:, 0] for seed in range(1, 31)]
    )
    counts = [np.sum(tested == row) for row in range(4)]
    expect.that(all(0 < count < 30 for count in counts), "A row always lands in the same part.")


@check("train_test_split", points=0.5, hint=tools.ONCE)
def test_equal_rows(student, rng):
    """Keeps rows that equal each other, and integer labels."""
    X, y = rng.integers(0, 3, (30, 2)), rng.integers(0, 3, 30)
    tools.expect_partition(student, X, y, 0.3, 4)
    tools.expect_partition(student, X, y + 0.5, 0.3, 4)
    tools.expect_partition(student, X + 0.5, y, 0.3, 4)
