"""The analyses reproduce the published answers."""

import numpy as np
import pandas as pd
import pytest

from analyses import boosting, digits, lab, soybean
from analyses.arrays import Examples
from analyses.inputs.datasets import load_dataset
from tests.support.harness import CHECKOUT, get_external_file


@pytest.fixture(autouse=True)
def chdir_to_checkout(monkeypatch):
    monkeypatch.chdir(CHECKOUT)


def test_bundled_soybean_data_gives_published_errors():
    results = soybean.run(soybean.Params())
    assert results.errors.data[:2] == [[54, 46, 46], [41, 48, 42]]
    assert results.errors.index == ["one-versus-all", "one-versus-one", "R1", "R2"]
    assert results.errors.columns == ["Hamming", "sigmoid", "logistic"]
    assert (results.n_train, results.n_test, results.n_classes, results.n_features) == (
        262,
        296,
        15,
        35,
    )
    assert (results.ova.ties, results.ova.ties_wrong, results.ovo.ties) == (45, 35, 6)
    assert (results.ova.distance, results.ovo.distance) == (2, 53)


def test_first_svm_has_published_support_vectors():
    model = soybean.MulticlassSVM(soybean.generate_output_codes(15, "ova"))
    train = load_dataset([soybean.BUNDLED_FILES.train], soybean.Params()).train
    model.fit(train.X, train.y)
    expected = [12, 22, 29, 37, 41, 44, 49, 55, 76, 134, 157, 161, 167, 168, 0, 3, 7]
    assert list(model.svms[0].support_) == expected


@pytest.mark.parametrize("part", ["train", "test"])
def test_bundled_soybean_data_equals_course_data(part):
    expected = pd.read_csv(get_external_file(f"course-data/soybean_{part}.csv"), header=None)
    actual = pd.read_csv(f"data/soybean_{part}.csv")
    assert (actual.iloc[:, :-1].to_numpy() == expected.iloc[:, :-1].to_numpy()).all()
    assert list(actual.disease.str[0]) == list(expected[35])


@pytest.mark.parametrize(
    ("alpha", "expected_errors"),
    [
        (2, [[54, 46, 46], [41, 48, 42], [38, 38, 33], [34, 35, 34]]),
        (1, [[54, 46, 46], [41, 64, 53], [38, 37, 33], [34, 36, 34]]),
    ],
)
def test_course_codes_give_published_errors(alpha, expected_errors):
    files = [
        get_external_file(f"course-data/{name}.csv")
        for name in ("soybean_train", "soybean_test", "R1", "R2")
    ]
    results = soybean.run(soybean.Params(*files[:2], alpha=alpha, codes=tuple(files[2:])))
    assert results.errors.data == expected_errors
    assert [(code.ties, code.distance) for code in results.others] == [(4, 20), (2, 20)]


def test_digits_results_match_scikit_learn():
    results = digits.run(digits.Params())
    sweep = results.sweep.column("accuracy")
    assert list(sweep.keys()) == list(range(1, 64, 2)) and results.n_examples == 720
    accuracies = [
        np.mean(results.bagging_accuracy),
        sweep[1],
        np.mean(results.forest_accuracy),
        sweep[63],
    ]
    # Three standard errors of a mean over 100 splits.
    assert accuracies == pytest.approx([0.962, 0.967, 0.982, 0.962], abs=0.005)
    assert all(
        0.009 < deviation < 0.021 for deviation in results.sweep.column("deviation").values()
    )
    assert 7 <= results.peak.features <= 11
    importance = np.array(results.importance)
    assert importance.sum() == pytest.approx(1)
    assert set(np.argsort(-importance)[:5]) == {36, 28, 19, 43, 30}
    assert importance.reshape(8, 8)[:, [0, 7]].sum() < 0.02


def test_boosting_gives_reference_error_counts():
    files = (get_external_file(f"peer/cancer_{part}.csv") for part in ("train", "test"))
    results = boosting.run(boosting.Params(*files))
    rounds = [0, 1, 2, 4, 9, 99]
    assert [results.train_errors[m] for m in rounds] == [3, 0, 1, 0, 0, 0]
    assert [results.test_errors[m] for m in rounds] == [6, 7, 4, 4, 6, 6]


def test_margin_is_one_only_if_all_stumps_agree():
    examples = Examples(np.arange(8.0)[:, None], np.array([0, 0, 0, 0, 1, 1, 1, 1]))
    assert boosting.compute_margins(
        boosting.fit_boosted_stumps(examples, 400, 1, 0), examples
    ) == pytest.approx(1)
    examples.y[0] = 1
    margins = boosting.compute_margins(boosting.fit_boosted_stumps(examples, 400, 1, 0), examples)
    assert margins[0, 0] < 0 < margins[-1].min() and margins[-1].max() < 1


def test_lab_gives_published_answers_on_course_dataset():
    results = lab.run(lab.Params(get_external_file("course-data/Dataset2D.mat")))
    assert len(results.nll) == 50
    assert [results.nll[0], results.nll[-1]] == pytest.approx([200.20, 167.98], abs=0.005)
    assert results.logistic_C == pytest.approx(0.22773062069049685, rel=1e-14)
    assert results.svm_C == pytest.approx(0.21544346900318845, rel=1e-14)
    assert (results.logistic_test_error, results.svm_test_error) == (0.22, 0.205)
    assert results.svm_fixed_error == 0.26375
    assert results.svm_cv_errors == [
        0.415,
        0.415,
        0.38,
        0.26125,
        0.265,
        0.27875,
        0.29,
        0.31375,
        0.32125,
        0.32625,
    ]
    assert results.validation_mean == pytest.approx([-0.00966556, 0.03965134], abs=1e-8)
    assert results.validation_deviation == pytest.approx([0.98064167, 1.02630613], abs=1e-8)
