import gradient_descent_tools as tools
import numpy as np

from autograder import check, expect
from autograder.remote.failure import Failure

INTEGERS = (
    "Your code goes wrong on integers. An array made from them by `array`, `copy` or `zeros_like` "
    "holds integers too, and cannot store fractions."
)
SHAPES = (
    "Your fit goes wrong with one row, one feature, more features than rows or many rows. Look "
    "for a size fixed in the code, a squeezed axis, or rows and features confused."
)
SCALES = (
    "Your result goes wrong on very small or very large values. Take every step in full: do not "
    "clip, round, use float32, or stop when the changes are small."
)
LONG_RUN = (
    "Your fit goes wrong on a long run, or once the loss is small or steady. Run every epoch at "
    "the same rate, with no early stop or upper limit."
)
NO_EPOCHS = "With 0 epochs nothing is updated: `w` and `b` are zeros, and `losses` is empty."
OTHER_SHAPES = (1, 3), (9, 1), (1, 1), (4, 4), (2, 7), (1100, 2)


def valley(x):
    """The gradient of a bent valley away from the origin, which ties each coordinate to all."""
    x = np.asarray(x, dtype=float)
    return np.tanh(x - 1) + 0.3 * x + 0.2 * x.mean()


def bowl(x):
    return 3 * np.asarray(x)


def expect_path(student, reference, *arguments):
    want = reference.gradient_descent(*arguments)
    rounding = 1e-11 * np.abs(want).max()
    expect.close(student.gradient_descent(*arguments), want, name="the path", atol=rounding)


def line(rng, m=11, n=3):
    """Uncentred features, and noisy targets with an intercept."""
    X = rng.uniform(-0.5, 1.5, (m, n))
    return X, X @ rng.uniform(1, 3, n) + rng.uniform(3, 5, m)


def classes(rng, m=11, n=3):
    """Uncentred features, and labels of which a third are 1."""
    y = (rng.permutation(m) % 3 == 0).astype(int)
    return rng.uniform(-0.5, 1.5, (m, n)) + 0.5 * y[:, None], y


def overlapping(rng):
    """Each row has both labels, so no run is long enough to push a probability to 0 or 1."""
    X, y = classes(rng, 6, 2)
    return np.tile(X, (3, 1)), np.r_[y, y, 1 - y]


def expect_parameters(student, reference, name, *arguments, hints=("", "")):
    w, b, losses = tools.fitted(getattr(student, name), *arguments)
    want_w, want_b, want_losses = getattr(reference, name)(*arguments)
    expect.close(w, want_w, name="w", atol=1e-9 * np.abs(want_w).max(), hint=hints[0])
    expect.close(b, want_b, name="b", atol=1e-9 * abs(want_b) or 1e-15, hint=hints[1])
    return losses, want_losses


def expect_losses(name, losses, want):
    rounding = tools.LOG_ROUNDING if name == "fit_logistic" else 1e-11 * max(want, default=0)
    expect.close(losses, want, name="losses", atol=rounding)


def expect_fit(student, reference, name, *arguments):
    expect_losses(name, *expect_parameters(student, reference, name, *arguments))


def expect_any_table(student, reference, name, draw, rng, learning_rate):
    for m, n in OTHER_SHAPES:
        expect_fit(student, reference, name, *draw(rng, m, n), learning_rate, 3)
    X, y = draw(rng)
    X = np.c_[np.ones(len(X)), X[:, [0, 0]], np.zeros(len(X))]
    rows = [*range(len(X)), 0, 0]
    hint = (
        "Your fit goes wrong when a column is constant, or a row or column repeats. Each counts "
        "like any other, and `b` is fitted even beside a column of ones."
    )
    arguments = X[rows], y[rows], learning_rate, 3
    expect_parameters(student, reference, name, *arguments, hints=(hint, hint))


