"""The markdown-it rules for the block syntax that extends CommonMark."""

import re

from markdown_it import MarkdownIt, rules_block
from markdown_it.parser_block import RuleFuncBlockType
from markdown_it.rules_block import StateBlock
from markdown_it.rules_core import StateCore

from report.api.table import MAX_CELLS
from report.formatting.locale import Calendar
from report.formatting.sentinels import BLOCK_SENTINEL

from .attributes import split_attributes
from .html import starts_with_html
from .inline_rules import DISPLAY_MATH, DISPLAY_MATH_START
from .tokens import INTERRUPTING_RULE_OPTIONS, get_line, push_block

_CAPTION_PREFIX = re.compile(r"(?:Table)?: +(?=\S)")
# The delimiter row below a table header, such as |:--|--:|.
_TABLE_DELIMITER_ROW = re.compile(r"\|?\s*:?-+:?\s*(?:\|\s*:?-+:?\s*)*\|?")
_PAGE_BREAK = re.compile(r"\\(?:newpage|pagebreak|clearpage)(?:\{\})?")
_EMPTY_DIV = re.compile(r"<div[^<>]*></div>")
_ONE_LINE_BLOCKS = {
    "inserted": re.compile(f"{BLOCK_SENTINEL}.*"),  # a figure, a table or a listing
    "page_break": _PAGE_BREAK,
    "environment_fence": re.compile(r":::.*"),
    "html_block": _EMPTY_DIV,  # otherwise the following lines would be parsed as HTML too
}
_MAX_EQUATION_LINES = 500


def install_rules(md: MarkdownIt, calendar: Calendar) -> None:
    """Register the block rules with the parser `md`."""
    ruler = md.block.ruler
    ruler.before("table", "one_line", _parse_one_line_block, INTERRUPTING_RULE_OPTIONS)
    ruler.before("table", "equation", _parse_equation, INTERRUPTING_RULE_OPTIONS)
    ruler.before("table", "caption", _parse_caption, {"alt": ["blockquote"]})
    ruler.before("table", "huge_table", _reject_oversized_table, {"alt": ["paragraph"]})
    ruler.before("deflist", "before_caption", _parse_paragraph_before_caption)
    if calendar.long_date.startswith("%-d."):
        ruler.at(
            "list", _make_list_rule(calendar), {"alt": ["paragraph", "reference", "blockquote"]}
        )
    ruler.at("html_block", _parse_html_block, {"alt": ["paragraph", "reference", "blockquote"]})
    md.core.ruler.after("block", "heading_attributes", _extract_heading_attributes)


def _parse_one_line_block(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    line = get_line(state, start)
    for token_type, pattern in _ONE_LINE_BLOCKS.items():
        if pattern.fullmatch(line) and (token_type == "inserted" or not state.is_code_block(start)):
            if not silent:
                push_block(state, token_type, start, start + 1, line)
            return True
    return False


def _parse_equation(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Parse display math as a block, so that a leading `-` or `+` does not start a list."""
    text, last = get_line(state, start), start
    opening = DISPLAY_MATH_START.match(text)
    if not opening or state.sCount[start] < state.blkIndent:
        return False
    closing = rf"\end{{{opening['environment']}}}" if opening["environment"] else "$$"
    while closing not in text[2:] and last + 1 < min(end, start + _MAX_EQUATION_LINES):
        last += 1
        text += "\n" + get_line(state, last)
    match = DISPLAY_MATH.fullmatch(text)
    if match and not silent:
        token = push_block(state, "equation", start, last + 1, match["dollars"] or match["bare"])
        token.info = match["attributes"] or ""
    return bool(match)


def _parse_caption(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Parse a `: Caption` paragraph above or below a table."""
    prefix = _CAPTION_PREFIX.match(get_line(state, start))
    if not prefix:
        return False
    if silent:
        return state.parentType == "table"
    last = _find_paragraph_end(state, start, end)
    is_below = bool(state.tokens) and state.tokens[-1].type == "table_close"
    if not is_below and not _is_caption_above(state, start, end):
        return False
    text = "\n".join(get_line(state, line) for line in range(start, last))
    push_block(state, "caption", start, last, text[prefix.end() :])
    return True


def _parse_paragraph_before_caption(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Parse the line before a table caption as a paragraph, not as a definition list term."""
    next_line = state.skipEmptyLines(start + 1)
    if start + 1 < next_line < end and _is_caption_above(state, next_line, end):
        return rules_block.paragraph(state, start, end, silent)
    return False


def _is_caption_above(state: StateBlock, start: int, end: int) -> bool:
    if not get_line(state, start).startswith(": "):
        return False
    return _starts_table(state, state.skipEmptyLines(_find_paragraph_end(state, start, end)), end)


def _starts_table(state: StateBlock, line: int, end: int) -> bool:
    if line + 1 >= end or "|" not in get_line(state, line):
        return False
    return bool(_TABLE_DELIMITER_ROW.fullmatch(get_line(state, line + 1)))


def _find_paragraph_end(state: StateBlock, start: int, end: int) -> int:
    """Return the index of the first line after `start` that is empty or a one-line block."""
    lines = range(start + 1, end)
    return next(
        (n for n in lines if state.isEmpty(n) or _parse_one_line_block(state, n, end, True)), end
    )


def _reject_oversized_table(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Reject a table with more than MAX_CELLS cells before its cells are parsed."""
    if not _starts_table(state, start, end):
        return False
    last = _find_paragraph_end(state, start, end)
    cell_count = (last - start - 2) * len(re.findall("-+", get_line(state, start + 1)))
    if cell_count > MAX_CELLS and not silent:
        message = f"this table has {cell_count:,} cells; at most {MAX_CELLS:,} can be shown."
        push_block(state, "error", start, last, message)
    return cell_count > MAX_CELLS


def _make_list_rule(calendar: Calendar) -> RuleFuncBlockType:
    """Return a list rule that ignores lines that start with a date such as "15. März"."""
    months = "|".join(map(re.escape, {*calendar.months_after_a_day, *calendar.short_months}))
    date = re.compile(rf"\d\d?\.\s+(?:{months})(?!\w)")

    def parse_list(state: StateBlock, start: int, end: int, silent: bool) -> bool:
        is_date = date.match(get_line(state, start))
        return not is_date and rules_block.list_block(state, start, end, silent)

    return parse_list


def _parse_html_block(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Parse an HTML block. A line that starts with an unsupported tag is left as a paragraph."""
    return starts_with_html(get_line(state, start)) and rules_block.html_block(
        state, start, end, silent
    )


def _extract_heading_attributes(state: StateCore) -> None:
    """Move the trailing attribute list of each heading into the `meta` of its opening token."""
    for opening, inline in zip(state.tokens, state.tokens[1:], strict=False):
        if opening.type == "heading_open":
            inline.content, opening.meta["attributes"] = split_attributes(inline.content)
