"""Helpers shared by the markdown-it extension rules."""

import re
from collections.abc import Callable

from markdown_it.parser_inline import RuleFuncInlineType
from markdown_it.ruler import RuleOptionsType
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

# Options for a block rule that needs no preceding empty line.
INTERRUPTING_RULE_OPTIONS: RuleOptionsType = {
    "alt": ["paragraph", "reference", "blockquote", "list"]
}


def get_line(state: StateBlock, line: int) -> str:
    """Return source line `line` without its indentation or the markers of enclosing blocks."""
    return state.src[state.bMarks[line] + state.tShift[line] : state.eMarks[line]].rstrip()


def push_block(
    state: StateBlock, token_type: str, start: int, end: int, content: str = ""
) -> Token:
    """Push a token for the lines from `start` to `end` (exclusive), and advance to `end`."""
    token = state.push(token_type, "", 0)
    token.content, token.map, state.line = content, [start, end], end
    return token


def make_pattern_rule(
    first_characters: str, pattern: str, fill_token: Callable[[Token, re.Match[str]], None]
) -> RuleFuncInlineType:
    """Return an inline rule that matches `pattern` at any of `first_characters`.

    The content of the token is the matched text. `fill_token` sets its type and other fields.
    """
    compiled = re.compile(pattern, re.DOTALL)

    def parse_pattern(state: StateInline, silent: bool) -> bool:
        if state.src[state.pos] not in first_characters:
            return False
        match = compiled.match(state.src, state.pos, state.posMax)
        if not match:
            return False
        if not silent:
            token = state.push("", "", 0)
            token.content = match[0]
            fill_token(token, match)
        state.pos = match.end()
        return True

    return parse_pattern
