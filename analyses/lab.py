"""Problem 4: polynomial logistic regression and a Gaussian SVM, on two classes."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.model_selection import KFold

from report import ParameterError, step

from .arrays import Examples, Floats, Ints
from .inputs.splits import load_train_validation_test, standardize_features
from .inputs.tables import TableParams
from .learners.logistic import DivergedError, logregFitR
from .learners.monomials import MonomialFeatures
from .parallel import run_in_parallel
from .parameter_types import Grid, IntAtLeastTwo, PositiveFloat, PositiveInt, Seed
from .results.lab import LogisticFits, Results, SVMFits, build_results, select_best_C
from .svm.gaussian import find_slow_C_values, fit_and_predict, group_C_values

BUNDLED_FILE = Path("data/plane.csv")
LOGISTIC_GRID, SVM_GRID = Grid(-3.5, 2, 50), Grid(-3, 4, 10)


@dataclass(frozen=True)
class Params(TableParams):
    """The experiment's parameters. C is e^x for x in `logistic_grid`, 10^x for x in `svm_grid`."""

    data: Path = BUNDLED_FILE
    degree: PositiveInt = 5
    step: PositiveFloat = 0.001
    iterations: PositiveInt = 2000
    gamma: PositiveFloat = 5
    folds: IntAtLeastTwo = 10
    seed: Seed = 3
    logistic_grid: Grid = LOGISTIC_GRID
    svm_grid: Grid = SVM_GRID


def run(params: Params) -> Results:
    """Standardize the data, select each model's C, and compare the two models on the test set."""
    raw_data = load_train_validation_test(params.data, params, params.seed, BUNDLED_FILE)
    raw_data.validate_class_count(2)
    data = standardize_features(raw_data)
    train, validation, test = data.sets
    train_val = Examples(
        np.vstack([train.X, validation.X]), np.concatenate([train.y, validation.y])
    )
    warn_if_slow(train_val, params)

    Cs = np.exp(params.logistic_grid.get_exponents())
    logistic = fit_logistic(train, params.degree, Cs, params.step, params.iterations, params.seed)
    svm = fit_svm(train_val, test, params)
    is_lab_dataset = params.data == BUNDLED_FILE or params.data.name == "Dataset2D.mat"
    as_in_the_lab = is_lab_dataset and params.logistic_grid == LOGISTIC_GRID
    return build_results(raw_data, data, logistic, svm, as_in_the_lab)


@step
def fit_logistic(
    train: Examples, degree: int, Cs: Floats, rho: float, iterations: int, seed: int
) -> LogisticFits:
    """Fit logistic regression on the monomial features, for each value in `Cs`."""
    monomials = MonomialFeatures(train.X, degree)
    try:
        weights, nll = logregFitR(monomials(train.X), train.y, rho, Cs, iterations, seed)
    except DivergedError as error:
        raise ParameterError("step", f"{error}. Try {rho / 10:g}, or a lower degree.") from None
    return LogisticFits(monomials, Cs, weights, nll)


def fit_svm(train_val: Examples, test: Examples, params: Params) -> SVMFits:
    """Cross-validate the SVM at C = 1 and over `params.svm_grid`, then refit with the best C."""
    Cs = 10 ** params.svm_grid.get_exponents()
    folds = split_into_folds(train_val, params.folds)
    C_groups = group_C_values(np.array([1, *Cs]), len(train_val))
    errors = run_in_parallel(
        [
            partial(compute_fold_errors, train_val, held_out_rows, C_group, params.gamma)
            for C_group in C_groups
            for held_out_rows in folds
        ]
    )
    mean_errors = np.reshape(errors, (len(C_groups), len(folds), -1)).mean(axis=1).ravel()
    fixed_error, *grid_errors = mean_errors.round(12)  # so equal error counts compare equal
    search_result = select_best_C(Cs, np.array(grid_errors))
    [predictions] = fit_and_predict(train_val, test.X, np.array([search_result.C]), params.gamma)
    return SVMFits(fixed_error, search_result, predictions)


def compute_fold_errors(
    train_val: Examples, held_out_rows: Ints, Cs: Floats, gamma: float
) -> Floats:
    """Return, for each C, the error rate on `held_out_rows` of an SVM fitted to the other rows."""
    train = train_val.select_rows(np.delete(np.arange(len(train_val)), held_out_rows))
    fold = train_val.select_rows(held_out_rows)
    return np.asarray((fit_and_predict(train, fold.X, Cs, gamma) != fold.y).mean(axis=1))


def split_into_folds(train_val: Examples, n_folds: int) -> list[Ints]:
    """Return the held-out row indices of each of `n_folds` unshuffled cross-validation folds."""
    if n_folds > len(train_val):
        message = f"expected at most {len(train_val)} (the number of examples), got {n_folds}."
        raise ParameterError("folds", message)
    folds = list(KFold(n_folds).split(train_val.X))
    if any(len(np.unique(train_val.y[train_rows])) < 2 for train_rows, _ in folds):
        hint = "Increase folds, or shuffle the rows of the file."
        raise ParameterError("folds", f"one fold contains every example of a class. {hint}")
    return [held_out_rows for _, held_out_rows in folds]


def warn_if_slow(train_val: Examples, params: Params) -> None:
    """Print a warning if some SVM fits may take minutes, with a grid that excludes them."""
    n_train_rows = len(train_val) - len(train_val) // params.folds
    slow_Cs = find_slow_C_values(10 ** params.svm_grid.get_exponents(), n_train_rows)
    if len(slow_Cs):
        print(
            f"lab: an SVM on {n_train_rows:,} rows is slow for C >= {slow_Cs[0]:,.0f}, "
            f"so the last {len(slow_Cs) * params.folds} fits may take minutes unless they are "
            "cached. To skip them, set svm_grid = { start = -3, stop = 2, count = 6 }."
        )
