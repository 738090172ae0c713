"""Render a table as HTML, with spanning headers, decimal alignment and splitting by width."""

from collections.abc import Callable
from dataclasses import dataclass
from html import escape

from report.formatting import table_layout
from report.formatting.column_widths import (
    CELL_PADDING,
    MIN_NOTES_WIDTH,
    MeasuredColumn,
    measure_columns,
    must_break_words,
    partition_columns,
)
from report.formatting.locale import Language
from report.formatting.table_layout import TABLE_FONT_SCALE, is_short_table
from report.model import tree
from report.model.tree import Cell, Grid, Nodes

from .numbers import render_number

# From this size, fixed widths save significant WeasyPrint layout time.
_LARGE_TABLE_CELL_COUNT = 500
_TIGHT_PADDING = 0.7  # in em, left plus right; must match tables.css
_MIN_UNSPLIT_SCALE = 0.9  # a table that fits at this font scale is not split
_MIN_SCALE = 0.6  # of the font, in a table that does not fit otherwise


@dataclass(frozen=True)
class TableContext:
    """The properties of the enclosing page that table rendering needs."""

    width: float  # the text width, in em of the table's font
    language: Language
    render_nodes: Callable[[Nodes], str]


@dataclass(frozen=True)
class _Fit:
    """The padding and font scale that make columns fit. Padding is reduced first."""

    padding: float
    scale: float

    @classmethod
    def from_columns(cls, columns: list[MeasuredColumn], width: float) -> _Fit:
        min_width = sum(column.min_width for column in columns)
        if min_width <= width:
            return cls(CELL_PADDING, 1)
        min_width -= len(columns) * (CELL_PADDING - _TIGHT_PADDING)
        return cls(_TIGHT_PADDING, min(max(width / min_width, _MIN_SCALE), 1))

    def get_indent_rules(self, indent: float, cell: Cell) -> list[str]:
        """Return the CSS declaration, if any, that indents `cell` by `indent` em from the right."""
        size = cell.style.size if cell.style else 1
        return [f"padding-right:{self.padding / 2 + indent / size:.2f}em"] if indent > 0.01 else []


def render_table_blocks(grid: Grid, name: str, context: TableContext) -> list[str]:
    """Return the table's HTML, split into several blocks if its columns do not fit the page."""
    continued = escape(f"{name}, {context.language.words['continued']}")
    blocks, max_width = [""], 0.0
    for subtable in table_layout.get_subtables(grid):
        columns = measure_columns(subtable, context.width)
        label_columns = columns[: subtable.label_column_count]
        available_width = context.width - sum(column.min_width for column in label_columns)
        if subtable.title:
            blocks[-1] += f'<p class="table-title">{escape(subtable.title)}</p>'
        fits_when_scaled = _Fit.from_columns(columns, context.width).scale >= _MIN_UNSPLIT_SCALE
        data_columns = columns[subtable.label_column_count :]
        column_groups = (
            [data_columns] if fits_when_scaled else partition_columns(data_columns, available_width)
        )
        for index, column_group in enumerate(column_groups):
            if index:
                blocks.append(f'<p class="continued">{continued}</p>')
            blocks[-1] += _render_table(subtable, label_columns + column_group, context)
            max_width = max(
                max_width, sum(column.max_width for column in label_columns + column_group)
            )
    blocks[-1] += _render_notes(grid, max_width, context)
    if grid.subtables and len(blocks) == 1:  # subtables share one width and stay together
        classes = "parts short" if is_short_table(grid) else "parts"
        return [f'<div class="{classes}" style="max-width:{_to_rem(max_width)}">{blocks[0]}</div>']
    return blocks


def _to_rem(width: float) -> str:
    return f"{width * TABLE_FONT_SCALE:.2f}rem"


def _render_notes(grid: Grid, table_width: float, context: TableContext) -> str:
    """Return the table's notes, aligned with its left edge unless it is too narrow for them."""
    if not grid.notes:
        return ""
    max_note_width = max(grid.font.measure_text(tree.to_plain_text((note,))) for note in grid.notes)
    width = max(table_width, min(max_note_width, MIN_NOTES_WIDTH))
    html = context.render_nodes(grid.notes)
    return f'<div class="table-notes" style="max-width:{_to_rem(width)}">{html}</div>'


