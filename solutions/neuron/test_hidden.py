import numpy as np
import pytest
from neuron_tools import NETWORK, TRAINED, expect_steps

from autograder import check, expect

SIZES = "Your code goes wrong for some numbers of rows and features: one, many, or as many of each."
INTEGERS = "Your code goes wrong on integers. They must give the same result as floats."
LARGE = "Your code goes wrong on large values. Up to 1000 in size, none may overflow or be clipped."
SCALE = "Your code goes wrong on very small or very large values: do not round or clip them."
REPEATS = "Your code goes wrong on repeated rows, rows of zeros or constant columns. All count."
REPEATED = np.array([[[0.0, 0], [2, -1], [2, -1], [0, 3]], [[0.0, 1], [0, 1], [0, 1], [0, 1]]])
SHAPES = [(1, 3), (6, 1), (1, 1), (4, 4), (3, 30), (1100, 2)]


@check("initialize_weights", points=2)
def test_uniform(student):
    """Few and many weights are uniform on [0, 1)."""
    weights = np.sort(expect.array(student.initialize_weights(20_000, 3), (20_000, 1)).ravel())
    expect.that(
        0 <= weights[0] < 0.0009 and 0.9991 < weights[-1] < 1,
        f"The weights run from {weights[0]:.4g} to {weights[-1]:.4g}.",
        hint="Your weights do not range over exactly [0, 1).",
    )
    expect.that(
        np.abs(weights - np.linspace(0, 1, 20_000)).max() < 0.02
        and len(np.unique(weights)) > 19_000,
        "The weights are not spread evenly, or repeat.",
        hint="Your weights are not plain uniform draws: they are rounded, or favour some values.",
    )
    single = [expect.array(student.initialize_weights(1, seed), (1, 1)) for seed in range(3)]
    expect.that(
        np.ptp(single) > 0,
        "A single weight is the same for every seed.",
        hint="Your weights do not depend on the seed that is passed in.",
    )


@check("initialize_weights", points=2)
def test_seeds(student):
    """The seed decides the weights."""

    def draw(seed):
        return expect.array(student.initialize_weights(6, seed), (6, 1))

    draws = [draw(seed) for seed in (7, 0, 1, 42)]
    expect.that(
        np.array_equal(draws[0], draw(7)),
        "Seed 7 gave two different sets of weights.",
        hint="The same seed gives different weights: the draws must come from a generator "
        "seeded with it in each call.",
    )
    expect.that(
        # Twice running: after another seed, a global generator repeats itself unseeded.
        all(np.array_equal(draws[1], draw(0)) for _ in range(2)),
        "Seed 0 gave two different sets of weights.",
        hint="You treat seed 0 as no seed. `if seed:` is false for 0.",
    )
    expect.that(
        len({each.tobytes() for each in draws}) == len(draws),
        "Two seeds gave the same weights.",
        hint="Different seeds give the same weights: use the seed that is passed in, even 0.",
    )
    expect.that(
        np.unique(draws).size == 24,
        "Some weights are exactly equal.",
        hint="Your weights repeat. Each must be a draw of its own, with all its digits.",
    )
    expect.that(
        any((np.diff(each.ravel()) < 0).any() for each in draws),
        "The weights are always in order.",
        hint="Your weights come out sorted. Each must be a draw of its own.",
    )


def expect_activation(student, reference, z, kind):
    expect.close(student.activate(z, kind), reference.activate(z, kind), rtol=1e-9, atol=1e-12)


@check("activate")
def test_sigmoid(student, reference, rng):
    """The sigmoid matches on matrices and vectors."""
    for shape in (5, 3), (7,), (1, 1):
        expect_activation(student, reference, rng.normal(0, 3, shape), "sigmoid")


@check("activate")
def test_relu(student, reference, rng):
    """ReLU matches on matrices and vectors."""
    for z in rng.normal(0, 9, (5, 6)), np.array([-2, 0, 0.5]):
        expect_activation(student, reference, z, "relu")


@check("activate", points=2)
def test_softmax(student, reference, rng):
    """Softmax matches along each row."""
    for shape in (5, 3), (4, 4), (200, 12):
        expect_activation(student, reference, rng.normal(0, 3, shape), "softmax")


@check("activate", hint="Your softmax does not act along the rows of a single row or column.")
def test_thin_softmax(student, reference, rng):
    """Softmax handles a single row and a single column."""
    for shape in (1, 5), (5, 1):
        expect_activation(student, reference, rng.normal(0, 3, shape), "softmax")


