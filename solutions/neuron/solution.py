import numpy as np


def initialize_weights(n, seed):
    """Return weights of shape (n, 1), drawn uniformly from [0, 1).

    The same `seed` gives the same weights, and another seed others. 0 is a seed.
    """
    return np.random.default_rng(seed).random((n, 1))


def activate(z, kind):
    """Apply an activation to the array `z`, of floats or integers, and leave `z` unchanged.

    "sigmoid" and "relu" act on each entry, and "softmax" along each row of a matrix.
    The result has the shape of `z`, and is finite and right for `abs(z)` up to 1000.
    Any other `kind` raises ValueError.
    """
    if kind == "sigmoid":
        return np.exp(-np.logaddexp(0, -z))
    if kind == "relu":
        return np.maximum(z, 0)
    if kind == "softmax":
        powers = np.exp(z - z.max(axis=1, keepdims=True))
        return powers / powers.sum(axis=1, keepdims=True)
    raise ValueError(f"unknown activation: {kind}")


def forward_pass(X, weights, bias):
    """Return the neuron's sigmoid outputs, shape (m, 1), for weighted sums up to 1000 in size.

    `X` is (m, n) and `weights` is (n, 1), of floats or integers, and `bias` is a number.
    Leave the arguments unchanged.
    """
    return activate(X @ weights + bias, "sigmoid")


def backward_pass(X, predicted, actual, learning_rate):
    """Return `(delta_w, delta_b)`, to be added to the weights, shape (n, 1), and to the bias.

    `X` is (m, n), of floats or integers; `predicted` and `actual` are (m, 1).
    With `d = predicted * (1 - predicted) * (actual - predicted)`, they are `learning_rate`
    times the mean over rows of `d * X` and of `d`. Leave the arguments unchanged.
    """
    d = predicted * (1 - predicted) * (actual - predicted)
    return learning_rate * X.T @ d / len(X), learning_rate * d.mean()


def should_stop(previous, current, tolerance, max_rise=0.2):
    """Return whether to stop training, now that the error has gone from `previous` to `current`.

    True if it changed by at most `tolerance`, or rose by more than `max_rise`; otherwise False.
    Both are amounts, not fractions of the error.
    """
    return abs(current - previous) <= tolerance or current - previous > max_rise


def train_neuron(X, y, weights, bias, learning_rate, tolerance, max_rise, max_epochs):
    """Train from the given weights and bias, and return `(weights, bias, errors)`.

    `X` is (m, n), of floats or integers, `y` is (m, 1), `weights` (n, 1) and `bias` a number.
    In each of at most `max_epochs` epochs: predict; append the sum of squared errors to `errors`;
    from the second epoch on, stop if `should_stop` says so; otherwise update the weights and
    the bias by `backward_pass`. Leave the arguments unchanged.
    """
    errors = []
    for epoch in range(max_epochs):
        predicted = forward_pass(X, weights, bias)
        errors.append(np.sum((y - predicted) ** 2))
        if epoch > 0 and should_stop(errors[-2], errors[-1], tolerance, max_rise):
            break
        delta_w, delta_b = backward_pass(X, predicted, y, learning_rate)
        weights = weights + delta_w
        bias = bias + delta_b
    return weights, bias, errors


def network_gradients(X, y, W1, b1, W2, b2):
    """Return `(loss, dW1, db1, dW2, db2)`: the mean cross-entropy and its gradients.

    The network is `softmax(relu(X @ W1 + b1) @ W2 + b2)`, with scores up to 1000 in size.
    `X` is (m, n), of floats or integers. `y` is (m,) and holds integer classes from 0 to k - 1,
    some of which may be absent. `W1` is (n, h), `b1` (h,), `W2` (h, k) and `b2` (k,); each
    gradient has the shape of its parameter. Checks keep each row's own class away from
    probability 0, so clipping it inside the loss is fine. Leave the arguments unchanged.
    """
    hidden = activate(X @ W1 + b1, "relu")
    probabilities = activate(hidden @ W2 + b2, "softmax")
    loss = -np.mean(np.log(probabilities[np.arange(len(X)), y]))
    d_scores = (probabilities - np.eye(W2.shape[1])[y]) / len(X)
    d_hidden = (d_scores @ W2.T) * (hidden > 0)
    return loss, X.T @ d_hidden, d_hidden.sum(axis=0), hidden.T @ d_scores, d_scores.sum(axis=0)
