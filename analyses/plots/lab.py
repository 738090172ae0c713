"""The figures of problem 4."""

import re
from collections.abc import Callable

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.ticker import NullFormatter

from report import Figure

from ..arrays import Floats
from ..inputs.datasets import Dataset
from . import style

CLASS_COLORMAP = LinearSegmentedColormap.from_list("classes", ["#8FC1E3", "white", "#F0A58F"])


def _choose_plotted_features(data: Dataset) -> list[int]:
    """Return the indices of the first two features, preferring those that are not binary."""
    is_binary = [len(np.unique(values)) <= 2 for values in data.train.X.T]
    return sorted(np.argsort(is_binary, kind="stable")[:2].tolist())


def plot_training_set(data: Dataset) -> Figure:
    """Draw a scatter plot of two features of the training set."""
    axes = _create_feature_axes(data)
    _scatter_examples(axes, data, marker_size=7)
    return style.to_figure(axes, "The standardised training examples, marked by class.")


def plot_decision_maps(
    data: Dataset, predict_probability: Callable[[Floats], Floats]
) -> list[Figure]:
    """Plot the probability of class 1 and the decision regions.

    Return an empty list unless `data` has exactly two features.
    """
    X = data.train.X
    if X.shape[1] != 2:
        return []
    u, v = np.meshgrid(*np.linspace(X.min(axis=0) - 0.2, X.max(axis=0) + 0.2, 160).T)
    probabilities = predict_probability(np.column_stack([u.ravel(), v.ravel()])).reshape(u.shape)

    probability_axes = _create_feature_axes(data)
    contours = probability_axes.contourf(
        u, v, probabilities, np.linspace(0, 1, 11), cmap=CLASS_COLORMAP
    )
    probability_axes.figure.colorbar(
        contours, label=f"probability of {_format_class_labels(data)[1]}", pad=0.02
    )
    decision_axes = _create_feature_axes(data)
    decision_axes.contourf(u, v, probabilities, [-1, 0.5, 2], colors=CLASS_COLORMAP([0.25, 0.75]))
    if probabilities.min() < 0.5 < probabilities.max():
        decision_axes.contour(u, v, probabilities, [0.5], colors="black", linewidths=0.8)
    for axes in (probability_axes, decision_axes):
        _scatter_examples(axes, data, marker_size=3)
        axes.locator_params(nbins=4, integer=True)
    return [
        style.to_figure(
            probability_axes, "The fitted probability of the second class over the plane."
        ),
        style.to_figure(decision_axes, "The regions of the plane that are given to each class."),
    ]


def plot_nll(Cs: Floats, nll: Floats) -> Figure:
    """Plot the final negative log-likelihood against C."""
    axes = _create_C_axes("negative log-likelihood")
    axes.plot(Cs, nll, ".-", color=style.BLUE)
    return style.to_figure(axes, "The final training negative log-likelihood against C.")


def plot_error_rates(Cs: list[float], selected_C: float, curves: dict[str, list[float]]) -> Figure:
    """Plot each error rate in `curves` against C, with a vertical line at `selected_C`."""
    axes = _create_C_axes("error rate")
    for name, curve in curves.items():
        line_style, color = ("--", style.BLUE) if name == "training" else (".-", style.RED)
        axes.plot(Cs, curve, line_style, color=color, label=name)
    axes.axvline(selected_C, color=style.GRAY, linestyle=":", linewidth=0.9)
    style.set_percent_ticks(axes.yaxis)
    style.add_legend_above(axes)
    return style.to_figure(axes, f"The {' and '.join(curves)} error against C.")


def _create_C_axes(ylabel: str) -> Axes:
    """Create axes with C on a logarithmic x-axis."""
    axes = style.create_axes(style.HALF_WIDTH, "$C$", ylabel, xscale="log")
    axes.xaxis.set_minor_formatter(NullFormatter())
    return axes


def _create_feature_axes(data: Dataset) -> Axes:
    """Create axes for two features, or for the only feature against the class."""
    names = [*(data.about.features[j] for j in _choose_plotted_features(data)), data.about.label]
    xlabel, ylabel, *_ = (re.sub(r"^x(\d)$", r"$x_\1$", style.format_label(name)) for name in names)
    return style.create_axes(style.HALF_WIDTH, xlabel, ylabel)


def _format_class_labels(data: Dataset) -> list[str]:
    """Return the legend label of each class."""
    names = data.about.classes
    return [style.format_label(f"class {name}" if len(name) < 3 else name, 16) for name in names]


def _scatter_examples(axes: Axes, data: Dataset, marker_size: float) -> None:
    """Draw the training examples on `axes`, with one color and marker per class."""
    X, y = data.train.X, data.train.y
    coordinates = np.column_stack([X[:, _choose_plotted_features(data)], y])[:, :2]
    for class_index, (marker, color) in enumerate((("o", style.BLUE), ("^", style.RED))):
        horizontal, vertical = coordinates[y == class_index].T
        axes.scatter(
            horizontal,
            vertical,
            marker_size,
            color,
            marker=marker,
            linewidths=0,
            label=f"class {class_index}",
        )
    style.add_legend_above(axes, _format_class_labels(data), markerscale=(16 / marker_size) ** 0.5)
