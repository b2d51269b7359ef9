import numpy as np
import optuna
import pytest
import tuning_tools as tools

from autograder import check, expect
from autograder.remote.spy import calls_to

optuna.logging.set_verbosity(optuna.logging.ERROR)

NOT_THE_MEAN = "A trial's value is not the mean accuracy on its three validation folds."
FIT = "sklearn.ensemble.RandomForestClassifier.fit"
SIZES = [(20, 5), (10, 4), (5, 4), (11, 6), (9, 2), (61, 7), (130, 110)]


@check("k_fold", points=2)
def test_validates_once(student):
    """Each row validates once and trains otherwise, for few folds and many."""
    for m, k in SIZES:
        folds = tools.folds_of(student, m, k, seed=m)
        tools.validates_once(folds, m)
        tools.trains_on_the_rest(folds, m)


@check("k_fold")
def test_sizes(student):
    """Fold sizes differ by at most one, whatever is left over."""
    for m, k in SIZES[:-1]:
        tools.sizes_are_even(tools.folds_of(student, m, k, seed=k), m)


@check("k_fold", hint="Your code fails when k equals m. Each fold then validates one row.")
def test_leave_one_out(student):
    """Makes as many folds as there are rows."""
    for m in 2, 7:
        folds = tools.folds_of(student, m, m)
        tools.validates_once(folds, m)
        tools.trains_on_the_rest(folds, m)
        tools.sizes_are_even(folds, m)


@check("k_fold", hint="Your folds go wrong for many rows. Look at rounding, and the indices' type.")
def test_many_rows(student):
    """Divides many rows."""
    folds = tools.folds_of(student, 1009, 10)
    validation = [rows for _, rows in folds]
    expect.that(tools.is_every_row(validation, 1009), "Each row should validate once.")
    tools.trains_on_the_rest(folds, 1009)
    tools.sizes_are_even(folds, 1009)


@check("k_fold")
def test_seed(student):
    """The seed, 0 included, decides the folds."""
    seeds = 42, 0, 1
    # Twice running: after another seed, a global generator repeats itself unseeded.
    runs = [[tools.folds_of(student, 60, 3, seed) for _ in range(2)] for seed in seeds]
    first, again = zip(*runs, strict=True)
    repeats = list(map(tools.same_folds, first, again))
    expect.that(
        repeats[0] and repeats[2],
        "Two calls with one seed gave different folds.",
        hint="The same seed gives different folds. The shuffle must draw from `seed` alone.",
    )
    expect.that(
        repeats[1],
        "Two calls with seed 0 gave different folds.",
        hint="You treat seed 0 as no seed. In `if seed` and `seed or ...`, 0 counts as false.",
    )
    expect.that(
        not any(map(tools.same_folds, first, first[1:] + first[:1])),
        "Two seeds gave the same folds.",
        hint="Different seeds give the same folds: `seed` does not decide your shuffle.",
    )


@check("k_fold")
def test_shuffled(student):
    """Any two rows may share a fold, or not."""
    tools.is_shuffled(student, seed=0)
    folds = [tools.fold_of_each_row(tools.folds_of(student, 8, 3, seed), 8) for seed in range(60)]
    together = np.mean([fold == fold[:, None] for fold in folds], axis=0)[np.triu_indices(8, 1)]
    expect.that(
        together.min() > 0 and together.max() < 1,
        "Over 60 seeds, two of 8 rows were always together, or always apart.",
        hint="Some rows land in the same place whatever the seed. It must shuffle every row.",
    )


def overlapping_classes(rng, m, n, labels):
    index = rng.permutation(m) % len(labels)
    return rng.normal(size=(m, n)) + 0.8 * index[:, None] / n**0.5, np.array(labels)[index]


def agrees(student, reference, X, y, folds):
    arguments = tools.NearestMean, X, y, folds
    expect.close(student.cross_validate(*arguments), reference.cross_validate(*arguments))


