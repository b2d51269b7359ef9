"""What the public and the hidden checks share."""

from autograder import expect

# Wide enough for the clipping, or the small epsilon, that keeps a logarithm finite.
LOG_ROUNDING = 4e-7

VECTOR = (
    "Your path is right from a number, but not from a vector. Follow your code through two steps "
    "from one: each takes the gradient at the whole latest point, and stores a new array."
)
OVERSHOOT = (
    "Your result goes wrong when the learning rate is large. Take every step in full, even if "
    "the loss grows: do not stop, clip or change the rate."
)
LOSSES = (
    "Your first updates are right, but not your `losses`. Check the loss's formula, record it "
    "once in each epoch, before the update, and run every epoch."
)
FAR_OUT = (
    "Your sigmoid goes wrong far from 0. An exponential overflows beyond about 709, and infinity "
    "over infinity is NaN; clipping or rounding too soon loses the tails."
)
CLASSIFIER = (
    "Your fit is right on short runs, but does not separate two equally large classes on a long "
    "one. Update both `w` and `b` in every epoch, whatever the labels and the loss."
)


def fitted(fit, X, y, learning_rate, epochs):
    return expect.parts(fit(X, y, learning_rate, epochs), "w", "b", "losses")


def two_classes(rng, m):
    """Rows either side of a line that misses the origin, with a gap between the classes."""
    y = rng.permutation(m) % 2
    return rng.uniform(0.3, 1.3, (m, 2)) + 1.2 * y[:, None], y


def expect_classifier(student, rng):
    w, b, _ = fitted(student.fit_logistic, *two_classes(rng, 40), 1.0, 80)
    X, y = two_classes(rng, 200)
    z = X @ expect.array(w, (2,), name="w") + expect.array(b, (), name="b")
    expect.accuracy(z > 0, y, at_least=0.9)
