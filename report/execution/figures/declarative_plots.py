"""Convert the declarative plots of seaborn.objects and plotnine to matplotlib figures."""

import copy
from typing import Any

from matplotlib.figure import Figure
lazy import plotnine
lazy from matplotlib import pyplot

from report.api.figure import Figure as ReportFigure
from report.execution.plot_style import PlotStyle

from . import fonts, rc_params


def to_matplotlib_figure(figure: ReportFigure, style: PlotStyle) -> Figure:
    """Return the matplotlib figure that `figure` wraps, or draw one from its declarative plot."""
    if figure.library == "seaborn.objects":
        return _draw_seaborn_plot(figure.figure, style)
    if figure.library == "plotnine":
        return _draw_plotnine_plot(figure.figure, style)
    assert isinstance(figure.figure, Figure)
    return figure.figure


def _draw_seaborn_plot(plot: Any, style: PlotStyle) -> Figure:
    # A theme set with `Plot.theme()` takes precedence over this default.
    plot.config.theme.update(rc_params.get_font_and_color_params(style))
    plot.plot(pyplot=True)
    figure = pyplot.gcf()
    pyplot.close(figure)
    for legend in figure.legends:  # with pyplot=True, seaborn puts the legend over the data
        legend.set_loc("center left")
    return figure


def _draw_plotnine_plot(plot: Any, style: PlotStyle) -> Figure:
    plot = copy.deepcopy(plot)  # `draw()` mutates the plot
    if family := fonts.get_family_name(style):
        theme = plotnine.theme(text=plotnine.element_text(family=family))
        plot = plot + theme if isinstance(plot, plotnine.ggplot) else plot & theme
    try:
        figure: Figure = plot.draw()
    except plotnine.exceptions.PlotnineError as error:
        raise ValueError(error.message) from error
    return figure
