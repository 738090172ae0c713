"""Grouping of inlines into paragraphs, which display math or raw HTML can end at any point."""

from collections.abc import Iterable
from itertools import groupby

from report.model.tree import Nodes

from .context import Context, NodeWriter
from .elements import SPACE, Block, Inline, InlineOrBlock, InlineWrapper


def group_into_paragraphs(content: Iterable[InlineOrBlock], context: Context) -> list[Block]:
    """Return `content` as blocks, with one paragraph for each sequence of adjacent inlines."""
    blocks: list[Block] = []
    for group in _group_adjacent_inlines(content):
        if isinstance(group, Block):
            blocks.append(group)
        elif inlines := _collapse_spaces(group):
            blocks.append(context.make_paragraph(inlines))
    return blocks


def write_wrapped(
    wrapper: InlineWrapper, nodes: Nodes, context: Context, writer: NodeWriter
) -> list[InlineOrBlock]:
    """Convert `nodes` and apply `wrapper` to all their inlines, including those inside blocks."""
    return wrap_inlines(wrapper, writer.write_nodes(nodes, context.with_wrapper(wrapper)))


def wrap_inlines(wrapper: InlineWrapper, content: Iterable[InlineOrBlock]) -> list[InlineOrBlock]:
    """Apply `wrapper` to each sequence of adjacent inlines in `content`. Blocks are unchanged."""
    return [
        group if isinstance(group, Block) else wrapper(group)
        for group in _group_adjacent_inlines(content)
    ]


def _group_adjacent_inlines(content: Iterable[InlineOrBlock]) -> Iterable[Block | list[Inline]]:
    for element_type, group in groupby(content, key=type):
        if element_type is Inline:
            yield [element for element in group if isinstance(element, Inline)]
        else:
            yield from (element for element in group if isinstance(element, Block))


def _collapse_spaces(inlines: list[Inline]) -> list[Inline]:
    """Return `inlines` without leading, trailing or repeated spaces, or spaces after a break."""
    collapsed: list[Inline] = []
    for inline in inlines:
        if inline != SPACE or (collapsed and collapsed[-1].kind not in ("Space", "LineBreak")):
            collapsed.append(inline)
    return collapsed[:-1] if collapsed[-1:] == [SPACE] else collapsed
