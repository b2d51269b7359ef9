import numpy as np


def normalize(X, method):
    """Scale each column of `X` by itself, and return `(Z, term1, term2)`.

    `X` is (m, n), of floats or integers of any magnitude, with m >= 1 and n >= 1.
    `Z` is (m, n). Each term is (n,), with one entry per column:
      "min_max": the minimum and the maximum;
      "z_score": the mean and the population standard deviation.
    A column whose values are all equal becomes zeros in `Z`; its terms are still as above.
    Any other column is scaled, however small its spread. Any other method raises ValueError.
    """
    if method == "min_max":
        term1, term2 = X.min(axis=0), X.max(axis=0)
        spread = term2 - term1
    elif method == "z_score":
        # Rounding can give equal values a standard deviation just above zero.
        term1, term2 = X.mean(axis=0), X.std(axis=0) * (np.ptp(X, axis=0) > 0)
        spread = term2
    else:
        raise ValueError(f"unknown method: {method}")
    Z = np.divide(X - term1, spread, out=np.zeros(X.shape), where=spread != 0)
    return Z, term1, term2


def apply_normalization(X, term1, term2, method):
    """Return the rows `X` scaled with the given terms, as an (m, n) array. Do not clip them.

    `X` is (m, n), of floats or integers of any magnitude, with m >= 1 and n >= 1.
    The terms are (n,), as `normalize` returns them for `method`, "min_max" or "z_score".
    A column whose terms have no spread (minimum equal to maximum, or a standard deviation of 0)
    becomes zeros, whatever it holds. Any other column is scaled, however small its spread.
    """
    spread = term2 - term1 if method == "min_max" else term2
    return np.divide(X - term1, spread, out=np.zeros(X.shape), where=spread != 0)


def denormalize(Z, term1, term2, method):
    """Undo the scaling: return the (m, n) rows that were scaled to `Z`.

    `Z` is (m, n), of floats or integers, with m >= 1 and n >= 1, and may lie outside 0 to 1.
    The terms are (n,), of any magnitude, as `normalize` returns them for `method`, "min_max" or
    "z_score". A column that became zeros because its values were all equal gets that value back.
    """
    spread = term2 - term1 if method == "min_max" else term2
    return Z * spread + term1


def train_test_split(X, y, test_size, seed):
    """Shuffle the rows and divide them. Return `(X_train, X_test, y_train, y_test)`.

    `X` is (m, n) and `y` is (m,), each of floats or integers, and 0 < test_size < 1.
    Exactly ceil(m * test_size) rows, chosen at random, are for testing; the rest are for training.
    Every row appears exactly once, with its own label, even if it equals another row.
    The seed decides the shuffle: the same seed gives the same result, and 0 is a seed like any
    other. Use whichever random generator you like.
    """
    order = np.random.default_rng(seed).permutation(len(X))
    n_test = int(np.ceil(len(X) * test_size))
    test, train = order[:n_test], order[n_test:]
    return X[train], X[test], y[train], y[test]