def _render_table(grid: Grid, columns: list[MeasuredColumn], context: TableContext) -> str:
    """Return one `<table>` that contains `columns`."""
    no_rows = escape(context.language.words["no_rows"])
    if not columns:
        return f'<p class="empty">{no_rows}</p>'
    fit = _Fit.from_columns(columns, context.width)
    cells = [_render_cells(grid, column, fit, context) for column in columns]
    body = "".join(f"<tr>{''.join(row)}</tr>" for row in zip(*cells, strict=True))
    body = body or f'<tr><td class="empty" colspan="{len(columns)}">{no_rows}</td></tr>'
    classes = ["grid", "short" if is_short_table(grid) else "long"]
    all_cells = [cell for row in (*grid.header, *grid.body) for cell in row.cells]
    if any(cell.style and cell.style.borders for cell in all_cells):
        classes.append("ruled")
    if fit.padding < CELL_PADDING:
        classes.append("tight")
    if len(all_cells) < _LARGE_TABLE_CELL_COUNT:  # disabling kerning slows rendering by a sixth
        classes.append("unkerned")
    table = _render_start_tag(grid, columns, fit, context)
    table += _render_header(grid, columns, fit, context)
    return f'<div class="{" ".join(classes)}">{table}\n<tbody>{body}</tbody></table></div>'


def _render_start_tag(
    grid: Grid, columns: list[MeasuredColumn], fit: _Fit, context: TableContext
) -> str:
    """Return the `<table>` start tag, with the font size and any fixed column widths."""
    rules = [f"font-size:{TABLE_FONT_SCALE * fit.scale:.4f}rem"] if fit.scale < 1 else []
    widths = [column.max_width - CELL_PADDING + fit.padding for column in columns]
    must_wrap = sum(widths) * fit.scale > context.width + 0.01
    if must_wrap or not _should_use_fixed_widths(grid, columns):
        return f"<table{_format_class_and_style([], rules)}>"
    attributes = _format_class_and_style(["measured"], [*rules, f"width:{sum(widths):.2f}em"])
    elements = "".join(f'<col style="width:{width:.2f}em">' for width in widths)
    return f"<table{attributes}><colgroup>{elements}</colgroup>"


def _should_use_fixed_widths(grid: Grid, columns: list[MeasuredColumn]) -> bool:
    """Return True if the table is large and its computed column widths are exact."""
    if len(grid.body) * len(columns) < _LARGE_TABLE_CELL_COUNT or not grid.font.is_exact:
        return False
    cells = [row.cells[column.index] for column in columns for row in (*grid.header, *grid.body)]
    if any(cell.style and (cell.style.italic or cell.style.borders) for cell in cells):
        return False
    is_plain = all(
        isinstance(node, tree.Text | tree.Number) for cell in cells for node in cell.children
    )
    return is_plain and grid.font.has_glyphs("".join(cell.text for cell in cells))


def _render_header(
    grid: Grid, columns: list[MeasuredColumn], fit: _Fit, context: TableContext
) -> str:
    html = ""
    for row in table_layout.merge_headers_for_columns(grid, [column.index for column in columns]):
        html += "<tr>"
        for header in row:
            cell, column = header.cell, columns[header.column]
            rules = [cell.style.to_css()] if cell.style else []
            if header.is_group:
                classes = ["span"] if cell.text else []
            else:
                classes = [grid.alignments[column.index]]
                rules += fit.get_indent_rules(column.header_indent, cell)
            if must_break_words(cell, grid.font, context.width):
                classes.append("unbroken")
            span = f' colspan="{header.span}"' if header.span > 1 else ""
            attributes = _format_class_and_style(classes, rules)
            html += f'<th scope="col"{attributes}{span}>{_render_cell_content(cell, context)}</th>'
        html += "</tr>"
    return f"<thead>{html}</thead>" if html else ""


def _render_cells(
    grid: Grid, column: MeasuredColumn, fit: _Fit, context: TableContext
) -> list[str]:
    """Return the HTML of each cell in `column`. A right-aligned number needs no attributes."""
    alignment, is_label_column = (
        grid.alignments[column.index],
        column.index < grid.label_column_count,
    )
    tag, scope, default_alignment = (
        ("th", ' scope="row"', "left") if is_label_column else ("td", "", "right")
    )
    cells = []
    for cell, indent in zip(column.cells, column.indents, strict=True):
        classes = [] if alignment == default_alignment else [alignment]
        rules = [cell.style.to_css()] if cell.style else []
        if cell.is_numeric and is_label_column:
            classes.append("numeral")
        elif not (cell.is_numeric or is_label_column):
            classes.append("text")
        if must_break_words(cell, grid.font, context.width):
            classes.append("unbroken")
        if cell.style and cell.style.bar:
            classes.append("bar")
        if cell.is_best:
            classes.append("best")
        attributes = _format_class_and_style(classes, rules + fit.get_indent_rules(indent, cell))
        cells.append(f"<{tag}{scope}{attributes}>{_render_cell_content(cell, context)}</{tag}>")
    return cells


def _format_class_and_style(classes: list[str], rules: list[str]) -> str:
    html = f' class="{" ".join(classes)}"' if classes else ""
    return f'{html} style="{escape(";".join(rules))}"' if rules else html


def _render_cell_content(cell: Cell, context: TableContext) -> str:
    if cell.children:
        return context.render_nodes(cell.children)
    return render_number(cell.text) if cell.is_numeric else escape(cell.text)
