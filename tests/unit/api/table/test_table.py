"""`Table` formats and localizes its values, and rejects invalid arguments."""

import datetime
import enum
import re
from decimal import ROUND_HALF_UP, Decimal

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from report import Math, Table
from report.diagnostics import ContentError
from report.formatting.json_values import to_json
from tests.support.tables import format_table, to_grid

SALES = pd.DataFrame(
    {
        "shop": ["A", "A", "B"],
        "item": ["tea", "jam", "tea"],
        "sales": [1.5, 20.25, 300.0],
        "day": pd.to_datetime(["2024-01-31", None, "2024-03-01"]),
        "n": pd.array([1, None, 3], "Int64"),
    }
)
MONTHS = SALES.day.dt.to_period("M")
MARCH = datetime.date(2027, 3, 3)


class Size(enum.Enum):
    SMALL = "s"


def make_frame(*values):
    return pd.DataFrame({"x": list(values)})


@pytest.mark.parametrize(
    ("frame", "expected"),
    [
        (SALES, "shop item sales day n | A tea 1.50 2024-01-31 1 | A jam 20.25 – – | B tea 300.00 2024-03-01 3"),
        (SALES.pivot_table("sales", "shop", "item"), "item | shop jam tea | A 20.25 1.5 | B – 300.0"),
        (SALES.groupby("shop").agg({"sales": ["min", "max"]}), "sales | shop min max | A 1.5 20.25 | B 300.0 300.00"),
        (SALES.groupby(["shop", "item"]).sales.sum(), "shop item sales | A jam 20.25 | tea 1.50 | B tea 300.00"),
        (SALES.groupby(MONTHS).n.sum(), "day n | 2024-01 1 | 2024-03 3"),
        (SALES.groupby(pd.cut(SALES.sales, [0, 9, 999])).size(), "sales value | (0, 9] 1 | (9, 999] 2"),
        (SALES.sales * [1 / 7, 1, 1000 / 7], "sales | 0.21 | 20.25 | 42857.14"),
        (pd.Series([0, 0, 0, 1, 1, 2]).value_counts(), "count | 0 3 | 1 2 | 2 1"),
        (SALES[["shop"]].value_counts(), "shop count | A 2 | B 1"),
        (pd.DataFrame([[5, 1], [2, 7]]), "0 1 | 0 5 1 | 1 2 7"),
        (SALES[["n"]].dtypes, "value | n Int64"),
        (make_frame([1 / 3, 2]), "x | 0.3333, 2"),
        (make_frame(Size.SMALL, Decimal("NaN"), True), "x | s | – | True"),
        (make_frame(*pd.to_timedelta([-90, 45], "min")), "x | −1:30:00 | 0:45:00"),
        (make_frame(-0.0, np.inf, 2e-9), "x | 0 | ∞ | 2×10^−9"),
        (SALES[:0], "shop item sales day n"),
        (SALES[[]].set_axis(list("abc")), " | a | b | c"),
    ],
    ids=lambda value: value[:25] if isinstance(value, str) else "",
)  # fmt: skip
def test_pandas_results_have_default_formatting(frame, expected):
    assert format_table(Table(frame)) == expected


@pytest.mark.parametrize(
    ("cell_format", "value", "expected"),
    [
        ("{:.0f} %RH", 45.6, "46 %RH"),
        ("{:.1f} %d/%m", 1, "1.0 %d/%m"),
        ("%.0f %%RH", 45.5, "46 %RH"),
        ("%d days", 2.5, "3 days"),
        ("%.1f kg", 20.25, "20.3 kg"),
        (".2f", 0.125, "0.13"),
        (".2f", -0.001, "0.00"),
        (".1%", -0.0001, "0.0%"),
        ("%.2f", -0.001, "0.00"),
        ("${:.2f}", -0.001, "$0.00"),
        ("${:,.2f}", -1234.5, "−$1,234.50"),
        (lambda x: f"${x:.2f}", -0.001, "$0.00"),
        (lambda x: f"{x:.1e}", -0.001, "−1.0×10^−3"),
        (".2f", Decimal("2.675"), "2.68"),
        ("%d", MARCH, "03"),
        ("%d %b", MARCH, "03 Mar"),
        ("100% by {:%B}", MARCH, "100% by March"),
        ("Q%q %Y", pd.Period("2027-05", "M"), "Q2 2027"),
        ("%F-Q%q", pd.Period("2027Q1", "Q-MAR"), "2027-Q1"),
        ("%H:%M", datetime.time(9, 5), "09:05"),
    ],
)
def test_format_applies_to_table_column_or_axis(cell_format, value, expected):
    assert format_table(Table(make_frame(value, None), cell_format)) == f"x | {expected} | –"
    assert format_table(Table(make_frame(value), {"x": cell_format})) == f"x | {expected}"
    labeled = pd.DataFrame({"n": ["a"]}, pd.Index([value], name="x"))
    assert format_table(Table(labeled, {"x": cell_format})) == f"x n | {expected} a"
    assert format_table(Table(labeled.T, {"x": cell_format})) == f"x | {expected} | n a"


