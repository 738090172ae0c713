"""Markup strings: styled text encoded as plain strings, which citeproc-py can process.

A sentinel is a noncharacter or private-use code point, so changes of case or punctuation do not
affect it. It opens or closes a span, or represents a whole node, such as a formula or a link.
"""

import re
from dataclasses import dataclass, field
from typing import Literal

from report.diagnostics import SourceLocation
from report.model.tree import Link, Node, Nodes, Styled, Text, to_plain_text

type TextStyle = Literal["em", "strong", "sub", "sup", "smallcaps", "upright"]

_STYLE_BY_OPENER: dict[str, TextStyle] = {
    "\ufde0": "em",
    "\ufde1": "strong",
    "\ufde2": "sub",
    "\ufde3": "sup",
    "\ufde4": "smallcaps",
    "\ufde5": "upright",
}
_OPENER_BY_STYLE = {style: sentinel for sentinel, style in _STYLE_BY_OPENER.items()}
_OPEN_LINK, _CLOSE, _OPEN_QUOTE, _CLOSE_QUOTE = "\ufde6", "\ufde7", "\ufde8", "\ufde9"
KEEP_CASE = "\ufdea"  # precedes a word that the style must not capitalize

_FIRST_NODE_CODE_POINT = 0xF0000  # the start of the two private-use planes
NODE_SENTINEL = re.compile("[\U000f0000-\U0010ffff]")
_SPAN_SENTINEL = re.compile("[\ufde0-\ufdea]")
_SENTINEL = re.compile(f"({_SPAN_SENTINEL.pattern}|{NODE_SENTINEL.pattern})")
_CLOSERS = f"[{_CLOSE}{_CLOSE_QUOTE}]*"


def is_linkable(url: str) -> bool:
    """Return True if `url` has a scheme that is safe to link to."""
    return url.lower().startswith(("http://", "https://", "ftp://", "mailto:"))


def encode_style(style: TextStyle, text: object) -> str:
    """Wrap `text` in the sentinels for `style`."""
    return f"{_OPENER_BY_STYLE[style]}{text}{_CLOSE}"


def encode_quotation(text: object) -> str:
    """Wrap `text` in the sentinels for a quotation."""
    return f"{_OPEN_QUOTE}{text}{_CLOSE_QUOTE}"


def strip_spans(text: str) -> str:
    """Remove the style, link, quotation and keep-case sentinels from `text`."""
    return _SPAN_SENTINEL.sub("", text)


@dataclass(frozen=True)
class Quotes:
    """A locale's quotation marks, and whether a period or comma goes inside them."""

    outer: tuple[str, str]
    inner: tuple[str, str]
    has_punctuation_inside: bool


@dataclass
class _Span:
    opener: str
    nodes: list[Node] = field(default_factory=list)


