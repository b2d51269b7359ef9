import numpy as np

from autograder import check, expect


@check("spread")
def test_spread_example(student):
    """The spread of 2, 4, 4, 4, 5, 5, 7, 9 is 2."""
    expect.close(student.spread(np.array([2.0, 4, 4, 4, 5, 5, 7, 9])), 2)


@check("standardize")
def test_standardize_example(student):
    """The scores of 1, 1, 5, 5 are -1, -1, 1, 1."""
    expect.close(student.standardize(np.array([1.0, 1, 5, 5])), [-1, -1, 1, 1])
