"""Both fits call `gradient_descent`, with the bias as one more weight."""

import numpy as np


def gradient_descent(gradient, x0, learning_rate, steps):
    path = np.empty((steps + 1, *np.shape(x0)))
    path[0] = x0
    for k in range(steps):
        path[k + 1] = path[k] - learning_rate * gradient(path[k])
    return path


def fit_linear(X, y, learning_rate, epochs):
    A = np.c_[np.ones(len(X)), X]
    hessian, pull = 2 * A.T @ A / len(A), 2 * A.T @ y / len(A)
    path = gradient_descent(lambda v: hessian @ v - pull, 0 * pull, learning_rate, epochs)
    return path[-1, 1:], path[-1, 0], ((path[:-1] @ A.T - y) ** 2).mean(axis=1)


def sigmoid(z):
    return np.exp(-np.logaddexp(0, -z))


def fit_logistic(X, y, learning_rate, epochs):
    signed = np.c_[np.ones(len(X)), X] * (1 - 2 * y[:, None])

    def gradient(v):
        return sigmoid(signed @ v) @ signed / len(X)

    path = gradient_descent(gradient, np.zeros(signed.shape[1]), learning_rate, epochs)
    return path[-1, 1:], path[-1, 0], np.logaddexp(0, path[:-1] @ signed.T).mean(axis=1)
