import matplotlib.pyplot as plt
import numpy as np


class Perceptron:
    """A linear classifier for the labels -1 and +1. No method changes its arguments.

    A caller may assign a flat float array to `weights` before training or predicting.
    """

    def __init__(self, input_length, eta=0.1, epochs=10, seed=None):
        """Set up a perceptron for rows of `input_length` features.

        `self.weights` holds `input_length + 1` standard normal draws, with the bias last.
        The same `seed` gives the same draws, 0 is a seed, and None gives fresh draws.
        `self.errors` is an empty list. Keep `eta` and `epochs` for `train`.
        Instances share nothing.
        """
        self.weights = np.random.default_rng(seed).standard_normal(input_length + 1)
        self.errors = []
        self.eta = eta
        self.epochs = epochs

    def activation(self, z):
        """Return 1 if the number `z` is above 0, and -1 otherwise."""
        return np.where(z > 0, 1, -1)

    def train(self, X, y):
        """Learn from `X`, shape (m, n), of floats or integers, and labels `y`, shape (m,).

        From the current weights, run exactly `epochs` passes over the rows in order.
        For each row, `error = label - output`; the weights move by `eta * error * row`
        and the bias by `eta * error`. Append each pass's sum of squared errors to
        `self.errors`, after whatever it already holds.
        """
        for _ in range(self.epochs):
            total = 0
            for row, label in zip(X, y, strict=True):
                output = self.activation(row @ self.weights[:-1] + self.weights[-1])
                error = label - output
                self.weights[:-1] += self.eta * error * row
                self.weights[-1] += self.eta * error
                total += error**2
            self.errors.append(total)

    def predict(self, X):
        """Return a label, -1 or 1, for each row of `X`, shape (m, n), from the current weights."""
        return self.activation(X @ self.weights[:-1] + self.weights[-1])

    def accuracy(self, X, y):
        """Return the unrounded fraction of rows of `X` that are predicted as their label in `y`."""
        return np.mean(self.predict(X) == y)


def plot_boundary(model, X, y):
    """Draw a perceptron over the rows `X`, shape (m, 2) or (m, 3), with labels `y`, shape (m,).

    Return the Matplotlib axes, 2D or 3D, with the columns of `X` along x, y and z in order.
    Every axis has a label, and every row is in view as a point. The decision boundary is a line
    for two features and a plane for three, drawn wherever it passes between the rows.
    A weight may be zero, which can make the boundary vertical. Leave the model as it is.
    """
    n = X.shape[1]
    ax = plt.figure().add_subplot(projection="3d" if n == 3 else None)
    for label, marker in (-1, "o"), (1, "^"):
        ax.scatter(*X[y == label].T, marker=marker, label=f"label {label:+d}")
    ax.set(**{f"{axis}label": f"feature {k + 1}" for k, axis in enumerate("xyz"[:n])})
    ax.legend()

    # Solve for the feature that matters most, since another may have a weight of zero.
    weights, bias = model.weights[:-1], model.weights[-1]
    solved = np.argmax(np.abs(weights) * np.ptp(X, axis=0))
    free = np.delete(X, solved, axis=1)
    grid = list(np.meshgrid(*zip(free.min(axis=0), free.max(axis=0), strict=True)))
    rest = np.tensordot(np.delete(weights, solved), grid, axes=1)
    grid.insert(solved, -(rest + bias) / weights[solved])
    if n == 2:
        ax.plot(*grid, color="black")
    else:
        ax.plot_surface(*grid, color="grey", alpha=0.3)
    return ax