def expect_first_updates(student, reference, name, X, y, learning_rate):
    w, b, _ = tools.fitted(getattr(student, name), X, y, 1e-30, 1)
    misshapen = (
        "`w` should have one entry per feature, and `b` be one number. Check their order, and "
        "beware that a column less a flat vector gives a matrix."
    )
    w = expect.array(w, X.shape[1:], name="w", hint=misshapen)
    b = expect.array(b, (), name="b", hint=misshapen)
    expect.that(
        np.allclose(np.append(w, b), 0, atol=1e-20),
        "The parameters are not zero after a vanishing step.",
        hint="Even with a vanishing learning rate, your `w` and `b` do not stay at zero. Start "
        "both from zeros, and multiply each update by `learning_rate`.",
    )
    weights = (
        "Your very first update of `w` is wrong. Compare it, term by term, with the lesson's "
        "gradient, for `X` and `y` as given and predictions made before any parameter moves."
    )
    bias = (
        "Your first update of `w` is right, but not that of `b`. It should move once in each "
        "epoch, by its gradient over all the rows."
    )
    later = (
        "Your first update is right, but not your second. Look for what shows only once `w` and "
        "`b` are not zero: a term missing or added, or a value kept from the epoch before."
    )
    for epochs, hints in (1, (weights, bias)), (2, (later, later)):
        expect_parameters(student, reference, name, X, y, learning_rate, epochs, hints=hints)


def expect_updates(student, reference, name, *arguments):
    """As one vector, which tells apart mistakes that agree on the weights."""
    w, b, _ = tools.fitted(getattr(student, name), *arguments)
    want_w, want_b, _ = getattr(reference, name)(*arguments)
    both = np.append(expect.array(w, want_w.shape, name="w"), expect.array(b, (), name="b"))
    expect.close(both, np.append(want_w, want_b), name="the weights and then the bias")


def expect_recorded(student, reference, name, *arguments):
    _, _, losses = tools.fitted(getattr(student, name), *arguments)
    expect_losses(name, losses, getattr(reference, name)(*arguments)[2])


@check("gradient_descent", points=2)
def test_path(student, reference, rng):
    """Follows any gradient from a number, at any rate."""
    expect_path(student, reference, valley, rng.uniform(3, 5), 0.3, 6)
    expect_path(student, reference, valley, rng.uniform(-5, -3), 0.07, 2)


@check("gradient_descent", points=2, hint=tools.VECTOR)
def test_vectors(student, reference, rng):
    """Follows any gradient from a vector."""
    for n, steps in (3, 5), (4, 3), (30, 1):
        expect_path(student, reference, valley, rng.uniform(-4, 4, n), 0.3, steps)
    try:  # Only a function in the student's own process can return the very array that it gets.
        identity = student.np.asarray
    except (Failure, AttributeError):
        return
    x0 = rng.uniform(1, 4, 3)
    hint = (
        "You change the array that `gradient` returns, as `slope *= rate` does, or the point "
        "while you still need its gradient. The two may be one array: build a new one."
    )
    path = student.gradient_descent(identity, x0, 0.3, 2)
    expect.close(path, np.outer([1, 0.7, 0.49], x0), name="the path", hint=hint)


@check(
    "gradient_descent",
    points=0.5,
    hint="Your path goes wrong with no step, one step or a vector of one entry. It still has "
    "`steps + 1` points, and those that `gradient` gets keep the shape of `x0`.",
)
def test_smallest(student, reference, rng):
    """Takes no step or one, and starts from a vector of one entry."""
    for x0, steps in (2.5, 0), (rng.normal(size=3), 0), (2.5, 1):
        expect_path(student, reference, valley, x0, 0.3, steps)
    expect_path(student, reference, lambda x: np.eye(1) @ x, rng.normal(size=1), 0.3, 2)


@check(
    "gradient_descent",
    points=0.5,
    hint="Your path goes wrong on a long run, or once the points stop moving. Take every step, "
    "however small: there are always `steps + 1` points.",
)
def test_settled(student, reference):
    """Goes on after it has converged."""
    expect_path(student, reference, bowl, 2.0, 0.1, 1010)
    expect_path(student, reference, bowl, 0.0, 0.1, 3)


@check("gradient_descent", points=0.5, hint=tools.OVERSHOOT)
def test_overshoot(student, reference):
    """Overshoots when the rate says so."""
    expect_path(student, reference, bowl, 2.0, 0.6, 4)
    expect_path(student, reference, bowl, 2.0, 300, 8)


@check("gradient_descent", points=0.5, hint=SCALES)
def test_path_scales(student, reference):
    """Works on tiny and huge values."""
    for x0 in 1e-20, np.array([1e40, -3e40]):
        expect_path(student, reference, bowl, x0, 0.1, 3)


@check("gradient_descent", points=0.5, hint=INTEGERS)
def test_integer_start(student, reference):
    """Starts from integers."""
    for x0 in 7, np.array([3, 0, -5]), 0:
        expect_path(student, reference, valley, x0, 0.3, 3)


@check("fit_linear", points=2)
def test_linear_first_updates(student, reference, rng):
    """Makes the first two updates."""
    expect_first_updates(student, reference, "fit_linear", *line(rng), 0.07)


