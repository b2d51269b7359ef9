"""A beginner's NumPy: step by step, with prints, guards and some results in pandas."""

import numpy as np
import pandas as pd


def initialize_weights(n, seed):
    np.random.seed(seed)
    return pd.DataFrame(np.random.rand(n, 1))


def activate(z, kind):
    z = np.array(z, dtype=float)
    if kind == "relu":
        z[z < 0] = 0
    elif kind == "sigmoid":
        z = 1 / (1 + np.exp(-np.clip(z, -500, 500)))
    elif kind == "softmax":
        for row in z:
            row[:] = np.exp(row - max(row))
            row /= sum(row)
    else:
        raise ValueError("kind must be sigmoid, relu or softmax")
    return z


def forward_pass(X, weights, bias):
    return 1 / (1 + np.exp(-(np.dot(X, weights) + bias)))


def backward_pass(X, predicted, actual, learning_rate):
    slope = (predicted - actual) * predicted * (1 - predicted)
    delta_w = -learning_rate * np.mean(slope * X, axis=0).reshape(-1, 1)
    return [delta_w, -learning_rate * np.mean(slope, axis=0)]


def should_stop(previous, current, tolerance, max_rise=0.2):
    change = current - previous
    return 1 if abs(change) <= tolerance or change > max_rise else 0


def train_neuron(X, y, weights, bias, learning_rate, tolerance, max_rise, max_epochs):
    weights, errors, previous = weights.copy(), [], None
    for epoch in range(1, max_epochs + 1):
        predicted = forward_pass(X, weights, bias)
        error = ((predicted - y) ** 2).sum()
        errors.append(error)
        if previous is not None and should_stop(previous, error, tolerance, max_rise):
            print("stopped in epoch", epoch)
            break
        previous = error
        delta_w, delta_b = backward_pass(X, predicted, y, learning_rate)
        weights += delta_w
        bias = bias + delta_b
    return weights, bias, pd.Series(errors, dtype=float)


def network_gradients(X, y, W1, b1, W2, b2):
    m = X.shape[0]
    Z1 = X.dot(W1) + b1
    A1 = activate(Z1, "relu")
    dZ2 = activate(A1.dot(W2) + b2, "softmax")
    loss = np.sum(-np.log(np.clip(dZ2[range(m), y], 1e-15, 1))) / m
    dZ2[range(m), y] -= 1
    dZ1 = dZ2.dot(W2.T)
    dZ1[Z1 <= 0] = 0
    return loss, X.T.dot(dZ1) / m, np.sum(dZ1, 0) / m, A1.T.dot(dZ2) / m, np.sum(dZ2, 0) / m
