"""Constructors for the elements of pandoc's abstract syntax tree (AST), which it reads as JSON.

Anything that the AST cannot express is passed as raw OOXML, which pandoc copies unchanged. The raw
XML of `make_paragraph`, `apply_run_properties` and `make_section_break` is not yet valid OOXML:
`postprocessing.py` rewrites it.
"""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from .properties import ParagraphProperties, RunProperties, make_xml

RUN_PROPERTIES_TAG = "formatted"  # the temporary wrapper that `apply_run_properties` writes


@dataclass(frozen=True)
class Inline:
    """An inline element. `kind` is pandoc's constructor name, such as "Str"."""

    kind: str
    content: object = None


@dataclass(frozen=True)
class Block:
    """A block element. `kind` is pandoc's constructor name, such as "Para"."""

    kind: str
    content: object = None


type InlineOrBlock = Inline | Block
type InlineWrapper = Callable[[list[Inline]], Inline]  # such as a link or emphasis

SPACE, LINE_BREAK = Inline("Space"), Inline("LineBreak")
TAB = Inline("RawInline", ["openxml", make_xml("r", make_xml("tab"))])


def to_json(value: object) -> str:
    """Serialize `value`, which may contain inlines and blocks, in pandoc's JSON format."""

    def to_dict(element: InlineOrBlock) -> dict[str, object]:
        if element.content is None:
            return {"t": element.kind}
        return {"t": element.kind, "c": element.content}

    return json.dumps(value, default=to_dict)


def make_text(text: str) -> Inline:
    """Return an inline of literal `text`: no markup is parsed, and whitespace is preserved."""
    return Inline("Str", text)


def make_raw_inline(xml: str) -> Inline:
    """Return an inline of raw OOXML."""
    return Inline("RawInline", ["openxml", xml])


def make_raw_block(xml: str) -> Block:
    """Return a block of raw OOXML. An XML element may open in one block and close in another."""
    return Block("RawBlock", ["openxml", xml])


def make_styled_inline(kind: str, inlines: Sequence[Inline]) -> Inline:
    """Wrap `inlines` in an element of type `kind`, such as "Strong", "Emph" or "Superscript"."""
    return Inline(kind, inlines)


def apply_run_properties(properties: RunProperties, inlines: Sequence[Inline]) -> Inline:
    """Wrap `inlines` in run `properties` for which pandoc has no element, such as a color."""
    opening, closing = (
        make_raw_inline(f"<{RUN_PROPERTIES_TAG}>{properties.to_xml()}"),
        make_raw_inline(f"</{RUN_PROPERTIES_TAG}>"),
    )
    return Inline("Span", [_make_attributes(), [opening, *inlines, closing]])


def apply_character_style(style: str, inlines: Sequence[Inline]) -> Inline:
    """Wrap `inlines` in a span that has the character style named `style`."""
    return Inline("Span", [_make_attributes(pairs=[("custom-style", style)]), inlines])


def make_code(text: str) -> Inline:
    """Return `text` as inline code."""
    return Inline("Code", [_make_attributes(), text])


def make_link(url: str, inlines: Sequence[Inline]) -> Inline:
    """Return a hyperlink to `url`, or to a bookmark if `url` starts with `#`."""
    return Inline("Link", [_make_attributes(), inlines, [url, ""]])


def make_bookmark(anchor: str, inlines: Sequence[Inline]) -> Inline:
    """Wrap `inlines` in a bookmark (a link target) named `anchor`."""
    return Inline("Span", [_make_attributes(anchor), inlines])


def make_bookmarked_block(anchor: str, block: Block) -> Block:
    """Wrap `block` in a bookmark (a link target) named `anchor`."""
    return Block("Div", [_make_attributes(anchor), [block]])


def make_math(tex: str, is_display: bool) -> Inline:
    """Return a math element, which pandoc converts from `tex` to an editable Word equation."""
    return Inline("Math", [Inline("DisplayMath" if is_display else "InlineMath"), tex])


def make_image(filename: str, alt_text: str, width: float, height: float) -> Inline:
    """Return an inline image. `width` and `height` are in points."""
    size = [("width", f"{width / 72:.4f}in"), ("height", f"{height / 72:.4f}in")]
    return Inline("Image", [_make_attributes(pairs=size), [make_text(alt_text)], [filename, ""]])


def make_footnote(blocks: Sequence[Block]) -> Inline:
    """Return a footnote with the content `blocks`, to insert at the footnote reference."""
    return Inline("Note", blocks)


def make_field_delimiters(instruction: str) -> tuple[Inline, Inline]:
    """Return the inlines that begin and end a Word field with the field code `instruction`.

    The content between them is the field result, which Word shows until it updates the field.
    """

    def make_field_character(kind: str) -> str:
        return make_xml("r", make_xml("fldChar", fldCharType=kind))

    opening = (
        make_field_character("begin")
        + make_xml("r", make_xml("instrText", instruction))
        + make_field_character("separate")
    )
    return make_raw_inline(opening), make_raw_inline(make_field_character("end"))


def make_paragraph(
    inlines: Sequence[Inline], style: str = "", properties: ParagraphProperties | None = None
) -> Block:
    """Return a paragraph. Without a `style`, pandoc uses its body text or footnote style."""
    if not inlines:
        inlines = [make_raw_inline(make_xml("r"))]  # pandoc drops empty paragraphs
    elif len(inlines) == 1 and _is_inline_math(inlines[0]):
        # Word centers a paragraph that contains only math, as if it were display math.
        inlines = [*inlines, make_text("\N{ZERO WIDTH SPACE}")]
    if properties and properties != ParagraphProperties():
        inlines = [*inlines, make_raw_inline(properties.to_xml())]
    if style == "Compact":  # pandoc renders a task list checkbox only in a Plain block
        return Block("Plain", inlines)
    block = Block("Para", inlines)
    return (
        Block("Div", [_make_attributes(pairs=[("custom-style", style)]), [block]])
        if style
        else block
    )


def make_heading(level: int, inlines: Sequence[Inline]) -> Block:
    """Return a heading. The top `level` is 1."""
    return Block("Header", [level, _make_attributes(), inlines])


def make_list(items: Sequence[Sequence[Block]], start: int | None) -> Block:
    """Return an ordered list numbered from `start`, or a bullet list if `start` is None."""
    if start is None:
        return Block("BulletList", items)
    return Block("OrderedList", [[start, Inline("Decimal"), Inline("Period")], items])


def make_page_break() -> Block:
    """Return a paragraph that contains only a page break."""
    return make_raw_block(make_xml("p", make_xml("r", make_xml("br", type="page"))))


def make_section_break(orientation: str) -> Block:
    """Return the end of a section whose `orientation` is "portrait" or "landscape".

    `postprocessing.py` adds the page size and margins.
    """
    return make_raw_block(
        make_xml("p", make_xml("pPr", make_xml("sectPr", make_xml("pgSz", orient=orientation))))
    )


def _is_inline_math(inline: Inline) -> bool:
    return isinstance(inline.content, list) and Inline("InlineMath") in inline.content[:1]


def _make_attributes(anchor: str = "", pairs: Iterable[tuple[str, str]] = ()) -> list[object]:
    """Return pandoc's `Attr` triple: identifier, classes and key-value `pairs`."""
    return [anchor, [], list(pairs)]