@check("activate", hint=LARGE)
def test_large_sigmoid(student, reference):
    """The sigmoid is right for large inputs."""
    z = np.array([[12.0, 19, 25, 60, 720, 1000]]) * [[1], [-1]]
    expect_activation(student, reference, z, "sigmoid")


@check("activate", hint="Your ReLU goes wrong on tiny or large inputs: it has no margin or cap.")
def test_extreme_relu(student, reference):
    """ReLU is right for tiny and large inputs."""
    expect_activation(student, reference, np.array([-1000, -1e-10, 1e-10, 1000]), "relu")


@check("activate", hint="Your softmax goes wrong on large scores. Shift each row by its maximum.")
def test_large_softmax(student, reference):
    """Softmax is right for large inputs."""
    z = [[1000, 999, 997.5], [-1000, -998, -999], [1, 2, 0], [1000, -1000, -1000], [0, -20, -25]]
    expect_activation(student, reference, np.array(z), "softmax")


@check("activate", hint=INTEGERS)
@pytest.mark.parametrize("kind", ["sigmoid", "relu", "softmax"])
def test_activate_integers(student, reference, rng, kind):
    """Activations take integers."""
    expect_activation(student, reference, rng.integers(-4, 5, (6, 3)), kind)


@check("activate", hint="For an unknown kind, your code raises something other than ValueError.")
def test_unknown_kind(student):
    """An unknown kind raises ValueError, and a known one does not."""
    z = np.array([[1.0, 2.0]])
    student.activate(z, "relu")
    for kind in "tanh", "leaky_relu", "softplus", "sig", "linear", "":
        with pytest.raises(ValueError):
            student.activate(z, kind)


def expect_forward(student, reference, *args):
    expect.close(student.forward_pass(*args), reference.forward_pass(*args), rtol=1e-9, atol=1e-12)


@check("forward_pass", points=2)
@pytest.mark.parametrize("bias", [0.7, -1.3, 0])
def test_forward(student, reference, rng, bias):
    """Matches with and without a bias."""
    expect_forward(student, reference, rng.normal(size=(7, 3)), rng.normal(size=(3, 1)), bias)


@check("forward_pass", hint=SIZES)
@pytest.mark.parametrize(("m", "n"), SHAPES)
def test_forward_sizes(student, reference, rng, m, n):
    """Takes few and many rows and features."""
    expect_forward(student, reference, rng.normal(size=(m, n)), rng.normal(0, 0.5, (n, 1)), 0.4)


@check("forward_pass", hint=INTEGERS)
def test_forward_integers(student, reference, rng):
    """Takes integer rows, or integer weights."""
    expect_forward(student, reference, rng.integers(-3, 4, (7, 2)), rng.normal(size=(2, 1)), 0.4)
    expect_forward(student, reference, rng.normal(size=(7, 2)), np.array([[2], [-1]]), 0.4)


@check("forward_pass", hint=REPEATS)
def test_forward_repeats(student, reference, rng):
    """Takes repeated rows, rows of zeros and constant columns."""
    for X in REPEATED:
        expect_forward(student, reference, X, rng.normal(size=(2, 1)), 0.4)


@check("forward_pass", hint=LARGE)
def test_forward_large(student, reference):
    """Stays right for large weighted sums."""
    X = np.array([[-495.0, 0], [495, 0], [10, 1], [-10, 1], [400, 800]])
    expect_forward(student, reference, X, np.array([[2.0], [-1.0]]), 0.4)


def expect_backward(student, reference, rng, X, actual=None, rate=0.3):
    predicted = rng.uniform(0.02, 0.98, (len(X), 1))
    args = X, predicted, rng.random((len(X), 1)) if actual is None else actual, rate
    expect_steps(student.backward_pass(*args), *reference.backward_pass(*args), scale=rate)


@check("backward_pass", points=2)
@pytest.mark.parametrize("rate", [0.3, 7])
def test_backward(student, reference, rng, rate):
    """Both steps match at two learning rates."""
    expect_backward(student, reference, rng, rng.normal(1, 2, (7, 3)), rate=rate)


@check("backward_pass")
def test_bias_step(student, reference, rng):
    """The bias's step matches."""
    args = rng.normal(1, 2, (7, 3)), rng.random((7, 1)), rng.random((7, 1)), 0.3
    delta_b = expect.parts(student.backward_pass(*args), "delta_w", "delta_b")[1]
    expect.close(delta_b, reference.backward_pass(*args)[1], name="delta_b")


