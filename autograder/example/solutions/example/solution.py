import numpy as np


def spread(x):
    """Return the population standard deviation of `x`, an array of shape (m,) with m >= 1."""
    return np.sqrt(np.mean((x - x.mean()) ** 2))


def standardize(x):
    """Return the standard scores of `x`, shape (m,), and leave `x` unchanged.

    If all the values are equal, the scores are zeros.
    """
    if x.min() == x.max():
        return np.zeros(len(x))
    return (x - x.mean()) / spread(x)
