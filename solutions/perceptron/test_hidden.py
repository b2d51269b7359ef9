import pickle
from contextlib import suppress
from statistics import NormalDist

import numpy as np
import pytest
from perceptron_tools import (
    XOR,
    ZERO_WEIGHT,
    drawn_weights,
    expect_picture,
    expect_untouched,
    history,
    iris,
    labels,
    model_with,
)

from autograder import check, expect
from autograder.remote.failure import Failure

TIE = "You misjudge a sum at or next to zero. Exactly zero gives -1, and anything above it 1."
INTEGERS = "Your code goes wrong on integer rows. They must give the same result as floats."
SCALE = "Your code goes wrong on very small or very large values: use no rounding or margin."
SIZES = "Your code goes wrong for some numbers of rows and features: one, many, or as many of each."
REPEATS = "Your code goes wrong when rows repeat or a column is constant. Use them all as they are."
TRAINED = {}  # The reference's models, which are the same for every student.


def problem(rng, m, n):
    """Weights, and rows that no boundary is likely to separate."""
    return rng.normal(size=n + 1), rng.normal(0.3, 2, (m, n)), rng.choice([-1, 1], m)


def ties(rng):
    """Whole numbers, whose sums are exact in any order, with some rows on the boundary."""
    # The second row stays on it even if the first is taken for a mistake.
    X = np.vstack([[[1, 1], [-1, 0], [3, 2]], rng.integers(-3, 4, (8, 2))]).astype(float)
    return [1.0, -2.0, 1.0], X, np.array([-1, 1, -1, *rng.choice([-1, 1], 8)])


def repeats(rng):
    """Each row twice running, with a column of zeros and one of ones."""
    weights, X, y = problem(rng, 10, 4)
    X[:, 2:] = 0, 1
    # The same row has both labels, so the passes never run out of mistakes.
    X[1], y[1] = X[0], -y[0]
    return weights, X.repeat(2, axis=0), y.repeat(2)


def expect_same(model, right, scale=1):
    weights = drawn_weights(model, len(right.weights) - 1)
    errors = expect.array(model.errors, (len(right.errors),), name="errors")
    expect.close(weights, right.weights, name="weights", atol=1e-9 * scale)
    hint = "Your weights are right, but `errors` does not hold each pass's sum of squared errors."
    expect.close(errors, right.errors, name="errors", hint=hint)


def expect_training(student, reference, weights, X, y, scale=1, **options):
    model = model_with(student, weights, **options)
    model.train(X, y)
    key = pickle.dumps((weights, X, y, options))
    if key not in TRAINED:
        TRAINED[key] = model_with(reference, weights, **options)
        TRAINED[key].train(X, y)
    expect_same(model, TRAINED[key], scale)


def expect_predictions(student, reference, weights, X):
    model = model_with(student, weights)
    expect.close(labels(model, X), model_with(reference, weights).predict(X))
    expect_untouched(model, weights)


@check("init", points=2)
def test_standard_normal(student):
    """The weights and the bias are standard normal draws."""
    weights = np.sort(drawn_weights(student.Perceptron(20_000, seed=3), 20_000))
    shares = np.linspace(0.02, 0.98, 49)
    below = np.searchsorted(weights, [NormalDist().inv_cdf(share) for share in shares])
    expect.that(
        weights[0] < 0,
        "No weight is negative.",
        hint="Your weights are never negative, so they are not standard normal draws.",
    )
    expect.that(
        np.abs(below / len(weights) - shares).max() < 0.02 and abs(weights.std() - 1) < 0.03,
        f"The weights have mean {weights.mean():.3f} and deviation {weights.std():.3f}.",
        hint="Your weights do not follow a normal distribution with mean 0 and deviation 1.",
    )
    expect.that(
        min(-weights[0], weights[-1]) > 3.05 and len(np.unique(weights)) > 19_000,
        "The weights lack tails, or repeat.",
        hint="Your draws are clipped, rounded or repeated. Keep them as they come.",
    )
    make = student.Perceptron
    biases = np.array([drawn_weights(make(1, seed=seed), 1)[-1] for seed in range(32)])
    expect.that(
        np.ptp(biases) == 0 or (abs(biases.mean()) < 0.85 and 0.45 < biases.std() < 1.65),
        f"Over many seeds the bias has mean {biases.mean():.3f} and deviation {biases.std():.3f}.",
        hint="The bias, which is the last entry, must be a standard normal draw like the others.",
    )


