"""Workarounds for mathra's bugs and missing features. Remove each once mathra fixes it.

`correct_math` rewrites a formula's tokens so that mathra typesets them as LaTeX would. A command
with no entry in `aliases.py` or `commands.py` is passed through, for mathra to typeset or reject.
"""

import re
from dataclasses import replace

from report.diagnostics import ContentError
from report.math.tokens import TokenReader, Tokens, get_depth_change, to_name, tokenize

from . import fonts
from .aliases import ALIASES, REJECTED_COMMANDS
from .arguments import FONT_SIZE_SCALES, parse_scale_factor, read_color
from .call import CommandCall
from .commands import COMMAND_HANDLERS
from .fragments import (
    STYLE_COMMANDS,
    Fragments,
    Style,
    embed_box,
    make_group,
    to_spoken_tex,
    typeset_fragments,
)
from .text import correct_verbatim

_FONT_DECLARATIONS = {r"\rm": "rm", r"\bf": "bf", r"\it": "it", r"\sf": "sf", r"\tt": "tt"}
_FONT_DECLARATIONS |= {r"\cal": "cal", r"\mit": ""}
_INFIX_COMMANDS = (r"\over", r"\atop", r"\choose", r"\brace", r"\brack")
_OPENING_DELIMITERS, _CLOSING_DELIMITERS = (
    ("(", "[", r"\{", r"\langle"),
    (")", "]", r"\}", r"\rangle"),
)


def correct_math(tokens: Tokens, style: Style) -> Fragments:
    """Rewrite the math-mode `tokens` as fragments that mathra typesets correctly."""
    reader = TokenReader(tokens)
    fragments: Fragments = []
    previous = ""
    delimiter_depth = 0
    while reader.peek():
        reader.skip_spaces()
        token = reader.read_token()
        delimiter_depth += get_depth_change(token, _OPENING_DELIMITERS, _CLOSING_DELIMITERS)
        if token in ALIASES:
            reader.push_front(tokenize(ALIASES[token]))
            continue
        if declaration := _read_declaration(token, reader, style):
            style, declaration_fragments = declaration
            fragments += declaration_fragments
        elif token == "," and previous.isdigit():
            fragments.append(_correct_comma(reader, in_delimiters=delimiter_depth > 0))
        elif token.isascii() and token.isalpha() and (style.font or style.is_bold):
            while not previous.startswith("\\") and re.fullmatch("[A-Za-z]", reader.peek()):
                token += to_name(reader.read_argument(token))
            fragments += fonts.style_letters(token, style)
        else:
            fragments += _correct_atom(token, reader, style)
        previous = token
    return fragments


def _correct_atom(token: str, reader: TokenReader, style: Style) -> Fragments:
    """Correct the group, symbol, or command with arguments that starts with `token`."""
    if token == "{":
        return make_group(correct_math(reader.read_until("}", "a {"), style))
    if token in REJECTED_COMMANDS:
        raise ContentError(f"{token} {REJECTED_COMMANDS[token]}")
    if token in COMMAND_HANDLERS:
        return COMMAND_HANDLERS[token](CommandCall(token, reader, style, correct_math))
    if (
        reader.peek() == r"\limits"
        and token[1:].isalpha()
        and not fonts.get_rendered_character(token)
    ):
        reader.push_front(["{", token, "}"])  # mathra ignores \limits after a name such as \max
        return _correct_atom(r"\mathop", reader, style)
    if token in FONT_SIZE_SCALES:
        scope: Tokens = []
        while reader.peek() not in ("", *_INFIX_COMMANDS):
            reader.skip_spaces()
            next_token = reader.read_token()
            scope += (
                [next_token, *reader.read_until("}", "a {"), "}"]
                if next_token == "{"
                else [next_token]
            )
        sized = correct_math(scope, style)
        return embed_box(
            typeset_fragments(sized, style).scale_by(FONT_SIZE_SCALES[token]),
            to_spoken_tex(sized),
            style,
        )
    if verb := re.fullmatch(r"\\verb(\*?)(.)(.*)\2", token):
        return correct_verbatim(verb[3].replace(" ", "␣") if verb[1] else verb[3], style)
    if styled := fonts.style_symbol(token, style):
        return styled
    return [f"{token} " if token[1:].isalpha() else token]


def _correct_comma(reader: TokenReader, in_delimiters: bool) -> str:
    """Return the TeX for a comma after a digit: 1,234 is one number, but `(1,234)` is a pair."""
    remaining_count = len(reader)
    reader.skip_spaces()
    return ", " if in_delimiters or len(reader) < remaining_count else ","


def _read_declaration(
    token: str, reader: TokenReader, style: Style
) -> tuple[Style, Fragments] | None:
    r"""Read a declaration such as `\color`, which applies to the rest of its group.

    Return the new style and the fragments to emit, or None if `token` is not a declaration.
    """
    if token in STYLE_COMMANDS:
        return replace(style, size=STYLE_COMMANDS.index(token)), [f"{token} "]
    if token in _FONT_DECLARATIONS:
        return replace(style, font=_FONT_DECLARATIONS[token]), []
    if token in (r"\boldmath", r"\unboldmath"):
        return replace(style, is_bold=token == r"\boldmath"), []
    if token == r"\color":
        color = read_color(token, reader)
        return replace(style, color=color), [rf"\color{{{color}}}"]
    if token == r"\def" and reader.accept(command := r"\arraystretch"):
        return replace(
            style, row_stretch=parse_scale_factor(command, to_name(reader.read_argument(command)))
        ), []
    return None
