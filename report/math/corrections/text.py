"""Text mode inside math, where mathra ignores most fonts and sizes and supports few commands."""

import unicodedata
from dataclasses import replace
from typing import Any

from report.math.boxes import Rectangle
from report.math.tokens import TokenReader, Tokens, to_name

from . import fonts
from .arguments import FONT_SIZE_SCALES, read_color, read_dimension
from .call import MathCorrector
from .fragments import (
    TEXT,
    Fragments,
    Style,
    Substitute,
    embed_box,
    make_group,
    to_spoken_tex,
    typeset_fragments,
)

_NORMAL_FONT = {"font": "", "is_bold": False, "is_italic": False}
_FONT_CHANGES: dict[str, dict[str, Any]] = {
    r"\text \mbox \hbox": {},
    r"\textnormal \normalfont \rm": _NORMAL_FONT,
    r"\textrm \rmfamily": {"font": ""},
    r"\textsf \sffamily": {"font": "sf"},
    r"\texttt \ttfamily": {"font": "tt"},
    r"\textsc \scshape": {"font": "sc"},
    r"\textbf \bfseries": {"is_bold": True},
    r"\textmd \mdseries": {"is_bold": False},
    r"\textit \itshape \textsl \slshape": {"is_italic": True},
    r"\textup \upshape": {"is_italic": False},
    r"\bf": _NORMAL_FONT | {"is_bold": True},
    r"\it": _NORMAL_FONT | {"is_italic": True},
    r"\sf": _NORMAL_FONT | {"font": "sf"},
    r"\tt": _NORMAL_FONT | {"font": "tt"},
    r"\sc": _NORMAL_FONT | {"font": "sc"},
}
_FONT_CHANGE_BY_COMMAND = {
    name: change for names, change in _FONT_CHANGES.items() for name in names.split()
}
TEXT_MODE_COMMANDS = frozenset(
    [*(name for name in _FONT_CHANGE_BY_COMMAND if "text" in name or "box" in name), r"\emph"]
)

_ACCENTS = dict(
    zip(
        [f"\\{name}" for name in "`'^~=u.\"rHvdck"],
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0327\u0328",
        strict=True,
    )
)
_CHARACTER_COMMANDS = {
    f"\\{name}": character
    for name, character in (
        pair.split("=")
        for pair in """i=ı j=ȷ ae=æ AE=Æ oe=œ OE=Œ o=ø O=Ø aa=å AA=Å ss=ß l=ł L=Ł textendash=–
        textemdash=— textellipsis=… textasciicircum=^ textasciitilde=~ textbackslash=\\ textbar=|
        textbardbl=‖ textbraceleft={ textbraceright=} textdagger=† textdaggerdbl=‡ textdollar=$
        textunderscore=_ textquoteleft=‘ textquoteright=’ textquotedblleft=“ textquotedblright=”
        textonehalf=½ textquotesingle=' textasciigrave=` maltese=✠""".split()
    )
}
_UNESCAPES = {f"\\{character}": character for character in "{}$%&#_ "}
_ESCAPES = {character: command for command, character in _UNESCAPES.items()} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    # Only \verb keeps a quotation mark straight.
    "'": r"}\verb|'|\text{",
    "`": r"}\verb|`|\text{",
}
_LIGATURES = {"--": "–", "–-": "—", "‘‘": "“", "’’": "”"}
_QUOTES = {"`": "‘", "'": "’"}
_IGNORED_COMMANDS = frozenset(
    r"\/ \- \@ \relax \protect \xspace \nobreak \noindent \unskip".split()
)
# These work as in math mode, but their argument is text.
_TEXT_WRAPPER_COMMANDS = frozenset(r"\underline \phantom \hphantom \vphantom \smash".split())
_MATH_MODE_COMMANDS = frozenset(r"\hspace \kern \rule \raisebox \colorbox \fcolorbox \fbox".split())
_SCRIPTS = {r"\textsuperscript": "^", r"\textsubscript": "_"}
_SMALL_CAPS_SCALE = 0.78


def correct_text_command(
    command: str, tokens: Tokens, style: Style, correct_math: MathCorrector
) -> Fragments:
    r"""Correct `\text` or a related `command` in math mode, whose argument is `tokens`."""
    text_style = replace(style, font="", is_bold=False, is_italic=False, size=max(style.size, TEXT))
    return make_group(correct_text([command, "{", *tokens, "}"], text_style, correct_math))


def correct_verbatim(text: str, style: Style) -> Fragments:
    r"""Return `text`, the content of a `\verb`, in the monospace font."""
    return make_group(
        _style_text_run(text, replace(style, font="tt", is_bold=False, is_italic=False))
    )


def strike_out(fragments: Fragments, style: Style) -> Fragments:
    r"""Return `fragments` with a horizontal line through them, for `\sout`."""
    box = typeset_fragments(fragments, style)
    line = Rectangle(0, 230 * style.scale, box.width, 45 * style.scale)
    return embed_box(replace(box, shapes=(*box.shapes, line)), to_spoken_tex(fragments), style)


