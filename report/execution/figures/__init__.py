"""Render figures in two formats: SVG for the HTML output, and a one-page PDF.

The plotting libraries are slow to import, so the modules that depend on them are imported lazily.
"""

import pickle
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from report.api.figure import Figure, StoredFigure
from report.execution.plot_style import PlotStyle
from report.model.figures import Drawing

from .import_hook import call_after_import
lazy from . import altair_charts, matplotlib_figures, plotly_charts, rc_params

STYLE_FILE = "templates/figures.mplstyle"


def configure_matplotlib(
    style: PlotStyle, on_configured: Callable[[], None] = lambda: None
) -> None:
    """Apply `style` to rcParams when matplotlib is imported, then call `on_configured`."""

    def configure() -> None:
        rc_params.apply_style(style, STYLE_FILE)
        on_configured()

    call_after_import("matplotlib", configure)


def preload_matplotlib(draw_sample: bool = False) -> None:
    """Load the parts of matplotlib that drawing needs, so that forked workers share them.

    If `draw_sample` is true, also draw a sample figure, which only pays off with many workers.
    """
    matplotlib_figures.preload_matplotlib(draw_sample)


def draw_figure(figure: Figure, name: str, style: PlotStyle) -> Drawing:
    """Draw `figure`, mutating it. Raise ValueError with the cause if it cannot be drawn."""
    if isinstance(figure, StoredFigure) and (drawing := figure.drawing):
        narrow = drawing.narrow_layout and replace(drawing.narrow_layout, name=name, alt=figure.alt)
        return replace(drawing, name=name, alt=figure.alt, narrow_layout=narrow)
    if figure.library == "altair":
        return altair_charts.draw_chart(figure, name, style)
    if figure.library == "plotly":
        return plotly_charts.draw_chart(figure, name, style)
    return matplotlib_figures.draw_figure(figure, name, style)


def to_stored_figure(figure: Figure, style: PlotStyle) -> Figure:
    """Return `figure` pickled with its drawing, so that a step cache hit needs no matplotlib.

    A figure managed by pyplot is returned unchanged, since later pyplot calls may still mutate it.
    """
    if type(figure) is not Figure or figure.library != "matplotlib" or figure.figure.canvas.manager:
        return figure
    try:
        pickled = pickle.dumps((figure.figure, figure.settings), pickle.HIGHEST_PROTOCOL)
    except Exception:  # the step reports that its return value cannot be pickled
        return figure
    drawing = None
    with suppress(ValueError):  # reported later, with the name of the result
        drawing = draw_figure(figure, "a figure", style)
    # Installing a font does not invalidate the cache, so a drawing that lacks glyphs is not stored.
    is_complete = drawing and not drawing.missing_characters
    return StoredFigure(figure.alt, pickled, drawing if is_complete else None)
