"""Figures and tables with captions. Word has no floats, so they keep their source order."""

from dataclasses import replace

from report.formatting import captions
from report.model import tree

from . import elements
from .context import Context, NodeWriter
from .elements import SPACE, Block, InlineOrBlock, make_text
from .paragraphs import group_into_paragraphs
from .properties import ParagraphProperties, RunProperties
from .table_xml import TableCell, TableRow, make_table
from .tables import write_grid


def write_captioned(block: tree.Captioned, context: Context, writer: NodeWriter) -> list[Block]:
    """Return a table with its caption above it, or a figure with its caption below it."""
    context = replace(context, paragraph_properties=ParagraphProperties())
    if isinstance(grid := block.panels[0], tree.Grid):
        caption = _write_caption(block, context.with_style("Table Caption"), writer)
        return [*caption, *write_grid(grid, block.label, context, writer)]
    if len(block.panels) == 1:
        content = writer.write_blocks(block.panels, context.with_style("Figure"))
    else:
        content = _write_panels(block, context, writer)
    return [*content, *_write_caption(block, context.with_style("Image Caption"), writer)]


def _write_caption(block: tree.Captioned, context: Context, writer: NodeWriter) -> list[Block]:
    style = writer.settings.style
    if captions.is_multiline_caption(block, context.available_width, style.size):
        context = replace(context, paragraph_properties=ParagraphProperties(alignment="left"))
    label = elements.apply_run_properties(
        RunProperties(bold=True, color=style.accent), [make_text(f"{block.label}.")]
    )
    prefix: list[InlineOrBlock] = [elements.make_bookmark(block.anchor, [label]), SPACE]
    return group_into_paragraphs(prefix + writer.write_nodes(block.caption, context), context)


def _write_panels(figure: tree.Captioned, context: Context, writer: NodeWriter) -> list[Block]:
    """Return a layout table of the panels of `figure`, each with its letter below it."""
    column_width = context.available_width / figure.column_count
    cell_context = context.make_cell_context(
        "Figure", captions.PANEL_WIDTH_FRACTION * column_width, ParagraphProperties()
    )
    letter_context = cell_context.with_style("Panel Letter")
    cells = []
    for panel, letter in captions.label_panels(figure):
        letter_paragraph = letter_context.make_paragraph([make_text(f"({letter})")])
        blocks = [*writer.write_blocks((panel,), cell_context), letter_paragraph]
        cells.append(TableCell(blocks, column_span=2, vertical_alignment="bottom"))
    # Each panel spans two columns, so that a shorter last row can be centered.
    rows = []
    for start in range(0, len(cells), figure.column_count):
        row = cells[start : start + figure.column_count]
        missing_count = figure.column_count - len(row)
        padding = (
            [TableCell([cell_context.make_paragraph([])], missing_count)] if missing_count else []
        )
        rows.append(TableRow([*padding, *row, *padding]))
    return make_table(rows, [column_width / 2] * 2 * figure.column_count)
