"""Detection of the table within a file's rows, and its conversion to named columns."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from report.diagnostics import DataError

from .cells import COMMENT_PREFIX, is_value, is_word
from .header import SAMPLE_ROWS, is_header, is_mostly_values, may_be_numeric_header, sample_column
from .header_rows import flatten_merged_header, strip_extra_header_rows
from .options import Options
from .rows import Column, NativeValue, RawTable, Row, Source
from .table_bounds import find_first_table_row, is_comment, remove_comments, remove_footnotes


def find_table(source: Source, all_rows: list[Row], options: Options) -> RawTable:
    """Return the table in `all_rows`, which must not contain empty rows."""
    if len(all_rows) <= options.skipfooter:
        is_skipping = options.skiprows or options.skipfooter
        raise source.make_error(
            "has no rows left after skiprows and skipfooter." if is_skipping else "is empty."
        )
    all_rows = all_rows[: len(all_rows) - options.skipfooter]
    rows = remove_footnotes(remove_comments(all_rows, source.separator) or all_rows)
    width = _get_modal_width(rows)
    if options.header is not False:
        if options.sep is None:
            _reject_ambiguous_commas(source, rows)
        if joined_rows := flatten_merged_header(rows):
            return _build_table(source, joined_rows[0].cells, joined_rows[1:], width)

    start = find_first_table_row(rows, width)
    first_row, rows_below = rows[start], rows[start + 1 :]
    names = first_row.cells
    filled_width = _get_filled_width(rows_below)
    if (
        len(names) == width - 1
        and filled_width == width
        and _may_be_row_labels(sample_column(rows_below, 0))
    ):
        names = ["", *names]  # R omits the name of the row-label column

    if options.header or (options.header is None and is_header(names, rows_below)):
        if rows_below and (len(names) < filled_width <= width or any(names[width:])):
            raise _make_ragged_row_error(
                source, rows_below[0], first_row.get_last_filled_position()
            )
        names, rows_below = strip_extra_header_rows(names, rows_below, options.na_values)
        return _build_table(source, names, rows_below, width)
    if options.header is None:
        if comment_names := _find_names_in_comment(source, all_rows, first_row, width):
            return _build_table(source, comment_names, rows[start:], width)
        if may_be_numeric_header(names, rows_below):
            message = "this row may be a numeric header or data. Pass header=True or header=False."
            raise source.make_error(message, first_row.line, 1)
    for row in rows[:start]:
        if not COMMENT_PREFIX.match(row.cells[0]) and any(map(is_value, row.cells)):
            # The row may be data, so it must not be skipped as a title.
            raise _make_ragged_row_error(source, row, width)
    return _build_table(source, [], rows[start:], width)


def _get_modal_width(rows: list[Row]) -> int:
    """Return the most common cell count in the last `rows`. Ignore row 0, a possible title."""
    if len(rows) > 2:
        rows = rows[1:]
    widths = Counter(len(row.cells) for row in rows[-SAMPLE_ROWS:])
    return max(widths, key=lambda width: (widths[width], width))


def _get_filled_width(rows: list[Row]) -> int:
    """Return the column count of the first `rows`, excluding trailing empty columns."""
    return max((row.get_last_filled_position() for row in rows[: 10 * SAMPLE_ROWS]), default=0)


def _reject_ambiguous_commas(source: Source, rows: list[Row]) -> None:
    """Raise `DataError` for rows such as `1,5` below one name, which may be one column or two."""
    if source.separator != "," or len(rows[0].cells) > 1:
        return
    rows_below = rows[1:]
    are_numbers = all(re.fullmatch(r"-?\d+(,\d+)?", ",".join(row.cells)) for row in rows_below)
    if are_numbers and any(len(row.cells) > 1 for row in rows_below):
        hint = 'For one column, pass sep=";" and decimal=",". For two, name both.'
        message = f"this may be a decimal comma, or a comma between two columns. {hint}"
        raise source.make_error(message, rows_below[0].line, 1)


def _may_be_row_labels(cells: list[str]) -> bool:
    """Return whether `cells` are words or increasing integers. Other numbers are unnamed data."""
    if not is_mostly_values(cells):
        return True
    return all(map(str.isdecimal, cells)) and all(float(a) < float(b) for a, b in pairwise(cells))


def _find_names_in_comment(
    source: Source, rows: list[Row], first_row: Row, width: int
) -> list[str] | None:
    """Return the column names in a comment directly above `first_row` (NumPy's format), or None."""
    index = rows.index(first_row)
    if index == 0 or not is_comment(rows[index - 1], source.separator):
        return None
    first_cell, *names = rows[index - 1].cells
    if source.separator != " ":
        # In "# of rooms", the "#" is part of the name.
        names.insert(0, re.sub(r"^# (?!of )", "", first_cell))
    return names if len(names) == width and all(map(is_word, names)) else None


def _make_ragged_row_error(source: Source, row: Row, width: int) -> DataError:
    """Return the `DataError` for a `row` whose cell count differs from `width`."""
    cell_count = len(row.cells) if len(row.cells) < width else row.get_last_filled_position()
    if cell_count > width:
        hint = "Quote any cell that contains the delimiter, or fix the header."
    else:
        hint = f"Add the missing cells, or pass skiprows=[{row.line - 1}] to skip the row."
    message = f"this row has {cell_count} cells; expected {width}. {hint}"
    return source.make_error(message, row.line, min(cell_count, width) + 1)


def _build_table(source: Source, names: Sequence[str], rows: list[Row], width: int) -> RawTable:
    """Transpose `rows` into columns, omitting any column with neither a name nor a value."""
    names = [" ".join(name.split()) for name in names]
    named_width = max((position for position, name in enumerate(names, 1) if name), default=0)
    min_width = min(width, max(named_width, _get_filled_width(rows)))
    for row in rows:
        if len(row.cells) < min_width or any(row.cells[width:]):
            raise _make_ragged_row_error(source, row, width)

    lines = [row.line for row in rows]
    no_natives: list[NativeValue | None] = [None] * len(rows)
    columns: list[Column] = []
    name_counts: Counter[str] = Counter()
    for index in range(width):
        name = names[index] if index < len(names) else ""
        cells = [row.get_cell(index) for row in rows]
        if name or any(cells):
            name = _make_unique_name(name or f"column {len(columns) + 1}", name_counts)
            natives = no_natives if source.sheet is None else [row.natives[index] for row in rows]
            columns.append(Column(name, index + 1, cells, natives, lines, source))
    return RawTable(source, columns, has_header=bool(names))


def _make_unique_name(name: str, name_counts: Counter[str]) -> str:
    """Return a unique name, and record it in `name_counts`. The second "x" becomes "x (2)"."""
    while name_counts[name]:
        name_counts[name] += 1
        name = f"{name} ({name_counts[name]})"
    name_counts[name] = 1
    return name
