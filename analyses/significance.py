"""Paired significance tests for comparing two classifiers."""

from dataclasses import dataclass

import numpy as np
from scipy.special import bdtr, stdtrit

from .arrays import Bools, Floats

SIGNIFICANCE_LEVEL = 0.05


@dataclass(frozen=True)
class McNemarResult:
    """McNemar's exact test, on the examples that only one of two classifiers gets right."""

    only_first: int
    only_second: int
    p: float
    significant: bool


@dataclass(frozen=True)
class AccuracyDifference:
    """The mean accuracy difference over shared splits, with its 95% confidence interval."""

    mean: float
    low: float
    high: float
    wins: int
    ties: int
    losses: int


def run_mcnemar_test(first_correct: Bools, second_correct: Bools) -> McNemarResult:
    """Run McNemar's exact test on two masks of correctly classified examples.

    Under the null hypothesis, each discordant example favors either classifier with probability ½.
    """
    only_first = int((first_correct & ~second_correct).sum())
    only_second = int((second_correct & ~first_correct).sum())
    p = min(1.0, 2 * float(bdtr(min(only_first, only_second), only_first + only_second, 0.5)))
    return McNemarResult(only_first, only_second, p, p < SIGNIFICANCE_LEVEL)


def compare_accuracies(
    first: Floats, second: Floats, test_train_ratio: float
) -> AccuracyDifference:
    """Compare the accuracies `first` and `second`, which are paired by train/test split.

    The interval uses Nadeau and Bengio's corrected variance, because the splits overlap.
    """
    differences, n = first - second, len(first)
    standard_error = differences.std(ddof=1) * np.sqrt(1 / n + test_train_ratio)
    mean = round(float(differences.mean()), 12)
    half_width = float(stdtrit(n - 1, 1 - SIGNIFICANCE_LEVEL / 2) * standard_error)
    wins, losses = int((differences > 0).sum()), int((differences < 0).sum())
    return AccuracyDifference(
        mean, mean - half_width, mean + half_width, wins, n - wins - losses, losses
    )
