"""Drawing a matplotlib figure preserves its axes, rcParams, hatches and label text."""

import matplotlib as mpl
import pytest
from matplotlib.figure import Figure as MplFigure

from report import Figure
from report.execution import figures
from report.execution.plot_style import PlotStyle
from tests.support.figures import (
    THEME_STYLE_FILE,
    count_pixels,
    draw_plot,
    extract_text,
    rasterize_page,
    read_font_names,
)


@pytest.fixture(autouse=True)
def theme_rc_params():
    with mpl.rc_context(fname=THEME_STYLE_FILE):
        yield


def test_long_labels_do_not_shrink_axes():
    figure = MplFigure(figsize=(4, 2))
    axes = figure.add_subplot()
    axes.barh(["a very long answer to one of the questions in the survey, in full"], 1)
    draw_plot(figure)
    assert axes.get_position().width > 0.7


def test_zero_spacing_between_axes_is_preserved():
    figure = MplFigure(figsize=(12, 6))
    upper, lower = figure.subplots(2, sharex=True, gridspec_kw={"hspace": 0})
    draw_plot(figure)
    assert upper.get_position().y0 == pytest.approx(lower.get_position().y1)


def test_figure_is_drawn_with_rc_params_captured_when_wrapped():
    with mpl.rc_context({"axes.unicode_minus": False, "mathtext.fontset": "cm"}):
        wrapped = Figure(MplFigure().add_subplot(xlim=(-4, 4), title="$x$"), "Axes")
    drawing = figures.draw_figure(wrapped, "plot", PlotStyle())
    assert "-4" in extract_text(drawing) and "cmmi" in read_font_names(drawing.pdf).lower()


def test_hatches_without_edge_color_are_visible_in_pdfium():
    for add_artist in (
        lambda axes: axes.bar(0, 1, color="#f00", hatch="//"),
        lambda axes: axes.fill_between([0, 1], 1, facecolor="#f00", edgecolor="none", hatch="xx"),
        lambda axes: axes.contourf([[0, 1], [0, 1]], [0, 1], colors="#f00", hatches=["//"]),
    ):
        axes = MplFigure().add_subplot()
        axes.set_axis_off()
        add_artist(axes)
        image = rasterize_page(draw_plot(axes).pdf)
        assert 0.05 < count_pixels(image, (0, 0, 0)) / count_pixels(image, (255, 0, 0)) < 1


def test_prices_stay_text_and_formulas_render_in_every_label_type():
    axes = MplFigure().add_subplot()
    axes.bar(["$1 to $2"], 1, label="$3 or $4")
    axes.set_title(r"$5 for each 10$^\circ$C")
    axes.yaxis.set_major_formatter("US${x:.1f}/HK$")
    axes.table([["$7 (5%) and $8"]], loc="center")
    axes.legend()
    text = extract_text(draw_plot(axes))
    for label in ("$1 to $2", "$3 or $4", "$5 for each 10", "US$0.4/HK$", "$7 (5%) and $8"):
        assert label in text
    assert "circ" not in text and "\\" not in text


def test_glyph_missing_from_mathtext_font_is_rejected():
    axes = MplFigure().add_subplot(title="\U00011f04 $x^2$")
    with pytest.raises(ValueError, match="\U00011f04"):
        draw_plot(axes)
