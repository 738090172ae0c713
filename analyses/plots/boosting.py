"""The figures of problem 3."""

import numpy as np
from matplotlib import colormaps

from report import Figure

from ..arrays import Floats
from . import style


def plot_errors(train_errors: list[int], test_errors: list[int]) -> Figure:
    """Plot the training and test error counts against the number of stumps."""
    axes = style.create_axes(style.HALF_WIDTH, "stumps, $m$", "errors")
    rounds = range(1, len(train_errors) + 1)
    marker = "o" if len(train_errors) < 20 else ""
    axes.plot(rounds, train_errors, color=style.BLUE, marker=marker, label="training")
    axes.plot(rounds, test_errors, color=style.RED, marker=marker, label="test")
    for axis in (axes.xaxis, axes.yaxis):
        style.set_integer_ticks(axis)
    style.add_legend_above(axes)
    return style.to_figure(axes, "Training errors in blue and test errors in red, round by round.")


def plot_margins(margins_by_round: dict[int, Floats], rho: float) -> Figure:
    """Plot the cumulative distribution of the training margins, one curve per round."""
    axes = style.create_axes(style.HALF_WIDTH, "level $ρ$", "margin errors", xlim=(0, 1.01))
    levels = np.linspace(0, 1, 501)
    colors = colormaps["viridis"](np.linspace(0.85, 0, len(margins_by_round)))
    for (m, round_margins), color in zip(margins_by_round.items(), colors, strict=True):
        counts = np.searchsorted(np.sort(round_margins), levels + 1e-12, side="right")
        axes.plot(
            levels,
            counts,
            drawstyle="steps-post",
            color=color,
            label=f"$m = {m}$" if m == 1 else str(m),
        )
    axes.axvline(rho, color=style.GRAY, linestyle=":", linewidth=0.9)
    style.set_integer_ticks(axes.yaxis)
    style.add_legend_above(axes)
    return style.to_figure(axes, "Training margin errors against the level, for several rounds.")