class MarkupCodec:
    """Assigns sentinels to nodes, and decodes markup strings into nodes."""

    def __init__(self) -> None:
        self._nodes: list[Node] = []
        self._sentinel_by_node: dict[Node, str] = {}

    def encode_node(self, node: Node) -> str:
        """Return the sentinel for `node`, assigning one on first use."""
        if node not in self._sentinel_by_node:
            self._sentinel_by_node[node] = chr(_FIRST_NODE_CODE_POINT + len(self._nodes))
            self._nodes.append(node)
        return self._sentinel_by_node[node]

    def escape(self, text: str, location: SourceLocation) -> str:
        """Encode the characters of the user's `text` that would be interpreted as sentinels."""
        return _SENTINEL.sub(lambda match: self.encode_node(Text(location, match[0])), text)

    def encode_url(self, url: str, label: str, location: SourceLocation) -> str:
        """Return a sentinel for the verbatim text `label`, linked to `url` if that is safe."""
        text = Text(location, label)
        return self.encode_node(Link(location, url, (text,)) if is_linkable(url) else text)

    def encode_link(self, url: str, text: str, location: SourceLocation) -> str:
        """Wrap the markup string `text` in a link to `url`."""
        return f"{_OPEN_LINK}{self.encode_node(Link(location, url, ()))}{text}{_CLOSE}"

    def decode_nodes(self, text: str) -> list[Node]:
        """Return the nodes whose sentinels occur in `text`."""
        return [
            self._nodes[ord(sentinel) - _FIRST_NODE_CODE_POINT]
            for sentinel in NODE_SENTINEL.findall(text)
        ]

    def to_plain_text(self, text: str) -> str:
        """Convert the markup string `text` to plain text."""
        decoded = NODE_SENTINEL.sub(
            lambda sentinel: to_plain_text(tuple(self.decode_nodes(sentinel[0]))), text
        )
        return strip_spans(decoded)

    def to_nodes(self, text: str, location: SourceLocation, quotes: Quotes) -> Nodes:
        """Convert the markup string `text` to nodes at `location`, normalizing punctuation."""
        spans = [_Span("")]
        quote_depth = 0
        for token in _SENTINEL.split(_normalize_punctuation(text, quotes)):
            if token in _STYLE_BY_OPENER or token == _OPEN_LINK:
                spans.append(_Span(token))
            elif token == _CLOSE:
                if len(spans) > 1:
                    _close_span(spans, location)
            elif token == _OPEN_QUOTE:
                opening, _ = quotes.inner if quote_depth % 2 else quotes.outer
                quote_depth += 1
                _append_node(spans[-1].nodes, Text(location, opening))
            elif token == _CLOSE_QUOTE:
                quote_depth -= 1
                _, closing = quotes.inner if quote_depth % 2 else quotes.outer
                _append_node(spans[-1].nodes, Text(location, closing))
            elif NODE_SENTINEL.match(token):
                _append_node(spans[-1].nodes, *self.decode_nodes(token))
            elif token:
                _append_node(spans[-1].nodes, Text(location, token))
        while len(spans) > 1:
            _close_span(spans, location)
        return tuple(spans[0].nodes)


def _normalize_punctuation(text: str, quotes: Quotes) -> str:
    """Remove the duplicate spaces and periods that concatenation leaves in `text`."""
    text = re.sub(f" (({_SPAN_SENTINEL.pattern})*) +", r" \1", text.replace(KEEP_CASE, "")).strip(
        " "
    )
    # Drop a period after terminal punctuation, unless it is part of an ellipsis.
    text = re.sub(rf"(?<=[.?!])(?<!\.\.)({_CLOSERS})\.(?!\.)", r"\1", text)
    if quotes.has_punctuation_inside:
        text = re.sub(f"({_CLOSE_QUOTE}{_CLOSERS})([.,])", r"\2\1", text)
    return text


def _append_node(nodes: list[Node], node: Node) -> None:
    """Append `node` to `nodes`, merging adjacent text.

    A URL prefix directly before a link, such as "https://doi.org/", is moved into the link.
    """
    last = nodes[-1] if nodes else None
    if isinstance(last, Text) and isinstance(node, Text):
        nodes[-1] = Text(last.location, last.text + node.text)
    elif isinstance(last, Text) and isinstance(node, Link) and node.children:
        url_prefix = re.search(r"https?://[\w./]{1,60}/\Z", last.text)
        if url_prefix:
            nodes[-1] = Text(last.location, last.text[: url_prefix.start()])
            node = Link(
                node.location, node.url, (Text(node.location, url_prefix[0]), *node.children)
            )
        nodes.append(node)
    else:
        nodes.append(node)


def _close_span(spans: list[_Span], location: SourceLocation) -> None:
    """Close the innermost of `spans`. Nested italics become upright; links do not nest."""
    span = spans.pop()
    enclosing_openers = [other.opener for other in spans]
    if span.opener == _OPEN_LINK:
        target, *children = span.nodes
        assert isinstance(target, Link)
        if _OPEN_LINK in enclosing_openers or any(isinstance(child, Link) for child in children):
            spans[-1].nodes += children
        else:
            spans[-1].nodes.append(Link(location, target.url, tuple(children)))
    elif span.nodes:
        style = _STYLE_BY_OPENER[span.opener]
        if style == "em" and enclosing_openers.count(span.opener) % 2:
            style = "upright"
        spans[-1].nodes.append(Styled(location, style, tuple(span.nodes)))
