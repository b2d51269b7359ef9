"""What the public and the hidden checks share."""

import numpy as np

from autograder import expect

ABSENT = (
    "Your matrix goes wrong when a class is absent from the labels or the predictions. It is "
    "always 2 by 2, with label 0 first, whichever labels occur."
)
ZERO_DENOMINATOR = "When the denominator is zero, the result must be 0.0. Test it before dividing."
NO_HITS = (
    "With no true positives, precision and recall are both 0, and F1 must be 0.0. Test each "
    "denominator before dividing."
)
TIES = (
    "Your curve goes wrong when scores tie. Rows with the same score change sides together, so "
    "each distinct score gives exactly one point."
)
VERTICAL = (
    "Your area goes wrong where the curve rises straight up, so that `fpr` repeats. Keep every "
    "point, in the order given: such a step has no width, but sets the next height."
)
NEGATIVE = (
    "R squared is negative when the predictions are worse than the mean. Return it as it is, with "
    "no clipping or absolute value."
)


def labels(tn, fp, fn, tp):
    """`y_true` and `y_pred` with these counts, in a mixed order."""
    outcomes = np.random.default_rng(0).permutation(np.repeat(range(4), [tn, fp, fn, tp]))
    return np.divmod(outcomes, 2)


def expect_curve(student, y_true, scores, fpr, tpr, miscounted=""):
    got = expect.parts(student.roc_curve(np.array(y_true), np.array(scores)), "fpr", "tpr")
    rates = [expect.array(got[0], (None,), name="fpr"), expect.array(got[1], (None,), name="tpr")]
    expect.that(
        len(rates[0]) == len(rates[1]),
        f"`fpr` has {len(rates[0])} entries, and `tpr` has {len(rates[1])}.",
        hint="Your two rates differ in length. Every point, (0, 0) too, needs an entry in both.",
    )
    name = "the list of points (fpr, tpr)"
    points = expect.array(np.transpose(rates), (len(fpr), 2), name=name, hint=miscounted)
    expect.close(points, np.transpose([fpr, tpr]), name=name)