@check("cross_validate", points=2)
@pytest.mark.parametrize(("m", "n", "k"), [(231, 3, 7), (154, 1, 2)])
def test_scores(student, reference, rng, m, n, k):
    """Matches for few folds and many, floats and integers."""
    X, y = overlapping_classes(rng, m, n, [0, 1])
    folds = reference.k_fold(m, k, m)
    agrees(student, reference, X, y, folds)
    agrees(student, reference, np.round(X * 50).astype(int), y, folds)


@check("cross_validate", hint="Your score goes wrong for some labels other than 0 and 1.")
@pytest.mark.parametrize("labels", [[-1, 1], [1, 2, 5], [10**6, 10**6 + 1]])
def test_labels(student, reference, rng, labels):
    """Takes any whole numbers as labels, and more than two classes."""
    agrees(student, reference, *overlapping_classes(rng, 93, 4, labels), reference.k_fold(93, 3, 0))


@check("cross_validate", hint="Your mean goes wrong when a fold has one row, or scores 0 or 1.")
def test_single_rows(student, reference, rng):
    """Takes folds that validate one row each."""
    X, y = overlapping_classes(rng, 21, 2, [0, 1])
    agrees(student, reference, X, y, reference.k_fold(21, 21, 0))


@check("cross_validate", hint="Your mean depends on the folds' sizes. Every fold counts the same.")
def test_unequal_folds(student, reference):
    """Folds of different sizes count the same."""
    X = np.array([[0.0], [10], [1], [11], [2], [12], [3], [13], [4], [14], [5]])
    y = np.array([0, 1, 0, 1, 0, 1, 0, 1, 1, 0, 0])
    folds = [(np.delete(np.arange(11), rows), rows) for rows in np.array_split(np.arange(11), 3)]
    agrees(student, reference, X, y, folds)


@check(
    "cross_validate", hint="You work out or tidy the indices. Use both halves of a pair as given."
)
def test_given_folds(student, reference, rng):
    """Uses the folds as they are given."""
    for repeats in False, False, True:
        X, y = overlapping_classes(rng, 600, 8, [0, 1])
        rows = rng.permutation(600)
        if repeats:
            rows[:6] = rows[0]
        folds = [(rows[:end], rows[end : end + 130]) for end in (12, 20, 40)]
        agrees(student, reference, X, y, folds)


def tune_and_watch(student, X, y, n_trials, seed):
    """The study's trials, and each forest fitted to a part of the rows, with those rows."""
    with calls_to(FIT, student) as calls:
        trials = tools.study_of(student, X, y, n_trials, seed).trials
    expect.that(
        calls,
        "No RandomForestClassifier was fitted.",
        hint="Your trials never fit a `RandomForestClassifier`.",
    )
    fits = [(call["self"], expect.array(call["X"])) for call in calls]
    fits = [(forest, rows) for forest, rows in fits if rows.shape != X.shape]
    expect.that(
        fits,
        "Every forest was fitted to all the rows.",
        hint="Your forests train on every row, so none is held out. Cross-validate them.",
    )
    return trials, fits