@check("backward_pass", hint=SIZES)
@pytest.mark.parametrize(("m", "n"), SHAPES)
def test_backward_sizes(student, reference, rng, m, n):
    """Takes few and many rows and features."""
    expect_backward(student, reference, rng, rng.normal(1, 2, (m, n)))


@check("backward_pass", hint=INTEGERS)
def test_backward_integers(student, reference, rng):
    """Takes integer rows and labels."""
    expect_backward(
        student, reference, rng, rng.integers(-5, 9, (7, 2)), rng.integers(0, 2, (7, 1))
    )


@check("backward_pass", hint=REPEATS)
def test_backward_repeats(student, reference):
    """Takes repeated rows, rows of zeros and constant columns."""
    for X in REPEATED:
        args = X, np.full((4, 1), 0.3), np.array([[0.0], [1], [1], [1]]), 0.3
        expect_steps(student.backward_pass(*args), *reference.backward_pass(*args))


@check("backward_pass", hint=SCALE)
def test_backward_scales(student, reference, rng):
    """Stays right for large rows and tiny steps."""
    X = rng.normal(1, 2, (4, 2))
    for label in 0.0, 1.0:
        expect_backward(student, reference, rng, abs(X) * 1e6, np.full((4, 1), label), rate=1e4)
    expect_backward(student, reference, rng, X, rate=1e-12)


@check(
    "backward_pass",
    hint="Your steps go wrong when a prediction is exact, or at or next to 0 or 1. Such a row "
    "counts in the mean as it is, even if its d is 0.",
)
def test_backward_saturated(student, reference, rng):
    """Stays right for saturated and exact outputs."""
    X = rng.normal(1, 2, (4, 2))
    args = X, np.array([[0], [1], [1e-9], [1]]), np.array([[1.0], [0], [1], [1]]), 1.0
    expect_steps(student.backward_pass(*args), *reference.backward_pass(*args))


def expect_stops(student, cases, hint=""):
    for *args, stop in cases:
        expect.close(student.should_stop(*args), stop, hint=hint)


@check("should_stop", points=2)
def test_stop(student):
    """Tells plateaus and jumps from progress and small rises."""
    # Judged together, so that each wrong rule has a pattern of its own.
    cases = [
        (start, start + change, tolerance, max_rise)
        for start in (1.0, 64.0)
        for tolerance, max_rise in ((0.03, 0.1), (0.07, 0.6))
        for change in (-0.9, -0.15, -0.05, -0.01, 0.01, 0.05, 0.15, 0.4, 0.9)
    ]
    got = [expect.array(student.should_stop(*case), ()) for case in cases]
    expect.close(got, [-tol <= b - a <= tol or b - a > rise for a, b, tol, rise in cases])


@check("should_stop", hint="You misjudge a change of exactly `tolerance`, or the least bit more.")
def test_stop_at_tolerance(student):
    """Stops at exactly the tolerance, and not beyond it."""
    expect_stops(student, [(2, 1.875, 0.125, True), (2, 2.125, 0.125, True), (3, 3, 0, True)])
    expect_stops(student, [(0, 0, 0, True), (2, 1.875 - 2**-40, 0.125, False)])


@check("should_stop", hint="You misjudge a rise at or just above `max_rise`, which may be 0.")
def test_stop_at_rise(student):
    """Stops just beyond the largest rise, and not at it."""
    expect_stops(student, [(2, 2.5, 0.125, 0.5, False), (2, 2.5 + 2**-40, 0.125, 0.5, True)])
    expect_stops(student, [(2, 2.125, 0, 0, True), (2, 2.375, 0.5, 0.25, True)])


@check("should_stop", hint="`max_rise` must default to 0.2, even when the previous error is 0.")
def test_stop_default(student):
    """Uses the default largest rise."""
    expect_stops(student, [(0, 0.1999, 0.01, False), (0, 0.2001, 0.01, True)])


@check("should_stop", hint="Compare the plain difference: no rounding, and nothing relative.")
def test_stop_scales(student):
    """Judges very small and very large errors by the same amounts."""
    expect_stops(student, [(3e-12, 1e-12, 1e-12, False), (3e-12, 2.5e-12, 1e-12, True)])
    expect_stops(student, [(1e12, 1e12 - 1, 0.5, False), (1e12, 1e12 + 1, 0.01, True)])


def problem(rng, m, n):
    return rng.normal(size=(m, n)), rng.random((m, 1)), rng.normal(0, 0.5, (n, 1)), 0.4


