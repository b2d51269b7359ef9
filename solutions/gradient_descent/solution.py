import numpy as np


def gradient_descent(gradient, x0, learning_rate, steps):
    """Return the `steps + 1` points that descent visits, with `x0` first.

    `gradient` is a function: `gradient(x)` gives the gradient at the point `x`, which has the
    shape of `x0`. Leave what it returns unchanged: that may be `x` itself.
    `x0` is a number or an (n,) array, of floats or integers; the result is then (steps + 1,) or
    (steps + 1, n), and may be a list.
    Take exactly `steps` steps, which may be 0, all at the same rate: do not stop early or clip,
    whether the points settle or fly apart.
    """
    path = [x0]
    for _ in range(steps):
        x = path[-1]
        path.append(x - learning_rate * gradient(x))
    return np.array(path)


def fit_linear(X, y, learning_rate, epochs):
    """Minimise `mean((X @ w + b - y) ** 2)` by full-batch descent. Return `(w, b, losses)`.

    `X` is (m, n) and `y` is (m,), of floats or integers of any magnitude, with m >= 1 and n >= 1.
    `w` is (n,) and `b` is a number; both start at zero. Each epoch updates them together, once.
    `losses` has one entry per epoch: `losses[k]` is the loss before update k.
    Run exactly `epochs` epochs, which may be 0, all at the same rate: do not stop early, clip or
    rescale. A small enough rate then reaches the least-squares fit, and too large a one diverges.
    """
    w, b, losses = np.zeros(X.shape[1]), 0.0, []
    for _ in range(epochs):
        error = X @ w + b - y
        losses.append(np.mean(error**2))
        w -= learning_rate * 2 * (error @ X) / len(y)
        b -= learning_rate * 2 * error.mean()
    return w, b, losses


def sigmoid(z):
    """Return the sigmoid of a number, or of each entry of an array of any shape.

    `z` holds floats or integers. The result has the same shape, and is finite and right for
    abs(z) up to 1000.
    """
    return (1 + np.tanh(z / 2)) / 2


def fit_logistic(X, y, learning_rate, epochs):
    """Minimise the mean cross-entropy of `sigmoid(X @ w + b)`. Return `(w, b, losses)`.

    Every rule of `fit_linear` holds: full batch, from zeros, exactly `epochs` updates, and each
    loss from before its update. `y` holds the integers 0 and 1, and either may be absent.
    The checks keep the probabilities away from 0 and 1, so you may clip them inside the loss.
    On two separate classes, the fit must predict at least 90% of held-out rows right.
    """
    w, b, losses = np.zeros(X.shape[1]), 0.0, []
    for _ in range(epochs):
        p = sigmoid(X @ w + b)
        losses.append(-np.mean(y * np.log(p) + (1 - y) * np.log(1 - p)))
        error = p - y
        w -= learning_rate * (error @ X) / len(y)
        b -= learning_rate * error.mean()
    return w, b, losses
