"""Split raw HTML into tags and text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from html import unescape
from html.parser import HTMLParser
from itertools import accumulate

# Anything else in angle brackets, such as <unk> or List<int>, is text.
_INLINE_ELEMENTS = frozenset(
    "a abbr b cite code del em i ins kbd mark q s small span strong sub sup u".split()
)
_SUPPORTED_ELEMENTS = _INLINE_ELEMENTS | frozenset(
    "aside blockquote br caption center dd div dl dt figcaption figure h1 h2 h3 h4 h5 h6 hr img li "
    "ol p pre section style table tbody td tfoot th thead tr ul".split()
)
_BOOLEAN_ATTRIBUTES = ("border", "hidden", "noshade", "nowrap", "reversed")


@dataclass(frozen=True)
class Fragment:
    """A tag or a run of text. `line` is the zero-based line index within the HTML."""

    line: int
    text: str = ""
    tag: str = ""
    attributes: tuple[tuple[str, str], ...] = ()
    is_closing: bool = False


def starts_with_html(line: str) -> bool:
    """Return True if `line` starts with a comment or a supported tag."""
    name = re.match(r"</?([A-Za-z][\w-]*)", line)
    return line.startswith("<!--") or bool(name and name[1].lower() in _SUPPORTED_ELEMENTS)


def needs_closing_tag(tag: str) -> bool:
    """Return True if an unclosed `tag` is probably ordinary text, as in `Set<a>`."""
    return tag in _INLINE_ELEMENTS


def iter_fragments(html: str) -> Iterator[Fragment]:
    """Yield the supported tags in `html` and the text between them. Comments are skipped."""
    scanner = _Scanner(html)
    scanner.feed(html)
    scanner.close()
    offset = line = 0
    for start, end, fragment in scanner.spans:
        if start > offset:
            yield Fragment(line, unescape(html[offset:start]))
        if fragment:
            yield fragment
        offset, line = end, line + html.count("\n", offset, end)
    if offset < len(html):
        yield Fragment(line, unescape(html[offset:]))


class _Scanner(HTMLParser):
    """An HTML parser that records the start and end offsets of comments and supported tags."""

    def __init__(self, html: str) -> None:
        super().__init__()
        self.spans: list[tuple[int, int, Fragment | None]] = []
        self._html = html
        self._line_starts = [0, *accumulate(len(line) + 1 for line in html.split("\n"))]

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        has_valueless_attribute = any(
            value is None and name not in _BOOLEAN_ATTRIBUTES for name, value in attrs
        )
        if (
            tag in _SUPPORTED_ELEMENTS and not has_valueless_attribute
        ):  # such as "and" in `a<b and c>d`
            line, start = self._get_position()
            attributes = tuple((name, value or "") for name, value in attrs)
            end = start + len(self.get_starttag_text() or "")
            self.spans.append((start, end, Fragment(line, self._html[start:end], tag, attributes)))

    def handle_startendtag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.handle_starttag(tag, attrs)

    def handle_endtag(self, tag: str) -> None:
        if tag in _SUPPORTED_ELEMENTS:
            line, start = self._get_position()
            end = self._html.index(">", start) + 1
            self.spans.append((start, end, Fragment(line, tag=tag, is_closing=True)))

    def handle_comment(self, data: str) -> None:
        _, start = self._get_position()
        if self._html.startswith(f"<!--{data}-->", start):
            self.spans.append((start, start + len(f"<!--{data}-->"), None))

    def _get_position(self) -> tuple[int, int]:
        """Return the zero-based index of the current line, and the offset in the whole text."""
        line, column = self.getpos()
        return line - 1, self._line_starts[line - 1] + column
