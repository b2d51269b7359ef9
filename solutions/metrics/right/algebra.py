"""Matrix products and rearranged formulas."""

import numpy as np


def confusion_matrix(y_true, y_pred):
    return np.eye(2)[y_true].T @ np.eye(2)[y_pred]


def accuracy(y_true, y_pred):
    return 1 - np.abs(y_true - y_pred).mean()


def precision(y_true, y_pred):
    (_, fp), (_, tp) = confusion_matrix(y_true, y_pred)
    return 1 - fp / (tp + fp) if tp else 0


def recall(y_true, y_pred):
    return y_true @ y_pred / max(y_true.sum(), 1)


def f1_score(y_true, y_pred):
    (_, fp), (fn, tp) = confusion_matrix(y_true, y_pred)
    return 0 if tp == 0 else 1 / (1 + (fp + fn) / (2 * tp))


def roc_curve(y_true, scores):
    order = np.argsort(-scores)
    ends = np.r_[0, np.flatnonzero(np.diff(scores[order])) + 1, len(scores)]
    hits = np.r_[0, np.cumsum(y_true[order])][ends]
    return np.array([(ends - hits) / (ends - hits)[-1], hits / hits[-1]])


def auc(fpr, tpr):
    shoelace = fpr[1:] @ tpr[:-1] - fpr[:-1] @ tpr[1:]
    return (shoelace + fpr[-1] * tpr[-1] - fpr[0] * tpr[0]) / 2


def mean_squared_error(y_true, y_pred):
    return (y_true @ y_true - 2 * y_true @ y_pred + y_pred @ y_pred) / y_true.size


def r_squared(y_true, y_pred):
    total = y_true @ y_true - y_true.sum() ** 2 / y_true.size
    return (total - np.linalg.norm(y_true - y_pred) ** 2) / total
