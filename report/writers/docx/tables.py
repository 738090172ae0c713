"""Conversion of a `Grid` to Word tables, with merged headers, decimal alignment and notes."""

from dataclasses import replace
from functools import partial

from report.formatting import table_layout
from report.formatting.column_widths import (
    MIN_NOTES_WIDTH,
    MeasuredColumn,
    measure_columns,
    partition_columns,
)
from report.model.tables import CellStyle
from report.model.tree import Cell, Grid

from . import elements
from .context import Context, NodeWriter
from .elements import Block, Inline, make_text
from .properties import SIDES, Border, ParagraphProperties, RunProperties
from .styles import make_header_border
from .table_xml import TableCell, TableRow, make_table, make_table_spacer

# Columns widen by up to this factor if space allows: Word's font is not the measured font.
_MAX_COLUMN_STRETCH = 1.3


def write_number(number: str) -> list[Inline]:
    """Return the inlines of `number`, with a Unicode minus sign and a superscript exponent."""
    return [
        elements.make_styled_inline("Superscript", [make_text(run)])
        if is_superscript
        else make_text(run)
        for run, is_superscript in table_layout.split_number_runs(number)
    ]


def write_grid(grid: Grid, label: str, context: Context, writer: NodeWriter) -> list[Block]:
    """Return `grid` and its notes, split into several tables if its columns do not fit.

    `label`, such as "Table 1", is repeated in the caption of each continuation.
    """
    words = writer.language.words
    em = table_layout.TABLE_FONT_SCALE * writer.settings.style.size
    available_em = context.available_width / em
    caption_context = replace(
        context, style="Table Caption", paragraph_properties=ParagraphProperties()
    )
    blocks: list[Block] = []
    max_table_width = 0.0
    for subtable in table_layout.get_subtables(grid):
        columns = measure_columns(subtable, available_em)
        label_columns = columns[: subtable.label_column_count]
        data_columns = columns[subtable.label_column_count :]
        data_width = available_em - sum(column.min_width for column in label_columns)
        if blocks or subtable.title:
            blocks.append(caption_context.make_paragraph([make_text(subtable.title)]))
        for index, partition in enumerate(partition_columns(data_columns, data_width)):
            if index:
                continuation_label = _make_italic_text(f"{label}, {words['continued']}")
                blocks.append(caption_context.make_paragraph(continuation_label))
            table_columns = label_columns + partition
            if not table_columns:
                blocks.append(caption_context.make_paragraph(_make_italic_text(words["no_rows"])))
                continue
            widths = [em * width for width in _compute_column_widths(table_columns, available_em)]
            row_writer = _RowWriter(
                subtable, context, writer, keep_together=table_layout.is_short_table(grid)
            )
            rows = row_writer.write_rows(table_columns, widths)
            blocks += make_table(rows, widths, writer.table_style_id)
            max_table_width = max(max_table_width, sum(widths))
    margin = max(context.available_width - max(max_table_width, MIN_NOTES_WIDTH * em), 0) / 2
    notes_context = replace(
        context,
        style="Table Note",
        paragraph_properties=ParagraphProperties(left_indent=margin, right_indent=margin),
    )
    return [*blocks, *writer.write_blocks(grid.notes, notes_context), make_table_spacer()]


def _make_italic_text(text: str) -> list[Inline]:
    return [elements.make_styled_inline("Emph", [make_text(text)])]


def _compute_column_widths(columns: list[MeasuredColumn], available_width: float) -> list[float]:
    """Return the width of each of `columns`, shrinking those that can wrap if they do not fit."""
    total_min_width = sum(column.min_width for column in columns)
    total_max_width = sum(column.max_width for column in columns)
    if total_max_width <= available_width:
        return [
            column.max_width * min(available_width / total_max_width, _MAX_COLUMN_STRETCH)
            for column in columns
        ]
    if total_min_width >= available_width:
        return [column.min_width * available_width / total_min_width for column in columns]
    fraction = (available_width - total_min_width) / (total_max_width - total_min_width)
    return [
        column.min_width + fraction * (column.max_width - column.min_width) for column in columns
    ]


