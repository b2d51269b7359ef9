"""Flat vectors, einsum, tanh for the sigmoid, and logarithms throughout."""

import numpy as np


def log_softmax(z):
    return z - np.logaddexp.reduce(z, axis=-1, keepdims=True)


KINDS = {
    "sigmoid": lambda z: (1 + np.tanh(z / 2)) / 2,
    "relu": lambda z: (z + abs(z)) / 2,
    "softmax": lambda z: np.exp(log_softmax(z)),
}


def initialize_weights(n, seed):
    return np.random.RandomState(seed).uniform(size=n)


def activate(z, kind):
    if kind in KINDS:
        return KINDS[kind](np.asarray(z, dtype=float))
    raise ValueError("no such kind")


def forward_pass(X, weights, bias):
    return KINDS["sigmoid"](np.einsum("ij,j", X, np.ravel(weights)) + bias)


def backward_pass(X, predicted, actual, learning_rate):
    p, a = np.ravel(predicted), np.ravel(actual)
    d = learning_rate * (p - p**2) * (a - p)
    return np.mean(d * X.T, axis=1), np.mean(d)


def should_stop(previous, current, tolerance, max_rise=0.2):
    return np.any([np.abs(previous - current) <= tolerance, previous - current < -max_rise])


def train_neuron(X, y, weights, bias, learning_rate, tolerance, max_rise, max_epochs):
    w, errors = weights.flatten(), np.zeros(max_epochs)
    for k in range(max_epochs):
        p = np.ravel(forward_pass(X, w[:, None], bias))
        errors[k] = np.linalg.norm(p - y[:, 0]) ** 2
        if k and should_stop(errors[k - 1], errors[k], tolerance, max_rise=max_rise):
            return w, bias, errors[: k + 1]
        dw, db = backward_pass(X, p[:, None], y, learning_rate)
        w += np.ravel(dw)
        bias += db
    return w, bias, errors


def network_gradients(X, y, W1, b1, W2, b2):
    z = X @ W1 + b1
    logs = log_softmax(z.clip(0) @ W2 + b2)
    onehot = y[:, None] == np.arange(len(b2))
    g2 = np.exp(logs) - onehot
    g1 = np.where(z >= 0, np.einsum("ik,hk->ih", g2, W2), 0)
    dW1, dW2 = (np.einsum("ia,ib->ab", a, g) / len(y) for a, g in ((X, g1), (z.clip(0), g2)))
    return -logs[onehot].mean(), dW1, g1.mean(0), dW2, g2.mean(0)
