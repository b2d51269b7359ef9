import metrics_tools as tools
import numpy as np

from autograder import check, expect

# Counts are TN, FP, FN, TP. Unequal ones come first, so no formula can stand in for another.
ORDINARY = (23, 7, 11, 17), (2, 13, 29, 5), (61, 19, 3, 4), (3, 3, 3, 3)
MANY = (2311, 307, 523, 1117), (4001, 911, 1303, 1)
# Every choice of outcomes that do not occur, and every single row.
EXTREME = (*(np.array([5, 2, 3, 7]) * list(np.ndindex(2, 2, 2, 2))[1:]), *np.eye(4, dtype=int))
# A tolerance that equal formulas meet, but an epsilon in a denominator does not.
EXACT = {"rtol": 1e-13, "atol": 1e-14}

SIZES = "Your code is right on a few dozen rows, but not on very few or on very many."
LARGE = (
    "Your code goes wrong on thousands of rows. Look for a size fixed in the code, rounding, or a "
    "number type too small for the counts."
)
EMPTY_CELL = (
    "Your code goes wrong when one of the four counts is zero, as when a class is absent. Label 1 "
    "is positive whichever labels occur, and only a zero denominator makes the result 0.0."
)
INEXACT = (
    "Your result is slightly off. Add no epsilon to a denominator, and do not round or use "
    "float32: treat a zero denominator as its own case."
)
INTEGERS = (
    "Your code goes wrong on integer arrays. An array made from one holds integers too, and "
    "cannot store fractions or infinity."
)
SCALES = (
    "Your code goes wrong on very small or very large values. Add no epsilon, compare with no "
    "tolerance, and do not round, clip or use float32."
)


def expect_counted(student, reference, name, tables, **tolerance):
    function = getattr(student, name)
    for counts in tables:
        pair = tools.labels(*counts)
        expect.close(function(*pair), getattr(reference, name)(*pair), **tolerance)


def expect_fractions(student, reference, name):
    """As one vector, which tells apart mistakes that agree on a single table."""
    pairs = [tools.labels(*counts) for counts in ORDINARY]
    got = [expect.array(getattr(student, name)(*pair), ()) for pair in pairs]
    expect.close(got, [getattr(reference, name)(*pair) for pair in pairs], name="the results")


def expect_curve(student, reference, y_true, scores, miscounted=""):
    tools.expect_curve(student, y_true, scores, *reference.roc_curve(y_true, scores), miscounted)


def classes(rng, negatives, positives):
    return rng.permutation(np.repeat([0, 1], [negatives, positives]))


def curve(rng, k):
    """Points from (0, 0) to (1, 1), unevenly spaced and above the diagonal."""
    fpr = np.r_[0, np.sort(rng.random(k - 2)), 1]
    return fpr, fpr**0.3


def targets(rng, m):
    """Targets of both signs, and biased predictions that still beat their mean."""
    y_true = 10 * (rng.permutation(m) + rng.uniform(0, 0.5, m)) - 3 * m
    return y_true, 0.8 * y_true + m * rng.uniform(-0.3, 0.9, m)


def with_integers(rng):
    y_true, y_pred = targets(rng, 7)
    whole = np.array([[3, -2, 80, 0, 500, 7, 1], [1, 2, 77, 0, 190, 7, 2]])
    return whole, (whole[0], y_pred), (y_true, whole[1])


def expect_same(student, reference, name, *arguments, atol=1e-9):
    want = getattr(reference, name)(*arguments)
    expect.close(getattr(student, name)(*arguments), want, atol=atol)


@check("confusion_matrix", points=2)
def test_matrix(student, reference):
    """Counts each of the four outcomes."""
    expect_counted(student, reference, "confusion_matrix", ORDINARY)


@check("confusion_matrix", hint=tools.ABSENT)
def test_matrix_extremes(student, reference):
    """Stays 2 by 2 when classes or outcomes are absent."""
    expect_counted(student, reference, "confusion_matrix", EXTREME)


@check("confusion_matrix", points=0.5, hint=LARGE)
def test_matrix_large(student, reference):
    """Counts thousands of rows."""
    expect_counted(student, reference, "confusion_matrix", [(311, 307, 523, 2**15 + 9)])


@check("accuracy", points=2)
def test_accuracy(student, reference):
    """Gives the fraction that is right."""
    expect_fractions(student, reference, "accuracy")


@check("accuracy", points=0.5, hint=EMPTY_CELL)
def test_accuracy_extremes(student, reference):
    """Works when classes or outcomes are absent."""
    expect_counted(student, reference, "accuracy", EXTREME)


@check("accuracy", points=0.5, hint=INEXACT)
def test_accuracy_exact(student, reference):
    """Keeps every digit, on few rows and on thousands."""
    expect_counted(student, reference, "accuracy", [(1, 1, 0, 1), *MANY], **EXACT)


@check("precision", points=2)
def test_precision(student, reference):
    """Gives the fraction of predicted positives that are right."""
    expect_fractions(student, reference, "precision")


@check("precision", points=0.5, hint=EMPTY_CELL)
def test_precision_extremes(student, reference):
    """Works when classes or outcomes are absent."""
    expect_counted(student, reference, "precision", EXTREME)