def expect_training(student, reference, *args):
    weights, bias, errors = expect.parts(student.train_neuron(*args), *TRAINED)
    right = reference.train_neuron(*args)
    expect.close(errors, right[2], name="errors")
    hint = "Your `errors` are right, but you do not return the weights and bias that training "
    hint += "ends with. An epoch that stops makes no update; every other epoch makes one."
    expect.close(weights, right[0], name="weights", hint=hint)
    expect.close(bias, right[1], name="bias", hint=hint)


@check("train_neuron", points=3)
@pytest.mark.parametrize(("rate", "epochs"), [(0.8, 6), (0.3, 2), (2, 1)])
def test_epochs(student, reference, rng, rate, epochs):
    """Weights, bias and errors match after a few epochs."""
    expect_training(student, reference, *problem(rng, 9, 3), rate, 0, 0.2, epochs)


@check("train_neuron", hint=SIZES)
@pytest.mark.parametrize(("m", "n"), SHAPES)
def test_train_sizes(student, reference, rng, m, n):
    """Trains on few and many rows and features."""
    expect_training(student, reference, *problem(rng, m, n), 0.3, 0, 0.2, 3)


@check("train_neuron", hint=INTEGERS)
def test_train_integers(student, reference, rng):
    """Trains on integer rows and labels, from a bias of 0."""
    X, y = rng.integers(-3, 4, (9, 2)), rng.integers(0, 2, (9, 1))
    expect_training(student, reference, X, y, rng.normal(0, 0.5, (2, 1)), 0, 0.3, 0, 0.2, 3)


@check("train_neuron", hint="Unless `should_stop` says so, run exactly `max_epochs` epochs.")
@pytest.mark.parametrize("epochs", [0, 1050])
def test_epoch_limit(student, reference, epochs):
    """Runs no epoch, or very many, however small the error gets."""
    X, y = np.array([[1.0], [-1.0]]), np.array([[1.0], [0.0]])
    expect_training(student, reference, X, y, np.array([[7.0]]), 0.1, 50, 0, 0.2, epochs)


@check("train_neuron", points=2, hint="You stop at the wrong epoch when the error levels off.")
@pytest.mark.parametrize("epoch", [4, 11])
def test_plateau(student, reference, epoch):
    """Stops when the error levels off."""
    start = np.array([[1.0], [-1.0], [2.0]]), np.array([[1.0], [0], [1]]), np.array([[0.2]]), 0.1, 1
    falls = -np.diff(reference.train_neuron(*start, 0, 0.2, 30)[2])
    expect_training(student, reference, *start, falls[epoch : epoch + 2].mean(), 0.2, 30)


@check("train_neuron", points=2, hint="You stop at the wrong epoch when the error rises.")
@pytest.mark.parametrize("max_rise", [0.05, 0.3, 10, 0])
def test_overshoot(student, reference, max_rise):
    """Stops when too large a step makes the error jump."""
    X, y = np.ones((40, 1)), np.full((40, 1), 0.5)
    expect_training(student, reference, X, y, np.array([[0.05]]), 0.0, 20, 1e-9, max_rise, 12)


@check("train_neuron", hint="The first epoch never stops, and the second may, even at error 0.")
def test_earliest_stop(student, reference, rng):
    """Can stop from the second epoch on."""
    X, y, weights, bias = problem(rng, 9, 2)
    expect_training(student, reference, X, y, weights, bias, 0.5, 100, 0.2, 5)
    expect_training(student, reference, X, 0 * y + 0.5, 0 * weights, 0.0, 0.5, 0, 0.2, 5)


@check("train_neuron", hint="You stop because the error is small. Only its change decides.")
def test_small_error(student, reference):
    """Goes on after a large fall to a tiny error."""
    X, y = np.array([[1.0], [-1.0]]), np.array([[1.0], [0.0]])
    expect_training(student, reference, X, y, np.zeros((1, 1)), 0.1, 50, 0.01, 0.2, 5)


@check("train_neuron", points=2)
def test_held_out(student, reference, rng):
    """The error falls, and the neuron reaches 90% on rows that it has not seen."""
    y = np.resize([0.0, 1.0], (240, 1))
    X = rng.normal(0, 0.3, (240, 2)) + y * [1.5, -1.5] + [1, -1]
    args = X[:40], y[:40], np.zeros((2, 1)), 0.0, 2, 0, 0.2, 120
    weights, bias, errors = expect.parts(student.train_neuron(*args), *TRAINED)
    expected = reference.train_neuron(*args)[2]
    expect.falls(errors, expected=expected, name="error")
    expect.reaches(errors, 1.01 * expected[-1], expected=expected, name="error")
    z = X[40:] @ expect.array(weights, (2, 1), name="weights") + expect.array(bias, (), name="bias")
    expect.accuracy(z > 0, y[40:], at_least=0.9)


