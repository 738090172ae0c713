"""The pass that rejects an oversized document before the expensive passes run."""

from report.diagnostics import BuildError, Diagnostic
from report.model import tree
from report.model.tree import Document, Node

MAX_BLOCKS = 30_000  # paragraphs, headings and list items
MAX_TOTAL_CELLS = 100_000  # total over all tables
MAX_INLINE_NODES = 20_000  # text, value and markup nodes in one paragraph

_BLOCK_TAGS = frozenset("p li dt dd h1 h2 h3 h4 h5 h6".split())
_CELL_TAGS = frozenset(["td", "th"])
_PARAGRAPH_TYPES = (
    tree.Paragraph,
    tree.Heading,
    tree.ListItem,
    tree.Container,
    tree.Cell,
    tree.Captioned,
)
_BLOCK_CONTAINER_TYPES = (
    tree.Section,
    tree.Environment,
    tree.ItemList,
    tree.Grid,
    tree.FootnoteDefinition,
)


def check_size(document: Document) -> None:
    """Raise BuildError at the first node of `document` that exceeds a size limit."""
    nodes = tree.find_nodes(document, Node)
    _check_count(
        [node for node in nodes if _is_block(node)],
        MAX_BLOCKS,
        "the report exceeds the limit of {:,} paragraphs, headings and list items. Shorten it.",
    )
    _check_count(
        [node for node in nodes if _is_cell(node)],
        MAX_TOTAL_CELLS,
        "the tables exceed the limit of {:,} cells in total. Show fewer tables, or summaries.",
    )
    for node in nodes:
        if isinstance(node, _PARAGRAPH_TYPES):
            _check_count(
                _collect_inline_nodes(node),
                MAX_INLINE_NODES,
                "this paragraph exceeds the limit of {:,} values and text fragments. Split it.",
            )


def _check_count(nodes: list[Node], max_count: int, message: str) -> None:
    if len(nodes) > max_count:
        raise BuildError(Diagnostic(nodes[max_count].location, message.format(max_count)))


def _is_block(node: Node) -> bool:
    return isinstance(node, tree.Paragraph | tree.Heading | tree.ListItem) or _is_opening_tag(
        node, _BLOCK_TAGS
    )


def _is_cell(node: Node) -> bool:
    return isinstance(node, tree.Cell) or _is_opening_tag(node, _CELL_TAGS)


def _is_opening_tag(node: Node, names: frozenset[str]) -> bool:
    """Return True if `node` is an opening HTML tag whose name is in `names`."""
    return isinstance(node, tree.Tag) and not node.is_closing and node.name in names


def _collect_inline_nodes(paragraph: Node) -> list[Node]:
    """Return the inline descendants of `paragraph`, excluding those of nested blocks."""
    nodes = []
    for child in tree.iter_children(paragraph):
        if not isinstance(child, _PARAGRAPH_TYPES + _BLOCK_CONTAINER_TYPES):
            nodes += [child, *_collect_inline_nodes(child)]
    return nodes
