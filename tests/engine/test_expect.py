import numpy as np
import pandas as pd
import pytest

from autograder import expect
from autograder.remote.failure import Failure

WANT = np.array([1.25, -2.5, 4.125])
SQUARE = np.array([[1.0, 2.0], [3.0, 4.0]])
HALVING = 5 + 0.5 ** np.arange(80)


def failure(comparison, *args, **kwargs):
    with pytest.raises(Failure) as caught:
        comparison(*args, **kwargs)
    return caught.value


@pytest.mark.parametrize(
    "got",
    [list(WANT), tuple(WANT), WANT[:, None], pd.Series(WANT), pd.DataFrame(WANT), WANT + 1e-12],
)
def test_fair_forms_of_a_vector_are_accepted(got):
    assert expect.close(got, WANT).shape == (3,)


@pytest.mark.parametrize(
    ("got", "want", "message", "diagnosis"),
    [
        (None, WANT, "is None", "`return`"),
        ("1.0", 1.0, "should be a number", "other than numbers"),
        ([[1, 2], [3]], SQUARE, "regular array", "other than numbers"),
        (1.0, [1.0, 1.0], "has shape ()", "one number where"),
        ([1.0, 1.0], 1.0, "should be one number", "an array where"),
        (WANT[None], WANT, "has shape (1, 3)", "wrong shape"),
        (np.ones((3, 2)), np.ones((2, 3)), "should have shape (2, 3)", "transposed"),
        (WANT[:2], WANT, "has shape (2,)", "too short"),
        ([1.25, np.nan, 4.125], WANT, "Entry [1] of the result is nan", "NaN"),
        ([1.0, 5.0], [1.0, np.inf], "should be inf", ""),
        (SQUARE.T, SQUARE, "2 of 4 entries differ", "transposed"),
        (-WANT, WANT, "is -1.25, but it should be 1.25 (off by 2.5)", "sign"),
        (3 * WANT, WANT, "Expected: [1.25, -2.5, 4.125]", "constant factor"),
        (WANT + 1, WANT, "off by 1", "constant amount"),
        (WANT.round(1), WANT, "is 1.2,", "rounded"),
        (WANT.astype(int), WANT, "is 1.0,", "lost its fractions"),
    ],
)
def test_a_difference_is_described_and_diagnosed(got, want, message, diagnosis):
    found = failure(expect.close, got, want)
    assert message in found.message
    assert diagnosis in (found.hint or found.symptom)


def test_one_wrong_number_draws_no_guess():
    assert failure(expect.close, 0.7, 0.35).symptom == ""


def test_parts_counts_what_was_returned():
    assert expect.parts([1, 2], "w", "b") == (1, 2)
    assert "2 values: w, b" in failure(expect.parts, (1, 2, 3), "w", "b").symptom


def test_convergence_is_judged_on_the_whole_curve():
    expect.falls(HALVING)
    expect.reaches(HALVING, 5.01, within=7)
    expect.rate(HALVING, 0.5, minimum=5)
    expect.diverges([1, 1e200, np.inf, np.nan])
    assert "rises from 2.0 to 3.0 at step 2" in failure(expect.falls, [4, 2, 3, 1]).message
    assert "never changes" in failure(expect.falls, [4, 4]).symptom
    assert "by step 3" in failure(expect.reaches, HALVING, 5.01, within=3).message
    assert "keeps 0.5" in failure(expect.rate, HALVING, 0.6, minimum=5).message
    assert "blow up" in failure(expect.diverges, HALVING).message
    assert "blow up" in failure(expect.diverges, [np.nan, np.nan]).message


def test_a_failed_convergence_check_carries_both_curves():
    curves = failure(expect.falls, [1, 2, np.inf], expected=[1, 0.5, 0.25]).curves
    assert (curves.student, curves.expected) == ((1, 2, None), (1, 0.5, 0.25))


def test_accuracy_counts_rows_and_never_broadcasts():
    assert expect.accuracy([[1], [0], [1], [1]], [1, 0, 1, 0], at_least=0.75) == 0.75
    assert expect.accuracy(["a", "b"], ["a", "b"], at_least=1) == 1
    assert "3 of 4" in failure(expect.accuracy, [1, 0, 1, 1], [1, 0, 1, 0], at_least=0.8).message
    assert "shape" in failure(expect.accuracy, 1, [1, 1], at_least=0.5).message


SALES = pd.DataFrame({"units": [1, 2], "price": [3.0, 4.0]}, index=["north", "south"])


@pytest.mark.parametrize("compare", [expect.close, expect.equal])
def test_tables_are_compared_by_their_labels(compare):
    compare(SALES[["price", "units"]], SALES)
    compare(SALES, SALES.reset_index(drop=True))
    assert (
        "should be" in failure(compare, SALES.set_axis(["price", "units"], axis=1), SALES).message
    )
    assert "columns" in failure(compare, SALES.rename(columns=str.upper), SALES).message
    assert "labelled" in failure(compare, SALES.reset_index(drop=True), SALES).message


@pytest.mark.parametrize(
    ("got", "message"),
    [
        (None, "`result` is None"),
        ({"best": "north"}, "should have the keys ['best', 'shares']"),
        ({"best": "south", "shares": [0.25, 0.75]}, "`result['best']` is 'south'"),
        ({"best": np.array(["north"]), "shares": [0.25, 0.75]}, "should be 'north'"),
        ({"best": "north", "shares": [0.25]}, "should hold 2 items"),
        ({"best": "north", "shares": [0.25, 0.7]}, "`result['shares'][1]` is 0.7"),
        ({"best": "north", "shares": [0.25, "0.75"]}, "is '0.75', but it should be 0.75"),
    ],
)
def test_nested_results_fail_at_the_part_that_differs(got, message):
    want = {"best": "north", "shares": (0.25, 0.75)}
    expect.equal({"shares": np.array([0.25, 0.75 + 1e-12]), "best": "north"}, want)
    assert message in failure(expect.equal, got, want).message


def test_asking_close_to_compare_text_is_the_authors_error():
    with pytest.raises(RuntimeError, match=r"expect\.equal"):
        expect.close("north", "north")
