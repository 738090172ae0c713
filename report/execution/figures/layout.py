"""Lay out a matplotlib figure for the page.

A figure keeps the layout that `savefig` would give it, unless an alternative has no worse overlaps.
An alternative is tried in two cases: the figure has default spacing and no layout engine, or it is
so large that scaling it to the page would make its labels too small. In the second case the canvas
shrinks at a constant font size, which enlarges the text on the page.
"""

import functools
import statistics
from collections.abc import Sequence

import matplotlib as mpl
import numpy as np
from matplotlib.artist import Artist
from matplotlib.collections import PathCollection
from matplotlib.figure import Figure, SubFigure, SubplotParams
from matplotlib.layout_engine import (
    ConstrainedLayoutEngine,
    LayoutEngine,
    PlaceHolderLayoutEngine,
    TightLayoutEngine,
)
from matplotlib.lines import Line2D
from matplotlib.table import Table
from matplotlib.text import Text
from matplotlib.transforms import Bbox

from . import artists, overlaps
from .overlaps import Overlaps

MIN_MARKER_SIZE = 4  # points; larger markers shrink with the canvas, down to this size
MIN_LABEL_GAIN = 1.15  # minimum label enlargement that justifies a new layout
MAX_MARGIN = 0.4  # fraction of the canvas that a legend outside the axes may occupy
OVERLAP_TOLERANCE = 0.03  # an increase in severity up to this value is ignored


class FigureLayout:
    """Lays out a figure at different sizes, starting from its original geometry each time."""

    def __init__(self, figure: Figure) -> None:
        self._figure = figure
        self.font_size = _get_median_font_size(figure)
        engine = figure.get_layout_engine()
        default_params = vars(SubplotParams())
        has_default_layout = not engine and all(
            vars(params) == default_params for params in _list_subplot_params(figure)
        )
        self._user_engine = None if isinstance(engine, PlaceHolderLayoutEngine) else engine
        figure.set_layout_engine(None)  # otherwise every draw would run the engine again

        self._original_size = figure.get_size_inches()
        self._subplot_params = dict(vars(figure.subplotpars))
        self._axes_positions = {
            axes: axes.get_position(original=True).frozen() for axes in figure.axes
        }
        self._in_layout = {axes: axes.get_in_layout() for axes in figure.axes}
        self._text_positions = {text: text.get_position() for text in figure.texts}
        subfigures = artists.iter_artists(figure, SubFigure)
        self._subfigure_bboxes = {
            subfigure: subfigure.bbox_relative.frozen() for subfigure in subfigures
        }
        self._outside_artists = _find_outside_artists(figure)
        self._min_marker_factor = min(1, MIN_MARKER_SIZE / _get_max_marker_size(figure))

        self._factor = 1.0  # current canvas size divided by the original size
        self._max_failed_factor = 0.0  # the largest factor that made overlaps worse
        self._uses_auto_engine = has_default_layout and self._can_move_axes()
        self._apply_layout(1, self._uses_auto_engine)
        if self._uses_auto_engine and (auto_overlaps := self._find_overlaps()):
            self._apply_layout(1, use_auto_engine=False)
            default_overlaps = self._find_overlaps()
            self._uses_auto_engine = sum(auto_overlaps.values()) < sum(default_overlaps.values())
            self._apply_layout(1, self._uses_auto_engine)

    def enlarge_labels(self, width: float, height: float, font_sizes: Sequence[float]) -> bool:
        """Shrink the canvas so that labels reach the first of `font_sizes` that adds no overlap.

        `font_sizes` are measured after scaling the figure to fit `width` by `height` points. Return
        True if the layout changed.
        """
        scale = min(width / (72 * self._original_size[0]), height / (72 * self._original_size[1]))
        previous_factor, has_tried = self._factor, False
        for font_size in font_sizes if self._can_resize() else ():
            factor = scale * max(1, self.font_size / font_size)
            if not self._max_failed_factor < factor <= previous_factor / MIN_LABEL_GAIN:
                continue
            baseline, has_tried = self._original_overlaps, True
            self._apply_layout(factor, self._can_move_axes())
            severities = self._find_overlaps()
            if all(
                severity <= baseline.get(pair, 0) + OVERLAP_TOLERANCE
                for pair, severity in severities.items()
            ):
                return True
            self._max_failed_factor = factor
        if has_tried:
            self._apply_layout(
                previous_factor,
                self._uses_auto_engine if previous_factor == 1 else self._can_move_axes(),
            )
        return False

    @functools.cached_property
    def _original_overlaps(self) -> Overlaps:
        assert self._factor == 1
        return self._find_overlaps()

    def _find_overlaps(self) -> Overlaps:
        """Return the figure's overlaps, counting axes that lost half their width or height."""
        severities = overlaps.find_overlaps(self._figure)
        for axes, position in self._axes_positions.items():
            size_ratios = np.divide(axes.get_position(original=True).size, position.size)
            if axes.get_label() != "<colorbar>" and size_ratios.min() < 0.5:
                severities[frozenset([axes])] = 1 - float(size_ratios.min())
        return severities

    def _can_resize(self) -> bool:
        """Return False for a third-party engine (it sets the size) or a table (it shrinks text)."""
        is_builtin_engine = isinstance(
            self._user_engine, TightLayoutEngine | ConstrainedLayoutEngine | None
        )
        return is_builtin_engine and not any(artists.iter_artists(self._figure, Table))

    def _can_move_axes(self) -> bool:
        """Return True if the automatic layout engine may reposition the axes.

        All axes must be in a grid with nonzero spacing, and the figure must have no engine.
        """
        is_in_grid = all(
            self._in_layout[axes] and axes.get_subplotspec()
            for axes in self._axes_positions
            if axes.get_label() != "<colorbar>"
        )
        # An engine would move an mpl_toolkits host axes, but not its parasite axes.
        has_hosts = any(getattr(axes, "parasites", ()) for axes in self._axes_positions)
        has_spacing = all(
            min(grid.wspace, grid.hspace) > 0 for grid in _list_subplot_params(self._figure)
        )
        return (
            bool(self._axes_positions)
            and is_in_grid
            and has_spacing
            and not (has_hosts or self._user_engine)
        )

    def _apply_layout(self, factor: float, use_auto_engine: bool) -> None:
        """Restore the original geometry, scale the canvas by `factor`, and run a layout engine.

        The engine is chosen automatically if `use_auto_engine` is true, else it is the figure's.
        """
        figure = self._figure
        figure.subplotpars.update(**self._subplot_params)
        for axes, position in self._axes_positions.items():
            axes.set_position(position)
            axes.set_in_layout(self._in_layout[axes])
        for text, text_position in self._text_positions.items():
            text.set_position(text_position)
        for subfigure, bbox in self._subfigure_bboxes.items():
            subfigure.bbox_relative.set(bbox.frozen())
        if factor != self._factor:
            figure.set_size_inches(factor * self._original_size, forward=False)
            min_factor = self._min_marker_factor
            _scale_markers(figure, max(factor, min_factor) / max(self._factor, min_factor))
            self._factor = factor
        if engine := self._create_auto_engine() if use_auto_engine else self._user_engine:
            engine.execute(figure)

    def _create_auto_engine(self) -> LayoutEngine:
        left, bottom, right, top = self._get_available_rect()
        # Constrained layout cannot position a colorbar that occupies a grid cell.
        if any(
            axes.get_label() == "<colorbar>" and axes.get_subplotspec()
            for axes in self._axes_positions
        ):
            return TightLayoutEngine(pad=0.4, h_pad=1, w_pad=1, rect=(left, bottom, right, top))
        return ConstrainedLayoutEngine(rect=(left, bottom, right - left, top - bottom))

    def _get_available_rect(self) -> tuple[float, float, float, float]:
        """Return the (left, bottom, right, top) area that figure legends and texts leave free."""
        margins = {"left": 0.0, "bottom": 0.0, "right": 0.0, "top": 0.0}
        for artist in self._outside_artists:
            bbox = _get_relative_bbox(artist, self._figure)
            required_margins = {
                "left": bbox.x1,
                "bottom": bbox.y1,
                "right": 1 - bbox.x0,
                "top": 1 - bbox.y0,
            }
            side = min(required_margins, key=required_margins.__getitem__)
            margins[side] = max(margins[side], min(required_margins[side], MAX_MARGIN))
        return margins["left"], margins["bottom"], 1 - margins["right"], 1 - margins["top"]


