"""The three loss functions, and loss-based decoding of binary scores."""

from collections.abc import Callable

import numpy as np
from scipy.special import expit

from ..arrays import Floats, Ints


def hamming_loss(z: Floats, alpha: float) -> Floats:
    """Return 1 for a negative margin `z`, 0 for a positive one, and 0.5 for zero.

    `alpha` is unused. It is accepted so that all three losses have the same signature.
    """
    return np.asarray((1 - np.sign(z)) / 2)


def sigmoid_loss(z: Floats, alpha: float) -> Floats:
    """Return 1 / (1 + exp(alpha z)), without overflow."""
    return np.asarray(expit(-alpha * z))


def logistic_loss(z: Floats, alpha: float) -> Floats:
    """Return log(1 + exp(-alpha z)), without overflow."""
    return np.logaddexp(0, -alpha * z)


LOSSES: dict[str, Callable[[Floats, float], Floats]] = {
    "Hamming": hamming_loss,
    "sigmoid": sigmoid_loss,
    "logistic": logistic_loss,
}


def compute_class_losses(R: Ints, scores: Floats, loss: str, alpha: float) -> Floats:
    """Return the total loss of each example (row) for each class (column)."""
    g = LOSSES[loss]
    return np.column_stack([g(row * scores, alpha).sum(axis=1) for row in R])
