"""The adapter for statsmodels: `summary()`, `summary2()`, `summary_col` and a `SimpleTable`.

The values come from the coefficient table. The date and time of the fit are omitted, so that the
same inputs produce the same document.
"""

import re
from dataclasses import replace
from typing import Any

from statsmodels.iolib import summary2
from statsmodels.iolib.table import SimpleTable

from report.model.tables import CellStyle

from .entries import MISSING_ENTRY, strip_negative_zero
from .formats import format_sheet
from .frames import Frame, check_size, is_number
from .pandas_frames import from_pandas
from .sheets import BLANK_ENTRY, AdaptedTable, Entry, Sheet

_RIGHT_ALIGNED = CellStyle(align="right")  # unrelated statistics need no decimal alignment
_TIMESTAMP_LABELS = ("Date:", "Time:")
_NUMBER = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|nan|-?inf")
_ESTIMATE = re.compile(rf"[(\[]?(?:{_NUMBER.pattern})[)\]]?\**")
_NOTE_START = re.compile(r"\n(?=\[\d+\]|\n)|(?<=:)\n")  # other lines only continue a note


def from_summary(summary: Any) -> AdaptedTable:
    """Return one sheet for each table in `summary`, and its notes."""
    if isinstance(summary, summary2.Summary):
        parts = list(map(_from_frame, summary.tables, summary.settings, strict=False))
        title, notes = summary.title, "\n".join(summary.extra_txt).splitlines()
    else:
        tables = [summary] if isinstance(summary, SimpleTable) else summary.tables
        parts = [part for table in tables for part in _from_simple_table(table)]
        title, notes = "", _NOTE_START.split(getattr(summary, "extra_txt", None) or "")
    if not parts:
        raise ValueError("this summary has no tables.")
    sheets = [sheet for _, sheet in parts]
    sheets[0] = replace(sheets[0], title=title or sheets[0].title)
    coefficient_frames = [frame for frame, sheet in parts if sheet.headers] or [parts[0][0]]
    return AdaptedTable(
        _concatenate_frames(coefficient_frames),
        sheets,
        [" ".join(note.split()) for note in notes if note.strip()],
    )


def _from_frame(table: Any, settings: dict[str, Any]) -> tuple[Frame, Sheet]:
    """Convert one table of `summary2` or `summary_col`."""
    frame, pattern = from_pandas(table), settings["float_format"]
    if not settings["header"] and not settings["index"]:
        return _from_name_value_columns(
            [[str(value).strip() for value in column] for column in frame.cells]
        )
    has_numbers = any(is_number(value) for column in frame.cells for value in column)
    sheet = format_sheet(frame, pattern if has_numbers else None, settings["index"])
    cells = [
        [_make_entry(entry.text.strip()) if entry.kind == "text" else entry for entry in column]
        for column in sheet.cells
    ]
    if not settings["header"]:
        return frame, replace(sheet, cells=cells, headers=[], header_names=[])
    return frame, replace(
        sheet, cells=cells, headers=[list(map(_format_header, level)) for level in sheet.headers]
    )


def _from_simple_table(table: Any) -> list[tuple[Frame, Sheet]]:
    """Convert a SimpleTable, splitting it at each repeated header, such as one per outcome."""
    check_size(len(table), max(map(len, table), default=0))
    groups: list[list[Any]] = []
    for row in table:
        if not groups or (_is_header(row) and not _is_header(groups[-1][-1])):
            groups.append([])
        groups[-1].append(row)
    parts = list(map(_from_rows, groups))
    if parts and table.title:
        parts[0] = parts[0][0], replace(parts[0][1], title=table.title.strip())
    return parts