@check("init", points=2)
def test_seeds(student):
    """The seed decides the weights."""

    def draw(*args, **options):
        return drawn_weights(student.Perceptron(4, *args, **options), 4)

    first = draw(seed=7)
    expect.that(
        np.array_equal(first, draw(0.5, 3, 7)),
        "Seed 7 gave two different sets of weights.",
        hint="The same seed gives different weights: the draws must come from a generator "
        "seeded with it, and depend on nothing else.",
    )
    zero = draw(seed=0)
    expect.that(
        np.array_equal(zero, draw(seed=0)),
        "Seed 0 gave two different sets of weights.",
        hint="You treat seed 0 as no seed. `if seed:` is false for 0.",
    )
    draws = np.array([first, zero, draw(seed=1), draw(seed=42)])
    expect.that(
        len(np.unique(draws, axis=0)) == len(draws),
        "Two seeds gave the same weights.",
        hint="Different seeds give the same weights: use the seed that is passed in.",
    )
    expect.that(
        np.unique(draws).size == draws.size,
        "An entry is the same for two seeds.",
        hint="Some entry is a constant. Every weight, and the bias too, is a random draw.",
    )
    expect.that(
        not np.array_equal(draw(), draw()),
        "Two models without a seed have the same weights.",
        hint="Without a seed, each model must get fresh draws.",
    )


@check("init")
def test_instances(student):
    """Two models share nothing."""
    first, second = student.Perceptron(2, seed=5), student.Perceptron(2, seed=5)
    for name in "errors", "weights":
        hint = f"All your models share one `{name}`. Make a new one inside `__init__`, on `self`."
        expect.separate(first, second, name, hint=hint)


@check("activation", points=2)
def test_activation(student):
    """Only the sign matters, for floats and integers of any size."""
    activation = student.Perceptron(3, seed=0).activation
    for z in 3, 1e300, np.float64(40), np.int64(2):
        expect.close(activation(z), 1, hint="Every positive number must give 1.")
        expect.close(activation(-z), -1, hint="Every negative number must give -1.")
    for z in 1, 0.4, 1e-9, 1e-300:
        hint = "Your threshold is not exactly zero: even the smallest numbers count by their sign."
        expect.close(activation(z), 1, hint=hint)
        expect.close(activation(-z), -1, hint=hint)
    for z in 0, -0.0:
        expect.close(activation(z), -1, hint="Your code does not give -1 for exactly zero.")


@check("train", points=3)
@pytest.mark.parametrize(("eta", "epochs"), [(0.07, 1), (2.5, 5)])
def test_passes(student, reference, rng, eta, epochs):
    """Weights and errors match after one pass and after several."""
    expect_training(student, reference, *problem(rng, 14, 2), eta=eta, epochs=epochs)


@check("train")
def test_nothing_else_moves(student, rng):
    """Only errors move the weights, and always in the same way."""
    model = model_with(student, [1.5, 0.5, 0.25], eta=0.3, epochs=1)
    model.train(np.array([[2.0, 3.0], [-3.0, -2.0]]), np.array([1, -1]))
    hint = "Your weights change even when every row is already right. Start from the current "
    hint += "weights, and move them only by the error, which is then zero."
    expect.close(model.weights, [1.5, 0.5, 0.25], name="weights", hint=hint)
    weights, X, y = problem(rng, 30, 2)
    first, second = (model_with(student, weights, eta=0.3, epochs=1) for _ in range(2))
    first.train(X, y)
    second.train(X, y)
    expect.that(
        np.allclose(drawn_weights(first, 2), drawn_weights(second, 2)),
        "Two runs from the same weights end differently.",
        hint="Two runs from the same weights end differently. Take the rows in order, unshuffled.",
    )
    expect.that(not np.allclose(drawn_weights(first, 2), weights), "The weights never move.")