def network(rng, m=9, n=3, h=5, k=4):
    """Small scores keep probabilities away from 0, so a guard inside the logarithm is harmless."""
    X, y = rng.normal(size=(m, n)), rng.permutation(np.resize(np.arange(k), m))
    W1, W2 = rng.uniform(-1, 1, (n, h)) / np.sqrt(n), rng.uniform(-1, 1, (h, k)) / np.sqrt(h)
    return [X, y, W1, rng.uniform(-0.3, 0.6, h), W2, rng.uniform(-0.5, 0.5, k)]


def expect_network(student, reference, args, names=("loss", "db2", "dW2", "db1", "dW1")):
    got = expect.parts(student.network_gradients(*args), *NETWORK)
    right = reference.network_gradients(*args)
    for name in names:
        at = NETWORK.index(name)
        expect.close(got[at], right[at], name=name, rtol=2e-6 if name == "loss" else 1e-7)


@check("network_gradients")
def test_loss(student, reference, rng):
    """The loss is the mean cross-entropy."""
    expect_network(student, reference, network(rng), ["loss"])


@check("network_gradients")
def test_output_bias(student, reference, rng):
    """The gradient for b2 matches."""
    expect_network(student, reference, network(rng), ["db2"])


@check("network_gradients")
def test_output_weights(student, reference, rng):
    """The gradient for W2 matches."""
    expect_network(student, reference, network(rng), ["dW2"])


@check("network_gradients")
def test_hidden_bias(student, reference, rng):
    """The gradient for b1 matches."""
    expect_network(student, reference, network(rng), ["db1"])


@check("network_gradients")
def test_hidden_weights(student, reference, rng):
    """The gradient for W1 matches."""
    expect_network(student, reference, network(rng), ["dW1"])


@check("network_gradients", hint="Your code goes wrong when some classes are absent from `y`.")
def test_absent_class(student, reference, rng):
    """Handles classes that no row has."""
    args = network(rng)
    args[1] = np.resize([2, 1], 9)
    expect_network(student, reference, args)


@check(
    "network_gradients",
    hint="Your code assumes something about the sizes. Any of m, n and h may be 1, and all "
    "may be equal.",
)
@pytest.mark.parametrize(
    "sizes", [(1, 3, 6, 2), (6, 1, 4, 3), (8, 2, 1, 2), (4, 4, 4, 4), (300, 5, 12, 11)]
)
def test_network_sizes(student, reference, rng, sizes):
    """Takes networks of many shapes."""
    expect_network(student, reference, network(rng, *sizes))


@check("network_gradients", hint=INTEGERS)
def test_network_integers(student, reference, rng):
    """Takes integer rows."""
    expect_network(student, reference, [rng.integers(-2, 3, (9, 3)), *network(rng)[1:]])


@check("network_gradients", hint=REPEATS)
def test_network_repeats(student, reference, rng):
    """Takes repeated rows, rows of zeros and constant columns."""
    for X in REPEATED:
        expect_network(
            student, reference, [X, np.array([0, 1, 1, 2]), *network(rng, 4, 2, k=3)[2:]]
        )


@check("network_gradients", hint="You switch off hidden units whose input is tiny but above zero.")
def test_network_tiny(student, reference, rng):
    """Stays right for tiny hidden values."""
    X, y, W1, b1, W2, b2 = network(rng)
    expect_network(student, reference, [X, y, W1 * 1e-13, b1 * 1e-13, W2, b2], ["db1", "dW1"])


@check("network_gradients", hint=LARGE)
def test_network_large(student, reference, rng):
    """Stays right for large scores and large rows."""
    X, y, W1, b1, W2, b2 = network(rng)
    expect_network(student, reference, [X * 1e4, y, W1 / 100, b1, W2 / 100, b2 + 900])
    # One unit lifts all of a row's scores alike, so the rows lie far apart.
    X[:, 0], W1[0], W1[:, 0], W2[0] = np.linspace(-1, 900, 9), 0, [1, 0, 0], 1
    expect_network(student, reference, [X, y, W1, b1, W2, b2])
