"""The rules of folds and studies, and a model that remembers how it was used."""

import numpy as np

from autograder import expect

PAIR = "train_indices", "validation_indices"
SPACE = {"n_estimators": (10, 50), "max_depth": (1, 20), "min_samples_split": (2, 10)}


def folds_of(student, m, k, seed=1):
    """The student's `k` pairs, as arrays."""
    result = student.k_fold(m, k, seed)
    if result is not None and not isinstance(result, np.ndarray):
        result = list(result)  # It may be a generator.
    hint = "You do not return k pairs (train_indices, validation_indices), one for each fold."
    if result is not None:
        expect.that(len(result) == k, f"There are {len(result)} items, not {k}.", hint=hint)
    pairs = expect.parts(result, *["pair"] * k)
    return [
        [expect.array(rows, (None,), name="a fold's indices") for rows in expect.parts(pair, *PAIR)]
        for pair in pairs
    ]


def is_every_row(parts, m):
    return np.array_equal(np.sort(np.concatenate(parts)), np.arange(m))


def validates_once(folds, m):
    training, validation = zip(*folds, strict=True)
    if is_every_row(validation, m):
        return
    rows = np.concatenate(validation)
    if is_every_row(training, m):
        hint = "Your pairs are the wrong way round: the training indices come first."
    elif not np.isin(rows, np.arange(m)).all():
        hint = "Some of your indices are not row numbers, which run from 0 to m - 1."
    elif len(set(rows)) < len(rows):
        hint = "Some rows validate more than once. The folds must share out one single shuffle."
    elif m % len(folds) and len(rows) == m - m % len(folds):
        hint = "When k does not divide m, the rows left over never validate."
    else:
        hint = "Some rows never validate. Look at where your folds start and end."
    found = np.sort(rows).astype(int).tolist()[:30]
    expect.that(False, f"Rows 0 to {m - 1} should validate once each, not {found}.", hint=hint)


def trains_on_the_rest(folds, m):
    for training, validation in folds:
        expect.that(
            not np.isin(training, validation).any(),
            "A row is in both halves of one pair.",
            hint="Some rows train and validate in the same fold.",
        )
        expect.that(
            is_every_row([training, validation], m),
            f"A fold has {len(training)} training and {len(validation)} validation indices. "
            f"Together they should be rows 0 to {m - 1}, once each.",
            hint="A fold's training indices must be all the other rows, once each.",
        )


def sizes_are_even(folds, m):
    sizes, k = [len(validation) for _, validation in folds], len(folds)
    expect.that(
        m // k <= min(sizes) and max(sizes) <= -(-m // k),
        f"The folds have sizes {sizes[:30]}.",
        hint="Your fold sizes are uneven. Spread the rows left over, one to a fold.",
    )


def fold_of_each_row(folds, m):
    return np.argmax([np.isin(np.arange(m), validation) for _, validation in folds], axis=0)


def is_shuffled(student, seed):
    """Of rows that are neighbours, about a third should share one of three folds."""
    fold = fold_of_each_row(folds_of(student, 255, 3, seed), 255)
    share = np.mean(fold[1:] == fold[:-1])
    expect.that(
        0.17 < share < 0.5,
        f"{share:.0%} of neighbouring rows share a fold. Chance would give about 33%.",
        hint="The rows' order still decides their folds. Shuffle the rows before you divide them.",
    )


def same_folds(first, second):
    pairs = zip(first, second, strict=True)
    return all(np.array_equal(a, b) for pair in pairs for a, b in zip(*pair, strict=True))


class NearestMean:
    """Predicts the class whose mean is nearest. `fits` lists what it was fitted to."""

    def __init__(self):
        self.fits = []

    def fit(self, X, y):
        X, y = np.asarray(X, dtype=float), np.ravel(y)
        self.fits.append((X, y))
        self._classes = np.unique(y)
        self._means = np.array([X[y == label].mean(axis=0) for label in self._classes])
        return self

    def predict(self, X):
        if not self.fits:
            raise RuntimeError("this model has not been fitted")
        distances = np.linalg.norm(np.asarray(X, dtype=float)[:, None] - self._means, axis=2)
        return self._classes[distances.argmin(axis=1)]


def fits_during(student, X, y, folds):
    """For each model that `cross_validate` made and fitted, the list of its fits."""
    models = []

    def make_model():
        models.append(NearestMean())
        return models[-1]

    student.cross_validate(make_model, X, y, folds)
    return [model.fits for model in models if model.fits]


def noisy_classes(rng, m, n):
    """Two classes of unequal size that overlap, so that no forest is perfect."""
    y = rng.permutation(np.arange(m) % 5 < 2).astype(int)
    return rng.normal(size=(m, n)) + 0.7 * y[:, None], y


def study_of(student, X, y, n_trials, seed):
    """The student's study, once it is seen to hold that many finished trials."""
    study = student.tune_forest(X, y, n_trials, seed)
    if study is None:
        expect.array(study)
    expect.that(
        repr(study) == "<study object>",
        f"The result should be an Optuna study, but it is {study!r}.",
        hint="Return the study itself, not its best value, parameters, trial or model.",
    )
    trials = study.trials
    expect.that(
        len(trials) == n_trials,
        f"The study has {len(trials)} trials, but n_trials is {n_trials}.",
        hint="Your study does not hold exactly `n_trials` trials.",
    )
    expect.that(
        all(trial.value is not None for trial in trials),
        "A trial ended without a value.",
        hint="Your trials end without a value. The objective must return a number, and not NaN.",
    )
    return study