@check("fit_linear", points=2)
def test_linear_updates(student, reference, rng):
    """Follows the gradient at any rate."""
    for learning_rate in 0.04, 0.11:
        expect_updates(student, reference, "fit_linear", *line(rng), learning_rate, 8)


@check("fit_linear", hint=tools.LOSSES)
def test_linear_losses(student, reference, rng):
    """Records the loss before each update."""
    for epochs in 8, 1:
        expect_recorded(student, reference, "fit_linear", *line(rng), 0.04, epochs)


@check("fit_linear", points=0.5, hint=SHAPES)
def test_linear_shapes(student, reference, rng):
    """Fits tables of any shape, with constant columns and repeats too."""
    expect_any_table(student, reference, "fit_linear", line, rng, 0.03)


@check("fit_linear", points=0.5, hint=NO_EPOCHS)
def test_linear_no_epochs(student, reference, rng):
    """Runs no epoch, or one."""
    for epochs in 0, 1:
        expect_fit(student, reference, "fit_linear", *line(rng), 0.03, epochs)


@check("fit_linear", points=0.5, hint=LONG_RUN)
def test_linear_long_run(student, reference, rng):
    """Keeps going on a long, slow run, and when the fit is perfect."""
    X, y = line(rng, 5, 2)
    expect_fit(student, reference, "fit_linear", X, y, 0.0005, 1050)
    expect_fit(student, reference, "fit_linear", X, np.zeros(5), 0.03, 3)


@check("fit_linear", hint=LONG_RUN)
def test_least_squares(student, rng):
    """Reaches the least-squares solution."""
    X, y = line(rng, 12)
    # Uncorrelated features of unit variance converge quickly, whatever was drawn.
    X = np.linalg.qr(X - X.mean(axis=0))[0] * 12**0.5 + 0.2
    w, b, losses = tools.fitted(student.fit_linear, X, y, 0.3, 120)
    *weights, bias = np.linalg.lstsq(np.c_[X, np.ones(12)], y, rcond=None)[0]
    expect.close(w, weights, name="w")
    expect.close(b, bias, name="b")
    expect.array(losses, (120,), name="losses")


@check("fit_linear", points=0.5, hint=tools.OVERSHOOT)
def test_linear_overshoot(student, reference, rng):
    """Diverges when the rate is too large."""
    expect_fit(student, reference, "fit_linear", *line(rng), 3, 25)


@check("fit_linear", points=0.5, hint=SCALES)
def test_linear_scales(student, reference, rng):
    """Fits tiny and huge values."""
    X, y = line(rng)
    for arguments in (X, 1e-15 * y, 0.04), (X, 1e30 * y, 0.04), (1e6 * X, y, 4e-14):
        expect_fit(student, reference, "fit_linear", *arguments, 4)


@check("fit_linear", points=0.5, hint=INTEGERS)
def test_linear_integers(student, reference, rng):
    """Fits integer features and targets."""
    X, y = (np.rint(4 * part).astype(int) for part in line(rng))
    for pair in (X, y), (X, y + 0.3), (X + 0.3, y):
        expect_fit(student, reference, "fit_linear", *pair, 0.003, 4)


@check("sigmoid", points=2)
def test_sigmoid(student, reference, rng):
    """Works on each entry of an array."""
    z = rng.permutation(np.linspace(-4, 4, 9)) * rng.uniform(0.8, 1)
    got, want = student.sigmoid(z), reference.sigmoid(z)
    expect.close(got, want, atol=1e-5)
    hint = (
        "Your sigmoid is right in its first digits only, as when you use float32, round, type in "
        "a value for e, or add a small number to the denominator."
    )
    expect.close(got, want, hint=hint)


@check(
    "sigmoid",
    points=0.5,
    hint="Your sigmoid goes wrong on matrices, or on arrays of one sign. Each entry is treated by "
    "itself, and the shape is kept.",
)
def test_sigmoid_shapes(student, reference, rng):
    """Keeps any shape."""
    for shape in (3, 4), (1, 3), (2, 3, 2), (1,):
        z = rng.uniform(-4, 4, shape)
        expect.close(student.sigmoid(z), reference.sigmoid(z))
    for z in rng.uniform(1, 4, 3), rng.uniform(-4, -1, 3):
        expect.close(student.sigmoid(z), reference.sigmoid(z))


