"""Plain Python, with every question answered by itself."""


def confusion_matrix(y_true, y_pred):
    matrix = [[0, 0], [0, 0]]
    for i in range(len(y_true)):
        matrix[y_true[i]][y_pred[i]] += 1
    return matrix


def share(flags):
    return sum(flags) / len(flags) if flags else 0


def accuracy(y_true, y_pred):
    return share([t == p for t, p in zip(y_true, y_pred, strict=True)])


def precision(y_true, y_pred):
    return share([t for t, p in zip(y_true, y_pred, strict=True) if p])


def recall(y_true, y_pred):
    return share([p for t, p in zip(y_true, y_pred, strict=True) if t])


def f1_score(y_true, y_pred):
    hits = sum(t and p for t, p in zip(y_true, y_pred, strict=True))
    return 2 * hits / (sum(y_true) + sum(y_pred)) if hits else 0


def roc_curve(y_true, scores):
    fpr, tpr = [], []
    for threshold in [float("inf"), *sorted(set(scores), reverse=True)]:
        fpr.append(share([s >= threshold for t, s in zip(y_true, scores, strict=True) if not t]))
        tpr.append(share([s >= threshold for t, s in zip(y_true, scores, strict=True) if t]))
    return fpr, tpr


def auc(fpr, tpr):
    area = 0
    for i in range(1, len(fpr)):
        width = fpr[i] - fpr[i - 1]
        area += width * tpr[i - 1] + width * (tpr[i] - tpr[i - 1]) / 2
    return area


def mean_squared_error(y_true, y_pred):
    return share([(t - p) ** 2 for t, p in zip(y_true, y_pred, strict=True)])


def r_squared(y_true, y_pred):
    baseline = [sum(y_true) / len(y_true)] * len(y_true)
    return 1 - mean_squared_error(y_true, y_pred) / mean_squared_error(y_true, baseline)