class _RowWriter:
    """Converts the rows of one grid to table rows."""

    def __init__(
        self, grid: Grid, context: Context, writer: NodeWriter, keep_together: bool
    ) -> None:
        self._grid, self._context, self._writer = grid, context, writer
        self._keep_together = keep_together
        self._em = table_layout.TABLE_FONT_SCALE * writer.settings.style.size

    def write_rows(self, columns: list[MeasuredColumn], widths: list[float]) -> list[TableRow]:
        """Return the header rows and body rows of `columns`, whose `widths` are in points."""
        grid = self._grid
        rows = self._write_header_rows(columns, widths)
        for row_index in range(len(grid.body)):
            is_last = row_index + 1 == len(grid.body)
            keep_with_next = bool(grid.notes) if is_last else self._keep_together
            cells = []
            for column, width in zip(columns, widths, strict=True):
                indent = column.indents[row_index] * self._em or None
                properties = ParagraphProperties(
                    keep_with_next=keep_with_next,
                    right_indent=indent,
                    alignment=grid.alignments[column.index],
                )
                cells.append(self._write_cell(column.cells[row_index], width, properties))
            rows.append(TableRow(cells))
        if not grid.body:
            cell_context = self._context.make_cell_context(
                "Table Text", sum(widths), ParagraphProperties(alignment="center")
            )
            paragraph = cell_context.make_paragraph(
                _make_italic_text(self._writer.language.words["no_rows"])
            )
            rows.append(TableRow([TableCell([paragraph], len(columns))]))
        return rows

    def _write_header_rows(
        self, columns: list[MeasuredColumn], widths: list[float]
    ) -> list[TableRow]:
        grid = self._grid
        column_indices = [column.index for column in columns]
        border = make_header_border(self._writer.settings.style)
        rows = []
        header_rows = table_layout.merge_headers_for_columns(grid, column_indices)
        for depth, headers in enumerate(header_rows, 1):
            cells = []
            for header in headers:
                alignment = (
                    "center" if header.is_group else grid.alignments[columns[header.column].index]
                )
                width = sum(widths[header.column : header.column + header.span])
                cell = self._write_cell(
                    header.cell,
                    width,
                    ParagraphProperties(keep_with_next=True, alignment=alignment),
                )
                has_border = depth == len(grid.header) or (header.is_group and header.cell.text)
                borders = cell.borders or ((border,) if has_border else ())
                cells.append(
                    replace(
                        cell, column_span=header.span, borders=borders, vertical_alignment="bottom"
                    )
                )
            rows.append(TableRow(cells, is_header=True))
        return rows

    def _write_cell(self, cell: Cell, width: float, properties: ParagraphProperties) -> TableCell:
        style = cell.style or CellStyle()
        context = self._context.make_cell_context(
            "Table Text", width, replace(properties, alignment=style.align or properties.alignment)
        )
        inline_styles = {
            "Strong": cell.is_best or style.bold,
            "Emph": style.italic,
            "Underline": style.underline,
            "Strikeout": style.strike,
        }
        for kind, is_enabled in inline_styles.items():
            if is_enabled:
                context = context.with_wrapper(partial(elements.make_styled_inline, kind))
        if style.color or style.size != 1:
            run_properties = RunProperties(
                color=style.color, size=style.size * self._em if style.size != 1 else 0
            )
            context = context.with_wrapper(partial(elements.apply_run_properties, run_properties))
        if style.bar:
            self._writer.add_notice(
                self._grid.location, "this table's data bars are omitted from the Word file."
            )

        inlines = write_number(cell.text) if cell.is_numeric else [make_text(cell.text)]
        blocks = self._writer.write_blocks(cell.children, context) or [
            context.make_paragraph([] if cell.children else inlines)
        ]
        borders = tuple(
            Border(side, border.width, border.color, line_style=border.style)
            for side in SIDES
            for border in style.borders
            if border.side == side
        )
        return TableCell(blocks, borders=borders, fill=style.background)
