"""Draw matplotlib figures, including those that seaborn and plotnine create."""

import dataclasses
import io
import logging
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib as mpl
from matplotlib import mathtext
from matplotlib.artist import Artist
from matplotlib.axis import Axis
from matplotlib.backend_bases import get_registered_canvas_class
from matplotlib.collections import Collection
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.quiver import QuiverKey
from matplotlib.transforms import Bbox

from report.api.figure import Figure as ReportFigure
from report.execution.plot_style import PlotStyle
from report.model.figures import Drawing

from . import artists, backend, declarative_plots, fonts, rc_params, ticks
from .escaping import escape_prices
from .layout import FigureLayout

MAX_VECTOR_ELEMENTS = 2000  # an artist with more is rasterized; axes and text stay vector
RASTER_DPI = 250
PADDING = 0.02  # inches
TARGET_FONT_SIZES = (6.5, 5.4, 4.5, 3.7, 3.2)  # points on the page, for a large figure's labels
MAX_PANEL_AXES = 6  # a figure with more is rarely a panel, and is slow to redraw
PANEL_WIDTH_FRACTION = 0.48  # fraction of the text width, for one of two figures side by side
MIN_PANEL_FONT_SIZE = 4  # points; below this, a second, narrow layout is drawn

_DETERMINISTIC_RC_PARAMS: dict[Any, Any] = {
    "svg.hashsalt": "report",
    "svg.fonttype": "path",
    "pdf.fonttype": 3,
    "figure.constrained_layout.use": False,
    "figure.autolayout": False,
}
_EMPTY_METADATA = {
    "svg": dict.fromkeys(("Date", "Creator", "Format", "Type")),
    "pdf": dict.fromkeys(("CreationDate", "Creator", "Producer")),
}


def preload_matplotlib(draw_sample: bool) -> None:
    """Load the SVG and PDF backends and the mathtext parser. `draw_sample` also loads fonts."""
    for file_format in _EMPTY_METADATA:
        get_registered_canvas_class(file_format)
    mathtext.MathTextParser("path").parse("$x$")
    if draw_sample:
        axes = Figure().add_subplot(title="a", xlabel="a", ylabel="a")
        axes.plot([0, 1], label="a")
        axes.legend(title="a")
        draw_figure(ReportFigure(axes, "A line"), "", PlotStyle())


def draw_figure(figure: ReportFigure, name: str, style: PlotStyle) -> Drawing:
    """Lay out and export `figure`. A wide figure also gets a narrow layout, for use as a panel."""
    mpl_figure = declarative_plots.to_matplotlib_figure(figure, style)
    if mpl_figure.get_children() == [mpl_figure.patch]:
        raise ValueError(
            "it is empty. Call plt.gcf() before plt.show(), plt.close() or plt.clf(), not after."
        )
    with (
        mpl.rc_context(figure.settings | _DETERMINISTIC_RC_PARAMS),
        _collect_missing_glyphs() as missing,
    ):
        mpl.rcParams.update(rc_params.get_sans_serif_params(style))
        backend.FigureCanvas(mpl_figure)  # the constructor attaches the canvas to the figure
        _prepare_artists(mpl_figure, style)
        layout = FigureLayout(mpl_figure)
        layout.enlarge_labels(style.text_width, style.max_height, TARGET_FONT_SIZES)

        def export_drawing() -> Drawing:
            _anchor_legends(mpl_figure)
            bbox = _compute_bbox(mpl_figure)
            svg = _export_figure(mpl_figure, "svg", bbox)
            pdf = _export_figure(mpl_figure, "pdf", bbox)
            width, height = (round(72 * float(side), 2) for side in bbox.size)
            missing_characters = "".join(sorted(missing))
            return Drawing(
                name, figure.alt, width, height, layout.font_size, svg, pdf, missing_characters
            )

        drawing = export_drawing()
        if missing and (families := fonts.register_fallback_fonts(missing)):
            for text in artists.list_texts(mpl_figure):
                text.set_fontfamily([*text.get_fontfamily(), *families])
            missing.clear()
            drawing = export_drawing()
        panel_width = PANEL_WIDTH_FRACTION * style.text_width
        if (
            drawing.font_size * panel_width / drawing.width < MIN_PANEL_FONT_SIZE
            and len(mpl_figure.axes) <= MAX_PANEL_AXES
            and layout.enlarge_labels(panel_width, style.max_height, TARGET_FONT_SIZES[1:])
        ):
            return dataclasses.replace(drawing, narrow_layout=export_drawing())
        return drawing


