"""Conversion of raw HTML elements to their closest Word equivalents."""

from dataclasses import replace
from functools import partial

import tinycss2

from report.formatting.colors import parse_opaque_color
from report.model import tree
from report.model.tree import Nodes

from . import elements
from .context import Context, NodeWriter
from .elements import Block, InlineOrBlock
from .html_tables import write_html_table
from .paragraphs import wrap_inlines, write_wrapped
from .properties import RunProperties
from .tag_matching import HtmlElement, is_element_named

_INLINE_STYLES = {
    **dict.fromkeys(["b", "strong"], "Strong"),
    **dict.fromkeys(["i", "em", "cite"], "Emph"),
    **dict.fromkeys(["s", "del"], "Strikeout"),
    **dict.fromkeys(["u", "ins"], "Underline"),
    "sub": "Subscript",
    "sup": "Superscript",
}
_PARAGRAPH_STYLES = {
    "blockquote": "Block Text",
    "caption": "Table Caption",
    "dd": "Definition",
    "dt": "Definition Term",
    "figcaption": "Image Caption",
    "pre": "Source Code",
    **{f"h{level}": f"heading {max(level - 1, 1)}" for level in range(1, 7)},
}
_UNSTYLED_BLOCK_TAGS = "aside center div dl figure li p section tbody td tfoot th thead tr".split()
_ALIGNMENTS = {"left": "left", "center": "center", "right": "right", "justify": "both"}
_PAGE_BREAK_DECLARATIONS = {
    "before": [("page-break-before", "always"), ("break-before", "page")],
    "after": [("page-break-after", "always"), ("break-after", "page")],
}

UNSUPPORTED_CSS_MESSAGE = (
    "this CSS is not applied to the Word file. Edit the styles in templates/reference.docx instead."
)


def write_html_element(
    element: HtmlElement, context: Context, writer: NodeWriter
) -> list[InlineOrBlock]:
    """Convert `element` with its supported inline CSS. Add a notice if any CSS is unsupported."""
    css = _parse_declarations(element.attributes.get("style", ""))
    if "hidden" in element.attributes or css.pop("display", "") == "none":
        return []
    alignment = "center" if element.name == "center" else element.attributes.get("align", "")
    if alignment := _ALIGNMENTS.get(css.pop("text-align", alignment), ""):
        context = replace(
            context, paragraph_properties=replace(context.paragraph_properties, alignment=alignment)
        )
    breaks = {
        side: [elements.make_page_break()]
        if any(css.pop(name, "") == value for name, value in declarations)
        else []
        for side, declarations in _PAGE_BREAK_DECLARATIONS.items()
    }
    if "page-break" in element.attributes.get("class", "").split():
        breaks["after"] = [elements.make_page_break()]
    run_properties = _pop_run_properties(css)
    if css:
        writer.add_notice(element.location, UNSUPPORTED_CSS_MESSAGE)

    if run_properties == RunProperties():
        content = _write_element_content(element, context, writer)
    else:
        wrapper = partial(elements.apply_run_properties, run_properties)
        content = wrap_inlines(
            wrapper, _write_element_content(element, context.with_wrapper(wrapper), writer)
        )
    if anchor := element.attributes.get("id"):
        content = _add_bookmark(anchor, content)
    return [*breaks["before"], *content, *breaks["after"]]


def _write_element_content(
    element: HtmlElement, context: Context, writer: NodeWriter
) -> list[InlineOrBlock]:
    name, location, children = element.name, element.location, element.children
    match name:
        case "br":
            return [elements.LINE_BREAK]
        case "hr":
            return writer.write_nodes((tree.HorizontalRule(location),), context)
        case "ul" | "ol":
            return writer.write_nodes((_to_item_list(element),), context)
        case "table":
            return [*write_html_table(element, context, writer)]
        case "a" if url := element.attributes.get("href"):
            return writer.write_nodes((tree.Link(location, url, children),), context)
        case "q":
            opening, closing, *_ = map(elements.make_text, writer.language.quotes)
            return [opening, *writer.write_nodes(children, context), closing]
        case "code" | "kbd" if not context.preserves_whitespace:
            return write_wrapped(
                partial(elements.apply_character_style, "Verbatim Char"), children, context, writer
            )
        case "mark":
            return write_wrapped(
                partial(elements.apply_run_properties, RunProperties(fill="#ffff00")),
                children,
                context,
                writer,
            )
        case "small":
            small_font = RunProperties(size=0.83 * writer.settings.style.size)
            return write_wrapped(
                partial(elements.apply_run_properties, small_font), children, context, writer
            )
    if name in _INLINE_STYLES:
        return write_wrapped(
            partial(elements.make_styled_inline, _INLINE_STYLES[name]), children, context, writer
        )
    if name in _PARAGRAPH_STYLES or name in _UNSTYLED_BLOCK_TAGS:
        context = context.with_style(_PARAGRAPH_STYLES.get(name, context.style))
        context = replace(
            context, preserves_whitespace=context.preserves_whitespace or name == "pre"
        )
        return [*writer.write_blocks(children, context)]
    return writer.write_nodes(children, context)


def _add_bookmark(anchor: str, content: list[InlineOrBlock]) -> list[InlineOrBlock]:
    if content and isinstance(content[0], Block):
        return [elements.make_bookmarked_block(anchor, content[0]), *content[1:]]
    return [elements.make_bookmark(anchor, []), *content]


def _parse_declarations(style: str) -> dict[str, str]:
    """Parse the `style` attribute into a mapping from CSS property to value."""
    return {
        rule.lower_name: tinycss2.serialize(rule.value).strip().lower()
        for rule in tinycss2.parse_blocks_contents(style)
        if rule.type == "declaration"
    }


def _pop_run_properties(css: dict[str, str]) -> RunProperties:
    """Remove the supported character formatting from `css`, and return it as `RunProperties`."""

    def pop_color(name: str) -> str:
        color = parse_opaque_color(css.get(name, ""))
        if color is None:
            return ""
        del css[name]
        return color

    def pop_flag(name: str, value: str) -> bool | None:
        if css.get(name) != value:
            return None
        del css[name]
        return True

    return RunProperties(
        bold=pop_flag("font-weight", "bold"),
        italic=pop_flag("font-style", "italic"),
        color=pop_color("color"),
        fill=pop_color("background-color") or pop_color("background"),
    )


def _to_item_list(element: HtmlElement) -> tree.ItemList:
    """Convert a `<ul>` or `<ol>` element. Content between two items is appended to the first."""
    items: list[Nodes] = []
    for child in element.children:
        is_blank = isinstance(child, tree.Text) and not child.text.strip()
        if is_element_named(child, "li") or not (items or is_blank):
            items.append((child,))
        elif items:
            items[-1] += (child,)
    start = element.get_integer_attribute("start") if element.name == "ol" else None
    return tree.ItemList(
        element.location, tuple(tree.ListItem(item[0].location, item) for item in items), start
    )
