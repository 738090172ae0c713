"""The figures of problem 2."""

import numpy as np
from matplotlib.ticker import PercentFormatter

from report import Figure

from ..arrays import Floats
from ..results.trials import EnsembleSummary
from . import style

MAX_LINEAR_AXIS_FEATURES = 64
MAX_BARS = 12


def plot_sweep(forests: list[EnsembleSummary], bagging: EnsembleSummary) -> Figure:
    """Plot mean accuracy against features per split, with a band of ±1 standard deviation."""
    axes = style.create_axes(style.HALF_WIDTH, "features per split, $m$", "test accuracy")
    feature_counts = [forest.features for forest in forests]
    for name, line_style, color, points in (
        ("forest", ".-", style.BLUE, forests),
        ("bagging", "--", style.RED, [bagging] * len(forests)),
    ):
        mean = np.array([point.mean for point in points])
        deviation = np.array([point.deviation for point in points])
        axes.plot(feature_counts, mean, line_style, color=color, label=name)
        upper = np.minimum(mean + deviation, 1)
        axes.fill_between(
            feature_counts, mean - deviation, upper, color=color, alpha=0.13, linewidth=0
        )
    if bagging.features > MAX_LINEAR_AXIS_FEATURES:
        axes.set_xscale("log")
    else:
        style.set_integer_ticks(axes.xaxis)
    style.set_percent_ticks(axes.yaxis)
    style.add_legend_above(axes)
    return style.to_figure(
        axes, "The forest's accuracy against features per split, beside bagging's."
    )


def plot_accuracy_histograms(bagging: Floats, forest: Floats, m: int, n_test: int) -> Figure:
    """Plot both ensembles' accuracies, in bins that span an integer number of test examples."""
    correct_counts = np.rint(np.array([forest, bagging]) * n_test)
    bin_width = np.ceil((np.ptp(correct_counts) + 1) / 14)
    edges = (
        np.arange(correct_counts.max() + 0.5, correct_counts.min() - bin_width, -bin_width)[::-1]
        / n_test
    )
    axes = style.create_axes(style.HALF_WIDTH, "test accuracy", "trials")
    for name, accuracies, color, line_style in (
        (f"forest, $m = {m}$", forest, style.BLUE, "-"),
        ("bagging", bagging, style.RED, "--"),
    ):
        counts = np.histogram(accuracies, edges)[0]
        axes.stairs(
            counts, edges, fill=True, label=name, fc=(color, 0.25), ec=color, ls=line_style, lw=1
        )
    axes.margins(x=0.02)
    style.set_percent_ticks(axes.xaxis, max_intervals=5)
    style.set_integer_ticks(axes.yaxis)
    style.add_legend_above(axes)
    return style.to_figure(axes, "Histograms of both ensembles' accuracies over the trials.")


def plot_importance_map(image: Floats) -> Figure:
    """Plot the 8×8 pixel importances in `image` as a heat map."""
    axes = style.create_axes((2.8, 2.05), "column", "row", xticks=range(8), yticks=range(8))
    mesh = axes.pcolormesh(range(8), range(8), image, edgecolors="face", lw=0.6)
    axes.set(aspect="equal", ylim=(7.5, -0.5), frame_on=False)
    axes.tick_params(length=0)
    axes.figure.colorbar(mesh, label="importance", format=PercentFormatter(1, decimals=0))
    return style.to_figure(axes, "A heat map of the importance of each of the 8 by 8 positions.")


def plot_importance_bars(features: list[str], importance: Floats) -> Figure:
    """Plot the importances of the top `MAX_BARS` features as a bar chart."""
    top_features = np.argsort(-importance, kind="stable")[:MAX_BARS]
    axes = style.create_axes((4.8, 0.6 + 0.16 * len(top_features)), "importance", "")
    names = [style.format_label(features[j]) for j in top_features]
    axes.barh(range(len(names)), importance[top_features], tick_label=names, color=style.BLUE)
    axes.invert_yaxis()
    style.set_percent_ticks(axes.xaxis)
    return style.to_figure(axes, "Bars for the importance of the leading features.")
