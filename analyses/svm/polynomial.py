"""Several binary SVMs on one training set, which share one polynomial kernel matrix."""

import warnings
from dataclasses import dataclass

import numpy as np
from joblib import Parallel, delayed
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import SVC

from ..arrays import Floats, Ints
from .dual import MAX_GRAM_ROWS, FittedSVM, solve_dual

ROWS_PER_BLOCK = 1000
MAX_ITERATIONS_PER_ROW = 200  # beyond this, an SVC fit counts as not converged
MAX_PIQP_SCALE = 1e14  # if C times the kernel exceeds this, rounding errors exceed the margin


class NotConvergedError(ArithmeticError):
    """A solver did not reach its optimum."""


@dataclass(frozen=True)
class BinaryTask:
    """A binary classification task: row indices into the training set, each labeled +1 or -1."""

    rows: Ints
    signs: Ints


@dataclass(frozen=True)
class BinarySVMs:
    """A fitted SVM for each of several tasks."""

    svms: list[FittedSVM]
    degree: int
    support_vectors: Floats  # the union over all SVMs
    weights: Floats  # [support vector, SVM]

    def compute_scores(self, X: Floats) -> Floats:
        """Return the score of each example (row) under each SVM (column)."""
        blocks = (X[start : start + ROWS_PER_BLOCK] for start in range(0, len(X), ROWS_PER_BLOCK))
        block_scores = [
            compute_kernel(block, self.support_vectors, self.degree) @ self.weights
            for block in blocks
        ]
        return np.asarray(np.vstack(block_scores) + [svm.intercept_[0] for svm in self.svms])


def compute_kernel(left: Floats, right: Floats, degree: int) -> Floats:
    """Return (1 + u·v)^degree for every row u of `left` and v of `right`."""
    return np.asarray((1 + left @ right.T) ** degree)


def fit_svms(X: Floats, tasks: list[BinaryTask], C: float, degree: int) -> BinarySVMs:
    """Fit one SVM to each task."""
    with np.errstate(over="ignore"):
        max_kernel_value = (1 + np.square(X).sum(axis=1).max()) ** degree
    if max_kernel_value > np.finfo(np.float32).max:  # SVC keeps the kernel in single precision
        raise NotConvergedError("the kernel overflows")
    gram = compute_kernel(X, X, degree) if len(X) <= MAX_GRAM_ROWS else None
    # _fit_svm handles non-convergence, so the warning is redundant.
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        svms: list[FittedSVM] = Parallel(n_jobs=-1, prefer="threads")(
            delayed(_fit_svm)(X, gram, task, C, degree) for task in tasks
        )
    weights = np.zeros((len(X), len(tasks)))
    for column, (task, svm) in enumerate(zip(tasks, svms, strict=True)):
        weights[task.rows[svm.support_], column] = svm.dual_coef_[0]
    is_support_vector = weights.any(axis=1)
    return BinarySVMs(svms, degree, X[is_support_vector], weights[is_support_vector])


def _fit_svm(X: Floats, gram: Floats | None, task: BinaryTask, C: float, degree: int) -> FittedSVM:
    """Fit an SVC, using `gram` if it is not None. Fall back to PIQP if SVC does not converge."""
    max_iter = MAX_ITERATIONS_PER_ROW * len(X)
    if gram is None:
        svc = SVC(C=C, kernel="poly", degree=degree, gamma=1, coef0=1, random_state=0)
        svc.set_params(max_iter=10 * max_iter).fit(X[task.rows], task.signs)
    else:
        if len(task.rows) < len(X):
            gram = gram[np.ix_(task.rows, task.rows)]
        svc = SVC(C=C, kernel="precomputed", max_iter=max_iter, random_state=0).fit(
            gram, task.signs
        )
    if svc.fit_status_ == 0:
        return FittedSVM(svc.support_, svc.dual_coef_, svc.intercept_)
    if gram is not None and C * gram.max() < MAX_PIQP_SCALE:
        svm = solve_dual(gram, task.signs, C)
        if svm is not None:
            return svm
    raise NotConvergedError("an SVM did not converge")
