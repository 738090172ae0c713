"""An SVM with a Gaussian (RBF) kernel, fitted by the faster of SVC and PIQP."""

import numpy as np
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC

from report import step

from ..arrays import Examples, Floats, Ints
from .dual import MAX_GRAM_ROWS, FittedSVM, solve_dual

MIN_PIQP_C = 200  # PIQP is faster than SVC for C at or above this value


@step
def fit_and_predict(train: Examples, X: Floats, Cs: Floats, gamma: float) -> Ints:
    """Fit an SVM with kernel exp(-gamma |u - v|²) to classes 0 and 1, for each value of C.

    Return the class that each SVM (row) predicts for each example of `X` (column).
    """
    if max(len(train), len(X)) > MAX_GRAM_ROWS:
        svms = (SVC(C=C, gamma=gamma, random_state=0).fit(train.X, train.y) for C in Cs)
        return np.array([svm.predict(X) for svm in svms])
    gram, test_kernel = rbf_kernel(train.X, gamma=gamma), rbf_kernel(train.X, X, gamma=gamma)
    predictions = []
    for C in Cs:
        svm = _fit_from_gram(gram, 2 * train.y - 1, C)
        scores = svm.dual_coef_[0] @ test_kernel[svm.support_] + svm.intercept_
        predictions.append(np.where(scores > 0, 1, 0))
    return np.array(predictions)


def _fit_from_gram(gram: Floats, signs: Ints, C: float) -> FittedSVM:
    """Fit an SVM from the kernel matrix `gram`, with PIQP if `C` is large and SVC otherwise."""
    if C >= MIN_PIQP_C and (svm := solve_dual(gram, signs, C)):
        return svm
    svc = SVC(C=C, kernel="precomputed", random_state=0).fit(gram, signs)
    return FittedSVM(svc.support_, svc.dual_coef_, svc.intercept_)


def group_C_values(Cs: Floats, n_rows: int) -> list[Floats]:
    """Return one group of `Cs` if they can share a kernel matrix, or else one group per C."""
    return [Cs] if n_rows <= MAX_GRAM_ROWS else np.split(Cs, len(Cs))


def find_slow_C_values(Cs: Floats, n_rows: int) -> Floats:
    """Return the `Cs` that are slow for SVC, if `n_rows` is too large for PIQP."""
    return Cs[Cs >= MIN_PIQP_C] if n_rows > MAX_GRAM_ROWS else Cs[:0]