@check("train", hint="Your training goes wrong when only one of the labels -1 and +1 occurs.")
@pytest.mark.parametrize("label", [-1.0, 1.0])
def test_one_class(student, reference, rng, label):
    """Trains when one class is absent."""
    weights, X, _ = problem(rng, 12, 2)
    weights[-1] = -2 * label
    expect_training(student, reference, weights, X, np.full(12, label), eta=0.3, epochs=2)


@check("train", hint=SIZES)
@pytest.mark.parametrize(("m", "n"), [(1, 4), (9, 1), (5, 5), (3, 40), (1100, 3)])
def test_train_sizes(student, reference, rng, m, n):
    """Trains on few and many rows and features."""
    expect_training(student, reference, *problem(rng, m, n), eta=0.3, epochs=2)


@check("train", hint="Without `eta` and `epochs`, your model does not train with 0.1 and 10.")
def test_defaults(student, reference, rng):
    """Trains with the default learning rate and epochs."""
    expect_training(student, reference, *problem(rng, 12, 2))


@check("train", hint=REPEATS)
def test_train_repeats(student, reference, rng):
    """Trains on repeated rows and constant columns."""
    expect_training(student, reference, *repeats(rng), eta=0.3, epochs=2)


@check("train", hint="You run the wrong number of passes when `epochs` is 0 or very large.")
@pytest.mark.parametrize("epochs", [0, 1050])
def test_epochs(student, reference, rng, epochs):
    """Runs no pass, or very many."""
    X, y = np.array([[1.0], [1.0]]), np.array([1, -1])
    expect_training(student, reference, rng.normal(size=2), X, y, eta=1e-4, epochs=epochs)


@check("train", hint=TIE)
def test_train_ties(student, reference, rng):
    """Trains on rows that lie on the boundary."""
    weights, X, y = ties(rng)
    expect_training(student, reference, weights, X, y, eta=0.25, epochs=2)
    expect_training(student, reference, np.zeros(3), X, -y, eta=0.5, epochs=1)


@check("train", hint=INTEGERS)
def test_train_integers(student, reference, rng):
    """Trains on integer rows."""
    weights, _, y = problem(rng, 12, 2)
    expect_training(student, reference, weights, rng.integers(-5, 9, (12, 2)), y, eta=0.3, epochs=2)


@check("train", hint=SCALE)
def test_train_scales(student, reference, rng):
    """Trains with very small and very large values."""
    weights, X, y = problem(rng, 12, 2)
    expect_training(student, reference, weights * 1e-13, X, y, 1e-13, eta=3e-14, epochs=2)
    expect_training(student, reference, weights, X * 1e7, y, 1e3, eta=0.3, epochs=2)


@check("train", hint="Your second `train` does not carry on from the current weights and errors.")
def test_train_again(student, reference, rng):
    """Training again carries on."""
    weights, X, y = problem(rng, 14, 2)
    model, right = (model_with(side, weights, eta=0.3, epochs=2) for side in (student, reference))
    for each in model, right:
        each.train(X, y)
        each.train(X[:9] + 1, -y[:9])
    expect.close(model.errors, right.errors, name="errors")
    for each in model, right:
        each.weights = -weights
        each.train(X, y)
    expect_same(model, right)


