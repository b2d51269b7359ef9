"""Plain Python lists, the standard library's generator, and Optuna's ask-and-tell."""

import random


def k_fold(m, k, seed):
    rows = list(range(m))
    random.Random(seed).shuffle(rows)
    folds = [rows[start::k] for start in range(k)]
    return [
        ([row for other in folds if other is not fold for row in other], fold) for fold in folds
    ]


def cross_validate(make_model, X, y, folds):
    total = 0
    for training, validation in folds:
        model = make_model()
        model.fit([list(X[i]) for i in training], [y[i] for i in training])
        guesses = model.predict([list(X[i]) for i in validation])
        total += sum(guess == y[i] for guess, i in zip(guesses, validation, strict=True)) / len(
            guesses
        )
    return total / len(folds)


def tune_forest(X, y, n_trials, seed):
    from optuna import create_study, samplers
    from sklearn import ensemble

    study = create_study(directions=["maximize"], sampler=samplers.RandomSampler(seed))
    for _ in range(n_trials):
        trial = study.ask()
        split = trial.suggest_categorical("min_samples_split", list(range(2, 11)))
        depth = trial.suggest_int("max_depth", 1, 20)
        trees = trial.suggest_int("n_estimators", 10, 50, log=True)
        forest = ensemble.RandomForestClassifier(
            trees, max_depth=depth, min_samples_split=split, random_state=1
        )
        scores = []
        for training, validation in k_fold(len(y), 3, seed + trial.number):
            scores.append(forest.fit(X[training], y[training]).score(X[validation], y[validation]))
        study.tell(trial, sum(scores) / 3)
    return study
