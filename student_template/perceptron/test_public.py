import numpy as np
from perceptron_tools import (
    XOR,
    ZERO_WEIGHT,
    drawn_weights,
    expect_picture,
    history,
    iris,
    labels,
    model_with,
)

from autograder import check, expect

ROWS = np.array([[2.0, 1.0], [0.0, 3.0], [1.0, 0.5], [4.0, -1.0], [-1.0, -2.0]])


@check("init")
def test_new_model(student):
    """A new model has a random weight for each feature, a bias, and no errors yet."""
    model = student.Perceptron(3, seed=1)
    expect.that(
        len(set(drawn_weights(model, 3))) == 4,
        "The weights should be four different random numbers.",
        hint="Your weights do not each get a random draw of their own.",
    )
    expect.array(model.errors, (0,), name="errors", hint="`errors` must start as an empty list.")


@check("activation")
def test_activation_example(student):
    """Positive numbers give 1; negative numbers and zero give -1."""
    model = student.Perceptron(2)
    expect.close(model.activation(2.5), 1)
    expect.close(model.activation(-2.5), -1)
    expect.close(model.activation(0.0), -1, hint="Zero is not above zero, so it must give -1.")


@check("train")
def test_one_update(student):
    """Of two rows, the wrong one moves the weights and the bias, and adds 4 to the errors."""
    model = model_with(student, [0.5, -1.0, -0.75], eta=0.2, epochs=1)
    model.train(np.array([[0.0, 1.0], [3.0, 5.0]]), np.array([-1, 1]))
    weights = drawn_weights(model, 2)
    expect.close(weights[:2], [1.7, 1.0], name="weights")
    expect.close(
        weights[2],
        -0.35,
        name="the bias",
        hint="The weights move as they should, but the bias does not move by eta * error.",
    )
    expect.close(
        history(model, 1),
        [4],
        name="errors",
        hint="The update is right, but `errors` does not get that pass's sum of squared errors.",
    )


@check("train")
def test_iris_converges(student, data):
    """On Iris the errors reach zero, and all the epochs are still run."""
    model = model_with(student, [0.31, -0.83, 0.57], epochs=15)
    model.train(*iris(data, (0, 2)))
    errors = history(model, 15)
    expect.that(errors[0] > 0, "These weights get rows wrong, so errors[0] should be above 0.")
    expected = [8, 8, 12, 8, 12, 4] + [0] * 9
    expect.reaches(errors, 0, within=10, expected=expected, name="sum of squared errors")


@check("train")
def test_xor_never_converges(student):
    """On XOR every pass gets from one to four rows wrong."""
    model = model_with(student, [0.31, -0.83, 0.57], epochs=30)
    model.train(*XOR)
    errors = history(model, 30)
    expect.that(
        np.isin(errors, (4, 8, 12, 16)).all() and len(set(errors)) > 1,
        f"Each wrong row adds 4, and the count changes as the line moves, but errors is {errors}.",
    )


@check("predict")
def test_predict_example(student):
    """Weights 1, -1 and bias -0.75 label five rows."""
    got = labels(model_with(student, [1, -1, -0.75]), ROWS)
    expect.close(got, [1, -1, -1, 1, 1], name="the predictions")


@check("accuracy")
def test_accuracy_example(student):
    """Three rows right out of five is 0.6."""
    model = model_with(student, [1, -1, -0.75])
    expect.close(model.accuracy(ROWS, np.array([1, 1, 1, 1, 1])), 0.6)
    expect.close(model.accuracy(ROWS, np.array([1, -1, -1, -1, -1])), 0.6)


@check("plot_boundary")
def test_iris_line(student, data):
    """Two Iris features: labelled axes, every row, and the line."""
    expect_picture(student, [-0.4, 1.1, -1.3], *iris(data, (0, 2)))


@check("plot_boundary")
def test_iris_plane(student, data):
    """Three Iris features: labelled axes, every row, and the plane."""
    expect_picture(student, [-0.4, -0.7, 1.2, 1.6], *iris(data, (0, 1, 2)))


@check("plot_boundary", hint=ZERO_WEIGHT)
def test_vertical_line(student, data):
    """The line is vertical when the second weight is zero."""
    expect_picture(student, [2.0, 0.0, -10.9], *iris(data, (0, 2)))
