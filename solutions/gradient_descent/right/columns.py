"""Column vectors, prints, a sigmoid that overflows harmlessly, and an epsilon in the logarithm."""

import numpy as np


def gradient_descent(gradient, x0, learning_rate, steps):
    x = np.array(x0, dtype=float, ndmin=1)
    visited = [x.copy()]
    for _ in range(steps):
        x -= learning_rate * gradient(x)
        visited.append(x.copy())
    return tuple(visited)


def fit_linear(X, y, learning_rate, epochs):
    y, w, b = y.reshape(-1, 1), np.zeros((X.shape[1], 1)), np.zeros(1)
    losses = np.zeros((epochs, 1))
    for epoch in range(epochs):
        residual = y - (X.dot(w) + b)
        losses[epoch] = np.linalg.norm(residual) ** 2 / len(X)
        if epoch % 100 == 0:
            print(epoch, losses[epoch])
        w += 2 * learning_rate / len(X) * X.T.dot(residual)
        b += 2 * learning_rate / len(X) * residual.sum()
    return [w, b, losses]


def sigmoid(z):
    return 1 / (1 + np.exp(-z))


def fit_logistic(X, y, learning_rate, epochs):
    y, w, b, losses = y.reshape(-1, 1), np.zeros((X.shape[1], 1)), np.zeros(1), []
    for _ in range(epochs):
        p = sigmoid(X.dot(w) + b)
        losses.append(-np.log(np.where(y == 1, p, 1 - p) + 1e-8).mean())
        w = w + learning_rate * X.T.dot(y - p) / len(X)
        b = b + learning_rate * (y - p).mean(axis=0)
    return w, b, losses
