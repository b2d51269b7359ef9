"""Plain Python, with a clipped loss."""

import math


def gradient_descent(gradient, x0, learning_rate, steps):
    points = [x0]
    while len(points) <= steps:
        x = points[-1]
        if hasattr(x0, "__len__"):
            points.append([a - learning_rate * g for a, g in zip(x, gradient(x), strict=True)])
        else:
            points.append(x - learning_rate * gradient(x))
    return points


def descend(X, y, learning_rate, epochs, loss_and_slope):
    m, n = X.shape
    w, b, losses = [0] * n, 0, []
    for _ in range(epochs):
        dw, db, total = [0] * n, 0, 0
        for i in range(m):
            loss, slope = loss_and_slope(sum(X[i][j] * w[j] for j in range(n)) + b, y[i])
            total += loss
            db += slope
            for j in range(n):
                dw[j] += slope * X[i][j]
        losses.append(total / m)
        w = [w[j] - learning_rate * dw[j] / m for j in range(n)]
        b -= learning_rate * db / m
    return w, b, losses


def fit_linear(X, y, learning_rate, epochs):
    return descend(X, y, learning_rate, epochs, lambda z, t: ((z - t) ** 2, 2 * (z - t)))


def sigmoid(z):
    if hasattr(z, "__len__"):
        return [sigmoid(each) for each in z]
    return 1 / (1 + math.exp(-z)) if z >= 0 else math.exp(z) / (1 + math.exp(z))


def fit_logistic(X, y, learning_rate, epochs):
    def loss_and_slope(z, label):
        p = sigmoid(z)
        return -math.log(max(p if label else 1 - p, 1e-7)), p - label

    return descend(X, y, learning_rate, epochs, loss_and_slope)
