"""Problem 2: bagging against random forests, on the same random splits.

scikit-learn and the trees are imported lazily, by the steps that use them. Importing and
compiling them takes seconds, which a build skips if every step is cached.
"""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated

import numpy as np
from annotated_types import Interval
lazy from sklearn.datasets import load_digits
lazy from sklearn.model_selection import train_test_split

from report import step

from .arrays import Examples, Floats
from .inputs.dataset_info import DatasetInfo
from .inputs.datasets import Dataset, load_dataset
from .inputs.tables import TableParams
from .parallel import run_in_parallel
from .parameter_types import IntAtLeastTwo, PositiveInt, Seed
from .results.digits import IMPORTANCE_TREES, Results, build_results
from .results.trials import TEST_FRACTION, TrialScore, score_ensemble
lazy from .learners.ensembles import TreeEnsemble, bagging_ensemble, random_forest
lazy from .tree.training_set import prepare_training_set

MAX_SWEEP_POINTS = 32
MAX_CLASSES = 1000


@dataclass(frozen=True)
class Params(TableParams):
    """The experiment's parameters. If set, `data` replaces the first `classes` digits."""

    data: Path | None = None
    classes: Annotated[int, Interval(ge=2, le=10)] = 4
    trials: IntAtLeastTwo = 100
    trees: PositiveInt = 10
    max_features: PositiveInt = 8
    seed: Seed = 0


def run(params: Params) -> Results:
    """Sweep the number of features per split in every trial, then compute feature importances."""
    if params.data:
        data = load_dataset([params.data], params)
    else:
        data = load_digits_dataset(params.classes)
    data.validate_class_count(MAX_CLASSES)
    [examples] = data.sets
    n_features = examples.X.shape[1]
    m, sweep_counts = min(params.max_features, n_features), choose_feature_counts(n_features)

    # The seeds are drawn first and in order, so a trial's result depends neither on the thread
    # that runs it nor on the total number of trials.
    rng = np.random.default_rng(params.seed)
    importance_seed, *seeds = rng.integers(2**32, size=1 + params.trials).tolist()
    feature_counts = sorted({*sweep_counts, m} - {n_features})  # m = n_features is bagging
    trials = run_trials(examples, feature_counts, params.trees, seeds)
    importance = compute_feature_importances(examples, m, importance_seed)
    return build_results(data, trials, sweep_counts, m, params.trees, importance)


@step
def run_trials(
    examples: Examples, feature_counts: list[int], trees: int, seeds: list[int]
) -> list[dict[int, TrialScore]]:
    """Run one trial per seed.

    This is also a step, because loading one cached value is faster than loading one per trial.
    """
    return run_in_parallel(
        [partial(run_trial, examples, feature_counts, trees, seed) for seed in seeds]
    )


@step
def run_trial(
    examples: Examples, feature_counts: list[int], trees: int, seed: int
) -> dict[int, TrialScore]:
    """Score bagging, and a forest for each of `feature_counts`, on one random train/test split.

    The ensembles share `seed`, so they use the same bootstrap samples.
    """
    # Use a random stream that is independent of the one that the ensembles use.
    split_rng = np.random.RandomState(np.random.PCG64([seed, 1]))
    X_train, X_test, y_train, y_test = train_test_split(
        examples.X, examples.y, test_size=TEST_FRACTION, random_state=split_rng
    )
    train = prepare_training_set(X_train, y_train)
    ensembles = {m: random_forest(train, trees, seed, m) for m in feature_counts}
    ensembles[train.n_features] = bagging_ensemble(train, trees, seed)
    scores = {}
    for m, ensemble in ensembles.items():
        votes = ensemble.predict_votes(X_test)
        y_pred = ensemble.get_majority_class(votes)
        scores[m] = score_ensemble(y_pred, ensemble.classes_[votes], y_test)
    return scores


@step
def compute_feature_importances(examples: Examples, m: int, seed: int) -> Floats:
    """Return the feature importances of one large forest, fitted to all of `examples`."""
    return TreeEnsemble(IMPORTANCE_TREES, m, seed).fit(examples.X, examples.y).feature_importances_


@step
def load_digits_dataset(classes: int) -> Dataset:
    """Load scikit-learn's 8×8 images of the digits 0 to `classes` - 1."""
    X, y = load_digits(n_class=classes, return_X_y=True)
    about = DatasetInfo(
        files=[],
        shipped=True,
        classes=[str(digit) for digit in range(classes)],
        features=[str(pixel) for pixel in range(X.shape[1])],
    )
    return Dataset([Examples(np.ascontiguousarray(X), y)], about)


def choose_feature_counts(n_features: int) -> list[int]:
    """Return the values of m to sweep: all, the odd ones, or a geometric series for wide data."""
    if n_features <= MAX_SWEEP_POINTS:
        return list(range(1, n_features + 1))
    if n_features <= 2 * MAX_SWEEP_POINTS:
        return list(range(1, n_features + 1, 2))
    return sorted({round(count) for count in np.geomspace(1, n_features, MAX_SWEEP_POINTS)})
