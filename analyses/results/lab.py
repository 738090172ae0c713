"""The results of problem 4."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from report import Figure, Math, Table

from ..arrays import Bools, Examples, Floats, Ints
from ..inputs.dataset_info import DatasetInfo
from ..inputs.datasets import Dataset
from ..inputs.splits import SET_NAMES
from ..learners.logistic import sigmoid
from ..learners.monomials import MonomialFeatures
from ..plots import lab as plots
from ..significance import McNemarResult, run_mcnemar_test

MAX_TABULATED_FEATURES = 8
ERROR_RATE_TOLERANCE = 0.01  # an error curve that rises by no more than this "levels off"

# How the negative log-likelihood changes as C increases.
type NLLTrend = Literal["falls throughout", "rises in places"]
# The shape of the error curve around the best C.
type ErrorCurveShape = Literal["lower edge", "upper edge", "turns up", "levels off"]
type Winner = Literal["SVM", "logistic", "unclear"]


@dataclass(frozen=True)
class GridSearchResult:
    """The error rates over a grid of C, and the best point (the first, on a tie)."""

    Cs: list[float]
    errors: list[float]
    C: float
    error: float
    shape: ErrorCurveShape


@dataclass(frozen=True)
class LogisticFits:
    """The logistic model, fitted for each C."""

    monomials: MonomialFeatures
    Cs: Floats
    weights: Floats  # [C, weight]
    nll: Floats

    def find_misclassified(self, examples: Examples) -> Bools:
        """Return a mask of the misclassified `examples` (columns) for each C (row)."""
        return np.asarray((self.weights @ self.monomials(examples.X).T > 0) != examples.y)

    def predict_probability_at_max_C(self, X: Floats) -> Floats:
        """Return the probability of class 1 for each row of `X`, using the largest C."""
        return sigmoid(self.monomials(X) @ self.weights[-1])


@dataclass(frozen=True)
class SVMFits:
    """The Gaussian SVM's cross-validation errors, and its test predictions after refitting."""

    fixed_error: float  # at C = 1
    search: GridSearchResult
    test_predictions: Ints


@dataclass(frozen=True)
class Results:
    """The values available to templates/lab.md.j2."""

    about: DatasetInfo
    as_in_the_lab: bool  # whether the data and the logistic grid are the lab's or the defaults
    n_train: int
    n_validation: int
    n_test: int
    n_features: int
    validation_mean: list[float]
    validation_deviation: list[float]
    moments: Table
    scatter: Figure

    n_monomials: int
    nll: list[float]  # for each C
    weight_norms: list[float]
    nll_plot: Figure
    maps: list[Figure]  # probability and decision regions; empty unless there are two features
    logistic: GridSearchResult
    logistic_train_errors: list[float]
    logistic_plot: Figure
    logistic_C: float
    logistic_test_error: float

    svm: GridSearchResult
    svm_plot: Figure
    svm_fixed_error: float
    svm_cv_errors: list[float]
    svm_C: float
    svm_test_error: float

    majority_error: float  # the test error rate of always predicting the majority class
    svm_against_logistic: McNemarResult
    outcome: Table

    descent: NLLTrend
    winner: Winner