@check("sigmoid", points=0.5, hint=INTEGERS)
def test_sigmoid_integers(student, reference):
    """Works on integers."""
    for z in np.array([-3, 0, 1, 5]), 0:
        expect.close(student.sigmoid(z), reference.sigmoid(z))


@check("sigmoid", hint=tools.FAR_OUT)
def test_sigmoid_tails(student, reference):
    """Is right all the way out, for arrays and for numbers."""
    far = np.array([1e-9, 8, 12, 17, 22, 26, 40, 100, 500, 710, 750, 1000])
    for z in np.r_[-far, far], -1000.0, 1000.0, -1000, 1000:
        expect.close(student.sigmoid(z), reference.sigmoid(z), rtol=0, atol=2e-12)
    hint = (
        "A first entry far from 0 spoils the others. `np.vectorize` takes its type from the first "
        "result, so a shortcut that gives the integer 0 or 1 loses every fraction."
    )
    for z in np.array([[1000, 0.5], [-1000, 0.5]]):
        expect.close(student.sigmoid(z), reference.sigmoid(z), atol=1e-5, hint=hint)


@check("fit_logistic", points=2)
def test_logistic_first_updates(student, reference, rng):
    """Makes the first two updates."""
    expect_first_updates(student, reference, "fit_logistic", *classes(rng), 0.3)


@check("fit_logistic", points=2)
def test_logistic_updates(student, reference, rng):
    """Follows the gradient at any rate."""
    for learning_rate in 0.2, 0.7:
        expect_updates(student, reference, "fit_logistic", *classes(rng), learning_rate, 8)


@check("fit_logistic", hint=tools.LOSSES)
def test_logistic_losses(student, reference, rng):
    """Records the loss before each update."""
    for epochs in 8, 1:
        expect_recorded(student, reference, "fit_logistic", *classes(rng), 0.4, epochs)


@check(
    "fit_logistic",
    points=0.5,
    hint="Your fit goes wrong when only one class occurs. Use the labels 0 and 1 as they are.",
)
def test_logistic_one_class(student, reference, rng):
    """Fits rows that all have one label."""
    X, _ = classes(rng)
    for label in 0, 1:
        expect_fit(student, reference, "fit_logistic", X, np.full(len(X), label), 0.2, 4)


@check("fit_logistic", points=0.5, hint=SHAPES)
def test_logistic_shapes(student, reference, rng):
    """Fits tables of any shape, with constant columns and repeats too."""
    expect_any_table(student, reference, "fit_logistic", classes, rng, 0.1)


@check("fit_logistic", points=0.5, hint=NO_EPOCHS)
def test_logistic_no_epochs(student, reference, rng):
    """Runs no epoch, or one."""
    for epochs in 0, 1:
        expect_fit(student, reference, "fit_logistic", *classes(rng), 0.3, epochs)


@check("fit_logistic", points=0.5, hint=LONG_RUN)
def test_logistic_long_run(student, reference, rng):
    """Keeps going on a long run, when the loss hardly moves, and when every row is right."""
    expect_fit(student, reference, "fit_logistic", *overlapping(rng), 0.01, 1050)
    expect_fit(student, reference, "fit_logistic", *classes(rng), 1e-13, 5)
    X, y = np.array([[-1.0], [1], [1.1]]), np.array([0, 1, 1])
    expect_fit(student, reference, "fit_logistic", X, y, 9, 20)


@check("fit_logistic", points=0.5, hint=tools.OVERSHOOT)
def test_logistic_overshoot(student, reference):
    """Takes the whole step even when the loss rises."""
    X, y = np.array([[1.0], [1.2], [0.9], [1.1], [0.8]]), np.array([1, 0, 1, 1, 0])
    expect_fit(student, reference, "fit_logistic", X, y, 5, 4)


@check("fit_logistic", points=0.5, hint=SCALES)
def test_logistic_scales(student, reference, rng):
    """Fits tiny and huge features."""
    X, y = classes(rng)
    for scale, learning_rate in (1e-12, 0.3), (1e6, 3e-13):
        expect_fit(student, reference, "fit_logistic", scale * X, y, learning_rate, 4)


@check("fit_logistic", hint=tools.CLASSIFIER)
def test_classifier(student, rng):
    """Predicts at least 90% of held-out rows right."""
    tools.expect_classifier(student, rng)


@check("fit_logistic", points=0.5, hint=INTEGERS)
def test_logistic_integers(student, reference, rng):
    """Fits integer features."""
    X, y = classes(rng)
    expect_fit(student, reference, "fit_logistic", np.rint(3 * X).astype(int), y, 0.05, 4)
