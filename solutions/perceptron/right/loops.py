"""Plain Python loops, the standard library's generator, and a point at a time."""

import random

import matplotlib.pyplot as plt
from mpl_toolkits.mplot3d.art3d import Poly3DCollection


class Perceptron:
    def __init__(self, input_length, eta=0.1, epochs=10, seed=None):
        generator = random.Random(seed)
        self.weights = [generator.gauss(0, 1) for _ in range(input_length + 1)]
        self.errors = []
        self.rate, self.passes = eta, epochs

    def activation(self, z):
        return 1 if z > 0 else -1

    def output(self, row):
        return self.activation(sum(w * x for w, x in zip(self.weights, [*row, 1], strict=True)))

    def train(self, X, y):
        for _ in range(self.passes):
            self.errors.append(0)
            for i in range(len(X)):
                error = y[i] - self.output(X[i])
                for j, x in enumerate([*X[i], 1]):
                    self.weights[j] += self.rate * error * x
                self.errors[-1] += error * error

    def predict(self, X):
        return [self.output(row) for row in X]

    def accuracy(self, X, y):
        return sum(1 for i, guess in enumerate(self.predict(X)) if guess == y[i]) / len(y)


def plot_boundary(model, X, y):
    *w, b = model.weights
    ax = plt.axes(projection="3d") if len(w) == 3 else plt.gca()
    for row, label in zip(X, y, strict=True):
        ax.plot(*([x] for x in row), "ro" if label == 1 else "bx")
    ax.set_xlabel("first")
    ax.set_ylabel("second")
    if len(w) == 2:
        if w[1] == 0:
            ax.axvline(-b / w[0])
        else:
            ax.axline((X[0][0], -(w[0] * X[0][0] + b) / w[1]), slope=-w[0] / w[1])
        return ax
    ax.set_zlabel("third")
    k = max(j for j in range(3) if w[j] != 0)
    i, j = (k + 1) % 3, (k + 2) % 3
    corners = []
    for first, second in (min, min), (min, max), (max, max), (max, min):
        corner = {i: first(X[:, i]), j: second(X[:, j])}
        corner[k] = -(w[i] * corner[i] + w[j] * corner[j] + b) / w[k]
        corners.append([corner[axis] for axis in range(3)])
    ax.add_collection3d(Poly3DCollection([corners], alpha=0.3))
    return ax
