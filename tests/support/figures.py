"""Helpers that draw figures and inspect the resulting PDFs."""

import io
from pathlib import Path

import matplotlib as mpl
import numpy as np
import pikepdf
import pypdfium2
from matplotlib.figure import Figure as MplFigure

from report import Figure
from report.execution import figures
from report.execution.plot_style import PlotStyle
from report.formatting.languages.conventions import load_conventions
from tests.support.harness import CHECKOUT, collapse_whitespace

THEME_STYLE_FILE = CHECKOUT / "report" / "theme" / "figures.mplstyle"
FONT_DIRECTORY = Path(mpl.get_data_path(), "fonts", "ttf")
SHOW_ALL_TEMPLATE = "{% for plot in a.value %}\n{% show plot %}A plot.{% endshow %}\n{% endfor %}"


def draw_plot(plot, language=None):
    """Draw `plot` in the default style, with the conventions of `language` if it is set."""
    style = PlotStyle(locale=load_conventions(language)) if language else PlotStyle()
    return figures.draw_figure(Figure(plot, "A plot"), "plot", style)


def extract_text(drawing):
    with pypdfium2.PdfDocument(drawing.pdf) as pdf:
        return collapse_whitespace(pdf[0].get_textpage().get_text_bounded())


def rasterize_page(pdf, page=0):
    """Return a page of `pdf` as an RGB array, at 2 pixels per point."""
    with pypdfium2.PdfDocument(pdf) as document:
        return np.asarray(document[page].render(scale=2).to_pil().convert("RGB")).astype(int)


def count_pixels(image, color):
    """Count the pixels of `image` that are close to the RGB `color`."""
    return int((np.abs(image - color).max(axis=2) < 40).sum())


def find_overlapping_characters(pdf):
    """Return the pairs of characters in `pdf` whose bounding boxes overlap by more than 30%."""
    pairs = []
    with pypdfium2.PdfDocument(pdf) as document:
        for page in document:
            text_page = page.get_textpage()
            indices = [
                i
                for i in range(text_page.count_chars())
                if text_page.get_text_range(i, 1).isalnum()
            ]
            boxes = np.array([text_page.get_charbox(i) for i in indices]).reshape(-1, 4)
            low, high = boxes[:, :2], boxes[:, 2:]
            overlap_sides = np.minimum(high[:, None], high) - np.maximum(low[:, None], low)
            areas = (high - low).prod(axis=1)
            overlap_areas = overlap_sides.clip(0).prod(axis=2)
            overlap_fractions = overlap_areas / np.minimum(areas[:, None], areas)
            # Skip adjacent characters, which may be kerned.
            pairs.extend(
                "".join(text_page.get_text_range(indices[i], 1) for i in pair)
                for pair in np.argwhere(np.triu(overlap_fractions, 2) > 0.3)
            )
    return pairs


def read_font_names(pdf):
    """Return the names of the fonts in `pdf`, separated by spaces."""
    with pikepdf.open(io.BytesIO(pdf)) as document:
        dictionaries = (item for item in document.objects if isinstance(item, pikepdf.Dictionary))
        return " ".join(str(item.BaseFont) for item in dictionaries if "/BaseFont" in item)


def create_grid(row_count, column_count, figsize):
    figure = MplFigure(figsize=figsize)
    for index, axes in enumerate(figure.subplots(row_count, column_count, squeeze=False).flat):
        axes.plot([0, 10], [-1000, 1000], label="measured", color="#00f")
        axes.set(title=f"Experiment {index}", xlabel="elapsed seconds", ylabel="amplitude")
    return figure
