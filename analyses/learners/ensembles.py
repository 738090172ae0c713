"""Bagging and random forests.

A `TrainingSet` holds all training examples, which `prepare_training_set(X, y)` sorts once for all
trees. A tree's bootstrap sample is an array of row indices into it. `draw_features`, in
tree/growing.py, samples the candidate features of each split.
"""

from numbers import Integral
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from ..arrays import Floats, Ints, Labels
from ..tree import growing
from ..tree.training_set import TrainingSet, prepare_training_set


class TreeEnsemble(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A majority vote of entropy trees, each on its own bootstrap sample.

    Each split considers a new random subset of `max_features` features; None means all features.
    """

    def __init__(
        self, trees: int = 10, max_features: int | None = None, random_state: int | None = None
    ) -> None:
        self.trees, self.max_features, self.random_state = trees, max_features, random_state

    def fit(self, X: Floats, y: Labels) -> Self:
        """Validate the parameters and the data, and grow the trees."""
        for name, value in (("trees", self.trees), ("max_features", self.max_features)):
            if value is not None and not (isinstance(value, Integral) and value >= 1):
                raise ValueError(f"{name} must be an integer >= 1, got {value!r}.")
        X, y = validate_data(self, X, y, dtype=float)
        check_classification_targets(y)
        return self.grow_trees(prepare_training_set(X, y))

    def grow_trees(self, train: TrainingSet) -> Self:
        """Grow each tree on a bootstrap sample: n of the n rows, drawn with replacement."""
        self.classes_, self.n_features_in_ = train.classes, train.n_features
        rng = np.random.default_rng(self.random_state)
        seeds = rng.integers(2**31, size=self.trees)  # for feature sampling, one per tree
        # Row t holds the indices of the training rows in tree t's bootstrap sample.
        bootstraps = rng.integers(train.n_rows, size=(self.trees, train.n_rows))
        self.trees_ = growing.grow_trees(train, bootstraps, self.max_features, seeds)
        return self

    def predict(self, X: Floats) -> Labels:
        """Return the majority class for each row of `X`."""
        check_is_fitted(self)
        X = validate_data(self, X, dtype=float, reset=False)
        return self.get_majority_class(self.predict_votes(X))

    def predict_votes(self, X: Floats) -> Ints:
        """Return the class index that each tree (row) predicts for each example (column)."""
        return growing.predict_classes(self.trees_, X)

    def get_majority_class(self, votes: Ints) -> Labels:
        """Return the class with the most votes for each example; on a tie, the first."""
        counts = [(votes == c).sum(axis=0) for c in range(len(self.classes_))]
        return np.asarray(self.classes_[np.argmax(counts, axis=0)])

    @property
    def feature_importances_(self) -> Floats:
        """Each feature's fraction of a tree's information gain, averaged over the trees."""
        gains = np.maximum(self.trees_.gains, 0)  # rounding errors can make a gain negative
        nonzero_gains = gains[gains.sum(axis=1) > 0]
        if not len(nonzero_gains):
            return np.full(gains.shape[1], 1 / gains.shape[1])
        return np.asarray((nonzero_gains / nonzero_gains.sum(axis=1, keepdims=True)).mean(axis=0))


def bagging_ensemble(
    train: TrainingSet, trees: int, seed: int, max_features: int | None = None
) -> TreeEnsemble:
    """Fit bagged trees. By default, each split considers every feature."""
    return TreeEnsemble(trees, max_features, seed).grow_trees(train)


def random_forest(train: TrainingSet, trees: int, seed: int, m: int) -> TreeEnsemble:
    """Fit bagged trees in which each split considers only `m` random features."""
    return bagging_ensemble(train, trees, seed, max_features=m)
