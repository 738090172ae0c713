"""The formatting context of a node, and the protocol for writing its children."""

from dataclasses import dataclass, field, replace
from typing import Protocol

from report.diagnostics import SourceLocation
from report.formatting.locale import Language
from report.model.settings import DocumentSettings, PageGeometry
from report.model.tree import Nodes

from . import elements
from .elements import Block, Inline, InlineOrBlock, InlineWrapper
from .pictures import PictureWriter
from .properties import ParagraphProperties


@dataclass(frozen=True)
class Context:
    """The page, width and formatting that a node inherits from its ancestors."""

    page: PageGeometry
    available_width: float  # in points
    style: str = ""  # the name of the paragraph style
    paragraph_properties: ParagraphProperties = field(default_factory=ParagraphProperties)
    in_list: bool = False
    in_footnote: bool = False
    preserves_whitespace: bool = False  # as in a <pre>
    wrappers: tuple[InlineWrapper, ...] = ()  # applied to each paragraph, innermost first

    def make_paragraph(self, inlines: list[Inline]) -> Block:
        """Return a paragraph of `inlines` with this context's wrappers, style and properties."""
        for wrapper in self.wrappers:
            inlines = [wrapper(inlines)]
        return elements.make_paragraph(inlines, self.style, self.paragraph_properties)

    def with_wrapper(self, wrapper: InlineWrapper) -> Context:
        """Return a copy that has `wrapper` as its innermost wrapper."""
        return replace(self, wrappers=(wrapper, *self.wrappers))

    def with_style(self, style: str) -> Context:
        """Return a copy with the paragraph style `style`."""
        return replace(self, style=style)

    def make_cell_context(
        self, style: str, width: float, properties: ParagraphProperties
    ) -> Context:
        """Return the context for the content of a table cell that is `width` points wide."""
        properties = replace(properties, suppress_numbering=self.in_list)
        return replace(
            self, style=style, available_width=width, paragraph_properties=properties, in_list=False
        )


class NodeWriter(Protocol):
    """The interface of `DocumentWriter` on which the modules for each block type depend."""

    settings: DocumentSettings
    language: Language
    table_style_id: str
    pictures: PictureWriter

    def write_nodes(self, nodes: Nodes, context: Context) -> list[InlineOrBlock]:
        """Convert `nodes` to inlines and blocks, without grouping the inlines into paragraphs."""

    def write_inlines(self, nodes: Nodes, context: Context) -> list[Inline]:
        """Convert `nodes` to the inlines of one paragraph. Omit any block, with a notice."""

    def write_blocks(self, nodes: Nodes, context: Context) -> list[Block]:
        """Convert `nodes` to blocks, grouping adjacent inlines into paragraphs."""

    def add_notice(self, location: SourceLocation, message: str) -> None:
        """Record that the Word file differs from the PDF at `location`."""
