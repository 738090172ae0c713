"""Multi-row headers: column groups above the names, and units or survey questions below them."""

import re
from collections.abc import Sequence

from .cells import MISSING_VALUE_MARKERS, PLACEHOLDER, is_majority, is_value, is_word
from .header import SAMPLE_ROWS, is_header, is_mostly_values, sample_column
from .rows import Row

_MAX_EXTRA_HEADER_ROWS = 3
_UNIT_SYMBOL = (
    r"(?:[nuµμmcdhkMG]?(?:m|g|s|l|L|A|V|W|Wh|J|N|Pa|Hz|K|M|mol|bar|eV|Ω)|°[CF]?|deg ?[CF]?|%|sec"
    r"|min|h|hr|d|days?|yr|years?|ppm|ppb|rpm|dB|ft|in|lbs?|mph|psi|ha|t|[$€£]|USD|EUR|GBP)"
    r"(?:\^?-?[123]|[²³])?"
)
_KNOWN_UNIT = re.compile(rf"[(\[]?{_UNIT_SYMBOL}(?:[/·* ]{_UNIT_SYMBOL})*[)\]]?")
_NO_UNIT = re.compile(r"[-–—=]*")  # a row of these is a horizontal rule, or means "no unit"
_QUESTION = re.compile(r"\w+(?: \S+){2,}\?")
_BRACKETED = re.compile(r"\(.*\)|\[.*\]|\{.*\}")


def is_unit_row(cells: Sequence[str]) -> bool:
    """Return whether most non-missing `cells` are units, such as "mV", or are bracketed."""
    filled = [cell for cell in cells if cell not in MISSING_VALUE_MARKERS]
    matches = (_KNOWN_UNIT.fullmatch(cell) or _BRACKETED.fullmatch(cell) for cell in filled)
    return is_majority(matches) and not any(map(is_value, filled))


def flatten_merged_header(rows: list[Row]) -> list[Row] | None:
    """Flatten a header whose column groups are merged cells into one row.

    Return that row followed by the data rows, or None if there is no such header. "Yield", merged
    above "2023" and "2024", gives the names "Yield 2023" and "Yield 2024".
    """
    for start, row in enumerate(rows[:SAMPLE_ROWS]):
        end = start
        while _starts_with_group_row(rows[end : end + SAMPLE_ROWS]):
            end += 1
        if end > start:
            names = _join_levels([_expand_merged_cells(level) for level in rows[start : end + 1]])
            return [Row(rows[end].line, names), *rows[end + 1 :]]
        if row.count_filled_cells() > 2 and any(map(is_value, row.cells)):
            break  # this is a data row
    return None


def strip_extra_header_rows(
    names: Sequence[str], rows_below: list[Row], na_values: frozenset[str]
) -> tuple[Sequence[str], list[Row]]:
    """Return the column names and the data rows, without any extra header rows.

    `names` is the first header row. The second one is appended to the names if they are not
    distinct, and fills in the names that are empty.
    """
    data_rows = (
        rows_below[_MAX_EXTRA_HEADER_ROWS : _MAX_EXTRA_HEADER_ROWS + SAMPLE_ROWS] or rows_below[-1:]
    )
    value_indexes = {
        index for index in range(len(names)) if is_mostly_values(sample_column(data_rows, index))
    }
    extra_row_count = 0
    for row_number, row in enumerate(rows_below[:_MAX_EXTRA_HEADER_ROWS], 1):
        if len(names) > 1 and all(_NO_UNIT.fullmatch(cell) for cell in row.cells):
            extra_row_count = row_number
            continue
        words = [row.get_cell(index) for index in value_indexes if is_word(row.get_cell(index))]
        if not words or any(map(is_value, row.cells)) or na_values.issuperset(words):
            break
        if any(row.get_cell(index) in sample_column(data_rows, index) for index in value_indexes):
            break  # the words also occur in the column's data
        other_cells = [
            cell for index, cell in enumerate(row.cells) if cell and index not in value_indexes
        ]
        # A sparse row may follow another header row, such as "Avg" below the units.
        is_sparse = extra_row_count > 0 and not other_cells and len(words) < len(value_indexes)
        if _is_extra_header_row(names, row, words, other_cells) or (
            is_sparse and _may_be_names(words)
        ):
            extra_row_count = row_number
    if extra_row_count:
        second_row = [rows_below[0].get_cell(index) for index in range(len(names))]
        if _has_duplicates(names):
            names = _join_levels([names, second_row])
        names = [name or lower_name for name, lower_name in zip(names, second_row, strict=True)]
    return names, rows_below[extra_row_count:]


