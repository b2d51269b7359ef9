import numpy as np
import pytest
from neuron_tools import NETWORK, TRAINED, expect_steps

from autograder import check, expect

X = np.array([[1.0, 2.0], [-1.0, 0.5], [3.0, -2.0]])
Y = np.array([[1.0], [0.0], [1.0]])
WEIGHTS = np.array([[0.5], [-0.25]])


@check("initialize_weights")
def test_initial_weights(student):
    """Fifty different weights lie between 0 and 1."""
    weights = expect.array(student.initialize_weights(50, 1), (50, 1))
    expect.that(
        weights.min() >= 0 and weights.max() < 1,
        f"The weights run from {weights.min():.3g} to {weights.max():.3g}.",
        hint="Some of your weights lie outside [0, 1). Draw them uniformly from that range.",
    )
    expect.that(
        len(np.unique(weights)) == 50,
        "Some of the weights are equal.",
        hint="Your weights repeat. Each needs an unrounded random draw of its own.",
    )


@check("activate")
def test_activation_examples(student):
    """Each activation gives the values worked out by hand."""
    z = np.log([[1, 3, 4], [1 / 4, 1, 3 / 4]])
    expect.close(student.activate(z, "sigmoid"), [[1 / 2, 3 / 4, 4 / 5], [1 / 5, 1 / 2, 3 / 7]])
    expect.close(student.activate(X, "relu"), [[1, 2], [0, 0.5], [3, 0]])
    expect.close(student.activate(z, "softmax"), [[1 / 8, 3 / 8, 1 / 2], [1 / 8, 1 / 2, 3 / 8]])


@check("activate", hint="Your code goes wrong near 1000 or -1000, where exp is infinite or 0.")
def test_large_example(student):
    """Inputs of 1000 and -1000 give finite results."""
    z = np.array([[1000.0, 1000.0], [-1000.0, -1000.0]])
    expect.close(student.activate(z, "sigmoid"), [[1, 1], [0, 0]])
    expect.close(student.activate(z, "softmax"), np.full((2, 2), 0.5))


@check("forward_pass")
def test_forward_example(student):
    """Weighted sums of 1, 0.375 and 3 give their sigmoids."""
    expect.close(
        student.forward_pass(X, WEIGHTS, 1.0), [[0.731059], [0.592667], [0.952574]], atol=1e-6
    )


@check("backward_pass")
def test_backward_example(student):
    """Three rows give the steps worked out by hand."""
    got = student.backward_pass(X, np.array([[0.5], [0.2], [0.9]]), Y, 0.3)
    expect_steps(got, [[0.0184], [0.0216]], 0.0102)


@check("should_stop")
def test_stop_examples(student):
    """Goes on after a fall or a small rise; stops on a plateau or a jump."""
    for current, stop in (4.0, False), (4.999, True), (5.1, False), (6.0, True):
        expect.close(student.should_stop(5.0, current, 0.01), stop)


@check("train_neuron")
def test_one_epoch(student):
    """One epoch from zeros records 0.75 and then makes one update."""
    got = student.train_neuron(X, Y, np.zeros((2, 1)), 0.0, 0.6, 0.0, 0.2, 1)
    for name, mine, right in zip(
        TRAINED, expect.parts(got, *TRAINED), ([[0.125], [-0.0125]], 0.025, [0.75]), strict=True
    ):
        expect.close(mine, right, name=name)


@check("train_neuron")
def test_error_levels_off(student):
    """The error falls, and training stops at the first change within the tolerance."""
    got = student.train_neuron(X, Y, WEIGHTS, 0.0, 1.0, 0.005, 0.2, 200)
    errors = expect.array(expect.parts(got, *TRAINED)[2], (None,), name="errors")
    per_mille = 386, 325, 279, 243, 215, 193, 176, 161, 149, 138, 129, 121, 114, 108, 102, 97, 92
    expect.falls(errors, expected=np.divide(per_mille, 1000), name="error")
    falls = -np.diff(errors)
    expect.that(
        falls[-1] <= 0.005 and (falls[:-1] > 0.005).all(),
        f"Only the last change should be within 0.005, but the last few are {falls[-3:]}.",
    )


def small_network():
    W1 = np.array([[0.5, -0.3, 0.8, 0.1], [0.2, 0.7, -0.6, -0.4]])
    W2 = np.array([[0.3, -0.2], [-0.5, 0.4], [0.1, 0.6], [0.7, -0.1]])
    return [W1, np.array([0.1, -0.2, 0.3, 0.15]), W2, np.array([0.2, -0.1])]


def network(student, parameters):
    return expect.parts(student.network_gradients(X, np.array([1, 0, 1]), *parameters), *NETWORK)


@check("network_gradients")
def test_loss_example(student):
    """If the output is always 1/4 and 3/4, the classes 1, 0, 1 have a loss of 0.654."""
    W1, b1, W2, _ = small_network()
    loss = network(student, [W1, b1, 0 * W2, np.log([1, 3])])[0]
    expect.close(loss, np.log(4 * 4 / 3 * 4 / 3) / 3, name="loss", rtol=1e-5)


@check("network_gradients")
@pytest.mark.parametrize("k", [3, 2, 1, 0], ids=NETWORK[:0:-1])
def test_slopes(student, k):
    """Each gradient agrees with how your loss changes when one parameter is nudged."""
    parameters = small_network()
    loss, *gradients = network(student, parameters)
    name = NETWORK[k + 1]
    gradient = expect.array(gradients[k], parameters[k].shape, name=name)
    parameters[k].flat[0] += 1e-6
    change = expect.array(network(student, parameters)[0], ()) - expect.array(loss, ())
    expect.that(change != 0, f"Your loss does not change with {name[1:]}.")
    expect.close(gradient.flat[0], change / 1e-6, name=f"the first entry of {name}", rtol=1e-3)
