"""Per-trial ensemble scores and their averages over all trials, for problem 2."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Ints

TEST_FRACTION = 0.2


@dataclass(frozen=True)
class TrialScore:
    """The scores of one ensemble on one test set."""

    accuracy: float  # of the majority vote
    tree_error_rate: float  # the probability that a tree misclassifies an example
    joint_error_rate: float | None  # the probability that two trees both do; None for one tree


@dataclass(frozen=True)
class EnsembleSummary:
    """The scores of one ensemble configuration, averaged over all trials."""

    features: int  # the number of features that each split considers
    mean: float  # the mean accuracy
    deviation: float  # the standard deviation of the accuracy
    tree_mean: float  # the mean accuracy of a single tree
    correlation: float | None  # of two trees' errors, or None if it is undefined


def score_ensemble(y_pred: Ints, votes: Ints, y: Ints) -> TrialScore:
    """Score the ensemble's `y_pred` and the individual trees (rows of `votes`) against `y`."""
    n_trees, n_examples = votes.shape
    wrong_votes = (votes != y).sum(axis=0)
    n_pairs, n_wrong_pairs = n_trees * (n_trees - 1), int(wrong_votes @ (wrong_votes - 1))
    return TrialScore(
        accuracy=int(np.count_nonzero(y_pred == y)) / n_examples,
        tree_error_rate=int(wrong_votes.sum()) / (n_trees * n_examples),
        joint_error_rate=n_wrong_pairs / (n_pairs * n_examples) if n_pairs else None,
    )


def summarize_trials(max_features: int, scores: list[TrialScore]) -> EnsembleSummary:
    """Average the `scores` of the ensembles whose splits consider `max_features` features."""
    accuracies = np.array([score.accuracy for score in scores])
    error_rate = float(np.mean([score.tree_error_rate for score in scores]))
    joint_error_rates = [
        score.joint_error_rate for score in scores if score.joint_error_rate is not None
    ]
    correlation = None
    if joint_error_rates and 0 < error_rate < 1:
        covariance = float(np.mean(joint_error_rates)) - error_rate**2
        correlation = covariance / (error_rate - error_rate**2)
    return EnsembleSummary(
        features=max_features,
        mean=round(float(accuracies.mean()), 12),  # so that equal counts give equal means
        deviation=accuracies.std(ddof=1),
        tree_mean=1 - error_rate,
        correlation=correlation,
    )