def _is_extra_header_row(
    names: Sequence[str], row: Row, words: list[str], other_cells: list[str]
) -> bool:
    """Return whether `row` is an extra header row.

    `words` are its words in the value columns, and `other_cells` its non-empty cells elsewhere. A
    data row may contain "absent" or "<0.1" in a value column, so words alone are not sufficient.
    """
    if len(names) > 1 and is_unit_row(words) and all(map(_BRACKETED.fullmatch, other_cells)):
        return True
    if len(words) > 1 and all(map(_KNOWN_UNIT.fullmatch, words)):
        return True
    if not _may_be_names(words):
        return False
    if any(map(_QUESTION.fullmatch, words)):
        return True
    repeats_a_name = any(name and name == row.get_cell(index) for index, name in enumerate(names))
    return repeats_a_name or (len(set(words)) > 1 and (not other_cells or _has_duplicates(names)))


def _may_be_names(words: list[str]) -> bool:
    """Return whether none of `words` is a placeholder or a flagged value ("absent", "15 u")."""
    return not any(
        word != "%" and (PLACEHOLDER.fullmatch(word) or word[0].isdigit()) for word in words
    )


def _has_duplicates(names: Sequence[str]) -> bool:
    nonempty_names = [name for name in names if name]
    return len(set(nonempty_names)) < len(nonempty_names)


def _starts_with_group_row(rows: list[Row]) -> bool:
    """Return whether `rows[0]` has merged cells that group the column names in `rows[1]`."""
    if len(rows) < 3 or not rows[0].spans or rows[1].line != rows[0].line + 1:
        return False
    upper, lower, *rows_below = rows
    names = _expand_merged_cells(lower)
    if not any(all(names[index] for index in span) for span in upper.spans):
        return False
    if upper.count_filled_cells() == 1 or _is_complete_header(lower, upper):
        return False  # the upper row is only a title
    grouped_indexes = {index for span in upper.spans for index in span}
    ungrouped_indexes = [
        index for index, cell in enumerate(upper.cells) if cell and index not in grouped_indexes
    ]
    if ungrouped_indexes:  # the cell below an ungrouped name is empty, or is merged with it
        return all(lower.get_cell(index) in ("", upper.cells[index]) for index in ungrouped_indexes)
    return _is_header_below_groups(upper, lower, rows_below)


def _is_complete_header(lower: Row, upper: Row) -> bool:
    """Return whether `lower` alone names every column with a distinct word."""
    names = [
        name
        for name, above in zip(lower.cells, _expand_merged_cells(upper), strict=True)
        if name or above
    ]
    is_merged_down = any(
        above and above == below for above, below in zip(upper.cells, lower.cells, strict=True)
    )
    return all(map(is_word, names)) and not _has_duplicates(names) and not is_merged_down


def _is_header_below_groups(upper: Row, lower: Row, rows_below: list[Row]) -> bool:
    """Return whether `lower` is a header, which is certain if every group has the same names."""
    names_per_group = {tuple(lower.get_cell(index) for index in span) for span in upper.spans}
    has_identical_groups = len(upper.spans) > 1 and len(names_per_group) == 1
    return has_identical_groups or is_header(lower.cells, rows_below)


def _expand_merged_cells(row: Row) -> list[str]:
    """Return the cells of `row`, repeating the text of a merged cell in each column it spans."""
    cells = list(row.cells)
    for span in row.spans:
        cells[span.start : span.stop] = [cells[span.start]] * len(span)
    return cells


def _join_levels(levels: list[Sequence[str]]) -> list[str]:
    """Join the header `levels` into one name per column, omitting repeated parts."""
    return [" ".join(dict.fromkeys(filter(None, parts))) for parts in zip(*levels, strict=True)]