@check("precision", points=0.5, hint=INEXACT)
def test_precision_exact(student, reference):
    """Keeps every digit, on few rows and on thousands."""
    expect_counted(student, reference, "precision", [(1, 2, 1, 1), *MANY], **EXACT)


@check("recall", points=2)
def test_recall(student, reference):
    """Gives the fraction of positives that are found."""
    expect_fractions(student, reference, "recall")


@check("recall", points=0.5, hint=EMPTY_CELL)
def test_recall_extremes(student, reference):
    """Works when classes or outcomes are absent."""
    expect_counted(student, reference, "recall", EXTREME)


@check("recall", points=0.5, hint=INEXACT)
def test_recall_exact(student, reference):
    """Keeps every digit, on few rows and on thousands."""
    expect_counted(student, reference, "recall", [(1, 1, 2, 1), *MANY], **EXACT)


@check("f1_score", points=2)
def test_f1(student, reference):
    """Gives the harmonic mean of precision and recall."""
    expect_fractions(student, reference, "f1_score")


@check("f1_score", points=0.5, hint=EMPTY_CELL)
def test_f1_extremes(student, reference):
    """Works when classes or outcomes are absent."""
    expect_counted(student, reference, "f1_score", EXTREME)


@check("f1_score", points=0.5, hint=INEXACT)
def test_f1_exact(student, reference):
    """Keeps every digit, on few rows and on thousands."""
    expect_counted(student, reference, "f1_score", [(1, 3, 1, 1), *MANY], **EXACT)


@check("roc_curve", points=3)
def test_curve(student, reference, rng):
    """Gives a point for each score, whether the scores rank well or badly."""
    y_true = classes(rng, 11, 6)
    ranks = np.argsort(np.argsort(y_true + rng.normal(0, 0.8, 17)))
    scores = (ranks + rng.uniform(0.3, 0.7, 17)) / 17
    miscounted = (
        "Your curve has the wrong number of points. It needs (0, 0) and one point for each "
        "distinct score: use no grid of thresholds, and drop or add none."
    )
    expect_curve(student, reference, y_true, scores, miscounted)
    expect_curve(student, reference, 1 - y_true, scores)


@check("roc_curve", hint=tools.TIES)
def test_curve_ties(student, reference, rng):
    """Groups tied scores, within a class and across both."""
    y_true = classes(rng, 14, 9)
    expect_curve(student, reference, y_true, rng.choice([0.2, 0.4, 0.5, 0.9], 23))
    for scores in [0.7, 0.7, 0.3, 0.3], [0.5] * 4:
        for order in [0, 1, 1, 0], [1, 0, 0, 1], [1, 1, 0, 0]:
            expect_curve(student, reference, np.array(order), np.array(scores))


@check(
    "roc_curve",
    points=0.5,
    hint="Your curve goes wrong when scores are not strictly between 0 and 1. They can be any "
    "numbers, so assume no range, and let no number stand for 'no score yet'.",
)
def test_curve_range(student, reference, rng):
    """Works on scores of any sign and size."""
    y_true, ranks = classes(rng, 7, 5), rng.permutation(12) * 1.0
    for scores in 1e9 * (ranks - 4), ranks / 11, ranks - 11, ranks - 12:
        expect_curve(student, reference, y_true, scores)


@check(
    "roc_curve",
    points=0.5,
    hint="Your curve merges scores that are close but not equal. Each distinct score is a "
    "threshold: use no grid, rounding or tolerance.",
)
def test_curve_close(student, reference, rng):
    """Tells close scores apart."""
    y_true, ranks = classes(rng, 7, 5), rng.permutation(12) + 1
    for scores in 0.5 + 1e-13 * ranks, 1e-20 * ranks:
        expect_curve(student, reference, y_true, scores)


@check("roc_curve", points=0.5, hint=INTEGERS)
def test_curve_integers(student, reference, rng):
    """Works on integer scores."""
    expect_curve(student, reference, classes(rng, 7, 5), rng.permutation(12) - 4)


@check("roc_curve", points=0.5, hint=SIZES)
def test_curve_sizes(student, reference, rng):
    """Works on two rows and on hundreds."""
    for counts in (1, 1), (1, 6), (6, 1), (270, 40):
        expect_curve(student, reference, classes(rng, *counts), rng.random(sum(counts)))


@check("auc", points=2)
def test_area(student, reference, rng):
    """Adds up trapezoids of uneven widths."""
    for k in 7, 20:
        expect_same(student, reference, "auc", *curve(rng, k))


@check("auc", points=0.5, hint=tools.VERTICAL)
def test_area_steps(student, reference, rng):
    """Works on curves with vertical and flat steps."""
    fpr, tpr = curve(rng, 30)
    expect_same(student, reference, "auc", np.repeat(fpr, 2)[:-1], np.repeat(tpr, 2)[1:])


@check(
    "auc",
    points=0.5,
    hint="Your area goes wrong for a curve below the diagonal. An area under 0.5 is a real "
    "result: return it as it is.",
)
def test_area_low(student, reference, rng):
    """Works on a curve below the diagonal."""
    expect_same(student, reference, "auc", *curve(rng, 9)[::-1])


