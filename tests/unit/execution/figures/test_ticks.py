"""Tick labels are localized to the document's language."""

import matplotlib as mpl
import pandas as pd
import pytest
from matplotlib import dates, ticker
from matplotlib.figure import Figure as MplFigure

from tests.support.figures import THEME_STYLE_FILE, draw_plot, extract_text


@pytest.fixture(autouse=True)
def theme_rc_params():
    with mpl.rc_context(fname=THEME_STYLE_FILE):
        yield


def render_tick_labels(language, formatter, limits):
    axes = MplFigure(figsize=(6, 2)).add_subplot(xlim=limits, yticks=[])
    if formatter:
        axes.xaxis.set_major_formatter(formatter)
    return extract_text(draw_plot(axes, language))


@pytest.mark.parametrize(
    ("language", "formatter", "limits", "expected"),
    [
        (None, None, (0, 1), "0.0 0.2 0.4"),
        ("de", None, (0, 1), "0,0 0,2 0,4"),
        ("de", None, (2000, 2010), "2000 2002"),
        ("de", None, (1500.00001, 1500.00002), "+1,5e3"),
        ("de", "{x:,.1f}", (0, 5000), "1.000,0 2.000,0"),
        ("de-CH", "{x:,.1f}", (0, 5000), "1’000.0"),
        ("it", ticker.PercentFormatter(1, 1), (0, 0.01), "0,2% 0,4%"),
        ("de", lambda x, _: f"{x / 1e6:.1f}M", (0, 1e6), "0,2M"),
        ("de", lambda x, _: f"{x:,.0f}", (0, 5000), "1.000 2.000"),
        ("de", lambda x, _: f"{x:,.0f}".replace(",", "."), (0, 5000), "1.000 2.000"),
        ("de", lambda x, _: f"Python 3.{x:.0f}", (10, 15), "Python 3.10"),
    ],
)
def test_separators_are_localized_only_in_numeric_tick_labels(
    language, formatter, limits, expected
):
    actual = render_tick_labels(language, formatter, limits)
    assert expected.replace("’", "'") in actual.replace("’", "'")


def test_colorbar_and_shared_axes_are_localized_once():
    figure = MplFigure(figsize=(6, 3))
    upper, lower = figure.subplots(2, sharex=True)
    lower.xaxis.set_major_formatter("{x:,.0f}")
    figure.colorbar(upper.scatter([0, 5000], [0, 0], c=[7, 8]), ticks=[7.5])
    text = extract_text(draw_plot(figure, "de"))
    assert "7,5" in text and "2.000" in text


def test_date_tick_labels_are_localized_and_rotated_if_they_overlap():
    year = pd.to_datetime(["2024-01-01", "2024-12-20"])
    assert "mayo" in render_tick_labels("es", dates.DateFormatter("%B"), year)
    assert "lun" in render_tick_labels("fr", dates.DateFormatter("%a"), year)
    axes = MplFigure(figsize=(3.4, 2)).add_subplot()
    pd.Series(1, pd.date_range(*year)).plot(ax=axes)
    drawing = draw_plot(axes, "fr")
    assert "févr" in extract_text(drawing) and "Feb" not in extract_text(drawing)
    assert {label.get_rotation() for label in axes.get_xticklabels()} == {45}
