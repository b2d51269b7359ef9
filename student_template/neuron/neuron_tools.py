"""Steps that the neuron's checks share."""

from autograder import expect

NETWORK = "loss", "dW1", "db1", "dW2", "db2"
TRAINED = "weights", "bias", "errors"


def expect_steps(got, delta_w, delta_b, scale=1):
    mine = expect.parts(got, "delta_w", "delta_b")
    expect.close(mine[0], delta_w, name="delta_w", atol=1e-12 * scale)
    hint = "Your `delta_w` is right, but `delta_b` is not the learning rate times the mean of d."
    expect.close(mine[1], delta_b, name="delta_b", atol=1e-12 * scale, hint=hint)
