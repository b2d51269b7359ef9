"""A column of ones, the global generator, columns as results, and shaded regions."""

import matplotlib.pyplot as plt
import numpy as np


def with_ones(X):
    return np.hstack([X, np.ones((len(X), 1))])


class Perceptron:
    def __init__(self, input_length, eta=0.1, epochs=10, seed=None):
        if seed is not None:
            np.random.seed(seed)
        self.weights = np.random.randn(input_length + 1)
        self.eta, self.epochs, self.errors = eta, epochs, []

    def activation(self, z):
        return 2.0 * (z > 0) - 1.0

    def train(self, X, y):
        for epoch in range(self.epochs):
            mistakes = 0
            for row, label in zip(with_ones(X), y, strict=True):
                if self.activation(np.dot(self.weights, row)) != label:
                    self.weights = self.weights + 2 * self.eta * label * row
                    mistakes += 1
            print("epoch", epoch, "mistakes", mistakes)
            self.errors = [*self.errors, 4.0 * mistakes]
        return self

    def predict(self, X):
        return self.activation(with_ones(X) @ self.weights).reshape(-1, 1)

    def accuracy(self, X, y):
        return 1 - np.abs(np.ravel(self.predict(X)) - y).mean() / 2


def plot_boundary(model, X, y):
    sides = [np.arange(column.min() - 1, column.max() + 1, 0.05) for column in X.T]
    if X.shape[1] == 2:
        _, ax = plt.subplots()
        xx, yy = np.meshgrid(*sides)
        regions = np.reshape(model.predict(np.c_[xx.ravel(), yy.ravel()]), xx.shape)
        ax.contourf(xx, yy, regions, alpha=0.2)
    else:
        _, ax = plt.subplots(subplot_kw={"projection": "3d"})
        a, b, c, bias = model.weights
        if c:
            xx, yy = np.meshgrid(sides[0], sides[1])
            zz = -(a * xx + b * yy + bias) / c
        elif b:
            xx, zz = np.meshgrid(sides[0], sides[2])
            yy = -(a * xx + bias) / b
        else:
            yy, zz = np.meshgrid(sides[1], sides[2])
            xx = np.full_like(yy, -bias / a)
        ax.plot_wireframe(xx, yy, zz, rcount=6, ccount=6)
        ax.set_zlabel("$x_3$")
    ax.scatter(*X.T, c=y)
    plt.xlabel("$x_1$")
    plt.ylabel("$x_2$")
    plt.show()
    return ax
