"""Table layout that all output formats share: header spans, number runs and cell widths."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from report.model import tree
from report.model.font_metrics import FontMetrics
from report.model.formula import Formula
from report.model.tables import MAX_UNBROKEN_ROWS
from report.model.tree import Cell, Grid, Nodes, Row

TABLE_FONT_SCALE = 0.864  # relative to the body font size; must match tables.css

_CHARACTERS_PER_CELL_LINE = 24  # estimate for a cell with wrapped text
_SUPERSCRIPT_SCALE = 0.72  # must match the theme
_CODE_CHARACTER_WIDTH = 0.5  # in em
_STARS = ("*", "∗", "†", "‡")
_OVERHANGING_CHARACTERS = "".join(_STARS) + ")]"
_SIGN_AFTER_CURRENCY = re.compile(r"^([$€£¥])([-+])")
_POWER_OF_TEN = re.compile(r"(?<!\D)e([-+]\d+)")  # after a digit, or at the start of the text
# As in -5, -$5 and -∞, but not in 3-5 or 5%-6%.
_HYPHEN_AS_MINUS = re.compile(r"(?<![\w%])-(?=[^\w\s]?[\d∞])")


@dataclass(frozen=True)
class HeaderCell:
    """A header cell that starts at `column`. A group is above other headers and is underlined."""

    cell: Cell
    column: int
    span: int
    is_group: bool


def get_subtables(grid: Grid) -> list[Grid]:
    """Return `grid` and the subtables that share its caption."""
    return [grid, *(part for part in grid.subtables if isinstance(part, Grid))]


def is_short_table(grid: Grid) -> bool:
    """Return True if `grid` is short enough to be kept on one page."""
    rows = [row for part in get_subtables(grid) for row in part.body]
    if len(rows) > MAX_UNBROKEN_ROWS:
        return False
    wrapped_line_count = (
        sum(len(cell.text) // _CHARACTERS_PER_CELL_LINE for row in rows for cell in row.cells) // 2
    )
    return len(rows) + wrapped_line_count <= MAX_UNBROKEN_ROWS


def merge_header_rows(grid: Grid) -> list[list[HeaderCell]]:
    """Return the header rows. Adjacent equal cells are merged if all cells above them match."""
    rows = []
    for depth, row in enumerate(grid.header, 1):
        # Cells in the last row and in the label columns are never merged.
        unmerged_count = len(row.cells) if depth == len(grid.header) else grid.label_column_count
        headers = [
            HeaderCell(cell, column, 1, False)
            for column, cell in enumerate(row.cells[:unmerged_count])
        ]
        paths = [
            [
                (above.cells[column].text, above.cells[column].children)
                for above in grid.header[:depth]
            ]
            for column in range(len(row.cells))
        ]
        for _, run in groupby(range(unmerged_count, len(row.cells)), key=paths.__getitem__):
            first, *rest = run
            headers.append(HeaderCell(row.cells[first], first, 1 + len(rest), True))
        rows.append(headers)
    return rows


def merge_headers_for_columns(grid: Grid, indices: Sequence[int]) -> list[list[HeaderCell]]:
    """Return the merged header rows for the columns at `indices`, for one part of a wide table."""
    header_rows = (
        Row(row.location, tuple(row.cells[index] for index in indices)) for row in grid.header
    )
    return merge_header_rows(replace(grid, header=tuple(header_rows)))


def get_body_columns(grid: Grid) -> list[tuple[Cell, ...]]:
    """Return the body cells of `grid`, grouped by column."""
    return list(zip(*(row.cells for row in grid.body), strict=True)) or [()] * len(grid.alignments)


def split_number_runs(text: str) -> list[tuple[str, bool]]:
    """Split a number into (text, is_superscript) runs, with a true minus sign and "×10"."""
    if "-" not in text and "+" not in text:
        return [(text, False)]
    parts = _POWER_OF_TEN.split(_SIGN_AFTER_CURRENCY.sub(r"\2\1", text))
    runs = []
    for digits, exponent in zip(parts[:-1:2], parts[1::2], strict=True):
        runs += [(f"{digits}×10", False), (str(int(exponent)), True)]
    runs.append((parts[-1], False))
    return [(_HYPHEN_AS_MINUS.sub("−", run), is_superscript) for run, is_superscript in runs if run]


def measure_cell(cell: Cell, font: FontMetrics) -> float:
    """Return the unwrapped width of the content of `cell`, in em of the table font."""
    if cell.children:
        return _measure_nodes(cell.children, font, bold=False)
    return _measure_styled_text(cell, cell.text, font)


def compute_decimal_indents(cells: Sequence[Cell], font: FontMetrics) -> list[float]:
    """Return the right indent of each of `cells`, in em, that aligns their decimal points."""
    suffix_widths = [_measure_decimal_suffix(cell, font) for cell in cells]
    max_width = max((width for width in suffix_widths if width is not None), default=0)
    indents = [0 if width is None else max_width - width for width in suffix_widths]
    if overhang := measure_overhang(cells, font):
        # Align integers and words with the last digit of the estimates, not with their stars.
        for row, suffix_width in enumerate(suffix_widths):
            indents[row] = indents[row] if suffix_width else overhang
    return indents


def measure_overhang(cells: Sequence[Cell], font: FontMetrics) -> float:
    """Return how far significance stars and brackets extend past the digits of `cells`, in em."""
    if not any(cell.text.endswith(_STARS) for cell in cells if cell.is_numeric):
        return 0
    suffixes = [
        (cell.text[cell.decimal_index :], width)
        for cell in cells
        if (width := _measure_decimal_suffix(cell, font)) is not None
    ]
    digit_widths = (
        min(width, font.measure_text(suffix.rstrip(_OVERHANGING_CHARACTERS)))
        for suffix, width in suffixes
    )
    return max((width for _, width in suffixes), default=0) - max(digit_widths, default=0)


def _measure_decimal_suffix(cell: Cell, font: FontMetrics) -> float | None:
    """Return the width of `cell` from its decimal point on, or None if it is not aligned by it."""
    if cell.decimal_index is None or (cell.style and cell.style.align):
        return None
    integer_part, suffix = cell.text[: cell.decimal_index], cell.text[cell.decimal_index :]
    if not cell.children:
        return _measure_styled_text(cell, suffix, font)
    if not isinstance(cell.children[0], tree.Text | tree.Styled):
        integer_part = integer_part.replace("-", "−")
    return max(measure_cell(cell, font) - font.measure_text(integer_part), 0)


def _measure_styled_text(cell: Cell, text: str, font: FontMetrics) -> float:
    style = cell.style
    bold = cell.is_best or bool(style and style.bold)
    width = _measure_number(text, font, bold) if cell.is_numeric else font.measure_text(text, bold)
    return width * style.size if style else width


def _measure_number(text: str, font: FontMetrics, bold: bool) -> float:
    width = 0.0
    for run, is_superscript in split_number_runs(text):
        width += font.measure_text(run, bold) * (_SUPERSCRIPT_SCALE if is_superscript else 1)
    return width


def _measure_nodes(nodes: Nodes, font: FontMetrics, bold: bool) -> float:
    total, scale = 0.0, 1.0
    for node in nodes:
        match node:
            case tree.Text():
                total += scale * font.measure_text(node.text, bold)
            case tree.Number():
                total += scale * _measure_number(node.text, font, bold)
            case tree.Code():
                total += scale * _CODE_CHARACTER_WIDTH * len(node.text)
            case tree.InlineMath(formula=Formula() as formula):
                total += scale * formula.width
            case tree.Footnote():
                total += _SUPERSCRIPT_SCALE * font.measure_text(str(node.number))
            case tree.Tag(name="sup" | "sub"):
                scale = 1 if node.is_closing else _SUPERSCRIPT_SCALE
            case tree.Styled():
                inner_width = _measure_nodes(node.children, font, bold or node.style == "strong")
                total += inner_width * (
                    _SUPERSCRIPT_SCALE if node.style in ("sup", "sub") else scale
                )
            case _:
                total += scale * _measure_nodes(tuple(tree.iter_children(node)), font, bold)
    return total