def test_format_skips_other_types_unless_keyed_by_column():
    mixed = SALES[["shop", "sales", "day"]][:1]
    assert format_table(Table(mixed, ".2f")).endswith("A 1.50 2024-01-31")
    assert format_table(Table(mixed[["shop", "sales"]], "{:.2f}".format)).endswith("A 1.50")
    assert format_table(Table(mixed, "%b")).endswith("A 1.5 Jan")
    assert format_table(Table(mixed, {"shop": "Shop {}"})).endswith("Shop A 1.5 2024-01-31")
    assert format_table(Table(mixed.set_index("day"), "%b")).endswith("Jan A 1.5")
    assert format_table(Table(make_frame(1, "n/a"), {"x": ".1f"})) == "x | 1.0 | n/a"


@given(st.decimals(-1000, 1000, places=3), st.sampled_from([".2f", "{:.2f}", "%.2f"]))
def test_every_pattern_syntax_rounds_half_away_from_zero(value, cell_format):
    expected = value.quantize(Decimal("0.01"), ROUND_HALF_UP) + 0
    assert format_table(Table(make_frame(float(value)), cell_format)) == f"x | {expected}".replace(
        "-", "−"
    )


@pytest.mark.parametrize(
    ("frame", "options", "message"),
    [
        (make_frame("1.5"), {"formats": ".2f"}, "is for numbers, but the table has none"),
        (make_frame(1.5), {"formats": "%b %Y"}, "is for dates, but the table has none"),
        (make_frame(1.5), {"formats": "%B %d, %Y"}, "is for dates"),
        (make_frame("1.5"), {"formats": {"x": ".2f"}}, "does not apply to \"x\", which contains the str '1.5'"),
        (make_frame(2024), {"formats": {"x": "%Y"}}, "contains the int"),
        (make_frame(7), {"formats": {"x": "%d %b"}}, "contains the int"),
        (make_frame("2024-01-31"), {"formats": {"x": "%b %Y"}}, "contains the str"),
        (make_frame(MARCH), {"formats": {"x": ".2f"}}, "contains the date"),
        (make_frame(MARCH), {"formats": {"x": "{:.2f}"}}, "contains the date"),
        (make_frame(MARCH), {"formats": {"x": "%Q"}}, "contains the date"),
        (make_frame(pd.Timedelta(hours=1)), {"formats": {"x": "%H:%M"}}, "contains the timedelta"),
        (make_frame(pd.Timedelta(hours=1)), {"formats": {"x": ".1f"}}, "contains the timedelta"),
        (make_frame(1.5), {"formats": "money"}, "invalid format 'money'"),
        (make_frame(1.5), {"formats": "{price}"}, "invalid format '{price}'"),
        (make_frame(1.5), {"formats": [".2f"]}, "or a function, not list"),
        (make_frame(1.5), {"formats": lambda x: None}, "returned None"),
        (make_frame(1.5), {"formats": {"X": ".2f"}}, 'formats: unknown column "X". Did you mean "x"?'),
        (make_frame("1.5"), {"best": "max"}, "no numbers to compare in the table"),
        (make_frame(np.nan), {"best": "min", "per": "row"}, "no numbers to compare"),
        (SALES, {"best": {"sales": "max", "shop": "min"}}, 'no numbers to compare in "shop"'),
        (SALES, {"best": "most"}, 'best must be "min" or "max"'),
        (SALES, {"per": "cell"}, "per must be"),
        (SALES, {"notes": 3}, "notes must be a string"),
        (np.eye(2), {}, "not numpy.ndarray. Wrap it"),
        (SALES.groupby("shop"), {}, "DataFrameGroupBy."),
        (pd.DataFrame(np.zeros((1001, 1000))), {}, "at most 1,000,000 cells"),
    ],
)  # fmt: skip
def test_invalid_arguments_are_rejected(frame, options, message):
    with pytest.raises((ValueError, TypeError), match=re.escape(message)):
        Table(frame, **options)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"best": "max"}, ["4"]),
        ({"best": "min", "per": "row"}, ["1", "2"]),
        ({"best": "max", "per": "column"}, ["3", "4"]),
        ({"best": {"b": "min"}}, ["2"]),
    ],
)
def test_best_cells_are_highlighted(options, expected):
    grid = to_grid(Table(pd.DataFrame({"a": [1, 4], "b": [3, 2]}), **options))
    assert [cell.text for row in grid.body for cell in row.cells if cell.is_best] == expected


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        (Table(make_frame(1234.5), ",.2f"), "x | 1.234,50"),
        (Table(make_frame(0.125), ".1%"), "x | 12,5\xa0%"),
        (Table(make_frame(2027, "v1.5", "1,234", "March")), "x | 2027 | v1.5 | 1,234 | March"),
        (Table(make_frame(MARCH), "%a, %-d %B"), "x | Mi., 3 März"),
        (Table(make_frame(MARCH), lambda day: day.strftime("%d.%m. (%B)")), "x | 03.03. (März)"),
        (Table(pd.DataFrame({0.5: [1]}, [2.25])), "0,5 | 2,25 1"),
        (Table(SALES.pivot_table("n", "shop", MONTHS, "sum"), {"day": "%B"}), "day | shop Januar März | A 1 – | B – 3"),
        (Table(SALES.groupby(pd.cut(SALES.sales, [0.5, 999.5])).size()), "sales value | (0,5; 999,5] 3"),
        (Table(make_frame([0.5, 2.5], pd.Timedelta(days=2))), "x | 0,5; 2,5 | 2 Tage, 0:00:00"),
        (Table(make_frame(0.0005), lambda p: "< 0.001"), "x | < 0,001"),
        (Table(make_frame(1234.5), lambda x: f"{x:,.2f} €"), "x | 1.234,50 €"),
        (Table(make_frame(1234.5), lambda x: "1.234,50 €"), "x | 1.234,50 €"),
        (Table(make_frame(1234, 5), lambda x: f"{x:,}".replace(",", ".")), "x | 1.234 | 5"),
        (Table(make_frame(1.234), lambda x: f"{x:.3f}"), "x | 1,234"),
        (Table(make_frame(1234.5).style.format(precision=1, thousands=",")), "x | 1.234,5"),
        (Table(make_frame(1234.5).style.format(precision=1, thousands=".", decimal=",")), "x | 1.234,5"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)  # fmt: skip
