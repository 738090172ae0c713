"""Each learner satisfies scikit-learn's estimator API and matches its closest equivalent."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binomtest, entropy, ttest_rel
from sklearn.datasets import load_digits, make_classification, make_moons
from sklearn.ensemble import BaggingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.model_selection import KFold, cross_val_score
from sklearn.multiclass import OneVsOneClassifier, OneVsRestClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import check_estimator

from analyses import lab
from analyses.arrays import Examples
from analyses.learners.codes import (
    compute_min_row_distance,
    generate_output_codes,
    generate_random_codes,
)
from analyses.learners.ensembles import TreeEnsemble, bagging_ensemble, random_forest
from analyses.learners.logistic import DivergedError, logregFitR
from analyses.learners.losses import LOSSES
from analyses.learners.monomials import MonomialFeatures
from analyses.learners.multiclass import MulticlassSVM
from analyses.significance import compare_accuracies, run_mcnemar_test
from analyses.svm import gaussian, polynomial
from analyses.tree import growing
from analyses.tree.training_set import prepare_training_set


@pytest.mark.parametrize(
    "estimator",
    [MulticlassSVM(degree=1, C=1), TreeEnsemble()],
    ids=lambda estimator: type(estimator).__name__,
)
def test_estimator_passes_scikit_learn_checks(estimator):
    check_estimator(estimator, on_skip=None)


@pytest.fixture(scope="module")
def digits():
    X, y = load_digits(n_class=4, return_X_y=True)
    return X[:400] / 16, y[:400], X[400:] / 16, y[400:]


def test_output_codes_agree_with_one_vs_rest_and_one_vs_one(digits):
    X, y, X_test, _ = digits
    svm = SVC(kernel="poly", degree=2, gamma=1, coef0=1, C=10)
    model, reference = (
        MulticlassSVM(degree=2, loss="logistic").fit(X, y),
        OneVsRestClassifier(svm).fit(X, y),
    )
    np.testing.assert_allclose(
        model.compute_scores(X_test), reference.decision_function(X_test), atol=1e-4
    )
    assert (model.predict(X_test) == reference.predict(X_test)).all()
    model = MulticlassSVM(generate_output_codes(4, "ovo"), degree=2).fit(X, y)
    pairwise_scores = [
        -estimator.decision_function(X_test)
        for estimator in OneVsOneClassifier(svm).fit(X, y).estimators_
    ]
    np.testing.assert_allclose(
        model.compute_scores(X_test), np.transpose(pairwise_scores), atol=5e-3
    )


def test_svm_falls_back_to_piqp_when_svc_does_not_converge():
    X, y = make_moons(150, noise=0.5, random_state=0)
    model = MulticlassSVM(C=100).fit(X, y)
    assert len(model.svms[1].support_) == 150  # only PIQP keeps every row as a support vector
    reference = SVC(kernel="poly", degree=4, gamma=1, coef0=1, C=100).fit(X, y)
    np.testing.assert_allclose(
        model.compute_scores(X)[:, 1], reference.decision_function(X), atol=0.05, rtol=0.02
    )


def test_svm_scores_are_equal_without_precomputed_kernel(monkeypatch):
    X, y = make_moons(150, noise=0.3, random_state=0)
    expected = MulticlassSVM(degree=2).fit(X, y).compute_scores(X)
    monkeypatch.setattr(polynomial, "MAX_GRAM_ROWS", 10)
    monkeypatch.setattr(polynomial, "ROWS_PER_BLOCK", 40)
    np.testing.assert_allclose(
        MulticlassSVM(degree=2).fit(X, y).compute_scores(X), expected, atol=0.01
    )


def test_paired_tests_match_scipy():
    first, second = np.random.default_rng(0).random((2, 60))
    result = run_mcnemar_test(first > 0.3, second > 0.5)
    assert result.p == pytest.approx(
        binomtest(result.only_first, result.only_first + result.only_second).pvalue
    )
    assert run_mcnemar_test(first > 2, second > 2).p == 1
    comparison = compare_accuracies(first, second, 0)
    assert [comparison.low, comparison.high] == pytest.approx(
        list(ttest_rel(first, second).confidence_interval())
    )


def test_losses_are_correct_and_do_not_overflow():
    z = np.array([-1e6, 0, 1, 1e6])
    assert list(LOSSES["Hamming"](z, 2)) == [1, 0.5, 0, 0]
    np.testing.assert_allclose(LOSSES["sigmoid"](z, 2), [1, 0.5, 1 / (1 + np.e**2), 0])
    np.testing.assert_allclose(LOSSES["logistic"](z, 2), [2e6, np.log(2), np.log1p(np.e**-2), 0])


@pytest.mark.parametrize("k", [2, 3, 5, 6, 7, 8, 15, 40])
def test_random_codes_have_distinct_two_sign_columns_and_are_sorted_by_distance(k):
    first, second = generate_random_codes(k, seed=1, n_candidates=200)
    for code in (first, second):
        assert code.shape == (k, min(50, 2**k - 2)) == np.unique(code, axis=1).shape
        assert (code.max(axis=0) == 1).all() and (code.min(axis=0) == -1).all()
    mean_distance = np.mean(
        [
            compute_min_row_distance(generate_random_codes(k, seed, n_candidates=1)[0])
            for seed in range(9)
        ]
    )
    assert compute_min_row_distance(first) >= compute_min_row_distance(second) >= mean_distance


def grow_single_tree(train, rows, max_features, seed):
    return growing.grow_trees(train, rows[None], max_features, np.array([seed]))


@settings(max_examples=40)
@given(st.integers(0, 2**31), st.sampled_from([2, 5, 1000]), st.integers(2, 5))
def test_every_split_has_same_entropy_as_scikit_learn(seed, n_levels, n_classes):
    rng = np.random.default_rng(seed)
    X, y = rng.integers(n_levels, size=(60, 4)) / 8 - 3, rng.integers(n_classes, size=60)
    bootstrap_rows = rng.integers(60, size=60)
    tree = grow_single_tree(prepare_training_set(X, y), bootstrap_rows, None, seed).nodes.view(
        np.recarray
    )

    def compute_cost(*parts):
        return sum(len(part) * entropy(np.bincount(y[part])) for part in parts)

    pending = [(0, bootstrap_rows)]
    for node, rows in pending:
        stump = DecisionTreeClassifier(criterion="entropy", max_depth=1).fit(X[rows], y[rows])
        assert (tree.feature[node] == growing.LEAF) == (stump.tree_.node_count == 1)
        if tree.feature[node] != growing.LEAF:
            values, reference_left = X[rows, tree.feature[node]], stump.apply(X[rows]) == 1
            left = values <= tree.threshold[node]
            assert compute_cost(rows[left], rows[~left]) == pytest.approx(
                compute_cost(rows[reference_left], rows[~reference_left])
            )
            assert tree.threshold[node] == (values[left].max() + values[~left].min()) / 2
            pending += [(tree.left[node], rows[left]), (tree.left[node] + 1, rows[~left])]
        else:
            assert np.unique(y)[tree.left[node]] == np.bincount(y[rows]).argmax()


def test_tree_does_not_depend_on_split_cache(digits):
    X, y, *_ = digits
    shared, rng = prepare_training_set(X, y), np.random.default_rng(0)
    rows = rng.integers(len(y), size=len(y))
    for bootstrap_rows in (rows, np.unique(rows)):  # the same rows, with different weights
        for max_features in range(1, 65, 3):
            warm_cache_tree, cold_cache_tree = (
                grow_single_tree(train, bootstrap_rows, max_features, 0)
                for train in (shared, prepare_training_set(X, y))
            )
            assert all(map(np.array_equal, warm_cache_tree, cold_cache_tree, strict=True))


def test_split_skips_constant_features_and_separates_adjacent_floats():
    X = np.zeros((2, 50))
    X[:, 37] = np.nextafter(1, 0), 1
    tree = grow_single_tree(prepare_training_set(X, np.arange(2)), np.arange(2), 1, 0)
    assert growing.predict_classes(tree, X).tolist() == [[0, 1]]


@pytest.mark.parametrize("columns", [1, 63, 65])
def test_ensemble_rejects_wrong_feature_count(digits, columns):
    X, y, *_ = digits
    train, X_invalid = prepare_training_set(X, y), np.zeros((5, columns))
    for ensemble in (bagging_ensemble(train, 3, 0), random_forest(train, 3, 0, 8)):
        with pytest.raises(ValueError, match=f"X has {columns} features, but .* expecting 64"):
            ensemble.predict(X_invalid)
        with pytest.raises(ValueError, match="grown on 64 features"):
            ensemble.predict_votes(X_invalid)


@pytest.mark.parametrize("max_features", [None, 2])
def test_ensembles_match_scikit_learn_in_accuracy_and_importance(max_features):
    X, y = make_classification(1500, 12, n_informative=5, n_classes=3, random_state=0)
    model = TreeEnsemble(100, max_features, 0).fit(X[:500], y[:500])
    forest = RandomForestClassifier(criterion="entropy", max_features=max_features, random_state=0)
    bagging = BaggingClassifier(DecisionTreeClassifier(criterion="entropy"), 100, random_state=0)
    reference = (forest if max_features else bagging).fit(X[:500], y[:500])
    assert model.score(X[500:], y[500:]) == pytest.approx(
        reference.score(X[500:], y[500:]), abs=0.02
    )
    importance = forest.fit(X[:500], y[:500]).feature_importances_
    np.testing.assert_allclose(model.feature_importances_, importance, atol=0.02)


@pytest.fixture(scope="module")
def moons():
    X, y = make_moons(200, noise=0.3, random_state=0)
    return MonomialFeatures(X, 2)(X), y


def test_gradient_descent_reaches_scikit_learn_optimum(moons):
    Z, y = moons
    w, nll = logregFitR(Z, y, 0.005, 2, 5000)
    reference = LogisticRegression(alpha=1, fit_intercept=False, tol=1e-10).fit(Z, y)
    np.testing.assert_allclose(w, reference.coef_[0], atol=1e-5)
    assert nll == pytest.approx(log_loss(y, reference.predict_proba(Z), normalize=False), abs=1e-3)
    batched_weights, _ = logregFitR(Z, y[:, None], 0.005, np.array([0.5, 2]), 5000)
    np.testing.assert_allclose(batched_weights[1], w)


@pytest.mark.parametrize("step", [0.2, 5])
def test_oscillating_or_overflowing_descent_raises_diverged_error(moons, step):
    with pytest.raises(DivergedError, match=f"step size {step}"):
        logregFitR(*moons, step, 1, 2000)


def test_gaussian_svm_matches_svc_at_large_C(monkeypatch):
    X, y = make_moons(600, noise=0.3, random_state=0)
    scores = SVC(C=2000, gamma=5, tol=1e-6).fit(X[:200], y[:200]).decision_function(X)
    monkeypatch.setattr(gaussian, "SVC", None)  # fail if SVC is used instead of PIQP
    [predictions] = gaussian.fit_and_predict(Examples(X[:200], y[:200]), X, np.array([2000]), 5)
    is_confident = abs(scores) > 0.05
    assert is_confident.sum() > 590 and (predictions == (scores > 0))[is_confident].all()


@pytest.mark.parametrize("max_gram_rows", [10, 3000])
def test_cross_validation_matches_scikit_learn_with_and_without_precomputed_kernel(
    monkeypatch, max_gram_rows
):
    X, y = make_moons(90, noise=0.3, random_state=0)
    monkeypatch.setattr(gaussian, "MAX_GRAM_ROWS", max_gram_rows)
    params = lab.Params(folds=3, svm_grid=lab.Grid(-2, 2, 3))
    fits = lab.fit_svm(Examples(X, y), Examples(X, y), params)
    expected_errors = [
        1 - cross_val_score(SVC(C=C, gamma=5), X, y, cv=KFold(3)) for C in (0.01, 1, 100)
    ]
    assert fits.search.errors == pytest.approx(np.mean(expected_errors, axis=1))
    assert fits.fixed_error == fits.search.errors[1]
