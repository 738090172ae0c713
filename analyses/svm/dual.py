"""The SVM's dual problem: minimize a'Qa/2 - sum(a), subject to signs·a = 0 and 0 <= a <= C.

SVC's iterations are cheap, but their number grows with C and with the kernel's values. PIQP always
needs about twenty iterations, but each takes time cubic in the number of rows.
"""

from typing import NamedTuple

import numpy as np
import piqp

from ..arrays import Floats, Ints

MAX_GRAM_ROWS = 3000  # the limit for precomputing the kernel (Gram) matrix, which PIQP requires


class FittedSVM(NamedTuple):
    """A fitted binary SVM, with the attribute names of scikit-learn's SVC."""

    support_: Ints
    dual_coef_: Floats  # one row
    intercept_: Floats  # one value


def solve_dual(gram: Floats, signs: Ints, C: float) -> FittedSVM | None:
    """Solve the dual with PIQP, or return None on failure. Solving for a / C is faster."""
    n = len(signs)
    solver = piqp.DenseSolver()
    solver.settings.max_iter = 60
    solver.settings.preconditioner_iter = 1  # more rounds of scaling only cost time
    solver.setup(
        P=(gram * np.outer(C * signs, signs)).T,
        c=-np.ones(n),
        A=np.asfortranarray(signs[None], dtype=float),
        b=np.zeros(1),
        x_l=np.zeros(n),
        x_u=np.ones(n),
    )
    if solver.solve() != piqp.PIQP_SOLVED:
        return None
    # No coefficient is exactly 0. The equality constraint's Lagrange multiplier is the intercept.
    return FittedSVM(np.arange(n), (C * solver.result.x * signs)[None], np.array(solver.result.y))
