"""Detection of total rows, which would double every sum if they were read as data."""

import math
import re
from dataclasses import replace
from itertools import compress, pairwise

from .cells import MISSING_VALUE_MARKERS, is_word
from .header import SAMPLE_ROWS, is_mostly_values
from .numbers import is_number, list_decimal_separators, parse_number
from .options import Options
from .rows import Column, RawTable

TOTAL_LABEL = re.compile(
    r"\b(?:(?:sub)?tota(?:l|ls|le|les|al|ux)|sum|suma|soma|somme|\w*summe|\w*gesamt\w*|итого|всего)\b"
    r"|^(?:all|overall)\b|[合总總小][计計]|합계|Σ",
    re.IGNORECASE,
)
_MAX_ROUNDING_ERROR = 0.015  # as a fraction of the total


def handle_totals(table: RawTable, options: Options) -> RawTable:
    """Keep or drop total rows according to `options.totals`. If it is None, reject them."""
    if options.totals == "keep" or not table.columns or len(table.columns[0].cells) < 2:
        return table
    last_row = len(table.columns[0].cells) - 1
    label_columns = _find_labeled_rows(table)
    total_rows = _find_labeled_totals(table, sorted(label_columns), options)
    if last_row not in label_columns and _is_last_row_total(table, options):
        total_rows.add(last_row)
    if options.totals == "drop":
        # A total may be stale or cover a single row. Identify those by label or position.
        total_labels = {label_columns[row].cells[row] for row in total_rows if row in label_columns}
        total_rows |= {
            row
            for row in label_columns
            if row == last_row or label_columns[row].cells[row] in total_labels
        }
        return _drop_rows(table, total_rows)
    if total_rows:
        row = min(total_rows)
        column = label_columns.get(row, table.columns[0])
        label = f' ("{column.cells[row]}")' if column.cells[row] else ""
        raise table.source.make_error(
            f"this row{label} is the sum of other rows, so a sum would count them twice. "
            'Pass totals="drop" to omit such rows, or totals="keep".',
            column.lines[row],
            column.position,
        )
    return table


def _find_labeled_rows(table: RawTable) -> dict[int, Column]:
    """Map the index of each row with a label such as "Total" to the column of that label."""
    label_columns: dict[int, Column] = {}
    for column in table.columns:
        if column is table.columns[0] or not is_mostly_values(column.cells[:SAMPLE_ROWS]):
            candidates = set(column.cells)
        else:
            candidates = set(column.cells[-3:])
        labels = {cell for cell in candidates if len(cell) < 40 and TOTAL_LABEL.search(cell)}
        if labels:
            label_columns |= {
                row: column for row, cell in enumerate(column.cells) if cell in labels
            }
    return label_columns


def _find_labeled_totals(table: RawTable, labeled_rows: list[int], options: Options) -> set[int]:
    """Return the `labeled_rows` that, in any column, sum the rows above, below, or all others."""
    total_rows: set[int] = set()
    if not labeled_rows:
        return total_rows
    row_count = len(table.columns[0].cells)
    bounds = [-1, *labeled_rows, row_count]
    for column in table.columns:
        for numbers in _parse_with_each_separator(column, options):
            blocks = [numbers[above + 1 : below] for above, below in pairwise(bounds)]
            all_numbers = [number for block in blocks for number in block]
            matching_rows = set()
            for i, row in enumerate(labeled_rows):
                # A single equal neighbor is a coincidence, unless the table has no other rows.
                groups = [block for block in blocks[i : i + 2] if len(block) > 1]
                if i in (0, len(labeled_rows) - 1):
                    groups.append(all_numbers)
                resolution = _get_resolution(column.cells[row], numbers[row])
                if any(_is_sum(group, numbers[row], resolution) for group in groups):
                    matching_rows.add(row)
            # Among many labels such as "all good", a few rows sum their neighbors by coincidence.
            total_rows |= (
                matching_rows
                if 2 * len(matching_rows) >= len(labeled_rows)
                else matching_rows & {0, row_count - 1}
            )
    return total_rows


def _is_last_row_total(table: RawTable, options: Options) -> bool:
    """Return whether a last row without a total label is the exact sum of every numeric column.

    This can be a coincidence in a small table, so it requires two numeric columns or no label.
    """
    numeric_columns = [column for column in table.columns if is_number(column.cells[-1])]
    labels = [column.cells[-1] for column in table.columns if not is_number(column.cells[-1])]
    if not numeric_columns or not labels or len(numeric_columns[0].cells) < 4:
        return False
    if len(numeric_columns) == 1 and any(label not in MISSING_VALUE_MARKERS for label in labels):
        return False
    return all(
        any(
            sum(map(bool, numbers[:-1])) > 2 and _is_sum(numbers[:-1], numbers[-1], resolution=0)
            for numbers in _parse_with_each_separator(column, options)
        )
        for column in numeric_columns
    )


def _parse_with_each_separator(column: Column, options: Options) -> list[list[float]]:
    """Return the numbers in `column` for each possible decimal separator. Other cells are 0."""
    if all(map(is_word, column.cells[-SAMPLE_ROWS:])):
        return []
    separators = list_decimal_separators(column.cells, options.decimal)
    return [
        [
            native if isinstance(native, int | float) else parse_number(cell, separator) or 0
            for cell, native in column.iter_cells_with_natives()
        ]
        for separator in separators
    ]


def _get_resolution(cell: str, number: float) -> float:
    """Return the place value of the last digit of `cell`: 0.1 for 12.5, and 0.01 for 99%."""
    digits = re.sub(r"\D", "", cell)[:30]
    return abs(number) / int(digits) if digits and int(digits) else 0


def _is_sum(parts: list[float], total: float, resolution: float) -> bool:
    """Return whether `parts` sum to `total`, allowing for rounding to multiples of `resolution`."""
    if total == 0 or math.isinf(total):
        return False
    tolerance = min(resolution * len(parts) / 2, _MAX_ROUNDING_ERROR * abs(total))
    return math.isclose(sum(parts), total, rel_tol=1e-9, abs_tol=tolerance)


def _drop_rows(table: RawTable, rows: set[int]) -> RawTable:
    is_kept = [row not in rows for row in range(len(table.columns[0].cells))]
    lines = list(compress(table.columns[0].lines, is_kept))
    columns = [
        replace(
            column,
            cells=list(compress(column.cells, is_kept)),
            natives=list(compress(column.natives, is_kept)),
            lines=lines,
        )
        for column in table.columns
    ]
    return replace(table, columns=columns)
