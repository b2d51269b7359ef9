import numpy as np
import pytest

from autograder import check, expect


@check("spread", points=2)
@pytest.mark.parametrize("m", [7, 1, 500])
def test_spread(student, reference, rng, m):
    """Matches on floats and integers, few and many."""
    for x in rng.normal(3, 10, m), rng.integers(-9, 99, m):
        expect.close(student.spread(x), reference.spread(x))


@check("standardize", points=2)
@pytest.mark.parametrize("m", [7, 2, 500])
def test_standardize(student, reference, rng, m):
    """Matches on small floats and on integers, few and many."""
    for x in rng.normal(0, 1e-9, m), rng.permutation(3 * m)[:m]:
        expect.close(student.standardize(x), reference.standardize(x))


@check("standardize", hint="Values that are all equal have no spread: their scores must be zeros.")
@pytest.mark.parametrize("m", [3, 1])
def test_equal_values(student, m):
    """Equal values become zeros."""
    expect.close(student.standardize(np.full(m, 0.1)), np.zeros(m))
