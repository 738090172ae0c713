"""`Table` accepts polars, Arrow, pandas Styler and statsmodels objects."""

import datetime
import re

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import statsmodels.api as sm

from report import Table
from report.model.tables import Bar, Border, CellStyle
from tests.support.tables import format_table, to_grid

SALES = pd.DataFrame(
    {"sales": [1200.5, -310.0, np.nan], "code": ["<b>a</b>", "x&amp;y", "</td>"]},
    pd.Index(["north", "south", "west"], name="region"),
)


@pytest.mark.parametrize(
    ("frame", "expected"),
    [
        (pl.Series([1, None]), "value | 1 | –"),
        (pl.DataFrame({"d": [datetime.date(2027, 3, 3)], "l": [[1, 2]]}), "d l | 2027-03-03 1, 2"),
        (pl.DataFrame({"t": [datetime.timedelta(minutes=-90)]}), "t | −1:30:00"),
        (pa.Table.from_pandas(SALES[["sales"]][:1]), "region sales | north 1200.5"),
        (pa.record_batch({"n": [2**60 + 1, None]}), f"n | {2**60 + 1} | –"),
        (pa.chunked_array([["a"], ["b"]]), "value | a | b"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_polars_and_arrow_frames_are_formatted(frame, expected):
    assert format_table(Table(frame)) == expected


def test_oversized_lazy_frame_is_rejected():
    oversized = pl.LazyFrame({"a": range(100_000)}).join(
        pl.LazyFrame({"b": range(20)}), how="cross"
    )
    with pytest.raises(ValueError, match="at most 1,000,000 cells"):
        Table(oversized)


def make_styler():
    return SALES.style.format(precision=1)


MULTI_LEVEL = pd.DataFrame(
    [[1, 2, 3], [4, 5, 6]],
    pd.MultiIndex.from_tuples([("a", "x"), ("a", "y")], names=["i", "j"]),
    pd.MultiIndex.from_tuples([("p", "min"), ("p", "max"), ("q", "min")]),
)


@pytest.mark.parametrize(
    ("styler", "expected"),
    [
        (make_styler(), "region sales code | north 1200.5 <b>a</b> | south −310.0 x&amp;y | west – </td>"),
        (SALES[["code"]].style.format(escape="html").hide(), "code | <b>a</b> | x&amp;y | </td>"),
        (SALES[["sales"]].style.format("${:,.0f}", na_rep="&mdash;").hide(), "sales | $1,200 | −$310 | —"),
        (SALES[["sales"]][2:].style.format(na_rep="None sold").hide(), "sales | None sold"),
        (SALES[["sales"]][2:].style.format("{:.1%}").hide(), "sales | –"),
        (make_styler().hide(["north", "west"]).hide(["code"], axis=1), "region sales | south −310.0"),
        (make_styler().hide(["code"], axis=1).hide(axis=1).hide(names=True), "north 1200.5 | south −310.0 | west –"),
        (pd.DataFrame({"x": [1, 2]}).style, "x | 1 | 2"),
        (pd.DataFrame({"x": [1, 2]}).style.relabel_index(["one", "two"]), "x | one 1 | two 2"),
        (pd.DataFrame({"x": [-0.001]}).style.format("{:.2f}"), "x | 0.00"),
        (pd.DataFrame({"x": pd.to_datetime(["2027-03-03"])}).style, "x | 2027-03-03"),
        (pd.DataFrame({"x": ["https://a.org"]}).style.format(hyperlinks="html"), "x | https://a.org"),
        (MULTI_LEVEL.style, "p q | i j min max min | a x 1 2 3 | y 4 5 6"),
        (MULTI_LEVEL.style.hide([("p", "min")], axis=1).hide(level=0), "p q | j max min | x 2 3 | y 5 6"),
        (MULTI_LEVEL.style.hide(level=0, axis=1).format_index(str.upper, axis=1), "i j MIN MAX MIN | a x 1 2 3 | y 4 5 6"),
        (SALES[["sales"]][:1].style.format("{:.0f}").concat(SALES[["sales"]].agg(["sum"]).style.format("{:.2f}")), "region sales | north 1200 | sum 890.50"),
        (SALES[:0].style, "region sales code"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)  # fmt: skip
def test_styler_text_matches_notebook_output(styler, expected):
    assert format_table(Table(styler)) == expected


def test_styler_is_neither_truncated_nor_mutated():
    styler = pd.DataFrame({"x": range(30)}).style.set_uuid("same").highlight_max()
    before = styler.to_html()
    with pd.option_context("styler.render.max_rows", 5):
        assert format_table(Table(styler, {"x": ".1f"})).endswith("| 28.0 | 29.0")
    assert styler.to_html() == before


def get_cell_style(css):
    styler = pd.DataFrame({"x": [1]}).style.map(lambda _: css)
    return to_grid(Table(styler)).body[0].cells[0].style


@pytest.mark.parametrize(
    ("css", "expected"),
    [
        ("color: RED !important; font-weight: 700", CellStyle(color="#ff0000", bold=True)),
        ("background: rgba(0, 0, 255, 0.2)", CellStyle(background="#ccccff")),
        ("color: hsl(120, 100%, 50%); opacity: 20%", CellStyle(color="#ccffcc")),
        ("font-style: italic; text-decoration: underline", CellStyle(italic=True, underline=True)),
        ("font-size: 150%; text-align: center", CellStyle(size=1.5, align="center")),
        (
            "border-top: 2px dashed blue",
            CellStyle(borders=(Border("top", 1.5, "dashed", "#0000ff"),)),
        ),
        ("color: None; width: 10em; padding: 1px", None),
    ],
)
def test_styler_css_is_converted_to_cell_style(css, expected):
    assert get_cell_style(css) == expected


def test_bars_gradients_and_table_styles_are_applied():
    styler = pd.DataFrame({"x": [-1, 3], "y": [0, 1]}).style
    styler.bar(subset="x", color=["red", "lime"], height=50).background_gradient("gray", subset="y")
    styler.set_table_styles(
        [
            {"selector": "thead th", "props": "color: navy"},
            {"selector": "tr:nth-child(even)", "props": "font-weight: bold"},
            {"selector": "td:hover", "props": "font-family: Comic"},
        ]
    )
    grid = to_grid(Table(styler))
    assert [cell.style for cell in grid.header[0].cells] == [CellStyle(color="#000080")] * 2
    assert [[cell.style for cell in row.cells] for row in grid.body] == [
        [CellStyle(bar=Bar(0, 0.25, "#ff0000")), CellStyle("#f1f1f1", "#000000")],
        [
            CellStyle(bold=True, bar=Bar(0.25, 1, "#00ff00")),
            CellStyle("#000000", "#ffffff", bold=True),
        ],
    ]


@pytest.mark.parametrize(
    ("css", "expected"),
    [
        ("background: url(logo.png)", "background: url(logo.png)"),
        ("background-image: linear-gradient(red, blue)", "background-image: linear-gradient"),
        ("font-family: Courier", "font-family: Courier"),
        ("display: none", "display: none"),
        ("color: redd", "color: redd"),
        ("color: red } body { color: blue", "red } body"),
        ("color: red</style><b>", "color: red</style>"),
        ("font-size: 900px", "font-size: 900px"),
    ],
)
def test_unsupported_css_is_named_in_error(css, expected):
    with pytest.raises(ValueError, match=re.escape(expected)):
        get_cell_style(css)


def test_tooltips_and_generated_content_are_named_in_error():
    with pytest.raises(ValueError, match="tooltips"):
        Table(make_styler().set_tooltips(SALES.astype(str)))
    with pytest.raises(ValueError, match="transform"):
        Table(make_styler().set_table_attributes('class="a" style="transform: scale(2);"'))
    with pytest.raises(ValueError, match="td::after"):
        Table(make_styler().set_table_styles([{"selector": "td::after", "props": "content: '%'"}]))


def test_multi_outcome_summary_has_one_table_per_outcome():
    x = sm.add_constant(pd.DataFrame({"x": [0.0, 1, 2, 3] * 6}))
    fit = sm.MNLogit(pd.Series([0, 1, 2] * 7 + [2, 2, 1], name="k"), x).fit(disp=0)
    table = Table(fit.summary())
    assert table.cell(("k=2", "x"), "coef") == pytest.approx(fit.params.loc["x", 1], abs=1e-4)
    assert "| k=1 coef std err" in format_table(table) and "| k=2 coef std err" in format_table(
        table
    )
    assert "P>|z| [0,025 0,975]" in format_table(table, "de")
    with pytest.raises(TypeError, match=r"MultinomialResultsWrapper. Pass its summary\(\)"):
        Table(fit)
    with pytest.raises(ValueError, match="takes no formats"):
        Table(fit.summary(), ".2f")


def test_simple_table_uses_its_own_formats():
    simple_table = sm.iolib.SimpleTable(
        [[1.234, 2]], ["a", "b"], ["row"], "Title", data_fmts=["%.1f", "%d"]
    )
    assert (
        format_table(Table(simple_table)) == "a b | row 1.2 2"
        and to_grid(Table(simple_table)).title == "Title"
    )
