"""Laying out a large figure keeps its labels legible and adds no overlaps."""

import io

import matplotlib as mpl
import numpy as np
import pytest
from matplotlib.figure import Figure as MplFigure

from report.model.figures import MIN_FONT_SIZE
from tests.support.figures import (
    THEME_STYLE_FILE,
    create_grid,
    draw_plot,
    find_overlapping_characters,
    rasterize_page,
)

PANEL_WIDTH = 214  # points


@pytest.fixture(autouse=True)
def theme_rc_params():
    with mpl.rc_context(fname=THEME_STYLE_FILE):
        yield


def test_overlap_check_detects_figure_shrunk_without_new_layout():
    figure = create_grid(2, 2, (12, 8))
    figure.tight_layout()
    figure.set_size_inches(4, 2.7)
    figure.savefig(pdf := io.BytesIO(), format="pdf")
    assert find_overlapping_characters(pdf.getvalue())


@pytest.mark.parametrize("seed", range(2))
def test_large_grid_is_legible_without_overlaps_at_full_and_panel_width(seed):
    rng = np.random.default_rng(seed)
    figure = create_grid(*rng.integers(1, 3, size=2), rng.uniform((10, 6), (18, 10)))
    if seed % 2:
        figure.tight_layout()
    drawing = draw_plot(figure)
    panel = drawing.select_layout(PANEL_WIDTH)
    assert drawing.font_size * 446 / drawing.width > 5.5
    assert panel.font_size * PANEL_WIDTH / panel.width > 4.4
    assert find_overlapping_characters(drawing.pdf) == find_overlapping_characters(panel.pdf) == []


def test_figure_keeps_layout_when_larger_labels_would_overlap():
    figure = MplFigure(figsize=(14, 4))
    axes = figure.add_subplot()
    axes.bar([f"item {number}" for number in range(100, 124)], 1)
    figure.tight_layout()
    drawing = draw_plot(figure)
    assert drawing.width > 13 * 72 and drawing.font_size * 446 / drawing.width > MIN_FONT_SIZE
    assert find_overlapping_characters(drawing.pdf) == []


@pytest.mark.parametrize(
    ("size", "location"), [((5, 3), "lower center"), ((13, 5), "center right")]
)
def test_figure_legend_does_not_overlap_axes(size, location):
    figure = create_grid(1, 2, size)
    for axes in figure.axes:
        axes.set_facecolor("#0f0")
    figure.legend(figure.axes[0].lines, ["measured"], loc=location, frameon=True, facecolor="#f00")
    figure.legends[0].get_frame().set_alpha(1)
    drawing = draw_plot(figure)
    image = rasterize_page(drawing.pdf)
    legend = np.argwhere((image == (255, 0, 0)).all(axis=2))
    axes = np.argwhere((image == (0, 255, 0)).all(axis=2))
    assert (legend.min(axis=0) > axes.max(axis=0)).any()
    assert find_overlapping_characters(drawing.pdf) == []


def test_drawing_is_deterministic():
    first, second = (draw_plot(create_grid(1, 1, (12, 6))) for _ in range(2))
    assert (first.svg, first.pdf) == (second.svg, second.pdf)
