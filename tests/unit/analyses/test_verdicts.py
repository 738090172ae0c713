"""Each verdict of the example writeup follows from the numbers that its paragraph quotes."""

import numpy as np
import pytest

from analyses.results import boosting, digits, lab, soybean
from analyses.results.decoding import CodeSummary
from analyses.results.trials import EnsembleSummary, score_ensemble, summarize_trials
from analyses.significance import AccuracyDifference, McNemarResult

SIGNIFICANT, NOT_SIGNIFICANT = McNemarResult(9, 1, 0.02, True), McNemarResult(3, 1, 0.6, False)


def make_code(min_errors=10, svms=5, rows_per_svm=100, distance=2):
    return CodeSummary(
        "code", svms, rows_per_svm, distance, 0.1, 0, 0, {}, "Hamming", min_errors, 0
    )


def make_stage(m, test_errors=5, margin_errors=5, min_margin=0.0, median_margin=0.5):
    return boosting.Stage(m, 0, test_errors, margin_errors, min_margin, median_margin)


def make_summary(mean, tree_mean=0.8, correlation=0.2):
    return EnsembleSummary(1, mean, 0.02, tree_mean, correlation)


def test_soybean_verdicts_follow_from_code_summaries():
    ova, ovo, single_svm = (
        make_code(),
        make_code(svms=10, rows_per_svm=40, distance=5),
        make_code(svms=1),
    )
    assert soybean.compare_ova_with_ovo(ova, make_code(min_errors=9)) == "one-versus-one"
    assert soybean.compare_ova_with_ovo(ova, make_code(min_errors=11)) == "one-versus-all"
    assert soybean.compare_ova_with_ovo(ova, ovo) == "neither"
    assert soybean.compare_ova_with_ovo(ova, single_svm) == "same task"
    assert soybean.classify_advantage(make_code(distance=8), ova, ovo) == "redundancy"
    assert soybean.classify_advantage(ovo, ova, ovo) == "simple tasks"
    assert (
        soybean.classify_advantage(ova, ova, ovo)
        == soybean.classify_advantage(single_svm, ova, single_svm)
        == "economy"
    )
    assert soybean.classify_lead([SIGNIFICANT, SIGNIFICANT]) == "over all"
    assert soybean.classify_lead([NOT_SIGNIFICANT, SIGNIFICANT]) == "over some"
    assert soybean.classify_lead([NOT_SIGNIFICANT, NOT_SIGNIFICANT]) == "over none"


@pytest.mark.parametrize(
    ("first", "last", "trees", "shape"),
    [
        (make_summary(0.90, 0.7, 0.1), make_summary(0.90), 10, "peaks"),
        (make_summary(0.90, 0.9, 0.1), make_summary(0.90), 10, "uneven"),
        (make_summary(0.90, 0.7, 0.3), make_summary(0.90), 10, "uneven"),
        (make_summary(0.90), make_summary(0.945), 10, "rises"),
        (make_summary(0.945), make_summary(0.90), 10, "falls"),
        (make_summary(0.945), make_summary(0.945), 10, "flat"),
        (make_summary(0.90), make_summary(0.90), 1, "one tree"),
    ],
)
def test_sweep_shape_follows_from_endpoints_and_peak(first, last, trees, shape):
    assert digits.classify_sweep_shape(first, make_summary(0.95), last, trees) == shape


def test_ensemble_wins_only_if_confidence_interval_excludes_zero():
    intervals = [(0.01, 0.03), (-0.03, -0.01), (-0.01, 0.03), (0, 0)]
    winners = [
        digits.choose_winner(AccuracyDifference(0, low, high, 0, 0, 0)) for low, high in intervals
    ]
    assert winners == ["forest", "bagging", "unclear", "unclear"]


def test_correlation_equals_pearson_correlation_of_tree_errors():
    y, votes = np.zeros(8, int), np.array([[1, 1, 1, 0, 0, 0, 0, 0], [1, 1, 0, 1, 0, 0, 0, 0]])
    summary = summarize_trials(1, [score_ensemble(votes[0], votes, y)] * 2)
    assert summary.correlation == pytest.approx(np.corrcoef(votes)[0, 1])
    assert (summary.mean, summary.tree_mean) == (5 / 8, 5 / 8)
    assert summarize_trials(1, [score_ensemble(votes[0], votes[:1], y)] * 2).correlation is None


def test_boosting_verdicts_follow_from_errors_and_margins():
    first, best = make_stage(1, test_errors=7), make_stage(4)
    assert (
        boosting.classify_overfitting(best, make_stage(9, test_errors=13), SIGNIFICANT)
        == "overfits"
    )
    assert (
        boosting.classify_overfitting(best, make_stage(9, test_errors=7), NOT_SIGNIFICANT)
        == "unclear"
    )
    assert boosting.classify_overfitting(best, make_stage(9), NOT_SIGNIFICANT) == "does not overfit"
    assert boosting.classify_overfitting(first, first, NOT_SIGNIFICANT) == "one round"
    assert (
        boosting.classify_margin_trend(first, make_stage(9, min_margin=0.1, median_margin=0.3))
        == "draw together"
    )
    assert (
        boosting.classify_margin_trend(first, make_stage(9, min_margin=0.1, median_margin=0.6))
        == "other"
    )
    assert (
        boosting.classify_bound_trend(first, best, make_stage(9, 6, margin_errors=8)) == "loosens"
    )
    assert (
        boosting.classify_bound_trend(first, best, make_stage(9, 5, margin_errors=2)) == "tightens"
    )
    assert (
        boosting.classify_bound_trend(first, best, make_stage(9, 5, margin_errors=8))
        == "says little"
    )
    assert (
        boosting.classify_bound_trend(first, best, make_stage(9, 8, margin_errors=2))
        == "says little"
    )


@pytest.mark.parametrize(
    ("errors", "C", "shape"),
    [
        ([0.2, 0.2, 0.2], 1, "lower edge"),
        ([0.4, 0.3, 0.2], 100, "upper edge"),
        ([0.4, 0.2, 0.3], 10, "turns up"),
        ([0.4, 0.2, 0.2], 10, "levels off"),
    ],
)
def test_grid_search_selects_first_best_C_and_detects_grid_edges(errors, C, shape):
    result = lab.select_best_C(np.array([1.0, 10, 100]), np.array(errors))
    assert (result.C, result.error, result.shape) == (C, 0.2, shape)


def test_model_wins_only_if_difference_is_significant():
    mcnemar_results = [SIGNIFICANT, McNemarResult(1, 9, 0.02, True), NOT_SIGNIFICANT]
    assert list(map(lab.choose_winner, mcnemar_results)) == ["SVM", "logistic", "unclear"]
