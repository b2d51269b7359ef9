import gradient_descent_tools as tools
import numpy as np

from autograder import check, expect

# y = 4 + 3x + noise. As x has mean 0 and variance 1, the loss is as round as the parabola.
LINE = np.array([[-1.0], [-1], [1], [1]]), np.array([1.5, 0.5, 7.5, 6.5])
ROWS = np.array([[1.0, 2], [3, 0], [0, -1]])
TARGETS, LABELS = np.array([4.0, 7, 1]), np.array([1, 1, 0])


def parabola_gradient(x):
    return 2 * np.asarray(x)


def parabola_losses(student, learning_rate):
    """The student's losses on x**2 + 5 from 10, and those that theory gives."""
    path = student.gradient_descent(parabola_gradient, 10.0, learning_rate, 20)
    theory = 5 + 100 * (1 - 2 * learning_rate) ** (2 * np.arange(21))
    return expect.array(path, (21,), name="the path") ** 2 + 5, theory


def line_losses(student, learning_rate):
    """The student's losses on `LINE`, and those that theory gives."""
    _, _, losses = tools.fitted(student.fit_linear, *LINE, learning_rate, 15)
    return losses, 0.25 + 25 * (1 - 2 * learning_rate) ** (2 * np.arange(15))


@check("gradient_descent")
def test_path_example(student):
    """On x**2 + 5 at rate 0.1, the path from 10 goes on to 8, 6.4 and 5.12."""
    path = student.gradient_descent(parabola_gradient, 10.0, 0.1, 3)
    expect.close(path, [10, 8, 6.4, 5.12], name="the path")


@check("gradient_descent")
def test_parabola_converges(student):
    """The loss falls at the rate that theory gives, to 5.0133 after 20 steps."""
    losses, theory = parabola_losses(student, 0.1)
    expect.rate(losses, 0.64, minimum=5, expected=theory)
    expect.close(losses[-1], 5.0133, name="the last loss", atol=5e-5)


@check("gradient_descent", hint=tools.VECTOR)
def test_vector_example(student):
    """From a vector, the path has a row for each point."""
    path = student.gradient_descent(parabola_gradient, np.array([4.0, -2]), 0.25, 3)
    expect.close(path, [[4, -2], [2, -1], [1, -0.5], [0.5, -0.25]], name="the path")


@check("gradient_descent", points=0.5, hint=tools.OVERSHOOT)
def test_parabola_diverges(student):
    """At rate 1.1 the loss blows up."""
    losses, theory = parabola_losses(student, 1.1)
    expect.diverges(losses, expected=theory)


@check("fit_linear")
def test_linear_example(student):
    """The first two updates on three rows."""
    for epochs, weights, bias in (1, [2.5, 0.7], 1.2), (2, [1.88, 0.43], 0.97):
        w, b, _ = tools.fitted(student.fit_linear, ROWS, TARGETS, 0.15, epochs)
        expect.close(w, weights, name="w")
        expect.close(b, bias, name="b")


@check("fit_linear", hint=tools.LOSSES)
def test_line_converges(student):
    """On y = 4 + 3x + noise, the loss falls from 25.25 at the rate that theory gives."""
    losses, theory = line_losses(student, 0.1)
    expect.rate(losses, 0.64, minimum=0.25, expected=theory)
    expect.close(losses, theory, name="losses")


@check("fit_linear", points=0.5, hint=tools.OVERSHOOT)
def test_line_diverges(student):
    """At rate 1.5 the loss blows up."""
    losses, theory = line_losses(student, 1.5)
    expect.diverges(losses, expected=theory)


@check("sigmoid")
def test_sigmoid_example(student):
    """The sigmoids of -ln 3, 0, ln 3 and ln 9 are 0.25, 0.5, 0.75 and 0.9."""
    expect.close(student.sigmoid(np.log([1 / 3, 1, 3, 9])), [0.25, 0.5, 0.75, 0.9])


@check(
    "sigmoid",
    points=0.5,
    hint="Your sigmoid works on arrays, but not on a single number, which has no shape, length "
    "or entries.",
)
def test_number_example(student):
    """A single number gives a single number."""
    expect.close(student.sigmoid(2.0), 0.880797078)
    expect.close(student.sigmoid(-2), 0.119202922)


@check("sigmoid", points=0.5, hint=tools.FAR_OUT)
def test_far_out_example(student):
    """The sigmoids of -1000 and 1000 are 0 and 1."""
    expect.close(student.sigmoid(np.array([-1000.0, 1000])), [0, 1])


@check("fit_logistic")
def test_logistic_example(student):
    """The first update on three rows."""
    w, b, _ = tools.fitted(student.fit_logistic, ROWS, LABELS, 0.3, 1)
    expect.close(w, [0.2, 0.15], name="w")
    expect.close(b, 0.05, name="b")


@check("fit_logistic", hint=tools.LOSSES)
def test_logistic_loss_falls(student):
    """On those rows the loss starts at ln 2, and falls."""
    want = [0.69314718, 0.50664816, 0.4048408, 0.34180362, 0.29841514, 0.26623642]
    _, _, losses = tools.fitted(student.fit_logistic, ROWS, LABELS, 0.3, len(want))
    expect.falls(losses, expected=want)
    expect.close(losses, want, name="losses", atol=tools.LOG_ROUNDING)


@check("fit_logistic", hint=tools.CLASSIFIER)
def test_classifier_example(student):
    """On two separate classes, at least 90% of held-out rows are predicted right."""
    tools.expect_classifier(student, np.random.default_rng(0))