@check(
    "auc",
    points=0.5,
    hint="Your area goes wrong for part of a curve. Use only the points that you are given, and "
    "do not assume that they start at (0, 0) or end at (1, 1).",
)
def test_area_part(student, reference, rng):
    """Uses only the given points, as they are."""
    fpr, tpr = curve(rng, 9)
    expect_same(student, reference, "auc", fpr[2:-2], tpr[2:-2])
    tpr[1:-1] = tpr[-2:0:-1]
    hint = "Your area goes wrong where the curve falls. Keep each `tpr` as it is, with its `fpr`."
    expect.close(student.auc(fpr, tpr), reference.auc(fpr, tpr), hint=hint)


@check(
    "auc",
    points=0.5,
    hint="Your area goes wrong on a curve of very few points, or of very many close ones. Every "
    "pair of neighbours makes a trapezoid, however narrow.",
)
def test_area_sizes(student, reference, rng):
    """Works on two points and on thousands."""
    for k in 2, 3, 2000:
        expect_same(student, reference, "auc", *curve(rng, k))


@check("auc", points=0.5, hint=INTEGERS)
def test_area_integers(student, reference):
    """Works on integer rates."""
    for rates in ([0, 1], [0, 1]), ([0, 0, 1], [0, 1, 1]), ([0, 1, 1], [0, 0, 1]):
        expect_same(student, reference, "auc", *np.array(rates))


@check("auc", points=0.5, hint="Your area is slightly off. Do not round it or use float32.")
def test_area_exact(student, reference, rng):
    """Keeps every digit."""
    rates = curve(rng, 9)
    expect.close(student.auc(*rates), reference.auc(*rates), **EXACT)


@check("mean_squared_error", points=2)
def test_error(student, reference, rng):
    """Averages the squared errors."""
    for m in 7, 30:
        expect_same(student, reference, "mean_squared_error", *targets(rng, m))


@check("mean_squared_error", points=0.5, hint=INTEGERS)
def test_error_integers(student, reference, rng):
    """Works when the targets, the predictions or both are integers."""
    for pair in with_integers(rng):
        expect_same(student, reference, "mean_squared_error", *pair)


@check("mean_squared_error", points=0.5, hint=SIZES)
def test_error_sizes(student, reference, rng):
    """Works on one row and on thousands."""
    for m in 1, 2, 2000:
        expect_same(student, reference, "mean_squared_error", *targets(rng, m))


@check("mean_squared_error", points=0.5, hint=SCALES)
def test_error_scales(student, reference, rng):
    """Works on tiny and huge errors, and on none."""
    y_true, y_pred = targets(rng, 7)
    for scale in 1e-15, 1e30:
        pair = scale * y_true, scale * y_pred
        expect_same(student, reference, "mean_squared_error", *pair, atol=0)
    expect.close(student.mean_squared_error(y_true, y_true.copy()), 0)


@check("r_squared", points=2)
def test_r_squared(student, reference, rng):
    """Compares biased predictions with the mean."""
    for m in 7, 30:
        expect_same(student, reference, "r_squared", *targets(rng, m))


@check("r_squared", points=0.5, hint=tools.NEGATIVE)
def test_r_squared_negative(student, reference, rng):
    """Goes far below zero for very bad predictions."""
    y_true, y_pred = targets(rng, 7)
    expect_same(student, reference, "r_squared", y_true, 900 - y_pred)


@check(
    "r_squared",
    points=0.5,
    hint="Your code goes wrong on predictions that are perfect, or all the same. Neither is a "
    "special case: the usual formula holds.",
)
def test_r_squared_landmarks(student, reference, rng):
    """Works on perfect predictions and on constant ones."""
    y_true, _ = targets(rng, 7)
    for y_pred in y_true.copy(), np.full(7, y_true.mean()), np.zeros(7):
        expect_same(student, reference, "r_squared", y_true, y_pred)


@check("r_squared", points=0.5, hint=INTEGERS)
def test_r_squared_integers(student, reference, rng):
    """Works when the targets, the predictions or both are integers."""
    for pair in with_integers(rng):
        expect_same(student, reference, "r_squared", *pair)


@check("r_squared", points=0.5, hint=SIZES)
def test_r_squared_sizes(student, reference, rng):
    """Works on two rows and on thousands."""
    for m in 2, 2000:
        expect_same(student, reference, "r_squared", *targets(rng, m))


@check("r_squared", points=0.5, hint=SCALES)
def test_r_squared_scales(student, reference, rng):
    """Works on tiny and huge targets, and on targets that are nearly equal."""
    y_true, y_pred = targets(rng, 7)
    for scale in 1e-15, 1e30:
        expect_same(student, reference, "r_squared", scale * y_true, scale * y_pred)
    # Whole numbers in eight rows have exact sums and squares, so every formula agrees.
    y_true = 2.0**20 + rng.permutation(8)
    expect_same(student, reference, "r_squared", y_true, y_true + np.arange(8) % 2)
