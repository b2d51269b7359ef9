import numpy as np
import pytest
import tuning_tools as tools

from autograder import check, expect

SIZES = pytest.mark.parametrize(("m", "k"), [(12, 3), (10, 4)])

# One feature. The classes lie apart, but for the last row.
X = np.array([[0.0], [10], [1], [11], [2], [12], [3], [13], [4]])
y = np.array([0, 1, 0, 1, 0, 1, 0, 1, 1])
FOLDS = [(np.delete(np.arange(9), rows), rows) for rows in np.arange(9).reshape(3, 3)]
SAMPLE = tools.noisy_classes(np.random.default_rng(0), 30, 2)


@check("k_fold")
@SIZES
def test_validates_once(student, m, k):
    """Each row validates once, and trains in the other folds."""
    folds = tools.folds_of(student, m, k)
    tools.validates_once(folds, m)
    tools.trains_on_the_rest(folds, m)


@check("k_fold")
@SIZES
def test_sizes(student, m, k):
    """Fold sizes differ by at most one."""
    tools.sizes_are_even(tools.folds_of(student, m, k), m)


@check("k_fold")
def test_shuffled(student):
    """The rows are shuffled."""
    tools.is_shuffled(student, seed=1)


@check("cross_validate")
def test_fresh_models(student):
    """Each fold fits a fresh model, to its training rows alone."""
    models = tools.fits_during(student, X, y, FOLDS)
    expect.that(
        all(len(fits) == 1 for fits in models),
        "One model was fitted more than once.",
        hint="You fit the same model again. Call `make_model()` anew for each fold.",
    )
    expect.that(
        len(models) == len(FOLDS),
        f"{len(models)} models were fitted for {len(FOLDS)} folds.",
        hint="You do not fit one model for each of the given folds.",
    )
    fitted = sorted(sorted(rows.ravel().tolist()) for [(rows, _)] in models)
    wanted = sorted(sorted(X[training, 0].tolist()) for training, _ in FOLDS)
    expect.that(
        fitted == wanted,
        f"The models were fitted to {fitted}, but the folds' training rows are {wanted}.",
        hint="Your models are not fitted to the training rows that `folds` gives them.",
    )


@check("cross_validate")
def test_example(student):
    """Folds with accuracies 1, 1 and 2/3 score 8/9."""
    expect.close(student.cross_validate(tools.NearestMean, X, y, FOLDS), 8 / 9)


@check("tune_forest")
def test_direction(student):
    """Returns a study that maximises, and runs every trial even after a perfect one."""
    rows, labels = SAMPLE
    study = tools.study_of(student, rows + 50 * labels[:, None], labels, n_trials=2, seed=9)
    expect.that(
        study.direction == 2,  # Optuna's StudyDirection.MAXIMIZE.
        "The study's direction is to minimise.",
        hint="Your study minimises, as Optuna does by default. It should maximise the accuracy.",
    )


@check("tune_forest")
def test_search_space(student):
    """Searches the three hyperparameters over their whole ranges."""
    study = tools.study_of(student, *SAMPLE, n_trials=1, seed=9)
    space = study.trials[0].distributions
    expect.that(
        set(space) == set(tools.SPACE),
        f"The trial suggests {sorted(space)}.",
        hint="Suggest exactly `n_estimators`, `max_depth` and `min_samples_split`, by those names.",
    )
    for name, (low, high) in tools.SPACE.items():
        if repr(space[name]) == "<categoricaldistribution object>":
            offered = set(space[name].choices)
        else:
            first, last, step = space[name].low, space[name].high, space[name].step
            offered = set(np.arange(first, last + step, step).tolist()) if step else set()
        expect.that(
            offered == set(range(low, high + 1)),
            f"`{name}` should range over the whole numbers from {low} to {high}.",
            hint=f"You search the wrong values of `{name}`. Optuna includes both ends of a range.",
        )


@check("tune_forest")
def test_same_trials(student):
    """The same seed tries the same setting."""
    first, second = (tools.study_of(student, *SAMPLE, 1, seed=0).trials[0].params for _ in range(2))
    expect.that(
        first == second,
        f"With seed 0, one study tried {first} and the next {second}.",
        hint="Two studies with seed 0 try different settings. Seed the sampler; 0 is a seed too.",
    )