@check("tune_forest", points=4)
def test_values(student, rng):
    """A trial's value is the three-fold accuracy of a forest with its settings, on this data."""
    X, y = tools.noisy_classes(rng, 69, 3)
    y += 1  # So that a class is not its own position among the classes.
    trials, fits = tune_and_watch(student, X, y, n_trials=3, seed=5)
    built = [{name: getattr(forest, name) for name in tools.SPACE} for forest, _ in fits]
    tried = [{name: trial.params.get(name) for name in tools.SPACE} for trial in trials]
    for name in tools.SPACE:
        expect.that(
            {each[name] for each in built} == {each[name] for each in tried},
            f"The trials suggested {tried}, but the forests had {built}.",
            hint=f"Your forests are not built with the `{name}` that their trial suggests.",
        )
    values, accuracies = [], []
    for settings, trial in zip(tried, trials, strict=True):
        if tried.count(settings) == 1:
            own = [fit for fit, each in zip(fits, built, strict=True) if each == settings]
            expect.that(
                len(own) == 3,
                f"A trial fitted {len(own)} forests.",
                hint="Your trials do not use three folds, with one forest for each.",
            )
            values.append(trial.value)
            accuracies.append(held_out_accuracies(own, X, y))
    values = expect.array(values)
    if None in accuracies:  # With three equal folds, an accuracy still counts whole rows.
        counts = np.clip(values * len(X), len(X) // 4, len(X) - 1).round()
        expect.close(values, counts / len(X), name="the values", hint=NOT_THE_MEAN)
    else:
        is_mean_accuracy(values, *np.transpose(accuracies, (1, 0, 2)))


def held_out_accuracies(fits, X, y):
    """Each forest's accuracy on the rows that it never saw, and their number."""
    hint = "Your three folds do not share out the rows of the `X` that was passed in."
    shapes = [rows.shape for _, rows in fits]
    expect.that(
        sum(m for m, _ in shapes) == 2 * len(X) and {n for _, n in shapes} == {X.shape[1]},
        f"From X of shape {X.shape}, the forests were fitted to {shapes}.",
        hint=hint,
    )
    unseen = [~np.isclose(X[:, None], rows, atol=1e-6).all(axis=2).any(axis=1) for _, rows in fits]
    if np.all(unseen):  # The rows were rescaled, which does a forest no harm but hides them.
        return None
    expect.that((np.sum(unseen, axis=0) == 1).all(), "Rows are not held out once.", hint=hint)
    accuracies = [
        np.mean(expect.array(forest.predict(X[held]), y[held].shape) == y[held])
        for (forest, _), held in zip(fits, unseen, strict=True)
    ]
    return accuracies, np.sum(unseen, axis=1)


def is_mean_accuracy(values, accuracies, sizes):
    mean = accuracies.mean(axis=1)
    right = mean, np.average(accuracies, axis=1, weights=sizes)
    if any(np.allclose(values, each, rtol=0, atol=1e-9) for each in right):
        return
    slips = {
        "Your objective returns a percentage or a sum, not the mean accuracy.": [
            100 * mean,
            3 * mean,
        ],
        "Your objective returns the error or minus the accuracy, not the accuracy.": [
            1 - mean,
            -mean,
        ],
        "Your objective returns the best fold's accuracy, not the mean.": [accuracies.max(axis=1)],
        "Your objective returns the worst fold's accuracy, not the mean.": [accuracies.min(axis=1)],
        "Your objective returns the folds' median, not their mean.": [np.median(accuracies, 1)],
        "Your objective rounds the accuracy.": [mean.round(digits) for digits in range(1, 9)],
    }
    hints = (
        hint for hint, ways in slips.items() if np.isclose(values, ways, 0, 1e-12).all(1).any()
    )
    expect.that(
        False,
        f"The values are {values}, but the forests' held-out accuracies are {accuracies.tolist()}.",
        hint=next(hints, NOT_THE_MEAN),
    )


@check("tune_forest", points=2)
def test_same_study(student, rng):
    """The seed, 0 included, decides the whole study."""
    X, y = tools.noisy_classes(rng, 36, 2)

    def run(seed):
        # One accuracy may well repeat by chance; the forests' votes do not.
        [trial], fits = tune_and_watch(student, X, y, n_trials=1, seed=seed)
        forest, rows = fits[0]
        votes = expect.array(forest.predict_proba(rows + 0.3)).round(9)
        return trial.params, rows.tolist(), (votes.tolist(), trial.value)

    first, again = run(0), run(0)
    hints = (
        "Two studies with seed 0 try different settings. Seed the sampler; 0 is a seed too.",
        "Two studies with seed 0 use different folds. Seed their shuffle; 0 is a seed too.",
        "Two studies with seed 0 grow different forests. Seed the forest; 0 is a seed too.",
    )
    for one, other, hint in zip(first, again, hints, strict=True):
        expect.that(one == other, "Seed 0 gave two different studies.", hint=hint)
    expect.that(
        run(42) != first,
        "Seeds 0 and 42 gave the same study.",
        hint="Different seeds give the same study: `seed` is ignored or replaced.",
    )
