"""Masks, a generator, NumPy's global seed, and scikit-learn wherever it is allowed."""

import numpy as np
import optuna
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import accuracy_score
from sklearn.model_selection import cross_val_score


def k_fold(m, k, seed):
    np.random.seed(seed)
    fold_of = np.arange(m) % k
    np.random.shuffle(fold_of)
    for fold in range(k):
        yield np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold)


def cross_validate(make_model, X, y, folds):
    scores = [accuracy_score(y[b], make_model().fit(X[a], y[a]).predict(X[b])) for a, b in folds]
    print("scores:", scores)
    return float(np.average(scores))


def tune_forest(X, y, n_trials, seed):
    np.random.seed(seed)

    def objective(trial):
        trial.suggest_int("n_estimators", 10, 50)
        trial.suggest_int("max_depth", 1, 20)
        trial.suggest_int("min_samples_split", 2, 10)
        return cross_val_score(RandomForestClassifier(**trial.params), X, y, cv=3, n_jobs=-1).mean()

    study = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=seed))
    study.optimize(objective, n_trials)
    study.set_user_attr("model", RandomForestClassifier(**study.best_params).fit(X, y))
    return study
