"""Convert markdown-it block tokens to tree nodes."""

import re
from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from typing import cast

from markdown_it.rules_block.table import escapedSplit
from markdown_it.token import Token

from report.api.table import Table
from report.diagnostics import ContentError, SourceLocation
from report.document import tables
from report.document.placeholders import (
    Listing,
    MarkdownSource,
    PlaceholderTable,
    Showable,
    ShowBlock,
)
from report.formatting.locale import Language
from report.formatting.sentinels import BLOCK_SENTINEL, PLACEHOLDER
from report.model import tree
from report.model.figures import Drawing
from report.model.project import Memoize
from report.model.tree import Node, Nodes

from . import environments
from .attributes import Attributes, split_attributes
from .code import build_code_block, parse_fence_language
from .dialect import MarkdownTokenizer
from .inlines import InlineParser

_TASK_CHECKBOX = re.compile(r"\[([ xX])\] +")


class BlockParser:
    """Parser for one Markdown source. An error becomes an `ErrorNode`, and parsing continues."""

    def __init__(
        self,
        md: MarkdownTokenizer,
        placeholders: PlaceholderTable,
        markdown: MarkdownSource,
        language: Language,
        text_width: float,
        memoize: Memoize,
    ) -> None:
        self._md, self._placeholders, self._markdown = md, placeholders, markdown
        self._language, self._text_width, self._memoize = language, text_width, memoize
        self._inline_parser = InlineParser(md, placeholders, markdown, text_width)
        self._tokens = deque(md.parse("\n".join(markdown.lines) + "\n", {}))

    def parse(self) -> Nodes:
        """Return the nodes for the entire source."""
        return self._parse_blocks()

    def _parse_blocks(self, in_environment: bool = False) -> Nodes:
        """Parse blocks up to the closing token of the enclosing block, which is not consumed."""
        nodes: list[Node] = []
        while self._tokens and self._tokens[0].nesting >= 0:
            if in_environment and self._is_at_closing_fence():
                break
            token = self._tokens.popleft()
            line = _get_first_line(token)
            try:
                nodes += self._parse_token(token, line, self._markdown.locations[line])
            except ContentError as error:
                nodes.append(tree.make_error_node(self._markdown.locations[line], str(error)))
        return tuple(nodes)

    def _parse_children(self) -> Nodes:
        """Parse the content of the block that was just opened, and consume its closing token."""
        nodes = self._parse_blocks()
        self._tokens.popleft()
        return nodes

    def _parse_token(self, token: Token, line: int, location: SourceLocation) -> Sequence[Node]:
        match token.type:
            case "inline":
                return self._inline_parser.parse_children(token)
            case "paragraph_open":
                return self._parse_paragraph(token, location)
            case "heading_open":
                return [self._parse_heading(token, location)]
            case "bullet_list_open" | "ordered_list_open":
                start = int(token.attrs.get("start", 1)) if token.tag == "ol" else None
                items = cast(tuple[tree.ListItem, ...], self._parse_children())
                return [tree.ItemList(location, items, start)]
            case "list_item_open":
                return [self._parse_list_item(location)]
            case "blockquote_open" | "dl_open" | "dt_open" | "dd_open":
                tag = cast(tree.ContainerTag, token.tag)
                return [tree.Container(location, tag, self._parse_children())]
            case "hr":
                return [tree.HorizontalRule(location)]
            case "page_break":
                return [tree.PageBreak(location)]
            case "fence" | "code_block":
                return [self._parse_code_block(token, location)]
            case "equation":
                return [self._inline_parser.parse_equation(token, location)]
            case "html_block":
                return self._inline_parser.parse_html_block(token.content, line)
            case "footnote_reference_open":
                label = self._placeholders.to_literal_text(token.meta["label"])
                source = " ".join(
                    inner.content for inner in _peek_block_tokens(self._tokens) if inner.content
                )
                return [tree.FootnoteDefinition(location, label, self._parse_children(), source)]
            case "table_open":
                return self._parse_table(location, caption=None)
            case "caption" if self._tokens and self._tokens[0].type == "table_open":
                self._tokens.popleft()
                return self._parse_table(location, caption=token)
            case "environment_fence":
                return [self._parse_environment(token, line, location)]
            case "inserted":
                return [self._parse_block_placeholder(token, location)]
            case "error":
                raise ContentError(token.content)
        raise ContentError("this caption has no table. Put one caption above or below a table.")

    def _parse_paragraph(self, opening: Token, location: SourceLocation) -> Sequence[Node]:
        inline = self._tokens[0]
        parts = [
            part for part in inline.children or [] if part.content.strip() or part.type == "image"
        ]
        if not parts or not all(
            part.type == "image" and part.meta and part.content for part in parts
        ):
            children = self._parse_children()
            return children if opening.hidden else [tree.Paragraph(location, children)]
        # In a paragraph that contains only images with attributes, each image is a figure.
        self._tokens.popleft()
        self._tokens.popleft()
        figures = []
        for image in parts:
            picture, attributes = self._inline_parser.parse_picture(image)
            caption = self._inline_parser.parse_text(image.content, _get_first_line(inline))
            figures.append(
                _build_captioned("figure", [tree.Image(location, picture)], caption, attributes)
            )
        return figures

    def _parse_heading(self, opening: Token, location: SourceLocation) -> tree.Heading:
        title = self._parse_children()
        attributes: Attributes = opening.meta["attributes"]
        attributes = attributes.substitute_placeholders(self._placeholders.to_literal_text)
        attributes.check_allowed("a heading", ["label"], ["appendix", "unnumbered"])
        return tree.Heading(
            location,
            level=int(opening.tag[1]),
            children=title,
            id=attributes.id,
            is_numbered="unnumbered" not in attributes.classes,
            starts_appendix="appendix" in attributes.classes,
            number=attributes.values.get("label", ""),
        )

    def _parse_list_item(self, location: SourceLocation) -> tree.ListItem:
        checked = None
        if self._tokens[0].type == "paragraph_open" and self._tokens[1].children:
            first = self._tokens[1].children[0]
            if (checkbox := _TASK_CHECKBOX.match(self._tokens[1].content)) and first.type == "text":
                checked, first.content = checkbox[1] != " ", first.content[checkbox.end() :]
        return tree.ListItem(location, self._parse_children(), checked)

    def _parse_code_block(self, token: Token, location: SourceLocation) -> tree.CodeBlock:
        first, last = token.map or (0, 0)
        if token.type == "fence" and token.content.count("\n") != last - first - 2:
            raise ContentError(f"this {token.markup} is never closed.")
        if BLOCK_SENTINEL in token.content:
            raise ContentError("a table, figure or listing is not allowed inside a code block.")
        language = parse_fence_language(self._placeholders.to_literal_text(token.info))
        return build_code_block(
            self._placeholders.to_literal_text(token.content), language, location, self._memoize
        )

    def _parse_environment(self, opening: Token, line: int, location: SourceLocation) -> Node:
        if environments.is_closing_fence(opening.content):
            raise ContentError("this ::: has no matching opening line, such as ::: proof.")
        children = self._parse_blocks(in_environment=True)
        if not self._is_at_closing_fence():
            raise ContentError("this block is never closed. Add a line of ::: after it.")
        self._tokens.popleft()
        if environments.is_bibliography_fence(opening.content) and not children:
            return tree.Bibliography(location)
        kind, attributes = environments.parse_opening_fence(
            opening.content, self._placeholders.to_literal_text
        )
        options = attributes.values
        name = self._inline_parser.parse_text(options.get("name") or options.get("title", ""), line)
        if kind != "landscape" and children and isinstance(children[0], tree.Heading) and not name:
            name, children = children[0].children, children[1:]  # Quarto's syntax for a title
        is_numbered = kind in tree.NUMBERED_KINDS and "unnumbered" not in attributes.classes
        number = self._placeholders.to_literal_text(options.get("label", ""))
        return tree.Environment(location, kind, name, children, attributes.id, is_numbered, number)

    def _is_at_closing_fence(self) -> bool:
        if not self._tokens or self._tokens[0].type != "environment_fence":
            return False
        return environments.is_closing_fence(self._tokens[0].content)

    def _parse_table(self, location: SourceLocation, caption: Token | None) -> Sequence[Node]:
        rows: list[list[Nodes]] = []
        alignments: list[str] = []
        errors: list[Node] = []
        while (token := self._tokens.popleft()).type != "table_close":
            if token.type == "tr_open" and token.map:
                rows.append([])
                source = self._markdown.lines[token.map[0]].strip(" >").removeprefix("|")
                if alignments and any(escapedSplit(source)[len(alignments) :]):
                    hint = r"Write \| for a bar in text, and \vert for one in a formula."
                    message = f"this row has more cells than its header. {hint}"
                    errors.append(
                        tree.make_error_node(self._markdown.locations[token.map[0]], message)
                    )
            elif token.type == "th_open":
                alignments.append(str(token.attrs.get("style", "")).removeprefix("text-align:"))
            elif token.type == "inline":
                for part in token.children or []:
                    if part.type == "math":  # the table rule removed the backslash from each \|
                        part.content = part.content.replace("|", r"\|")
                rows[-1].append(self._inline_parser.parse_children(token))
        grid = tables.from_markdown(rows, alignments, location, self._language)
        if not caption and self._tokens and self._tokens[0].type == "caption":
            caption = self._tokens.popleft()
        if not caption:
            return [*errors, grid]
        text, attributes = split_attributes(caption.content)
        caption_nodes = self._inline_parser.parse_text(text, _get_first_line(caption))
        return [*errors, self._attach_caption("table", [grid], caption_nodes, attributes)]

    def _parse_block_placeholder(self, token: Token, location: SourceLocation) -> Node:
        """Return the node for the placeholder of a `{% show %}` block or a `source` listing."""
        inserted = self._placeholders.values[int(PLACEHOLDER.findall(token.content)[0])]
        if isinstance(inserted, Listing):
            return build_code_block(inserted.code, inserted.filename, location, self._memoize)
        assert isinstance(inserted, ShowBlock)
        caption_source = self._placeholders.to_markdown(inserted.caption, location)
        text, attributes = split_attributes(
            "\n".join(map(str.strip, caption_source.lines)).rstrip()
        )
        first_line = len(text) - len(text.lstrip("\n"))
        inline_parser = InlineParser(self._md, self._placeholders, caption_source, self._text_width)
        caption = inline_parser.parse_text(text.strip(), first_line)
        kind: tree.CaptionedKind = "table" if isinstance(inserted.items[0], Table) else "figure"
        panels = [self._build_panel(item, location) for item in inserted.items]
        return self._attach_caption(kind, panels, caption, attributes)

    def _build_panel(self, item: Showable, location: SourceLocation) -> Node:
        if isinstance(item, Table):
            return tables.from_result(item, location, self._language)
        return (
            tree.Plot(location, item) if isinstance(item, Drawing) else tree.Image(location, item)
        )

    def _attach_caption(
        self,
        kind: tree.CaptionedKind,
        panels: list[Node],
        caption: Nodes,
        attributes: Attributes,
    ) -> tree.Captioned:
        attributes.check_allowed("a caption", ["label", "float"])
        return _build_captioned(
            kind,
            panels,
            caption,
            attributes.substitute_placeholders(self._placeholders.to_literal_text),
        )


def _build_captioned(
    kind: tree.CaptionedKind, panels: list[Node], caption: Nodes, attributes: Attributes
) -> tree.Captioned:
    float_option = attributes.values.get("float", "true")
    if float_option not in ("true", "false"):
        raise ContentError(f"float: expected true or false, got {float_option}.")
    block = tree.Captioned(panels[0].location, kind, tuple(panels), caption, attributes.id)
    return replace(
        block, can_float=float_option == "true", number=attributes.values.get("label", "")
    )


def _get_first_line(token: Token) -> int:
    return token.map[0] if token.map else 0


def _peek_block_tokens(tokens: deque[Token]) -> list[Token]:
    """Return the tokens inside the block that was just opened, without consuming them."""
    inner_tokens: list[Token] = []
    depth = 0
    for token in tokens:
        depth += token.nesting
        if depth < 0:
            break
        inner_tokens.append(token)
    return inner_tokens
