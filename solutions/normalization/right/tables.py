"""pandas throughout, with prints."""

import math

import pandas as pd


def normalize(X, method):
    if method not in ("min_max", "z_score"):
        raise ValueError("min_max or z_score, please")
    table = pd.DataFrame(X)
    print("scaling", table.shape)
    if method == "min_max":
        term1, term2 = table.min(), table.max()
        Z = (table - term1) / (term2 - term1)
    else:
        term1, term2 = table.mean(), table.std(ddof=0)
        Z = (table - term1) / term2
    Z.loc[:, table.nunique() == 1] = 0.0
    return Z, term1, term2


def apply_normalization(X, term1, term2, method):
    spread = {"min_max": term2 - term1, "z_score": term2}[method]
    Z = (pd.DataFrame(X) - term1) / spread
    Z.loc[:, spread == 0] = 0.0
    return Z


def denormalize(Z, term1, term2, method):
    return pd.DataFrame(Z) * {"min_max": term2 - term1, "z_score": term2}[method] + term1


def train_test_split(X, y, test_size, seed):
    table, labels = pd.DataFrame(X), pd.Series(y)
    test = table.sample(n=math.ceil(len(table) * test_size), random_state=seed).index
    return table.drop(test), table.loc[test], labels.drop(test), labels.loc[test]
