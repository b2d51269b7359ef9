from functools import partial

import numpy as np
import optuna
from sklearn.ensemble import RandomForestClassifier


def k_fold(m, k, seed):
    """Return a list of `k` pairs `(train_indices, validation_indices)` for rows 0 to m - 1.

    Each half of a pair is a flat array of row numbers, and 2 <= k <= m. The rows are shuffled
    before they are divided. Each row validates in exactly one fold and trains in all the others,
    and the sizes of the validation folds differ by at most one.

    `seed` decides the shuffle: the same seed, 0 included, gives the same folds, and another seed
    gives others. Write it from scratch.
    """
    rows = np.random.default_rng(seed).permutation(m)
    return [(np.setdiff1d(rows, fold), fold) for fold in np.array_split(rows, k)]


def cross_validate(make_model, X, y, folds):
    """Return the mean of the folds' validation accuracies, as an unrounded fraction.

    `X` is (m, n), and `y` is (m,) with whole-number labels of two or more classes. `folds` is a
    list of pairs `(train_indices, validation_indices)`; use them as given, repeats included. For
    each pair, get a fresh model from `make_model()`, fit it to the training rows, and find the
    fraction of the validation rows that it predicts right. Every fold counts the same, whatever its
    size.

    A model has only `fit(X, y)` and `predict(X)`. Leave the arguments unchanged, and write it from
    scratch.
    """
    folds = [[np.ravel(rows) for rows in fold] for fold in folds]  # A column is as good.
    accuracies = []
    for training, validation in folds:
        model = make_model()
        model.fit(X[training], y[training])
        accuracies.append(np.mean(model.predict(X[validation]) == y[validation]))
    return np.mean(accuracies)


def tune_forest(X, y, n_trials, seed):
    """Return a finished Optuna study of `n_trials` trials that maximises a forest's accuracy.

    Each trial suggests three whole numbers, under these names and with both ends included:
    `n_estimators` from 10 to 50, `max_depth` from 1 to 20 and `min_samples_split` from 2 to 10.
    Its value is the unrounded three-fold cross-validated accuracy of a `RandomForestClassifier`
    with those settings, over all the rows of `X` (m, n) and their whole-number labels `y` (m,).
    How you make the folds is up to you.

    The same seed, 0 included, gives the same settings and values, and another seed gives another
    study. Leave the arguments unchanged.
    """
    folds = k_fold(len(X), 3, seed)

    def objective(trial):
        make_forest = partial(
            RandomForestClassifier,
            n_estimators=trial.suggest_int("n_estimators", 10, 50),
            max_depth=trial.suggest_int("max_depth", 1, 20),
            min_samples_split=trial.suggest_int("min_samples_split", 2, 10),
            random_state=seed,
        )
        return cross_validate(make_forest, X, y, folds)

    study = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=seed))
    study.optimize(objective, n_trials=n_trials)
    return study
