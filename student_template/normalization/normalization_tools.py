"""What the public and the hidden checks share."""

import numpy as np

from autograder import expect

METHODS = "min_max", "z_score"

TERMS = (
    "Your scaled values are right, but not the terms that you return. Each has one entry per "
    "column: the minimum then the maximum, or the mean then the population standard deviation."
)
CONSTANT = (
    "A column with no spread goes wrong. It must become zeros, with no division by zero, while "
    "the other columns are scaled as usual."
)
UNKNOWN_METHOD = 'Every method but exactly "min_max" and "z_score" must raise ValueError.'
TEST_ROWS = "The wrong number of rows is set aside for testing: it is m * test_size, rounded up."
ONCE = "Rows are lost, repeated or altered. Each must appear exactly once, in one of the two parts."
LABELS = "Rows do not keep their labels. X and y need the same shuffle and the same cut."
SHUFFLED = "The test rows are not a random choice from the whole table. Shuffle before you cut."
REPEATABLE = (
    "Two calls with the same seed give different splits. Every call must start its random "
    "generator afresh from `seed`."
)


def normalized(student, X, method):
    return expect.parts(student.normalize(X, method), "Z", "term1", "term2")


def numbered(m, n=2):
    """Rows whose first feature is their number, and a label of its own for each."""
    numbers = np.arange(m)
    return numbers[:, None] + np.arange(n) / 7, 0.3 - 2 * numbers


def split(student, X, y, test_size, seed):
    """The four parts of the student's split, as arrays of any length."""
    names = "X_train", "X_test", "y_train", "y_test"
    parts = expect.parts(student.train_test_split(X, y, test_size, seed), *names)
    flat = [np.shape(part)[1:] in ((), (1,)) for part in parts]
    expect.that(
        X.shape[1] == 1 or flat != [False, True, False, True],
        "The second part holds labels, and the third holds rows.",
        hint="You return the parts in the wrong order. It is X_train, X_test, y_train, y_test.",
    )
    shapes = [(None, X.shape[1])] * 2 + [(None,)] * 2
    return [
        expect.array(part, shape, name=name)
        for part, shape, name in zip(parts, shapes, names, strict=True)
    ]


def expect_partition(student, X, y, test_size, seed):
    """Both parts are in use, and together they hold each row once, with its label."""
    X_train, X_test, y_train, y_test = split(student, X, y, test_size, seed)
    rows, labels = np.vstack([X_train, X_test]), np.concatenate([y_train, y_test])
    expect.that(
        sorted(rows.tolist()) == sorted(X.tolist()),
        f"X_train and X_test hold {len(rows)} rows, which are not the {len(X)} rows of X.",
        hint=ONCE,
    )
    expect.that(
        (len(y_train), len(y_test)) == (len(X_train), len(X_test)),
        f"{len(X_train)} and {len(X_test)} rows have {len(y_train)} and {len(y_test)} labels.",
        hint=LABELS,
    )
    expect.that(
        sorted(labels) == sorted(y),
        "y_train and y_test do not hold the values of y.",
        hint="Labels are lost, repeated or altered. They may be any numbers: pass them on as is.",
    )
    expect.that(
        sorted(np.c_[rows, labels].tolist()) == sorted(np.c_[X, y].tolist()),
        "A row has another row's label.",
        hint=LABELS,
    )
    expect.that(len(X_train) and len(X_test), "One of the parts is empty.", hint=TEST_ROWS)


def held_out(student, seed, m=200):
    """The numbers of the rows that are set aside for testing, in order."""
    return np.sort(split(student, *numbered(m), 0.25, seed)[1][:, 0])


def expect_shuffled(numbers):
    """A block, a rotation and every k-th row all leave few different gaps."""
    gaps = set(np.diff(numbers))
    expect.that(len(gaps) > 3, "The test rows follow a fixed pattern.", hint=SHUFFLED)


def expect_repeatable(student, seed, hint=""):
    X, y = numbered(40)
    first, second = (split(student, X, y, 0.25, seed) for _ in range(2))
    same = all(map(np.array_equal, first, second))
    expect.that(same, f"Seed {seed} gave two different results.", hint=hint)
    expect.that(len(first[0]) and len(first[1]), "One of the parts is empty.", hint=TEST_ROWS)
