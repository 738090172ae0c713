"""Problem 3: does boosting overfit, and what do its margins say about that?"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from sklearn.ensemble import GradientBoostingClassifier

from report import step

from .arrays import Examples, Floats
from .inputs.splits import TrainTestFiles, load_train_test
from .inputs.tables import TableParams
from .parameter_types import PositiveFloat, PositiveInt, Seed
from .results.boosting import Results, build_results

BUNDLED_FILES = TrainTestFiles(Path("data/tumours_train.csv"), Path("data/tumours_test.csv"))


@dataclass(frozen=True)
class Params(TableParams):
    """The experiment's parameters. If `test` is unset, a custom `train` file is split."""

    train: Path = BUNDLED_FILES.train
    test: Path | None = None
    rounds: PositiveInt = 100
    learning_rate: PositiveFloat = 1
    seed: Seed = 0


def run(params: Params) -> Results:
    """Boost decision stumps, and record the errors and training margins after each round."""
    data = load_train_test(params.train, params.test, params, params.seed, BUNDLED_FILES)
    data.validate_class_count(2)
    train, test = data.sets

    model = fit_boosted_stumps(train, params.rounds, params.learning_rate, params.seed)
    train_misclassified = np.array([y_pred != train.y for y_pred in model.staged_predict(train.X)])
    test_misclassified = np.array([y_pred != test.y for y_pred in model.staged_predict(test.X)])
    train_margins = compute_margins(model, train)
    return build_results(data.about, train_misclassified, test_misclassified, train_margins)


@step
def fit_boosted_stumps(
    train: Examples, rounds: int, learning_rate: float, seed: int
) -> GradientBoostingClassifier:
    """Fit a gradient boosting model with exponential loss and one stump per round."""
    model = GradientBoostingClassifier(
        loss="exponential",
        max_depth=1,
        n_estimators=rounds,
        learning_rate=learning_rate,
        random_state=seed,
    )
    return model.fit(train.X, train.y)


def compute_margins(model: GradientBoostingClassifier, examples: Examples) -> Floats:
    """Return y·h(x) for each round (row) and example (column), with h normalized to [-1, 1]."""
    votes = np.array([vote.ravel() for vote in model.staged_decision_function(examples.X)])
    stumps = model.estimators_[:, 0]
    prior = votes[0, 0] - model.learning_rate * stumps[0].predict(examples.X[:1])[0]
    leaf_values = [stump.tree_.value[stump.tree_.children_left < 0] for stump in stumps]
    max_leaf_values = [abs(values).max() for values in leaf_values]
    max_votes = abs(prior) + model.learning_rate * np.cumsum(max_leaf_values)
    max_votes[max_votes == 0] = 1  # avoid dividing by 0; every vote of such a round is 0
    signs = 2 * examples.y - 1
    return np.asarray(np.clip(signs * votes / max_votes[:, None], -1, 1))
