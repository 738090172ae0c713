"""MAP logistic regression by gradient descent."""

from collections import deque

import numpy as np

from ..arrays import Floats, Ints

DIVERGENCE_CHECK_STEPS = 20


class DivergedError(ArithmeticError):
    """Gradient descent diverged because the step size is too large."""


def sigmoid(t: Floats) -> Floats:
    """Convert the log-odds `t` to a probability."""
    with np.errstate(over="ignore"):  # if exp overflows to infinity, the result is correctly 0
        return np.asarray(1 / (1 + np.exp(-t)))


def compute_gradient(w: Floats, Z: Floats, y: Ints, C: Floats) -> Floats:
    """Return the gradient of the negative log-likelihood + |w|² / C: Zᵀ(sigmoid(Zw) - y) + 2w / C.

    The products are transposed here, since `w` may hold a row of weights for each C.
    """
    residuals = sigmoid(w @ Z.T) - y  # each example's predicted probability minus its label
    return np.asarray(residuals @ Z + 2 * w / C)


def compute_nll(w: Floats, Z: Floats, y: Ints) -> Floats:
    """Return the negative log-likelihood, the sum of -log P(y | z), for each row of `w`."""
    margins = (2.0 * y - 1) * (w @ Z.T)
    return np.asarray(np.logaddexp(0, -margins).sum(axis=-1))


def logregFitR(
    Z_tr: Floats, Y_tr: Ints, rho: float, C: float | Floats, n_it: int, seed: int = 3
) -> tuple[Floats, Floats]:
    """Return the weights after `n_it` steps of size `rho`, and their negative log-likelihood.

    If `C` is an array, all its values are fitted at once, with one row of weights for each.
    """
    y = np.ravel(Y_tr)
    C = np.expand_dims(C, -1)  # a column, so that each C divides its own row of weights
    initial_weights = np.random.RandomState(seed).randn(Z_tr.shape[1])
    w = initial_weights * np.ones_like(C)  # the same start for every C
    recent_weights = deque(
        [w], maxlen=DIVERGENCE_CHECK_STEPS + 1
    )  # kept only to check for divergence
    with np.errstate(over="ignore", invalid="ignore"):  # the check below reports these
        for _ in range(n_it):
            w = w - rho * compute_gradient(w, Z_tr, y, C)
            recent_weights.append(w)
        _check_descent(np.array(recent_weights), Z_tr, y, rho, C)
    return w, compute_nll(w, Z_tr, y)


def _check_descent(weight_history: Floats, Z: Floats, y: Ints, rho: float, C: Floats) -> None:
    """Raise `DivergedError` if the objective increases at any step of `weight_history`."""
    nlls = np.array([compute_nll(w, Z, y) for w in weight_history])
    objectives = nlls + (np.square(weight_history) / C).sum(axis=-1)
    is_decreasing = np.all(np.diff(objectives, axis=0) <= 1e-9 * objectives[0])
    prior_overshoots = np.any(rho >= C)  # the penalty's update then fails to shrink the weights
    if prior_overshoots or not is_decreasing:
        raise DivergedError(f"gradient descent diverges with the step size {rho:g}")