@check("train", hint="One of your models changes another. Keep eta, epochs and all else on `self`.")
def test_two_models(student, reference, rng):
    """Two models train independently."""
    weights, X, y = problem(rng, 14, 2)
    model, right = (side.Perceptron(2, 0.3, 2) for side in (student, reference))
    model.weights, right.weights = weights, weights.copy()
    other = model_with(student, -weights, eta=0.9, epochs=3)
    for each in other, model, right:
        each.train(X, y)
    expect_same(model, right)


@check("train", points=2)
def test_mistake_bound(student, reference, rng):
    """Separable rows are learnt within the mistake bound, and XOR never is."""
    X = np.vstack([rng.uniform(0, 1, (10, 2)), rng.uniform(2, 3, (10, 2))])
    y, separator = np.repeat([-1, 1], 10), np.array([1, 1, -3]) / np.sqrt(11)
    extended = np.column_stack([X, np.ones(20)])
    bound = (extended**2).sum(axis=1).max() / (y * (extended @ separator)).min() ** 2
    model, right = (
        model_with(side, np.zeros(3), eta=0.5, epochs=25) for side in (student, reference)
    )
    model.train(X, y)
    right.train(X, y)
    errors = history(model, 25)
    expect.reaches(errors, 0, expected=right.errors, name="sum of squared errors")
    expect.that(0 < errors.sum() / 4 <= bound, f"There should be 1 to {bound:.0f} mistakes in all.")
    expect_training(student, reference, rng.normal(size=3), *XOR, eta=0.3, epochs=40)


@check("train", points=2)
@pytest.mark.parametrize("columns", [(2, 3), (0, 1, 2)])
def test_held_out(student, reference, data, columns):
    """Reaches 90% on Iris rows that it has not seen."""
    X, y = iris(data, columns)
    # One split for everyone: on a few others, even the right rule falls short.
    seen, unseen = np.split(np.arange(100) * 37 % 100, [70])
    model = model_with(student, [0.31, -0.83, 0.57, -0.29][: len(columns) + 1], epochs=8)
    model.train(X[seen], y[seen])
    learnt = model_with(reference, drawn_weights(model, len(columns)))
    expect.accuracy(learnt.predict(X[unseen]), y[unseen], at_least=0.9)
    # Against their own `predict`, whose other mistakes are another question's loss.
    untrained = model_with(student, learnt.weights)
    expect.that(
        repr(model.predict(X[unseen])) == repr(untrained.predict(X[unseen])),
        "A trained model and a new one with the same weights predict differently.",
        hint="After `train`, `predict` uses more than the weights and the rows that it is given.",
    )


@check("predict", points=2)
def test_predict(student, reference, rng):
    """Labels rows by the side of the boundary that they lie on."""
    expect_predictions(student, reference, [0.8, -1.3, 1.1], rng.normal(0.3, 2, (200, 2)))


@check("predict", hint=SIZES)
@pytest.mark.parametrize(("m", "n"), [(1, 3), (20, 1), (6, 6), (3, 2), (4, 40), (1100, 3)])
def test_predict_sizes(student, reference, rng, m, n):
    """Labels few and many rows, with few and many features."""
    expect_predictions(student, reference, *problem(rng, m, n)[:2])


@check("predict", hint=TIE)
def test_predict_ties(student, reference, rng):
    """Labels rows on the boundary, and rows very near it."""
    weights, X, _ = ties(rng)
    expect_predictions(student, reference, weights, X)
    expect_predictions(student, reference, weights, X + rng.normal(0, 1e-11, X.shape))
    expect_predictions(student, reference, np.multiply(weights, 2.0**-200), X)


@check("predict", hint=INTEGERS)
def test_predict_integers(student, reference, rng):
    """Labels integer rows."""
    expect_predictions(student, reference, [0.17, -0.23, 0.111], rng.integers(-5, 9, (60, 2)))


@check("predict", hint=REPEATS)
def test_predict_repeats(student, reference, rng):
    """Labels repeated rows with constant columns."""
    expect_predictions(student, reference, [0.8, -1.3, 2.0, 1.7, -0.9], repeats(rng)[1])


