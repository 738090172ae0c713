"""Colors, sizes and formatting helpers shared by all figures."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure as MatplotlibFigure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from report import Figure

BLUE, RED, GRAY = "#0072B2", "#D5301A", "#555555"
FULL_WIDTH, HALF_WIDTH = (5.2, 2.15), (3.02, 2.0)  # (width, height) in inches


def create_axes(size: tuple[float, float], xlabel: str, ylabel: str, **properties: object) -> Axes:
    """Create a figure of `size` inches, and return its labeled axes."""
    axes = MatplotlibFigure(figsize=size, layout="constrained").add_subplot()
    axes.set(xlabel=xlabel, ylabel=ylabel, **properties)
    return axes


def to_figure(axes: Axes, alt: str) -> Figure:
    """Wrap the figure that contains `axes` in a report `Figure` with the alt text `alt`."""
    figure = axes.get_figure(root=True)
    assert figure is not None
    return Figure(figure, alt=alt)


def set_percent_ticks(axis: Axis, max_intervals: int = 7) -> None:
    """Put the ticks of `axis` at round values, and format them as percentages."""
    low, high = axis.get_view_interval()
    ticks = np.asarray(MaxNLocator(max_intervals, steps=[1, 2, 5, 10]).tick_values(low, high))
    decimals = math.ceil(-math.log10(100 * (ticks[1] - ticks[0])) - 1e-9)
    axis.set_major_formatter(PercentFormatter(1, max(0, decimals)))
    axis.set_ticks(ticks[(low <= ticks) & (ticks <= min(high, 1 + 1e-9))])


def set_integer_ticks(axis: Axis) -> None:
    """Put the ticks of `axis` at round integers."""
    axis.set_major_locator(MaxNLocator(7, integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))


def format_label(text: str, max_length: int = 28) -> str:
    """Truncate `text` to about `max_length`, and escape `$` so that it is not parsed as math."""
    half_length = max_length // 2
    truncated = text if len(text) <= max_length else f"{text[:half_length]}…{text[-half_length:]}"
    return truncated.replace("$", r"\$")


def add_legend_above(axes: Axes, names: list[str] | None = None, markerscale: float = 1) -> None:
    """Add a legend above `axes`. Explicit `names` are shown even if they start with "_"."""
    handles, labels = axes.get_legend_handles_labels()
    axes.legend(
        handles,
        names or labels,
        loc="lower center",
        bbox_to_anchor=(0.5, 1),
        borderaxespad=0,
        ncols=4,
        columnspacing=1,
        handletextpad=0.4,
        markerscale=markerscale,
    )