def _from_rows(rows: list[Any]) -> tuple[Frame, Sheet]:
    width = max(map(len, rows))
    texts = [[_get_text(cell) for cell in row] + [""] * (width - len(row)) for row in rows]
    header_count = sum(map(_is_header, rows))
    headers, body = texts[:header_count], texts[header_count:]
    columns = [[row[column] for row in body] for column in range(width)]
    if not headers and any(text.endswith(":") for text in columns[0]):
        return _from_name_value_columns(columns)
    label_count = 1 if rows[-1][0].datatype == "stub" else 0  # the number of row-label columns
    labels = columns[0] if label_count else list(range(len(body)))
    names = headers[-1][label_count:] if headers else list(range(width - label_count))
    corner = headers[-1][0] if headers and label_count else ""
    values = [list(map(_parse_value, column)) for column in columns[label_count:]]
    sheet = Sheet(
        [list(map(_make_entry, column)) for column in columns[label_count:]],
        [list(map(Entry, column)) for column in columns[:label_count]],
        [[_format_header(Entry(text)) for text in row[label_count:]] for row in headers],
        [Entry(corner)] if label_count else [],
        [BLANK_ENTRY] * header_count,
    )
    return Frame(list(labels), list(names), [corner or None], [None], values), sheet


def _from_name_value_columns(columns: list[list[str]]) -> tuple[Frame, Sheet]:
    """Convert a table whose `columns` alternate between names, such as "R-squared:", and values."""
    if len(columns) % 2:
        columns = [*columns, [""] * len(columns[0])]
    column_pairs = [
        [
            pair
            for pair in zip(names, texts, strict=True)
            if any(pair) and pair[0] not in _TIMESTAMP_LABELS
        ]
        for names, texts in zip(columns[::2], columns[1::2], strict=True)
    ]
    height = max(map(len, column_pairs))
    entry_columns = []
    for pairs in column_pairs:
        padding = [BLANK_ENTRY] * (height - len(pairs))
        entry_columns.append([Entry(name) for name, _ in pairs] + padding)
        entry_columns.append(
            [_make_entry(text)._replace(style=_RIGHT_ALIGNED) for _, text in pairs] + padding
        )
    statistics = [pair for pairs in column_pairs for pair in pairs]
    labels = [name.removesuffix(":") for name, _ in statistics]
    values = [_parse_value(text) for _, text in statistics]
    sheet = Sheet(entry_columns[1:], entry_columns[:1], label_names=[BLANK_ENTRY])
    return Frame(labels, ["value"], [None], [None], [values]), sheet


def _concatenate_frames(frames: list[Frame]) -> Frame:
    """Concatenate the `frames` with the same columns as the first, as in a multi-outcome model."""
    first_frame = frames[0]
    matching_frames = [frame for frame in frames if frame.columns == first_frame.columns]
    if len(matching_frames) == 1:
        return first_frame
    index = [
        (frame.index_names[0] or number, label)
        for number, frame in enumerate(matching_frames)
        for label in frame.index
    ]
    by_column = zip(*(frame.cells for frame in matching_frames), strict=True)
    cells = [[value for part in parts for value in part] for parts in by_column]
    return Frame(index, first_frame.columns, [None, None], first_frame.column_names, cells)


def _is_header(row: Any) -> bool:
    return any(cell.datatype == "header" for cell in row)


def _get_text(cell: Any) -> str:
    return str(cell.format(0, "txt")).strip()


def _parse_value(text: str) -> Any:
    if not _NUMBER.fullmatch(text):
        return text or None
    return int(text) if text.lstrip("+-").isdigit() else float(text)


def _make_entry(text: str) -> Entry:
    if text in ("nan", "(nan)"):
        return MISSING_ENTRY
    if _ESTIMATE.fullmatch(text):
        return Entry(strip_negative_zero(text).replace("inf", "∞").removesuffix("."), "number")
    return Entry(text)


def _format_header(entry: Entry) -> Entry:
    """Return the header `entry`, as a number if it is a confidence bound such as "[0.025"."""
    is_bound = entry.text.startswith("[") or entry.text.endswith("]")
    return _make_entry(entry.text) if is_bound else entry
