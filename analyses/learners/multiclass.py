"""Multiclass classification with binary SVMs, combined by an output code and a loss."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from ..arrays import Floats, Ints, Labels
from ..svm.dual import FittedSVM
from ..svm.polynomial import BinaryTask, fit_svms
from .codes import generate_output_codes
from .losses import compute_class_losses


class MulticlassSVM(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """One SVM with kernel (1 + u·v)^degree for each column of the code R.

    R has a row for each class, in sorted order. By default it is one-versus-all.
    """

    def __init__(
        self,
        R: Ints | None = None,
        C: float = 10,
        degree: int = 4,
        loss: str = "Hamming",
        alpha: float = 2,
    ) -> None:
        self.R, self.C, self.degree, self.loss, self.alpha = R, C, degree, loss, alpha

    def fit(self, X: Floats, y: Labels) -> Self:
        """Fit one SVM to each column of the code."""
        X, y = self._validate_training_data(X, y)
        self.classes_, class_indices = np.unique(y, return_inverse=True)
        self.code_ = self._validate_code()
        tasks = []
        for column in self.code_.T:
            signs = column[class_indices]  # the labels in this task: +1, -1 or 0
            rows = np.flatnonzero(signs != 0)
            tasks.append(BinaryTask(rows, signs[rows]))
        self.svms_ = fit_svms(X, tasks, self.C, self.degree)
        return self

    def predict(self, X: Floats) -> Labels:
        """Return the class with the minimum total loss; on a tie, the first."""
        scores = self.compute_scores(X)
        losses = compute_class_losses(self.code_, scores, self.loss, self.alpha)
        return np.asarray(self.classes_[losses.argmin(axis=1)])

    def compute_scores(self, X: Floats) -> Floats:
        """Return the score of each example (row) under each SVM (column)."""
        check_is_fitted(self)
        return self.svms_.compute_scores(validate_data(self, X, dtype=float, reset=False))

    @property
    def classes(self) -> Labels:
        """The classes in sorted order, which is the row order of the code."""
        return self.classes_

    @property
    def svms(self) -> list[FittedSVM]:
        """The fitted SVM of each column."""
        return self.svms_.svms

    def _validate_training_data(self, X: Floats, y: Labels) -> tuple[Floats, Labels]:
        """Return `X` and `y` as arrays. Raise unless `X` is numeric and `y` holds class labels."""
        X, y = validate_data(self, X, y, dtype=float)
        check_classification_targets(y)
        return X, y

    def _validate_code(self) -> Ints:
        """Return the code matrix. Raise `ValueError` if it is invalid for `classes_`."""
        n_classes = len(self.classes_)
        if n_classes < 2:
            raise ValueError("y has only one class.")
        code = generate_output_codes(n_classes, "ova") if self.R is None else np.asarray(self.R)
        if len(code) != n_classes:
            raise ValueError(f"the code has {len(code)} rows, but there are {n_classes} classes.")
        for column_number, column in enumerate(code.T, 1):
            if 1 not in column or -1 not in column:
                raise ValueError(f"column {column_number} of the code must contain both +1 and -1.")
        return code
