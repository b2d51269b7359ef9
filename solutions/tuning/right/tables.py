"""pandas throughout, a forest behind a scaler, and predictions pooled over stratified folds."""

import numpy as np
import optuna
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

RANGES = {"max_depth": (1, 20), "n_estimators": (10, 50), "min_samples_split": (2, 10)}


def k_fold(m, k, seed):
    rows = pd.Series(range(m)).sample(frac=1, random_state=seed).to_numpy()
    edges = [m * fold // k for fold in range(k + 1)]
    return tuple(
        [np.r_[rows[:start], rows[end:]], pd.Series(rows[start:end])]
        for start, end in zip(edges, edges[1:], strict=False)  # noqa: RUF007
    )


def cross_validate(make_model, X, y, folds):
    table, labels = pd.DataFrame(X), pd.Series(y)
    models = [make_model() for _ in folds]
    errors = []
    for model, (training, validation) in zip(models, folds, strict=True):
        model.fit(table.iloc[training], labels.iloc[training])
        errors.append((labels.iloc[validation] != model.predict(table.iloc[validation])).mean())
    return 1 - pd.Series(errors).mean()


def tune_forest(X, y, n_trials, seed):
    folds = StratifiedKFold(3, shuffle=True, random_state=seed)

    def objective(trial):
        settings = {name: trial.suggest_int(name, *ends) for name, ends in RANGES.items()}
        model = make_pipeline(
            StandardScaler(), RandomForestClassifier(random_state=seed, **settings)
        )
        return (cross_val_predict(model, pd.DataFrame(X), y, cv=folds) == y).mean()

    study = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=seed))
    study.optimize(objective, n_trials=n_trials)
    return study
