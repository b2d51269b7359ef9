"""Steps that the perceptron's checks share."""

import numpy as np

from autograder import expect

XOR = np.array([[0, 0], [0, 1], [1, 0], [1, 1]]), np.array([-1, 1, 1, -1])
ZERO_WEIGHT = "Your plot goes wrong when a weight is zero, which lays the boundary along an axis."


def iris(data, columns):
    """Setosa (-1) and versicolor (+1)."""
    X = np.loadtxt(data / "iris.csv", delimiter=",", skiprows=1, usecols=columns, max_rows=100)
    return X, np.repeat([-1, 1], 50)


def model_with(student, weights, **options):
    model = student.Perceptron(len(weights) - 1, **options)
    model.weights = np.array(weights, dtype=float)
    return model


def drawn_weights(model, n):
    hint = "`weights` needs one entry for each feature, and one more for the bias."
    return expect.array(model.weights, (n + 1,), name="weights", hint=hint)


def history(model, epochs):
    hint = "`errors` must gain exactly one number for each of the `epochs` passes."
    return expect.array(model.errors, (epochs,), name="errors", hint=hint)


def labels(model, X):
    hint = "`predict` must give exactly one label for each row."
    got = expect.array(model.predict(X), (len(X),), name="the predictions", hint=hint)
    expect.that(
        np.isin(got, (-1, 1)).all(),
        f"Predictions should be -1 or 1, but they include {np.setdiff1d(got, (-1, 1))[:3]}.",
        hint="`predict` gives values other than the labels -1 and 1.",
    )
    return got


def expect_untouched(model, weights):
    hint = "This changes the model's weights, which only `train` should do."
    expect.close(model.weights, weights, name="weights", hint=hint)


def expect_picture(student, weights, X, y):
    model = model_with(student, weights)
    plot = student.plot_boundary(model, X, y)
    expect_untouched(model, weights)
    expect.points(plot, X)
    expect.labelled(plot)
    expect.boundary(plot, weights[:-1], weights[-1], X)
