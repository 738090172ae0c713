"""Conversion of a raw HTML `<table>`, whose cells may span rows and columns."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from report.model.tree import Node, Nodes

from .context import Context, NodeWriter
from .elements import Block
from .properties import ParagraphProperties
from .styles import CELL_PADDING, make_header_border
from .table_xml import MAX_COLUMNS, TableCell, TableRow, make_table, make_table_spacer
from .tag_matching import HtmlElement, is_element_named


@dataclass(frozen=True)
class _Slot:
    """The part of a cell that lies in one row."""

    cell: HtmlElement
    column_span: int
    remaining_rows: int  # including this row
    is_first_row: bool = True


def write_html_table(element: HtmlElement, context: Context, writer: NodeWriter) -> list[Block]:
    """Return a table with columns of equal width, preceded by any content outside its cells."""
    non_cell_nodes: list[Node] = []
    rows: list[list[HtmlElement]] = []
    for node in _flatten_row_groups(element):
        if is_element_named(node, "tr"):
            rows.append([child for child in node.children if is_element_named(child, "td", "th")])
            non_cell_nodes += [
                child for child in node.children if not is_element_named(child, "td", "th")
            ]
        else:
            non_cell_nodes.append(node)
    leading_blocks = writer.write_blocks(tuple(non_cell_nodes), context)
    slot_rows = [row for row in _iter_row_slots(rows) if row]
    if not slot_rows:
        return leading_blocks

    column_count = max(start + slot.column_span for row in slot_rows for start, slot in row.items())
    header_row_count = next(
        (index for index, row in enumerate(rows) if any(cell.name == "td" for cell in row)), 0
    )
    table_rows = []
    for row_index, row in enumerate(slot_rows):
        cells = list(_write_cells(row, column_count, context, writer))
        if row_index == header_row_count - 1:
            border = make_header_border(writer.settings.style)
            cells = [replace(cell, borders=(border,)) for cell in cells]
        table_rows.append(TableRow(cells, is_header=row_index < header_row_count))
    widths = [context.available_width / column_count] * column_count
    return [
        *leading_blocks,
        *make_table(table_rows, widths, writer.table_style_id),
        make_table_spacer(),
    ]


def _flatten_row_groups(element: HtmlElement) -> Nodes:
    """Return the children of the table `element`, with each row group replaced by its rows."""
    nodes: list[Node] = []
    for child in element.children:
        nodes += child.children if is_element_named(child, "thead", "tbody", "tfoot") else [child]
    return tuple(nodes)


def _iter_row_slots(rows: list[list[HtmlElement]]) -> Iterator[dict[int, _Slot]]:
    """Yield the slots of each of `rows`, keyed by the index of their first column."""
    slots: dict[int, _Slot] = {}
    for row in rows:
        slots = {
            start: replace(slot, remaining_rows=slot.remaining_rows - 1, is_first_row=False)
            for start, slot in slots.items()
            if slot.remaining_rows > 1
        }
        column_index = 0
        for cell in row:
            while column_index in slots:
                column_index += slots[column_index].column_span
            next_occupied = min(
                (start for start in slots if start > column_index), default=MAX_COLUMNS
            )
            column_span = max(
                1, min(cell.get_integer_attribute("colspan"), next_occupied - column_index)
            )
            slots[column_index] = _Slot(cell, column_span, cell.get_integer_attribute("rowspan"))
        yield slots


def _write_cells(
    row: dict[int, _Slot], column_count: int, context: Context, writer: NodeWriter
) -> Iterator[TableCell]:
    column_index = 0
    while column_index < column_count:
        slot = row.get(column_index)
        if slot is None:
            yield TableCell([])
        elif not slot.is_first_row:
            yield TableCell([], slot.column_span, "continue")
        else:
            width = context.available_width * slot.column_span / column_count - 2 * CELL_PADDING
            blocks = writer.write_blocks(
                (slot.cell,), context.make_cell_context("Table Text", width, ParagraphProperties())
            )
            yield TableCell(blocks, slot.column_span, "restart" if slot.remaining_rows > 1 else "")
        column_index += slot.column_span if slot else 1
