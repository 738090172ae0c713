"""The polynomial features of the logistic model."""

import math

import numpy as np
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

from report import ParameterError

from ..arrays import Floats

MAX_MONOMIALS = 2000


class MonomialFeatures:
    """The feature map from X to Z: a column of ones, then monomials standardized on `X_train`."""

    def __init__(self, X_train: Floats, degree: int) -> None:
        _validate_degree(X_train.shape[1], degree)
        polynomial = PolynomialFeatures(degree, include_bias=False)
        self._pipeline = make_pipeline(polynomial, StandardScaler()).fit(X_train)

    def __call__(self, X: Floats) -> Floats:
        """Return the feature matrix Z for `X`."""
        return np.column_stack([np.ones(len(X)), self._pipeline.transform(X)])


def _count_monomials(n_features: int, degree: int) -> int:
    """Return the number of monomials up to `degree`, excluding the constant."""
    return math.comb(n_features + degree, n_features) - 1


def _validate_degree(n_features: int, degree: int) -> None:
    """Raise `ParameterError`, with the highest valid degree, if there are too many monomials."""
    if _count_monomials(n_features, degree) <= MAX_MONOMIALS:
        return
    max_degree = 0
    while _count_monomials(n_features, max_degree + 1) <= MAX_MONOMIALS:
        max_degree += 1
    hint = f"Lower degree to {max_degree}, or drop columns." if max_degree else "Drop some columns."
    raise ParameterError(
        "degree",
        f"{n_features} features have {_count_monomials(n_features, degree):,} monomials "
        f"up to degree {degree}, and the limit is {MAX_MONOMIALS:,}. {hint}",
    )