def build_results(
    raw_data: Dataset,
    data: Dataset,
    logistic_fits: LogisticFits,
    svm_fits: SVMFits,
    as_in_the_lab: bool,
) -> Results:
    """Select the logistic model's C on the validation set, and compare the model with the SVM."""
    train, validation, test = data.sets
    train_errors = logistic_fits.find_misclassified(train).mean(axis=1).tolist()
    validation_errors = logistic_fits.find_misclassified(validation).mean(axis=1)
    logistic, svm = select_best_C(logistic_fits.Cs, validation_errors), svm_fits.search
    logistic_misclassified = logistic_fits.find_misclassified(test)[logistic.Cs.index(logistic.C)]
    svm_misclassified = svm_fits.test_predictions != test.y
    mcnemar_result = run_mcnemar_test(~svm_misclassified, ~logistic_misclassified)
    majority_class = np.bincount(np.concatenate([train.y, validation.y])).argmax()
    is_nll_decreasing = np.all(np.diff(logistic_fits.nll) <= 0)
    logistic_curves = {"training": train_errors, "validation": logistic.errors}
    return Results(
        about=data.about,
        as_in_the_lab=as_in_the_lab,
        n_train=len(train),
        n_validation=len(validation),
        n_test=len(test),
        n_features=train.X.shape[1],
        validation_mean=validation.X.mean(axis=0).tolist(),
        validation_deviation=validation.X.std(axis=0).tolist(),
        moments=tabulate_moments(raw_data, data),
        scatter=plots.plot_training_set(data),
        n_monomials=logistic_fits.weights.shape[1] - 1,
        nll=logistic_fits.nll.tolist(),
        weight_norms=np.linalg.norm(logistic_fits.weights, axis=1).tolist(),
        nll_plot=plots.plot_nll(logistic_fits.Cs, logistic_fits.nll),
        maps=plots.plot_decision_maps(data, logistic_fits.predict_probability_at_max_C),
        logistic=logistic,
        logistic_train_errors=train_errors,
        logistic_plot=plots.plot_error_rates(logistic.Cs, logistic.C, logistic_curves),
        logistic_C=logistic.C,
        logistic_test_error=logistic_misclassified.mean(),
        svm=svm,
        svm_plot=plots.plot_error_rates(svm.Cs, svm.C, {"cross-validation": svm.errors}),
        svm_fixed_error=svm_fits.fixed_error,
        svm_cv_errors=svm.errors,
        svm_C=svm.C,
        svm_test_error=svm_misclassified.mean(),
        majority_error=(test.y != majority_class).mean(),
        svm_against_logistic=mcnemar_result,
        outcome=tabulate_selected_models(
            logistic, logistic_misclassified.mean(), svm, svm_misclassified.mean()
        ),
        descent="falls throughout" if is_nll_decreasing else "rises in places",
        winner=choose_winner(mcnemar_result),
    )


def select_best_C(Cs: Floats, errors: Floats) -> GridSearchResult:
    """Select the first of `Cs` with the minimum error rate."""
    best_index = int(errors.argmin())
    return GridSearchResult(
        Cs.tolist(),
        errors.tolist(),
        float(Cs[best_index]),
        errors[best_index],
        classify_error_curve(errors, best_index),
    )


def classify_error_curve(errors: Floats, best_index: int) -> ErrorCurveShape:
    """Return which grid edge `best_index` is at, or else how `errors` continues after it."""
    if best_index == 0:
        return "lower edge"
    if best_index == len(errors) - 1:
        return "upper edge"
    return "turns up" if errors[-1] > errors[best_index] + ERROR_RATE_TOLERANCE else "levels off"


def choose_winner(svm_against_logistic: McNemarResult) -> Winner:
    """Return the model that is significantly more accurate on the test set, or "unclear"."""
    if not svm_against_logistic.significant:
        return "unclear"
    is_svm_better = svm_against_logistic.only_first > svm_against_logistic.only_second
    return "SVM" if is_svm_better else "logistic"


def tabulate_moments(raw_data: Dataset, data: Dataset) -> Table:
    """Return a table of feature means and standard deviations, raw and in each standardized set."""
    sets = {"training, raw": raw_data.train} | dict(zip(SET_NAMES, data.sets, strict=True))
    columns = {}
    for name, examples in sets.items():
        columns[name, "mean"] = examples.X.mean(axis=0)
        columns[name, "s.d."] = examples.X.std(axis=0)
    frame = pd.DataFrame(columns, pd.Index(data.about.features, name="feature"))
    first_rows = frame.head(MAX_TABULATED_FEATURES)
    return Table(
        first_rows, {**dict.fromkeys(SET_NAMES, "z.3f"), "training, raw": _format_raw_moment}
    )


def tabulate_selected_models(
    logistic: GridSearchResult, logistic_error: float, svm: GridSearchResult, svm_error: float
) -> Table:
    """Return a table of the two selected models, with their validation and test errors."""
    frame = pd.DataFrame(
        [(logistic.C, logistic.error, logistic_error), (svm.C, svm.error, svm_error)],
        pd.Index(["logistic regression", "Gaussian SVM"], name="model"),
        [Math("C"), "validation error", "test error"],
    )
    return Table(
        frame,
        formats={Math("C"): _format_three_digits, "validation error": ".2%", "test error": ".2%"},
        best={"test error": "min"},
    )


def _format_three_digits(value: float) -> str:
    """Format `value` with three significant digits and no exponent, as in 0.228 and 1,670."""
    rounded = float(f"{value:.3g}")
    return f"{rounded:,.12g}"


def _format_raw_moment(value: float) -> str:
    """Format a raw mean or standard deviation, with a precision that suits its magnitude."""
    if abs(value) >= 1000:
        return f"{value:,.0f}"
    return f"{value:.3f}" if abs(value) >= 0.01 else _format_three_digits(value)
