"""Detection of the rows around a table: comments, titles, instrument metadata and footnotes."""

from itertools import pairwise

from .cells import COMMENT_PREFIX, is_value, is_word
from .header import SAMPLE_ROWS, is_definite_header, is_mostly_values, sample_column
from .header_rows import is_unit_row
from .rows import Row

_MAX_PREAMBLE_ROWS = 1000


def is_comment(row: Row, separator: str | None) -> bool:
    """Return whether `row` is a comment. `#f00,1`, `# errors,3` and `% fat,kcal` are table rows."""
    first_cell = row.cells[0]
    if not COMMENT_PREFIX.match(first_cell):
        return False
    other_cells = row.cells[1:]
    if separator == " ":
        return not (other_cells and first_cell.strip("#%/;"))
    if not other_cells or (" " in first_cell and not any(other_cells)):
        return True
    return first_cell.startswith(("# ", "// ")) and not any(map(is_value, other_cells))


def remove_comments(rows: list[Row], separator: str | None) -> list[Row]:
    """Return `rows` without the comments."""
    if all(len(row.cells) == 1 for row in rows):
        # In a single-column table, "#f00" and "#N/A" are cells unless they are at the top.
        start = next((i for i, row in enumerate(rows) if not is_comment(row, separator)), 0)
        return [
            row for row in rows[start:] if not (is_comment(row, separator) and " " in row.cells[0])
        ]
    table_rows = [row for row in rows if not is_comment(row, separator)]
    return table_rows if len(table_rows) > 1 else rows


def remove_footnotes(rows: list[Row]) -> list[Row]:
    """Return `rows` without trailing notes that a blank line separates from the table."""
    end = len(rows)
    width = max(row.get_last_filled_position() for row in rows[: min(end // 2 + 1, SAMPLE_ROWS)])
    while end > 2 and _is_note(rows[end - 1], width):
        end -= 1
    if end == len(rows) or rows[end - 1].count_filled_cells() < 2:
        return rows
    is_separated = rows[end].line - rows[end - 1].line > _get_line_spacing(rows[:end])
    return rows[:end] if is_separated else rows


def find_first_table_row(rows: list[Row], width: int) -> int:
    """Return the index of the table's first row, which may be its header."""
    return _find_header_after_preamble(rows) or _find_first_non_title_row(rows, width)


def _is_note(row: Row, width: int) -> bool:
    """Return whether `row` is a single text cell that is prose or is to the right of the table."""
    if row.count_filled_cells() > 1:
        return False
    text = "".join(row.cells)
    return is_word(text) and (
        ":" in text or text.count(" ") > 1 or row.get_last_filled_position() > width
    )


def _get_line_spacing(rows: list[Row]) -> int:
    """Return the minimum line distance between consecutive `rows`: 2 in a double-spaced file."""
    return min(
        (next_row.line - row.line for row, next_row in pairwise(rows[-SAMPLE_ROWS:])), default=1
    )


def _find_header_after_preamble(rows: list[Row]) -> int:
    """Return the index of a header that is separated from a preamble above it, or 0 if none is.

    A preamble, such as instrument settings, may itself look like a table. So this finds the first
    row with the same column types as the last rows, and checks the rows directly above it.
    """
    bottom_rows = rows[max(len(rows) // 2, len(rows) - SAMPLE_ROWS) :]
    value_indexes = [
        i for i in range(len(rows[-1].cells)) if is_mostly_values(sample_column(bottom_rows, i))
    ]

    def is_data(row: Row) -> bool:
        if any(index >= len(row.cells) or is_word(row.cells[index]) for index in value_indexes):
            return False
        return any(is_value(row.cells[index]) for index in value_indexes)

    def has_value_column_names(row: Row) -> bool:
        return all(index >= len(row.cells) or is_word(row.cells[index]) for index in value_indexes)

    data_index = next((i for i, row in enumerate(rows[:_MAX_PREAMBLE_ROWS]) if is_data(row)), 0)
    if data_index < 2:
        return 0
    header_index = data_index - 1
    is_wide_enough = (
        rows[header_index - 1].count_filled_cells() >= rows[data_index].count_filled_cells()
    )
    if (
        is_unit_row(rows[header_index].cells)
        and has_value_column_names(rows[header_index - 1])
        and is_wide_enough
    ):
        header_index -= 1
    if header_index == 0:
        return 0
    above, header = rows[header_index - 1], rows[header_index]
    is_separated = (
        header.line - above.line > _get_line_spacing(rows)
        or above.count_filled_cells() < header.count_filled_cells()
    )
    is_complete = header.count_filled_cells() >= rows[data_index].count_filled_cells() - 1
    return header_index if is_separated and is_complete and has_value_column_names(header) else 0


def _find_first_non_title_row(rows: list[Row], width: int) -> int:
    """Return the index of the first row that is not a title."""
    top_rows = rows[:SAMPLE_ROWS]
    typical_filled_count = sorted(row.count_filled_cells() for row in top_rows)[
        len(top_rows) * 3 // 4
    ]
    spacing = _get_line_spacing(rows)
    for index, (row, next_row) in enumerate(pairwise(top_rows)):
        has_comment_prefix = COMMENT_PREFIX.match(row.cells[0]) is not None
        has_values = any(map(is_value, row.cells))
        if len(row.cells) < width - 1 or (has_comment_prefix and len(row.cells) != width):
            continue
        is_among_comments = has_comment_prefix and COMMENT_PREFIX.match(next_row.cells[0])
        if is_among_comments and not has_values and not COMMENT_PREFIX.match(rows[-1].cells[0]):
            continue
        # A spreadsheet pads a title with empty cells. But in two columns, ",name" is a header.
        is_single_text_cell = row.count_filled_cells() == 1 and not has_values
        if is_single_text_cell and (
            typical_filled_count > 2 or (typical_filled_count == 2 and row.cells[0])
        ):
            continue
        # A title may also contain delimiters, in which case the real header follows it.
        is_separated = (
            has_comment_prefix
            or next_row.line - row.line > spacing
            or row.count_filled_cells() < next_row.count_filled_cells() - 1
        )
        if is_separated and is_definite_header(
            next_row.cells, rows[index + 2 : index + SAMPLE_ROWS]
        ):
            continue
        return index
    return len(top_rows) - 1
