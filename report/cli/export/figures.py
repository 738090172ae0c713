"""Rendering each figure as a PDF and a PNG file, named after its number."""

import re
from string import ascii_lowercase

from report.diagnostics import BuildError, Diagnostic
from report.formatting.captions import PANEL_WIDTH_FRACTION, label_panels
from report.model import tree
from report.model.figures import Drawing
from report.model.settings import DocumentSettings, PageGeometry
from report.model.tree import Captioned, Document
from report.writers.docx.pictures import compute_display_size

from .conversion import ImageConverter, PositionedItem

_PANEL_LABEL_HEIGHT = 16  # points
_MAX_NUMBER_LENGTH = 60  # characters of a figure's number that go into its file name


def render_figure_files(
    document: Document, settings: DocumentSettings, converter: ImageConverter
) -> dict[str, bytes]:
    """Return the content of each file by name, as in figure-A.1.pdf or, for a panel, figure-2a."""
    files: dict[str, bytes] = {}
    figure_by_name: dict[str, Captioned] = {}  # case-folded, since a file system may ignore case

    def add_files(figure: Captioned, letter: str, pdf: bytes, png: bytes) -> None:
        number = re.sub(r"[^\w.]+", "-", figure.number)[:_MAX_NUMBER_LENGTH].strip("-.")
        name = f"figure-{number}{letter}"
        if (other := figure_by_name.setdefault(name.casefold(), figure)) is not figure:
            message = f"{other.label} and {figure.label} would share {name}.pdf. Change a label=."
            raise BuildError(Diagnostic(figure.location, message))
        files[f"{name}.pdf"], files[f"{name}.png"] = pdf, png

    for figure, page in _find_figures(document, settings.geometry):
        panels = [panel for panel in figure.panels if isinstance(panel, tree.Plot | tree.Image)]
        if len(panels) > 1:
            grid_pdf = _render_panel_grid(figure, panels, page, converter)
            add_files(figure, "", grid_pdf, converter.rasterize_pdf(grid_pdf).content)
        for panel, letter in label_panels(figure):
            assert isinstance(panel, tree.Plot | tree.Image)
            add_files(figure, letter, converter.to_pdf(panel), converter.to_png(panel))
    return files


def _find_figures(document: Document, page: PageGeometry) -> list[tuple[Captioned, PageGeometry]]:
    """Return each figure with the geometry of its page, which is `page` or its landscape form."""
    landscape_labels = {
        figure.label
        for block in tree.find_nodes(document, tree.Environment)
        if block.kind == "landscape"
        for figure in tree.find_nodes(block, Captioned)
    }
    return [
        (figure, page.landscape if figure.label in landscape_labels else page)
        for figure in tree.find_nodes(document, Captioned)
        if figure.kind == "figure"
    ]


def _render_panel_grid(
    figure: Captioned,
    panels: list[tree.Plot | tree.Image],
    page: PageGeometry,
    converter: ImageConverter,
) -> bytes:
    """Return a PDF of `panels` arranged in rows, each with its letter below it."""
    column_width = page.text_width / figure.column_count
    max_size = PANEL_WIDTH_FRACTION * column_width, page.max_figure_height
    letters = iter(ascii_lowercase)
    items: list[PositionedItem] = []
    bottom = 0.0
    for start in range(0, len(panels), figure.column_count):
        row = panels[start : start + figure.column_count]
        sizes = [
            compute_display_size(panel, converter.to_bitmap(panel), *max_size) for panel in row
        ]
        bottom += max(height for _, height in sizes)
        left = (figure.column_count - len(row)) * column_width / 2
        for panel, (width, height) in zip(row, sizes, strict=True):
            drawing = Drawing.from_pdf(converter.to_pdf(panel), width, height)
            panel_left = left + (column_width - width) / 2
            label = f"({next(letters)})"
            items.append(PositionedItem(drawing, panel_left, bottom - height, width, height))
            items.append(PositionedItem(label, left, bottom, column_width, _PANEL_LABEL_HEIGHT))
            left += column_width
        bottom += _PANEL_LABEL_HEIGHT
    return converter.compose_pdf(items, figure.label)
