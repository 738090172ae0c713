"""The figure of problem 1."""

import numpy as np

from report import Figure

from ..learners.losses import LOSSES
from . import style


def plot_losses() -> Figure:
    """Plot Hamming loss, and the sigmoid and logistic losses for alpha = 1 and 2."""
    z = np.linspace(-2, 2, 401)
    axes = style.create_axes(style.FULL_WIDTH, "margin $z$", "loss $g(z)$", xlim=(-2, 2))
    axes.plot(z, LOSSES["Hamming"](z, 1), color="black", label="Hamming")
    for name, color in (("sigmoid", style.BLUE), ("logistic", style.RED)):
        for alpha, line_style in ((1, "-"), (2, "--")):
            axes.plot(
                z, LOSSES[name](z, alpha), line_style, color=color, label=f"{name}, $α = {alpha}$"
            )
    axes.legend()
    return style.to_figure(
        axes, "Hamming loss is a step, the sigmoid smooths it, and logistic loss has no bound."
    )