def test_numbers_and_dates_are_localized_but_text_is_not(table, expected):
    assert format_table(table, "de") == expected


@pytest.mark.parametrize(
    ("texts", "language", "integer_parts"),
    [
        (["1.23***", "(0.45)", "[-0.1, 0.3]", "1,204", ".5", "<0.001"], "en", ["1", "(0", "[-0", "1,204", "", "<0"]),
        (["1,23***", "1.204", "[0,1; 0,3]"], "de", ["1", "1.204", "[0"]),
        (["1.234***", "(0.045)"], "de", ["1", "(0"]),
        (["12.5 ± 0.3", "1.2** (0.4)", "Yes"], "en", ["12", "1", None]),
        (["01234", "99501"], "en", [None, None]),
        (["1.2.3", "2024-01", "4.5"], "en", [None, None, None]),
    ],
)  # fmt: skip
def test_text_estimates_are_decimal_aligned_but_codes_are_not(texts, language, integer_parts):
    cells = [row.cells[0] for row in to_grid(Table(make_frame(*texts)), language).body]
    assert [
        None if cell.decimal_index is None else cell.text[: cell.decimal_index] for cell in cells
    ] == integer_parts


def test_formats_do_not_change_cell_values():
    table = Table(SALES.set_index("day")[["sales"]][::2], {"day": "%b", "sales": ".0f"}, notes="x")
    assert table.cell("2024-01-31", "sales") == table.cell(SALES.day[0], "sales") == 1.5
    assert to_json(table) == {
        "index": ["2024-01-31T00:00:00", "2024-03-01T00:00:00"],
        "columns": ["sales"],
        "data": [[1.5], [300.0]],
    }


def test_column_with_duplicate_labels_keeps_all_values():
    table = Table(SALES.set_index("shop"))
    sales = table.column("sales")
    assert (sum(sales), len(sales), sales["B"]) == (321.75, 3, 300)
    with pytest.raises(ContentError, match='"A" is ambiguous: 2 cells'):
        sales["A"]
    with pytest.raises(ContentError, match='has 2 rows called "A"'):
        table.cell("A", "sales")


def test_cell_lookup_does_not_scan_labels():
    class CountingInt(int):
        comparisons = 0
        __hash__ = int.__hash__

        def __eq__(self, other):
            CountingInt.comparisons += 1
            return int(self) == other

    table = Table(make_frame(*range(2000)))
    assert sum(table.cell(CountingInt(row), "x") for row in range(2000)) == sum(range(2000))
    assert CountingInt.comparisons <= 2000


def test_table_renders_as_html_in_notebook():
    frame = pd.DataFrame({"<i>": [0.125, 2.0], Math("R^2"): [1, 0]}, ["a", "b"])
    html = Table(frame, ".2f", best="max", notes="a < b")._repr_html_()
    assert "<th>&lt;i&gt;</th><th>$R^2$</th>" in html and "a &lt; b" in html
    assert "<th>a</th><td>0.13</td>" in html and "<b>2.00</b>" in html
    assert "… and 150 more" in Table(make_frame(*range(250)))._repr_html_()
