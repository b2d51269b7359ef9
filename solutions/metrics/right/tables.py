"""pandas throughout, with prints."""

import pandas as pd


def confusion_matrix(y_true, y_pred):
    return pd.crosstab(y_true, y_pred).reindex(index=[0, 1], columns=[0, 1], fill_value=0)


def accuracy(y_true, y_pred):
    return pd.Series(y_true).eq(y_pred).mean()


def precision(y_true, y_pred):
    called = pd.Series(y_true)[y_pred == 1]
    print(len(called), "predicted positives")
    return 0.0 if called.empty else called.mean()


def recall(y_true, y_pred):
    return precision(y_pred, y_true)


def f1_score(y_true, y_pred):
    both = pd.Series([precision(y_true, y_pred), recall(y_true, y_pred)])
    return 1 / (1 / both).mean() if both.all() else 0.0


def roc_curve(y_true, scores):
    counts = pd.DataFrame({"fp": 1 - y_true, "tp": y_true}).groupby(-scores).sum()
    rates = pd.concat([counts.head(1) * 0, counts]).cumsum() / counts.sum()
    return rates["fp"], rates["tp"]


def auc(fpr, tpr):
    return (pd.Series(fpr).diff() * pd.Series(tpr).rolling(2).mean()).sum()


def mean_squared_error(y_true, y_pred):
    return pd.Series(y_true).sub(y_pred).pow(2).mean()


def r_squared(y_true, y_pred):
    return 1 - mean_squared_error(y_true, y_pred) / pd.Series(y_true).var(ddof=0)
