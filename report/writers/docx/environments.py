"""Environments: theorems, proofs, callouts and algorithms."""

from dataclasses import replace

from report.model import tree

from . import elements
from .context import Context, NodeWriter
from .elements import SPACE, Block, Inline, InlineOrBlock, make_text
from .paragraphs import group_into_paragraphs
from .properties import ParagraphProperties, RunProperties
from .styles import CELL_PADDING, make_header_border
from .table_xml import TableCell, TableRow, make_table, make_table_spacer

_STYLES_BY_KIND = {
    **dict.fromkeys(tree.ITALIC_KINDS, "Theorem"),
    **dict.fromkeys(["note", "tip"], "Callout"),
    **dict.fromkeys(["warning", "caution", "important"], "Warning"),
    "proof": "Proof",
}


def write_environment(block: tree.Environment, context: Context, writer: NodeWriter) -> list[Block]:
    """Convert the environment `block` to blocks that start with its label.

    The label of a callout or an algorithm is a separate paragraph. Any other label is inserted at
    the start of the first paragraph.
    """
    context = context.with_style(_STYLES_BY_KIND.get(block.kind, "Statement"))
    name = writer.write_inlines(block.name, context)
    accent = writer.settings.style.accent
    has_italic_label = block.kind in ("proof", "remark")
    label_properties = RunProperties(
        bold=not has_italic_label, italic=has_italic_label, color=accent
    )
    label_inlines = [make_text(block.label)]
    if block.name_replaces_label:
        label_inlines, name = name, []
    label = elements.make_bookmark(
        block.anchor, [elements.apply_run_properties(label_properties, label_inlines)]
    )

    if block.kind == "algorithm":
        return _write_algorithm(block, [label, SPACE, *name], context, writer)
    if block.kind in tree.CALLOUT_KINDS:
        return [
            _make_keep_with_next_paragraph([label], context),
            *writer.write_blocks(block.children, context),
        ]
    label_suffix = [make_text(" ("), *name, make_text(").")] if name else [make_text(".")]
    opening = [label, elements.apply_run_properties(RunProperties(italic=False), label_suffix)]
    children = _append_qed_symbol(block) if block.kind == "proof" else block.children
    if children and isinstance(children[0], tree.Paragraph):
        first_content: list[InlineOrBlock] = [
            *opening,
            SPACE,
            *writer.write_nodes(children[0].children, context),
        ]
        return [
            *group_into_paragraphs(first_content, context),
            *writer.write_blocks(children[1:], context),
        ]
    return [
        _make_keep_with_next_paragraph(opening, context),
        *writer.write_blocks(children, context),
    ]


def _append_qed_symbol(proof: tree.Environment) -> tree.Nodes:
    qed_symbol = tree.Text(proof.location, "\xa0□")
    match proof.children:
        case (*preceding, tree.Paragraph() as last):
            return (*preceding, replace(last, children=(*last.children, qed_symbol)))
    return (*proof.children, tree.Paragraph(proof.location, (qed_symbol,)))


def _make_keep_with_next_paragraph(inlines: list[Inline], context: Context) -> Block:
    properties = replace(context.paragraph_properties, keep_with_next=True)
    return replace(context, paragraph_properties=properties).make_paragraph(inlines)


def _write_algorithm(
    block: tree.Environment, title: list[Inline], context: Context, writer: NodeWriter
) -> list[Block]:
    """Return the algorithm as a one-column table, which provides its horizontal borders."""
    cell_context = context.make_cell_context(
        "Compact", context.available_width - 2 * CELL_PADDING, ParagraphProperties()
    )
    border = make_header_border(writer.settings.style)
    title_cell = TableCell(
        [_make_keep_with_next_paragraph(title, cell_context.with_style("Statement"))],
        borders=(border,),
    )
    rows = [
        TableRow([title_cell]),
        TableRow([TableCell(writer.write_blocks(block.children, cell_context))]),
    ]
    return [
        *make_table(rows, [context.available_width], writer.table_style_id),
        make_table_spacer(),
    ]
