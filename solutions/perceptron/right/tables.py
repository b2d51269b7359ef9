"""Results in pandas, training through `predict`, and a boundary built from its normal vector."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure


class Perceptron:
    def __init__(self, input_length, eta=0.1, epochs=10, seed=None):
        self.options = {"eta": eta, "epochs": epochs}
        self.weights = np.random.RandomState(seed).normal(0, 1, input_length + 1)
        self.errors = []

    @staticmethod
    def activation(z):
        return -1 if z <= 0 else 1

    def train(self, X, y):
        self.errors.extend(self._one_pass(X, y) for _ in range(self.options["epochs"]))

    def _one_pass(self, X, y):
        errors = np.zeros(len(X))
        for i, row in enumerate(X):
            errors[i] = y[i] - np.ravel(self.predict(row[None]))[0]
            self.weights = self.weights + np.append(row, 1) * errors[i] * self.options["eta"]
        return errors @ errors

    def predict(self, X):
        sums = (X * self.weights[:-1]).sum(axis=1) + self.weights[-1]
        return pd.Series([self.activation(z) for z in sums])

    def accuracy(self, X, y):
        return pd.Series(y).eq(self.predict(X)).mean()


def plot_boundary(model, X, y):
    w, b = model.weights[:-1], model.weights[-1]
    ax = Figure().add_subplot(projection="3d" if len(w) == 3 else None)
    for _, group in pd.DataFrame(X).groupby(y):
        ax.scatter(*(group[column] for column in group))
    centre = X.mean(axis=0) - w * (X.mean(axis=0) @ w + b) / (w @ w)
    along = np.linalg.svd([w])[2][1:] * np.linalg.norm(np.ptp(X, axis=0))
    if len(w) == 2:
        ax.plot(*np.transpose([centre - along[0], centre + along[0]]))
    else:
        s, t = np.meshgrid([-1, 0, 1], [-1, 0, 1])
        ax.plot_surface(*(centre[k] + s * along[0, k] + t * along[1, k] for k in range(3)))
    for axis, column in zip("xyz", X.T, strict=False):
        ax.set(**{f"{axis}label": axis, f"{axis}lim": (column.min() - 0.5, column.max() + 0.5)})
    return ax
