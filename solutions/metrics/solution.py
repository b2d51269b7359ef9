import numpy as np


def confusion_matrix(y_true, y_pred):
    """Return the counts `[[TN, FP], [FN, TP]]`: a row per true label, a column per prediction.

    `y_true` and `y_pred` are (m,), with m >= 1, and hold the integers 0 and 1; 1 is positive.
    The result is always 2 by 2, even if a class is absent.
    """
    return np.bincount(2 * y_true + y_pred, minlength=4).reshape(2, 2)


def accuracy(y_true, y_pred):
    """Return the fraction of the predictions that are right, unrounded.

    The arguments are as for `confusion_matrix`: either class may be absent.
    """
    return np.mean(y_true == y_pred)


def precision(y_true, y_pred):
    """Return the fraction of the predicted positives that are right, unrounded.

    The arguments are as for `confusion_matrix`. With no predicted positives, return 0.0.
    """
    fp, tp = confusion_matrix(y_true, y_pred)[:, 1]
    return tp / (tp + fp) if tp + fp else 0.0


def recall(y_true, y_pred):
    """Return the fraction of the rows labelled 1 that are predicted positive, unrounded.

    The arguments are as for `confusion_matrix`. With no row labelled 1, return 0.0.
    """
    fn, tp = confusion_matrix(y_true, y_pred)[1]
    return tp / (tp + fn) if tp + fn else 0.0


def f1_score(y_true, y_pred):
    """Return the harmonic mean of precision and recall, unrounded.

    The arguments are as for `confusion_matrix`. If precision and recall are both 0, return 0.0.
    """
    p, r = precision(y_true, y_pred), recall(y_true, y_pred)
    return 2 * p * r / (p + r) if p + r else 0.0


def roc_curve(y_true, scores):
    """Return the false and true positive rates `(fpr, tpr)`, each (k + 1,) for k distinct scores.

    `y_true` is (m,) and holds the integers 0 and 1; both occur, and 1 is positive.
    `scores` is (m,), of any floats or integers, in any order. They may tie; scores that differ,
    however little, do not.
    The first point is (0, 0). Then comes one point for each distinct score, from the highest to
    the lowest, at which every row with that score or more is predicted positive.
    """
    thresholds = np.unique(scores)[::-1]
    predicted = scores >= thresholds[:, None]
    fpr = predicted[:, y_true == 0].mean(axis=1)
    tpr = predicted[:, y_true == 1].mean(axis=1)
    return np.append(0, fpr), np.append(0, tpr)


def auc(fpr, tpr):
    """Return the area under the given points by the trapezoid rule, unrounded.

    `fpr` and `tpr` are (k,), with k >= 2, of floats or integers, in order along the curve.
    `fpr` never decreases, but may repeat; `tpr` may rise or fall. Use these points only, wherever
    they start and end.
    """
    return np.sum(np.diff(fpr) * (tpr[:-1] + tpr[1:]) / 2)


def mean_squared_error(y_true, y_pred):
    """Return the mean of the squared differences, unrounded.

    `y_true` and `y_pred` are (m,), with m >= 1, of floats or integers of any magnitude.
    """
    return np.mean((y_true - y_pred) ** 2)


def r_squared(y_true, y_pred):
    """Return one minus the residual over the total sum of squares, unrounded. It may be negative.

    `y_true` and `y_pred` are (m,), with m >= 2, of floats or integers of any magnitude.
    `y_true` is not constant, though its spread may be very small.
    """
    residual = np.sum((y_true - y_pred) ** 2)
    total = np.sum((y_true - y_true.mean()) ** 2)
    return 1 - residual / total
