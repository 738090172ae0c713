"""Conversion of document tree nodes to pandoc elements."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial
from urllib.parse import unquote

from report.diagnostics import Diagnostic, SourceLocation
from report.formatting.locale import Language
from report.model import tree
from report.model.formula import Formula
from report.model.settings import DocumentSettings
from report.model.tree import Document, Node, Nodes

from . import elements
from .captioned import write_captioned
from .context import Context
from .elements import LINE_BREAK, SPACE, Block, Inline, InlineOrBlock, InlineWrapper, make_text
from .environments import write_environment
from .equations import EquationWriter
from .front_matter import write_front_matter
from .html_elements import UNSUPPORTED_CSS_MESSAGE, write_html_element
from .paragraphs import group_into_paragraphs, write_wrapped
from .pictures import PictureWriter
from .properties import Border, ParagraphProperties, RunProperties
from .reference import ReferenceDocument
from .tables import write_grid, write_number
from .tag_matching import HtmlElement, pair_tags

_UPRIGHT_WRAPPER = partial(elements.apply_run_properties, RunProperties(italic=False))
_WRAPPERS_BY_STYLE: dict[str, InlineWrapper] = {
    "em": partial(elements.make_styled_inline, "Emph"),
    "strong": partial(elements.make_styled_inline, "Strong"),
    "s": partial(elements.make_styled_inline, "Strikeout"),
    "sub": partial(elements.make_styled_inline, "Subscript"),
    "sup": partial(elements.make_styled_inline, "Superscript"),
    "smallcaps": partial(elements.make_styled_inline, "SmallCaps"),
    "upright": _UPRIGHT_WRAPPER,
}
_CONTAINER_STYLES = {"blockquote": "Block Text", "dt": "Definition Term", "dd": "Definition"}
_CODE_COLORS = {"keyword": "#0b4f8a", "name": "#8a3b00", "string": "#00604a", "comment": "#555555"}
_LIST_INDENT = 36  # pandoc's list indentation, in points
_WHITESPACE = re.compile(r"[ \t\r\n]+")


class DocumentWriter:
    """Converts one document, and collects the differences from the PDF in `notices`."""

    def __init__(
        self,
        settings: DocumentSettings,
        language: Language,
        reference: ReferenceDocument,
        pictures: PictureWriter,
        unsupported_formulas: Collection[str],
    ) -> None:
        self.settings, self.language, self.pictures = settings, language, pictures
        self.table_style_id = reference.table_style_id
        self.notices: list[Diagnostic] = []
        self._page = reference.page
        self._equations = EquationWriter(self, unsupported_formulas)

    def write_document(self, document: Document) -> list[Block]:
        """Return the blocks of the front matter and the body of `document`."""
        context = Context(self._page, self._page.text_width)
        blocks = write_front_matter(document, context, self)
        for section in document.sections:
            if section.kind not in ("abstract", "summary"):
                style = "Colophon" if section.kind == "provenance" else ""
                blocks += self.write_blocks(section.children, context.with_style(style))
        return blocks

    def write_nodes(self, nodes: Nodes, context: Context) -> list[InlineOrBlock]:
        """Convert `nodes` to inlines and blocks, without grouping the inlines into paragraphs."""
        return [element for node in pair_tags(nodes) for element in self._write_node(node, context)]

    def write_blocks(self, nodes: Nodes, context: Context) -> list[Block]:
        """Convert `nodes` to blocks, grouping adjacent inlines into paragraphs."""
        return group_into_paragraphs(self.write_nodes(nodes, context), context)

    def write_inlines(self, nodes: Nodes, context: Context) -> list[Inline]:
        """Convert `nodes` to the inlines of one paragraph. Omit any block, with a notice."""
        inlines: list[Inline] = []
        for node in pair_tags(nodes):
            content = self._write_node(node, context)
            if any(isinstance(element, Block) for element in content):
                self.add_notice(
                    node.location, "a block inside inline content is omitted from the Word file."
                )
            inlines += [element for element in content if isinstance(element, Inline)]
        return inlines

    def add_notice(self, location: SourceLocation, message: str) -> None:
        """Record that the Word file differs from the PDF at `location`."""
        self.notices.append(Diagnostic(location, message))

    def _write_node(self, node: Node, context: Context) -> Sequence[InlineOrBlock]:
        match node:
            case tree.Text():
                return (
                    _write_verbatim_text(node.text)
                    if context.preserves_whitespace
                    else _write_text(node.text)
                )
            case tree.Number():
                return write_number(node.text)
            case tree.Paragraph():
                return self.write_blocks(node.children, context)
            case tree.InlineMath(formula=Formula() as formula):
                return [
                    self._equations.write_formula(formula, node.location, context, is_display=False)
                ]
            case tree.Code():
                return [elements.make_code(node.text)]
            case tree.Styled(style="em") if context.style == "Theorem":
                return write_wrapped(_UPRIGHT_WRAPPER, node.children, context, self)
            case tree.Styled():
                return write_wrapped(_WRAPPERS_BY_STYLE[node.style], node.children, context, self)
            case tree.LineBreak():
                return [LINE_BREAK]
            case tree.Link():
                url = unquote(node.url) if node.url.startswith("#") else node.url
                return write_wrapped(partial(elements.make_link, url), node.children, context, self)
            case HtmlElement():
                return write_html_element(node, context, self)
            case tree.StyleSheet():
                self.add_notice(node.location, UNSUPPORTED_CSS_MESSAGE)
                return []
            case tree.Footnote():
                return [self._write_footnote(node, context)]
            case tree.Equation():
                return self._equations.write_equation(node, context)
            case tree.Heading():
                return [self._write_heading(node, context)]
            case tree.ItemList():
                return [
                    elements.make_list(
                        [self._write_list_item(item, context) for item in node.items], node.start
                    )
                ]
            case tree.Container():
                style = _CONTAINER_STYLES.get(node.tag, context.style)
                return self.write_blocks(
                    node.children, context if context.in_footnote else context.with_style(style)
                )
            case tree.HorizontalRule():
                properties = ParagraphProperties(borders=(Border("bottom", 0.5, "#777777"),))
                return [elements.make_paragraph([], context.style, properties)]
            case tree.PageBreak():
                return [elements.make_page_break()]
            case tree.CodeBlock():
                return [elements.make_paragraph(_write_code_block(node), "Source Code")]
            case tree.Environment(kind="landscape"):
                return self._write_landscape_section(node, context)
            case tree.Environment():
                return write_environment(node, context, self)
            case tree.Plot() | tree.Image():
                return [
                    self.pictures.write_image(
                        node, context.available_width, context.page.max_figure_height
                    )
                ]
            case tree.Grid():
                return write_grid(node, self.language.words["table"], context, self)
            case tree.Captioned():
                return write_captioned(node, context, self)
            case tree.Bibliography():
                return self._write_bibliography(node, context)
        raise AssertionError(f"unexpected {type(node).__name__} node in the resolved document tree")

    def _write_heading(self, heading: tree.Heading, context: Context) -> Block:
        """Return `heading` with its number as plain text, so that it always matches the PDF."""
        inlines = self.write_inlines(heading.children, context)
        inlines = [make_text(f"{heading.label}\u2002"), *inlines] if heading.label else inlines
        return elements.make_heading(
            min(heading.level, 6), [elements.make_bookmark(heading.anchor, inlines)]
        )

    def _write_list_item(self, item: tree.ListItem, context: Context) -> list[Block]:
        style = context.style or ("" if context.in_footnote else "Compact")
        item_context = replace(
            context,
            style=style,
            available_width=context.available_width - _LIST_INDENT,
            in_list=True,
        )
        children = item.children
        if item.is_checked is not None:
            checkbox = tree.Text(item.location, "☒ " if item.is_checked else "☐ ")
            if children and isinstance(first := children[0], tree.Paragraph):
                children = (replace(first, children=(checkbox, *first.children)), *children[1:])
            else:
                children = (checkbox, *children)
        blocks = self.write_blocks(children, item_context)
        # Pandoc attaches the list marker to the first block, and only if that is a paragraph.
        starts_with_paragraph = blocks and blocks[0].kind in ("Plain", "Para", "Div")
        return (
            blocks
            if starts_with_paragraph
            else [item_context.make_paragraph([make_text("\xa0")]), *blocks]
        )

    def _write_footnote(self, note: tree.Footnote, context: Context) -> Inline:
        if note.is_repeated:
            number = elements.make_styled_inline("Superscript", [make_text(str(note.number))])
            return elements.make_link(f"#{note.anchor}", [number])
        blocks = self.write_blocks(
            note.children, Context(context.page, context.page.text_width, in_footnote=True)
        )
        return elements.make_bookmark(note.anchor, [elements.make_footnote(blocks)])

    def _write_landscape_section(self, block: tree.Environment, context: Context) -> list[Block]:
        page = self._page.landscape
        blocks = self.write_blocks(
            block.children, replace(context, page=page, available_width=page.text_width)
        )
        return [
            elements.make_section_break("portrait"),
            *blocks,
            elements.make_section_break("landscape"),
        ]

    def _write_bibliography(self, bibliography: tree.Bibliography, context: Context) -> list[Block]:
        max_label_length = max(len(entry.label) for entry in bibliography.entries)
        indent = max(2, 0.5 * max_label_length + 0.3) * self.settings.style.size
        context = replace(
            context,
            style="Bibliography",
            paragraph_properties=ParagraphProperties(left_indent=indent, hanging_indent=indent),
        )
        blocks = []
        for entry in bibliography.entries:
            label = [make_text(entry.label), elements.TAB] if entry.label else []
            content = [
                elements.make_bookmark(entry.anchor, label),
                *self.write_nodes(entry.children, context),
            ]
            blocks += group_into_paragraphs(content, context)
        return blocks


def _write_text(text: str) -> list[Inline]:
    """Return `text` with whitespace collapsed. A space at either end is a trimmable `SPACE`."""
    collapsed = _WHITESPACE.sub(" ", text)
    content = [make_text(collapsed.strip(" "))] if collapsed.strip(" ") else []
    leading_space = [SPACE] if collapsed.startswith(" ") else []
    trailing_space = [SPACE] if content and collapsed.endswith(" ") else []
    return leading_space + content + trailing_space


def _write_verbatim_text(text: str) -> list[Inline]:
    """Return the inlines of `text`, preserving its spaces and line breaks."""
    first_line, *other_lines = text.split("\n")
    return [
        make_text(first_line),
        *(element for line in other_lines for element in (LINE_BREAK, make_text(line))),
    ]


def _write_code_block(code: tree.CodeBlock) -> list[Inline]:
    inlines = []
    for kind, text in code.runs:
        run_inlines = _write_verbatim_text(text)
        inlines += (
            [elements.apply_run_properties(RunProperties(color=_CODE_COLORS[kind]), run_inlines)]
            if kind
            else run_inlines
        )
    return inlines