def correct_text(tokens: Tokens, style: Style, correct_math: MathCorrector) -> Fragments:
    """Rewrite text-mode `tokens` as math fragments. `correct_math` handles nested formulas."""
    reader = TokenReader(tokens)
    fragments: Fragments = []
    while reader:
        if run := _read_characters(reader, style):
            fragments += _style_text_run(run, style)
            continue
        if not reader:
            break
        token = reader.read_token()
        if token[1:].isalpha():
            reader.skip_spaces()
        math_style = replace(style, font="", is_bold=False, is_italic=False)
        if token == "{":
            fragments += correct_text(reader.read_until("}", "{"), style, correct_math)
        elif token in ("$", r"\("):
            fragments += make_group(
                correct_math(reader.read_until("$" if token == "$" else r"\)", token), math_style)
            )
        elif token == r"\ensuremath":
            fragments += make_group(correct_math(reader.read_argument(token), math_style))
        elif token in TEXT_MODE_COMMANDS:
            fragments += correct_text(
                reader.read_argument(token), _apply_font_command(style, token), correct_math
            )
        elif token in _FONT_CHANGE_BY_COMMAND or token == r"\em":
            style = _apply_font_command(style, token)
        elif token in FONT_SIZE_SCALES:
            rest = correct_text(reader.read_remaining(), style, correct_math)
            fragments += embed_box(
                typeset_fragments(rest, style).scale_by(FONT_SIZE_SCALES[token]),
                to_spoken_tex(rest),
                style,
            )
        elif token in (r"\color", r"\textcolor"):
            colored_style = replace(style, color=read_color(token, reader))
            content = reader.read_remaining() if token == r"\color" else reader.read_argument(token)
            fragments += [rf"\textcolor{{{colored_style.color}}}"]
            fragments += make_group(correct_text(content, colored_style, correct_math))
        elif token in _TEXT_WRAPPER_COMMANDS:
            fragments += [
                token,
                *make_group(correct_text(reader.read_argument(token), style, correct_math)),
            ]
        elif token == r"\sout":
            fragments += strike_out(
                correct_text(reader.read_argument(token), style, correct_math), style
            )
        elif token in _SCRIPTS:
            script = correct_text(reader.read_argument(token), style.script, correct_math)
            fragments += ["{}", _SCRIPTS[token], *make_group(script)]
        elif token in _MATH_MODE_COMMANDS:
            fragments += correct_math([token, *_read_arguments(token, reader)], math_style)
        elif token not in _IGNORED_COMMANDS:
            fragments.append(rf"\text{{{token}{{}}}}")
    return fragments


def _apply_font_command(style: Style, command: str) -> Style:
    if command in (r"\emph", r"\em"):
        return replace(style, is_italic=not style.is_italic)
    return replace(style, **_FONT_CHANGE_BY_COMMAND[command])


def _read_arguments(command: str, reader: TokenReader) -> Tokens:
    """Read the arguments of `command`, one of _MATH_MODE_COMMANDS, without correcting them."""
    if command == r"\kern":
        return list(read_dimension(command, reader))
    reader.accept("*")
    option = reader.read_optional_argument(command)
    tokens = ["[", *option, "]"] if option else []
    for _ in range({r"\hspace": 1, r"\fbox": 1, r"\fcolorbox": 3}.get(command, 2)):
        tokens += ["{", *reader.read_argument(command), "}"]
    return tokens


def _read_characters(reader: TokenReader, style: Style) -> str:
    """Read a run of characters, up to a group or a command that is not a character."""
    characters: list[str] = []
    while reader:
        token = reader.read_token()
        if token in _ACCENTS:
            base = to_name(reader.read_argument(token))
            base = {r"\i": "i", r"\j": "j", "": " "}.get(base) or _CHARACTER_COMMANDS.get(
                base, base
            )
            characters.append(unicodedata.normalize("NFC", base + _ACCENTS[token]))
        elif token in _CHARACTER_COMMANDS:
            characters.append(_CHARACTER_COMMANDS[token])
            reader.skip_spaces()
        elif token in _UNESCAPES or token == "~":
            characters.append(_UNESCAPES.get(token, " "))
        elif token in ("{", "$") or token.startswith("\\"):
            reader.push_front([token])
            break
        elif style.font == "tt":
            characters.append(token)
        else:
            token = _QUOTES.get(token, token)
            if characters and characters[-1] + token in _LIGATURES:
                token = _LIGATURES[characters.pop() + token]
            characters.append(token)
    return unicodedata.normalize("NFC", "".join(characters))


def _style_text_run(text: str, style: Style) -> Fragments:
    """Return the fragments for `text` in the single font of `style`."""
    spoken_tex = _to_text_command(text)
    if not (style.font or style.is_bold or style.is_italic):
        return [spoken_tex]
    fragments: Fragments = [Substitute("", spoken_tex)]
    for character in text.replace(" ", "  ") if style.font == "tt" else text:
        is_small_cap = style.font == "sc" and character.islower()
        for output_character in character.upper() if is_small_cap else character:
            fragment = fonts.style_text_character(output_character, style)
            glyph_fragments: Fragments = [
                replace(fragment, visual_tex=_to_text_command(fragment.visual_tex), spoken_tex="")
            ]
            if is_small_cap:
                glyph_fragments = embed_box(
                    typeset_fragments(glyph_fragments, style).scale_by(_SMALL_CAPS_SCALE), "", style
                )
            fragments += glyph_fragments
    return fragments


def _to_text_command(text: str) -> str:
    return rf"\text{{{''.join(_ESCAPES.get(character, character) for character in text)}}}"
