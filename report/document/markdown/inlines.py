"""Convert the inline tokens of a paragraph, heading, cell or caption to tree nodes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import pairwise
from typing import cast
from urllib.parse import unquote

from markdown_it.token import Token

from report.diagnostics import ContentError, SourceLocation
from report.document.placeholders import MarkdownSource, PlaceholderTable
from report.formatting.math_delimiters import has_formula
from report.model import tree
from report.model.figures import Picture
from report.model.settings import LENGTH_PATTERN, POINTS_PER_PIXEL, POINTS_PER_UNIT
from report.model.tree import Node, Nodes

from . import html, values
from .attributes import Attributes, parse_attributes
from .dialect import MarkdownTokenizer
from .inline_rules import CITATION_KEY

# Markdown syntax: a citation, a footnote, an image, bold, a heading or a ::: block.
_MARKDOWN_SYNTAX = re.compile(r"\[[@^]|!\[|\*\*\w|^#+ |^:::", re.MULTILINE)
# The marker of a lettered list item: "(a) ", "b) " or "iv. ".
_LETTER_MARKER = r"(?:\((?:[a-z]|[ivx]+)\)|(?:[a-z]|[ivx]+)[.)]) "
# A line with the marker a or i, and a later line with the marker b or ii in the same style.
_LETTERED_LIST = re.compile(r"(?:.*\n)*?(\(?)[ai]([.)]) (?:.*\n)+?\1(?:b|ii)\2 ")
_REFERENCE_FORMS: dict[str, tree.ReferenceForm] = {"ref": "number", "eqref": "bracketed"}
_IMAGE_KEYS = ("width", "fig-alt", "label", "float")


class InlineParser:
    """Parser for inline content. It counts lines, because inline tokens have no line numbers."""

    def __init__(
        self,
        md: MarkdownTokenizer,
        placeholders: PlaceholderTable,
        markdown: MarkdownSource,
        text_width: float,
    ) -> None:
        self._md, self._placeholders, self._markdown = md, placeholders, markdown
        self._text_width = text_width
        self._line = 0

    def parse_children(self, inline: Token) -> Nodes:
        """Return the nodes for the children of the markdown-it token `inline`."""
        self._line = inline.map[0] if inline.map else self._line
        tokens = inline.children or []
        if _LETTERED_LIST.match(inline.content):
            for token, next_token in pairwise(tokens):
                if token.type == "softbreak" and re.match(_LETTER_MARKER, next_token.content):
                    token.type = "hardbreak"
        return self._parse_until_close(iter(tokens))

    def parse_text(self, text: str, line: int) -> Nodes:
        """Parse `text` as inline Markdown that starts at index `line` of the source."""
        [inline] = self._md.parseInline(text, {})
        saved_line, self._line = self._line, line
        nodes = self._parse_until_close(iter(inline.children or []))
        self._line = saved_line
        return nodes

    def parse_equation(self, token: Token, location: SourceLocation) -> tree.Equation:
        """Return the node for display math, which may be inside a paragraph or a separate block."""
        attributes = (parse_attributes(token.info) or Attributes()).substitute_placeholders(
            self._placeholders.to_literal_text
        )
        attributes.check_allowed("an equation", ())
        return tree.Equation(
            location, values.expand_tex(token.content, self._placeholders), attributes.id
        )

    def parse_html_block(self, source: str, line: int) -> list[Node]:
        """Return the nodes for an HTML block. Reject Markdown in it, which would not render."""
        nodes: list[Node] = []
        verbatim_tag = ""  # the enclosing <style>, <pre> or <code> element, if any
        for fragment in html.iter_fragments(source):
            self._line = line + fragment.line
            if fragment.tag == "style":
                verbatim_tag = "" if fragment.is_closing else "style"
            elif fragment.tag:
                if fragment.tag in ("pre", "code") and verbatim_tag in ("", fragment.tag):
                    verbatim_tag = "" if fragment.is_closing else fragment.tag
                nodes += self._parse_tag(fragment)
            elif verbatim_tag == "style":
                nodes.append(
                    tree.StyleSheet(
                        self._location, self._placeholders.to_literal_text(fragment.text)
                    )
                )
            elif verbatim_tag:
                nodes.append(
                    tree.Text(self._location, self._placeholders.to_literal_text(fragment.text))
                )
            elif "<!--" in fragment.text and "<!--" in source:
                raise ContentError("this <!-- is never closed, and would hide the rest. Add a -->.")
            elif _MARKDOWN_SYNTAX.search(fragment.text) or has_formula(fragment.text):
                raise ContentError(
                    "Markdown is not parsed in HTML. Put an empty line after the tag."
                )
            else:
                nodes += values.expand_text(fragment.text, self._location, self._placeholders)
        return nodes

    def parse_picture(self, token: Token) -> tuple[Picture, Attributes]:
        """Return the picture and the attributes of the image `token`."""
        attributes: Attributes = token.meta.get("attributes", Attributes())
        attributes = attributes.substitute_placeholders(self._placeholders.to_literal_text)
        attributes.check_allowed("an image", _IMAGE_KEYS)
        alt = attributes.values.get("fig-alt") or self._placeholders.to_plain_text(token.content)
        width = (
            self._parse_width_fraction(attributes.values["width"])
            if "width" in attributes.values
            else None
        )
        return Picture(unquote(str(token.attrs["src"])), alt, width), attributes

    @property
    def _location(self) -> SourceLocation:
        return self._markdown.locations[min(self._line, len(self._markdown.locations) - 1)]

    def _parse_until_close(self, tokens: Iterator[Token]) -> Nodes:
        nodes: list[Node] = []
        for token in tokens:
            if token.nesting < 0:
                break
            location = self._location
            try:
                nodes += self._parse_token(token, tokens, location)
            except ContentError as error:
                nodes.append(tree.make_error_node(location, str(error)))
            if token.type in ("softbreak", "hardbreak"):
                self._line += 1
            self._line += token.meta.get("line_breaks", token.content.count("\n"))
        return tuple(nodes)

    def _parse_token(
        self, token: Token, remaining_tokens: Iterator[Token], location: SourceLocation
    ) -> Sequence[Node]:
        to_literal_text = self._placeholders.to_literal_text
        match token.type:
            case "text":
                return values.expand_text(token.content, location, self._placeholders)
            case "softbreak":
                return [tree.Text(location, "\n")]
            case "hardbreak":
                return [tree.LineBreak(location)]
            case "code_inline":
                return [tree.Code(location, to_literal_text(token.content))]
            case "em_open" | "strong_open" | "s_open":
                return [
                    tree.Styled(
                        location, _get_text_style(token), self._parse_until_close(remaining_tokens)
                    )
                ]
            case "script":
                children = values.expand_text(
                    token.content[1:-1].replace("-", "−"), location, self._placeholders
                )
                return [tree.Styled(location, _get_text_style(token), tuple(children))]
            case "link_open":
                link = tree.Link(
                    location, str(token.attrs["href"]), self._parse_until_close(remaining_tokens)
                )
                return [tree.transform_tree(link, _convert_mention_to_text)]
            case "math":
                return [
                    tree.InlineMath(location, values.expand_tex(token.content, self._placeholders))
                ]
            case "equation":
                return [self.parse_equation(token, location)]
            case "reference":
                form = _REFERENCE_FORMS.get(token.meta["command"], "named")
                tie = [tree.Text(location, "\xa0")] if token.meta["tie"] else []
                return [
                    *tie,
                    tree.Reference(location, to_literal_text(token.meta["id"]).strip(), form),
                ]
            case "quotation":
                return self.parse_text(token.content, self._line)
            case "citation":
                return [self._parse_citation(token.content[1:-1], location)]
            case "mention":
                locator = self.parse_text(token.meta["locator"] or "", self._line)
                work = tree.CitedWork(location, to_literal_text(token.meta["key"]), suffix=locator)
                return [tree.Citation(location, (work,), is_narrative=True)]
            case "footnote_ref":
                return [tree.FootnoteReference(location, to_literal_text(token.meta["label"]))]
            case "note":
                text = self.parse_text(token.content, self._line)
                note = tree.FootnoteDefinition(location, token.content, text, token.content)
                return [note, tree.FootnoteReference(location, token.content)]
            case "image":
                picture, attributes = self.parse_picture(token)
                if attributes.id or attributes.values.keys() & {"label", "float"}:
                    raise ContentError("a figure needs an empty line before it and after it.")
                return [tree.Image(location, picture)]
            case "html_inline":
                return [
                    node
                    for fragment in html.iter_fragments(token.content)
                    for node in self._parse_tag(fragment)
                ]
            case "error":
                raise ContentError(token.content)
        raise AssertionError(f"unexpected token type: {token.type}")

    def _parse_citation(self, text: str, location: SourceLocation) -> tree.Citation:
        """Parse the keys of a citation, each with its prefix and suffix.

        A semicolon, or else a comma, separates the suffix of one key from the prefix of the next.
        """
        keys = list(CITATION_KEY.finditer(text))
        works = []
        prefix = text[: keys[0].start()]
        for key, next_key in zip(keys, [*keys[1:], None], strict=True):
            suffix, next_prefix = text[key.end() :], ""
            if next_key:
                between = text[key.end() : next_key.start()]
                suffix, _, next_prefix = between.rpartition(";" if ";" in between else ",")
            affixes = (
                self.parse_text(prefix.lstrip(), self._line),
                self.parse_text(suffix, self._line),
            )
            name = self._placeholders.to_literal_text(key["key"]).strip("{}")
            works.append(
                tree.CitedWork(location, name, *affixes, suppress_author=bool(key["minus"]))
            )
            prefix = next_prefix
        return tree.Citation(location, tuple(works))

    def _parse_tag(self, fragment: html.Fragment) -> Sequence[Node]:
        is_opening = bool(fragment.tag) and not fragment.is_closing
        is_unclosed = (
            is_opening
            and html.needs_closing_tag(fragment.tag)
            and fragment.tag not in self._closed_tags
        )
        if not fragment.tag or fragment.tag == "style" or (is_unclosed and not fragment.attributes):
            return values.expand_text(
                fragment.text or f"</{fragment.tag}>", self._location, self._placeholders
            )
        attributes = {
            name: self._placeholders.to_literal_text(value) for name, value in fragment.attributes
        }
        if not self._md.validateLink(attributes.get("href", "")):
            del attributes["href"]
        tag = tree.Tag(self._location, fragment.tag, tuple(attributes.items()), fragment.is_closing)
        return [replace(tag, is_closing=False)] if fragment.tag == "br" else [tag]

    @cached_property
    def _closed_tags(self) -> set[str]:
        return set(re.findall(r"</(\w+)\s*>", "\n".join(self._markdown.lines).lower()))

    def _parse_width_fraction(self, width: str) -> float:
        """Convert the `width` attribute of an image to a fraction of the text width."""
        fraction = 0.0
        if length := LENGTH_PATTERN.fullmatch(width):
            fraction = float(length[1]) * POINTS_PER_UNIT[length[2]] / self._text_width
        elif number := re.fullmatch(r"(\d*\.?\d+)(%|px|\\(?:text|line)width|)", width):
            pixel_fraction = POINTS_PER_PIXEL / self._text_width
            fraction_per_unit = {"%": 0.01, "px": pixel_fraction, "": pixel_fraction}
            fraction = float(number[1]) * fraction_per_unit.get(number[2], 1)
        if fraction < 0.01:
            raise ContentError(f"image width: expected a value such as 80% or 8cm, got {width}.")
        return min(fraction, 1)


def _get_text_style(token: Token) -> tree.TextStyle:
    """Return the tag of `token`, which is also the style name of its `Styled` node."""
    return cast(tree.TextStyle, token.tag)


def _convert_mention_to_text(node: Node) -> Node:
    """Convert a narrative citation back to text, because `@word` in a link is link text."""
    if isinstance(node, tree.Citation) and node.is_narrative:
        [work] = node.works
        locator = f" [{tree.to_plain_text(work.suffix)}]" if work.suffix else ""
        return tree.Text(node.location, f"@{work.key}{locator}")
    return node
