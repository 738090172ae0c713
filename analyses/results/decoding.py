"""Evaluation of one output code on the test set under each loss, for problem 1."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..inputs.datasets import Dataset
from ..learners.codes import compute_min_row_distance
from ..learners.losses import LOSSES, compute_class_losses


@dataclass(frozen=True)
class CodeSummary:
    """The properties and test errors of one output code."""

    name: str
    svms: int
    rows_per_svm: float
    distance: float  # the minimum Hamming distance between two rows
    binary_error: float  # the SVMs' error rate on the test examples that their tasks include
    ties: int  # the number of examples for which several classes have the minimum Hamming loss
    ties_wrong: int  # the number of those that Hamming loss misclassifies
    errors: dict[str, int]  # by loss
    best_loss: str
    least: int  # the error count with best_loss
    spread: int  # the maximum error count over the losses, minus the minimum


@dataclass(frozen=True)
class CodeEvaluation:
    """A code's summary, with the per-example arrays from which it was computed."""

    code: CodeSummary
    scores: Floats  # [example, SVM]
    losses: dict[str, Floats]  # by loss: [example, class]
    correct: dict[str, Bools]  # by loss: [example]

    @property
    def correct_with_best_loss(self) -> Bools:
        """A mask of the examples that the code classifies correctly with its best loss."""
        return self.correct[self.code.best_loss]


@dataclass(frozen=True)
class TieExample:
    """A test example that Hamming loss misclassifies in a tie, and logistic loss gets right."""

    number: int  # the example's one-based index
    classes: int  # the number of classes with the minimum Hamming loss
    hamming: float  # that minimum
    truth: str
    chosen: str
    logistic: float  # the logistic loss of the true class
    excess: float  # the logistic loss of the chosen class, minus that of the true class


def evaluate_code(
    name: str, R: Ints, scores: Floats, data: Dataset, alpha: float
) -> CodeEvaluation:
    """Decode the test set's `scores` with code `R` under each loss, and count the errors."""
    train, test = data.sets
    classes, class_sizes = np.unique(train.y, return_counts=True)
    losses = {loss: compute_class_losses(R, scores, loss, alpha) for loss in LOSSES}
    correct = {loss: classes[totals.argmin(axis=1)] == test.y for loss, totals in losses.items()}
    errors = {loss: int((~is_correct).sum()) for loss, is_correct in correct.items()}
    is_tied = _count_tied_classes(losses["Hamming"]) > 1
    signs = (test.y[:, None] == classes) @ R  # all 0 for a class that is not in the training set
    code = CodeSummary(
        name=name,
        svms=R.shape[1],
        rows_per_svm=(class_sizes @ np.abs(R)).mean(),
        distance=compute_min_row_distance(R),
        binary_error=(signs * scores < 0).sum() / max(1, np.count_nonzero(signs)),
        ties=int(is_tied.sum()),
        ties_wrong=int((is_tied & ~correct["Hamming"]).sum()),
        errors=errors,
        best_loss=min(errors, key=lambda loss: errors[loss]),
        least=min(errors.values()),
        spread=max(errors.values()) - min(errors.values()),
    )
    return CodeEvaluation(code, scores, losses, correct)


def find_simplest_tie(evaluation: CodeEvaluation, data: Dataset) -> TieExample | None:
    """Return the first of the smallest Hamming ties that logistic loss corrects, or None."""
    hamming, logistic = evaluation.losses["Hamming"], evaluation.losses["logistic"]
    tie_sizes = _count_tied_classes(hamming)
    corrected_rows = np.flatnonzero(
        (tie_sizes > 1) & ~evaluation.correct["Hamming"] & evaluation.correct["logistic"]
    )
    if not corrected_rows.size:
        return None
    row = corrected_rows[tie_sizes[corrected_rows].argmin()]
    truth, chosen = logistic[row].argmin(), hamming[row].argmin()
    names = [data.about.classes[c] for c in np.unique(data.train.y)]
    if data.about.shipped:  # the letter in a name such as "h brown-spot" is only a sort key
        names = [name.split()[-1].replace("-", " ") for name in names]
    return TieExample(
        number=row + 1,
        classes=tie_sizes[row],
        hamming=hamming[row, chosen],
        truth=names[truth],
        chosen=names[chosen],
        logistic=logistic[row, truth],
        excess=logistic[row, chosen] - logistic[row, truth],
    )


def _count_tied_classes(losses: Floats) -> Ints:
    """Count, for each example (row), the classes (columns) that have the minimum loss."""
    return np.asarray((losses == losses.min(axis=1, keepdims=True)).sum(axis=1))
