"""The adapter for a pandas Styler.

The Styler is rendered with a custom template that passes its cells to a callback before they become
HTML. Its text is therefore never parsed as markup, and its CSS never reaches the document.
"""

import html
import re
from dataclasses import dataclass, replace
from typing import Any

import jinja2
import pandas as pd
from markupsafe import escape
from pandas.io.formats.style import Styler

from report.api.math import Math

from .entries import make_custom_entries, make_default_entry
from .frames import (
    Frame,
    check_size,
    describe_exceeded_limit,
    is_missing,
    is_number,
    to_formattable_values,
)
from .pandas_frames import from_pandas
from .sheets import AdaptedTable, Entry, Sheet
from .styler_rules import Element, compute_cell_styles

_NO_TRUNCATION_OPTIONS = {
    "styler.render.max_elements": 2**62,
    "styler.render.max_rows": None,
    "styler.render.max_columns": None,
}
_BLANK = "&nbsp;"  # the value of an unnamed header
_STYLE_ATTRIBUTE = re.compile(r"""\bstyle\s*=\s*(["'])(.*?)\1""", re.DOTALL)
_HYPERLINK = re.compile(r'<a href="([^"]*)" target="_blank">\1</a>')  # from hyperlinks="html"


class _Exporter(Styler):
    template_html = jinja2.Template(
        "{{ receive(head, body, cellstyle + cellstyle_index + cellstyle_columns, table_styles) }}"
    )


@dataclass(frozen=True)
class _Export:
    """The context that pandas passes to a Styler's template."""

    header: list[list[Element]]
    body: list[list[Element]]
    cell_rules: list[dict[str, Any]]
    table_rules: list[dict[str, Any]]


def from_styler(styler: Any, index: bool | None) -> AdaptedTable:
    """Return the visible rows and columns of `styler`, with their text and styles."""
    frame = _get_visible_frame(styler)
    export = _export_styler(styler)
    table_rules = [*export.table_rules, *_parse_table_attributes(styler.table_attributes)]
    styles = compute_cell_styles(export.header, export.body, export.cell_rules, table_rules)
    index_depth, column_count = len(frame.index_names), len(styler.data.columns)

    def make_styled_entries(elements: list[Element]) -> list[Entry]:
        pairs = zip(_make_entries(elements), elements, strict=True)
        return [entry._replace(style=styles.get(id(element))) for entry, element in pairs]

    hidden_columns = set(styler.hidden_columns)
    positions = [
        index_depth + column for column in range(column_count) if column not in hidden_columns
    ]
    columns = [[row[position] for row in export.body] for position in positions]
    if styler.concatenated:
        frame = _add_concatenated_rows(frame, export.body, columns)

    levels = [level for level in range(index_depth) if not styler.hide_index_[level]]
    labels = [make_styled_entries([row[level] for row in export.body]) for level in levels]
    if index is None:
        default_labels = [str(row) for row in range(frame.row_count)]
        index = frame.has_meaningful_index or any(
            [entry.text for entry in level] != default_labels for level in labels
        )
    if not index:
        levels, labels = [], []

    # A header row ends with its level name and then its labels. A row of index names may follow.
    header_rows = export.header[: styler.hide_columns_.count(False)] if column_count else []
    if len(export.header) > len(header_rows):
        label_names = [make_styled_entries([export.header[-1][level]])[0] for level in levels]
    else:
        corner_style = styles.get(id(header_rows[-1][0])) if header_rows else None
        label_names = [Entry("", style=corner_style)] * len(levels)
    sheet = Sheet(
        list(map(make_styled_entries, columns)),
        labels,
        [
            make_styled_entries([header for header in row[-column_count:] if header["is_visible"]])
            for row in header_rows
        ],
        label_names,
        [make_styled_entries([row[-column_count - 1]])[0] for row in header_rows],
        title=_get_caption(styler.caption),
    )
    return AdaptedTable(frame, [sheet])


def _get_visible_frame(styler: Any) -> Frame:
    data = styler.data
    check_size(*data.shape)
    rows = sorted(set(range(data.shape[0])) - set(styler.hidden_rows))
    columns = sorted(set(range(data.shape[1])) - set(styler.hidden_columns))
    if violation := describe_exceeded_limit(len(rows), len(columns)):
        raise ValueError(f"this Styler {violation}")
    return from_pandas(data.iloc[rows, columns])


def _add_concatenated_rows(
    frame: Frame, body: list[list[Element]], columns: list[list[Element]]
) -> Frame:
    """Return `frame` with the rows that `Styler.concat` added."""
    depth = len(frame.index_names)
    paths = [tuple(label["value"] for label in row[:depth]) for row in body]
    index = to_formattable_values(path if depth > 1 else path[0] for path in paths)
    cells = [to_formattable_values(cell["value"] for cell in column) for column in columns]
    return replace(frame, index=index, cells=cells)


def _export_styler(styler: Any) -> _Export:
    if styler.tooltips is not None:
        raise ValueError("Table does not support Styler tooltips. Pass their text as notes=.")
    exporter: Any = _Exporter(styler.data)
    vars(exporter).update(vars(styler))
    exports = []
    with pd.option_context(_NO_TRUNCATION_OPTIONS):
        exporter.to_html(
            sparse_index=False,
            sparse_columns=False,
            receive=lambda *parts: exports.append(_Export(*parts)),
        )
    return exports[0]


def _parse_table_attributes(attributes: str | None) -> list[dict[str, Any]]:
    """Convert the `style` in the table's HTML `attributes` to a rule for the whole table."""
    style = _STYLE_ATTRIBUTE.search(attributes or "")
    declarations = (
        (declaration.partition(":") for declaration in style[2].split(";")) if style else ()
    )
    return [{"selector": "", "props": [(name, value) for name, _, value in declarations if value]}]


def _make_entries(elements: list[Element]) -> list[Entry]:
    """Return the entries for the `elements` of one column or one axis level."""
    values = to_formattable_values(element["value"] for element in elements)
    texts = [_get_text(element) for element in elements]
    entries = make_custom_entries(values, texts)
    for row, (element, value, text) in enumerate(zip(elements, values, texts, strict=True)):
        if is_missing(value):  # "nan" and "nan kg" become a dash, but a custom na_rep is kept
            use_default = str(element["value"]) in re.findall("[A-Za-z<>]+", text)
        elif is_number(value):
            use_default = abs(value) == float("inf") and "inf" in text
        else:  # without a Styler format, use the default one for dates and formulas
            use_default = not isinstance(value, str) and text == str(element["value"])
        if use_default:
            entries[row] = make_default_entry(value)
        elif isinstance(element["display_value"], Math):
            entries[row] = make_default_entry(element["display_value"])
    return entries


def _get_text(element: Element) -> str:
    """Return a cell's plain text. Strings from the data are verbatim; other text is unescaped."""
    value, text = element["value"], _HYPERLINK.sub(r"\1", str(element["display_value"]))
    if not isinstance(value, str):
        return html.unescape(text)
    if value == _BLANK:
        return ""
    is_verbatim = value in text and str(escape(value)) not in text
    return text if is_verbatim else html.unescape(text)


def _get_caption(caption: Any) -> str:
    """Return the caption text. The second item of a pair is for LaTeX's list of tables."""
    return html.unescape(caption[0] if isinstance(caption, list | tuple) else caption or "")