@check("predict", hint="Your `predict` keeps something from an earlier call. Work it out afresh.")
def test_predict_again(student, reference, rng):
    """Follows the weights when they change."""
    weights, X = np.array([0.8, -1.3, 1.1]), rng.normal(0.3, 2, (30, 2))
    model = student.Perceptron(2, seed=0)
    for now, rows in (weights, X), (-weights, X), (-weights, X[::-1]):
        model.weights = now
        expect.close(model.predict(rows), model_with(reference, now).predict(rows))


def expect_accuracy(student, reference, weights, X, y):
    model = model_with(student, weights)
    expect.close(model.accuracy(X, y), model_with(reference, weights).accuracy(X, y))
    expect_untouched(model, weights)


@check("accuracy", points=2)
@pytest.mark.parametrize(("m", "n"), [(23, 2), (7, 7), (1103, 3), (1, 2), (13, 1)])
def test_accuracy(student, reference, rng, m, n):
    """Gives the exact fraction, for few and many rows."""
    expect_accuracy(student, reference, *problem(rng, m, n))


@check(
    "accuracy", hint="Your fraction is off when all rows or none are right, or a class is absent."
)
def test_accuracy_extremes(student, reference, rng):
    """Handles all rows right, none right, and a class that is absent."""
    weights, X = [0.17, -0.23, 0.111], rng.integers(-5, 9, (31, 2))
    right = model_with(reference, weights).predict(X)
    for y in right, -right, np.full(31, -1.0), np.full(31, 1):
        expect_accuracy(student, reference, weights, X, y)


@check("accuracy", hint=TIE)
def test_accuracy_ties(student, reference, rng):
    """Counts rows that lie on the boundary."""
    expect_accuracy(student, reference, *ties(rng))


@check("accuracy", hint="Your accuracy depends on earlier calls, not just these rows and weights.")
def test_accuracy_again(student, reference, rng):
    """Follows the rows and the current weights, also after training."""
    weights, X, y = problem(rng, 15, 2)
    model = model_with(student, weights, epochs=1)
    with suppress(Exception, Failure):  # A broken `train` is another question's loss.
        model.train(-X[:7], model_with(reference, weights).predict(-X[:7]))
    for now in weights, -weights:
        model.weights = now
        expect.close(model.accuracy(X, y), model_with(reference, now).accuracy(X, y))


@check("plot_boundary", points=2)
def test_line(student, rng):
    """Draws other rows and another line, though the line gets some rows wrong."""
    X = rng.uniform([-9, 11], [-5, 14], (260, 2))
    expect_picture(student, [1.5, -0.8, 20.3], X, rng.choice([-1, 1], 260))


@check("plot_boundary", points=2)
def test_plane(student, rng):
    """Draws other rows and another plane, though the plane gets some rows wrong."""
    X = rng.uniform([-9, 11, -4], [-5, 14, -1], (130, 3))
    expect_picture(student, [0.7, 0.4, -1.6, -4.3], X, rng.choice([-1, 1], 130))


@check("plot_boundary", hint="Your plot goes wrong on a few integer rows, all with the same label.")
def test_plot_integers(student):
    """Draws a few integer rows of one class."""
    X = np.array([[0, 1], [4, 0], [1, 4], [3, 3], [2, 1]])
    expect_picture(student, [0.45, 0.7, -2.15], X, np.full(5, -1))


@check("plot_boundary", hint=ZERO_WEIGHT)
@pytest.mark.parametrize("weights", [[0.0, -1.5, 3.3], [1.0, -0.6, 0.0, -0.7]])
def test_zero_weights(student, rng, weights):
    """Draws a horizontal line and a vertical plane."""
    X = rng.uniform(0, 4, (30, len(weights) - 1))
    expect_picture(student, weights, X, np.resize([-1, 1], 30))
