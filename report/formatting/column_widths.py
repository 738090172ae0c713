"""Measure table columns, and partition them into groups that fit the page width."""

from collections.abc import Sequence
from dataclasses import dataclass

from report.model.font_metrics import FontMetrics
from report.model.tree import Cell, Grid

from . import table_layout

# Widths are in em of the table font.
CELL_PADDING = 1.2  # left plus right; must match tables.css
MIN_WRAPPED_WIDTH = 12  # long text is not wrapped to less than this width
MIN_BAR_WIDTH = 7  # for a cell that contains a bar
MIN_NOTES_WIDTH = 26  # for multiline notes
_TOLERANCE = 0.05  # for kerning and rounding


@dataclass(frozen=True)
class MeasuredColumn:
    """The measurements of one column of a grid. The widths include the padding."""

    index: int
    cells: Sequence[Cell]
    indents: list[float]  # right indent of each cell, which aligns the decimal points
    header_indent: float  # aligns the header with the digits, not the significance stars
    min_width: float  # with long text wrapped
    max_width: float  # with no cell wrapped


def measure_columns(grid: Grid, page_width: float) -> list[MeasuredColumn]:
    """Measure the columns of `grid` for a page whose text is `page_width` em wide."""
    columns = []
    for index, cells in enumerate(table_layout.get_body_columns(grid)):
        is_right_aligned = grid.alignments[index] == "right"
        indents = (
            table_layout.compute_decimal_indents(cells, grid.font)
            if is_right_aligned
            else [0.0] * len(cells)
        )
        headers = [row.cells[index] for row in grid.header]
        header_indent = table_layout.measure_overhang(cells, grid.font) if is_right_aligned else 0
        min_widths = [
            _measure_longest_word(header, grid.font, page_width) + header_indent
            for header in headers
        ]
        unwrapped_widths = [
            table_layout.measure_cell(header, grid.font) + header_indent for header in headers[-1:]
        ]
        for cell, indent in zip(cells, indents, strict=True):
            width = table_layout.measure_cell(cell, grid.font) + indent
            if cell.style and cell.style.bar:
                width = max(width, MIN_BAR_WIDTH)
            unwrapped_widths.append(width)
            if width > MIN_WRAPPED_WIDTH and not cell.is_numeric:
                width = max(_measure_longest_word(cell, grid.font, page_width), MIN_WRAPPED_WIDTH)
            min_widths.append(width)
        padding = CELL_PADDING + _TOLERANCE
        min_width = max(min_widths, default=0) + padding
        max_width = max(min_widths + unwrapped_widths, default=0) + padding
        columns.append(MeasuredColumn(index, cells, indents, header_indent, min_width, max_width))
    return columns


def partition_columns(
    columns: list[MeasuredColumn], available_width: float
) -> list[list[MeasuredColumn]]:
    """Split `columns` into the minimum number of groups that fit, with balanced widths."""

    def pack_columns(max_width: float) -> list[list[MeasuredColumn]]:
        groups: list[list[MeasuredColumn]] = [[]]
        used_width = 0.0
        for column in columns:
            if groups[-1] and used_width + column.min_width > max_width:
                groups.append([])
                used_width = 0
            groups[-1].append(column)
            used_width += column.min_width
        return groups

    greedy_groups = pack_columns(available_width)
    candidates = (pack_columns(available_width * percent / 100) for percent in range(50, 100, 5))
    return next(
        (groups for groups in candidates if len(groups) <= len(greedy_groups)), greedy_groups
    )


def must_break_words(cell: Cell, font: FontMetrics, page_width: float) -> bool:
    """Return True if `cell` contains a word, such as a URL, that is too wide to keep unbroken."""
    is_long = len(cell.text) > MIN_WRAPPED_WIDTH and not cell.is_numeric
    return is_long and _measure_longest_word(cell, font, page_width) >= _get_max_word_width(
        page_width
    )


def _get_max_word_width(page_width: float) -> float:
    return max(page_width / 3, MIN_WRAPPED_WIDTH)


def _measure_longest_word(cell: Cell, font: FontMetrics, page_width: float) -> float:
    """Return the width of the widest unbreakable part of `cell`."""
    cell_width = table_layout.measure_cell(cell, font)
    words = cell.text.split(" ")
    if cell.is_numeric:
        return cell_width
    # The ratio of word width to text width is independent of the font size and weight.
    fraction = (
        max(map(font.measure_text, words)) / font.measure_text(cell.text) if len(words) > 1 else 1
    )
    return min(cell_width * fraction, _get_max_word_width(page_width))