def _prepare_artists(mpl_figure: Figure, style: PlotStyle) -> None:
    """Localize tick labels, escape prices, and fix artists that PDF viewers render badly."""
    for text in artists.list_texts(mpl_figure):
        if text.get_parse_math() and not text.get_usetex():
            text.set_text(escape_prices(text.get_text()))
    ticks.localize_ticks(mpl_figure, style.locale)
    for artist in artists.iter_artists(mpl_figure, Artist):
        if _count_elements(artist) > MAX_VECTOR_ELEMENTS:
            artist.set_rasterized(True)
        if isinstance(artist, Patch | Collection) and artist.get_hatch():
            _make_hatches_visible(artist)


def _count_elements(artist: Artist) -> int:
    if isinstance(artist, Line2D) and artist.get_marker() not in ("None", "none", "", " ", None):
        return len(artist.get_xydata())  # type: ignore[arg-type]
    if isinstance(artist, Collection):
        values = artist.get_array()  # a QuadMesh builds its paths lazily
        count = len(artist.get_paths()) if values is None else values.size
        return max(count, len(artist.get_offsets()))  # type: ignore[arg-type]
    return 0


def _make_hatches_visible(artist: Any) -> None:
    """Give a transparent edge the hatch color and zero width, so that PDFium shows the hatches.

    PDFium draws hatches with the alpha of the edge color. A zero-width edge stays invisible.
    """
    if not to_rgba_array(artist.get_edgecolor())[:, 3].any():
        color = artist.get_hatchcolor()
        artist.set(hatchcolor=color, edgecolor=color, linewidth=0)


def _anchor_legends(mpl_figure: Figure) -> None:
    """Anchor figure-level legends in figure coordinates, so that cropping does not move them."""
    for legend in mpl_figure.legends:
        anchor = legend.get_bbox_to_anchor().transformed(mpl_figure.transFigure.inverted())
        legend.set_bbox_to_anchor(anchor, mpl_figure.transFigure)


def _compute_bbox(mpl_figure: Figure) -> Bbox:
    """Return the padded bounding box of all visible artists, in inches."""
    # `get_tightbbox` omits these labels, and they are positioned only during a draw.
    omitted: list[Artist] = [key.text for key in artists.iter_artists(mpl_figure, QuiverKey)]
    omitted += [
        axis.label for axis in artists.iter_artists(mpl_figure, Axis) if axis.axes.name == "3d"
    ]
    if omitted:
        mpl_figure.draw_without_rendering()
    omitted += [
        legend for legend in artists.iter_artists(mpl_figure, Legend) if not legend.get_in_layout()
    ]
    to_inches = mpl_figure.dpi_scale_trans.inverted()
    bboxes = [artist.get_window_extent() for artist in omitted if artist.get_visible()]
    bboxes = [bbox.transformed(to_inches) for bbox in bboxes if bbox.width > 0]
    return Bbox.union([mpl_figure.get_tightbbox(), *bboxes]).padded(PADDING)


def _export_figure(mpl_figure: Figure, file_format: str, bbox: Bbox) -> bytes:
    buffer = io.BytesIO()
    mpl_figure.savefig(
        buffer,
        format=file_format,
        dpi=RASTER_DPI,
        bbox_inches=bbox,
        metadata=_EMPTY_METADATA[file_format],
    )
    return buffer.getvalue()


@contextmanager
def _collect_missing_glyphs() -> Iterator[set[str]]:
    """Yield a set that collects the characters that matplotlib warns are missing from a font.

    Raise ValueError for a glyph missing from mathtext, which has no font fallback.
    """
    missing: set[str] = set()
    original_showwarning = warnings.showwarning

    def handle_warning(message: Warning | str, *details: Any) -> None:
        if match := re.match(r"Glyph (\d+) ", str(message)):
            missing.add(chr(int(match[1])))
        else:
            original_showwarning(message, *details)

    def reject_missing_math_glyph(record: logging.LogRecord) -> bool:
        if match := re.search(r"\[U\+(\w+)\], substituting with a dummy", record.getMessage()):
            raise ValueError(
                "a label with a formula is rendered in a single font, which has no glyph for "
                f'"{chr(int(match[1], 16))}". Put the formula on a separate line, or use a font '
                "that has the glyph."
            )
        return True

    mathtext_logger = logging.getLogger("matplotlib.mathtext")
    mathtext_logger.addFilter(reject_missing_math_glyph)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = handle_warning  # type: ignore[assignment]
            warnings.filterwarnings("always", "Glyph .* missing")
            # If a layout engine fails, the axes stay in position, and overlaps are checked anyway.
            warnings.filterwarnings("ignore", "(?i).*(tight|constrained).layout|.* no gridspecs")
            yield missing
    finally:
        mathtext_logger.removeFilter(reject_missing_math_glyph)