def _list_subplot_params(figure: Figure) -> list[SubplotParams]:
    """Return the margins and spacing of the grid of each axes."""
    cells = [cell for axes in figure.axes if (cell := axes.get_subplotspec())]
    grids = [cell.get_topmost_subplotspec().get_gridspec() for cell in cells]
    return [grid.get_subplot_params(figure) for grid in grids]


def _get_median_font_size(figure: Figure) -> float:
    """Return the median font size of the text in `figure`, in points."""
    texts = [text for text in figure.findobj(Text) if text.get_text()]
    texts += [axes.xaxis.majorTicks[0].label1 for axes in figure.axes if axes.axison]
    return statistics.median(
        [float(text.get_fontsize()) for text in texts] or [mpl.rcParams["font.size"]]
    )


def _get_relative_bbox(artist: Artist, figure: Figure) -> Bbox:
    return artist.get_window_extent().transformed(figure.transFigure.inverted())


def _find_outside_artists(figure: Figure) -> list[Artist]:
    """Return the figure-level legends and texts outside the axes, which layout engines ignore."""
    if not figure.axes:
        return []
    titles = ("", figure.get_suptitle(), figure.get_supxlabel(), figure.get_supylabel())
    texts = [text for text in figure.texts if text.get_text() not in titles]
    grid_bbox = Bbox.union([axes.get_position(original=True) for axes in figure.axes])
    return [
        artist
        for artist in (*figure.legends, *texts)
        if artist.get_visible()
        and not grid_bbox.contains(*_get_relative_bbox(artist, figure).get_points().mean(axis=0))
    ]


def _get_max_marker_size(figure: Figure) -> float:
    """Return the largest marker size in points, using the median for each scatter plot."""
    sizes = [float(MIN_MARKER_SIZE)]
    for artist in artists.iter_artists(figure, Artist):
        if isinstance(artist, Line2D) and artist.get_marker() != "None":
            sizes.append(artist.get_markersize())
        elif isinstance(artist, PathCollection) and len(artist.get_sizes()):
            sizes.append(float(np.median(np.nan_to_num(artist.get_sizes()))) ** 0.5)
    return max(sizes)


def _scale_markers(figure: Figure, factor: float) -> None:
    """Scale all markers by `factor`, so that they do not overlap more on a smaller canvas."""
    for artist in artists.iter_artists(figure, Artist):
        if isinstance(artist, Line2D):
            artist.set_markersize(factor * artist.get_markersize())
            artist.set_markeredgewidth(factor * artist.get_markeredgewidth())
        elif isinstance(artist, PathCollection):
            artist.set_sizes(factor**2 * artist.get_sizes())
            artist.set_linewidth(factor * artist.get_linewidth())  # type: ignore[operator]
