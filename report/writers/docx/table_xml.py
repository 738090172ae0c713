"""Tables as raw OOXML blocks.

Pandoc's tables support no colors or borders, so pandoc converts only the content of the cells.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from .elements import Block, make_paragraph, make_raw_block
from .properties import Border, make_shading, make_xml, to_twips

MAX_COLUMNS = 63  # Word rejects a table with more columns


@dataclass(frozen=True)
class TableCell:
    """A table cell.

    A cell that spans rows has `vertical_merge` "restart"; the cells that it covers have "continue".
    """

    blocks: Sequence[Block]
    column_span: int = 1
    vertical_merge: Literal["restart", "continue", ""] = ""
    borders: tuple[Border, ...] = ()
    fill: str = ""
    vertical_alignment: Literal["top", "center", "bottom"] = "top"


@dataclass(frozen=True)
class TableRow:
    """A table row. Word repeats a header row on each page."""

    cells: Sequence[TableCell]
    is_header: bool = False


def make_table(
    rows: Sequence[TableRow], column_widths: Sequence[float], style_id: str = ""
) -> list[Block]:
    """Return the blocks of a centered table. `column_widths` are in points.

    Without a `style_id` it is a layout table: fixed column widths, no borders and no padding.
    """
    properties = make_xml("tblStyle", val=style_id) if style_id else ""
    properties += make_xml("tblW", w=sum(map(to_twips, column_widths)), type="dxa") + make_xml(
        "jc", val="center"
    )
    if not style_id:
        no_padding = make_xml("left", w=0, type="dxa") + make_xml("right", w=0, type="dxa")
        properties += make_xml("tblLayout", type="fixed") + make_xml("tblCellMar", no_padding)
    properties += make_xml("tblLook", val="0020", firstRow=1)
    grid_columns = "".join(make_xml("gridCol", w=to_twips(width)) for width in column_widths)
    blocks = [
        make_raw_block(f"<w:tbl>{make_xml('tblPr', properties)}{make_xml('tblGrid', grid_columns)}")
    ]
    for row in rows:
        header_property = make_xml("tblHeader") if row.is_header else ""
        blocks.append(
            make_raw_block(f"<w:tr>{make_xml('trPr', make_xml('cantSplit') + header_property)}")
        )
        column_index = 0
        for cell in row.cells:
            width = sum(column_widths[column_index : column_index + cell.column_span])
            blocks.append(make_raw_block(f"<w:tc>{_make_cell_properties(cell, width)}"))
            blocks += [*(cell.blocks or [make_raw_block(make_xml("p"))]), make_raw_block("</w:tc>")]
            column_index += cell.column_span
        blocks.append(make_raw_block("</w:tr>"))
    return [*blocks, make_raw_block("</w:tbl>")]


def make_table_spacer() -> Block:
    """Return an empty paragraph: Word's tables have no margin, and adjacent ones are merged."""
    return make_paragraph([], "Space After Table")


def _make_cell_properties(cell: TableCell, width: float) -> str:
    parts = [
        make_xml("tcW", w=to_twips(width), type="dxa"),
        make_xml("gridSpan", val=cell.column_span) if cell.column_span > 1 else "",
        make_xml("vMerge", val=cell.vertical_merge) if cell.vertical_merge else "",
        make_xml("tcBorders", "".join(border.to_xml() for border in cell.borders))
        if cell.borders
        else "",
        make_shading(cell.fill),
        make_xml("vAlign", val=cell.vertical_alignment) if cell.vertical_alignment != "top" else "",
    ]
    return make_xml("tcPr", "".join(parts))
