"""Rearranged formulas, single columns, and NumPy's global generator."""

import numpy as np


def normalize(X, method):
    X = X.astype(float)
    varies = (X[0] != X).any(axis=0)
    if method == "z_score":
        term1 = X.sum(axis=0) / len(X)
        term2 = spread = np.sqrt(np.abs((X**2).mean(axis=0) - term1**2))
    elif method == "min_max":
        term1, term2 = np.sort(X, axis=0)[[0, -1]]
        spread = term2 - term1
    else:
        raise ValueError
    factor = varies / np.where(varies, spread, 1)
    return X * factor - term1 * factor, term1[:, None], term2[:, None]


def apply_normalization(X, term1, term2, method):
    spread = term2 - term1 * (method == "min_max")
    return (X - term1) @ np.diag(1 / np.where(spread == 0, np.inf, spread))


def denormalize(Z, term1, term2, method):
    if method == "min_max":
        return (1 - Z) * term1 + Z * term2
    return term1 + Z @ np.diag(term2)


def train_test_split(X, y, test_size, seed):
    np.random.seed(seed)
    joined = np.column_stack([X, y])
    np.random.shuffle(joined)
    train, test = np.split(joined, [int(len(X) * (1 - test_size))])
    return train[:, :-1], test[:, :-1], train[:, -1:], test[:, -1:]
