"""Handlers for the commands that mathra typesets incorrectly or does not support."""

import math
from collections.abc import Callable
from dataclasses import replace

from report.diagnostics import ContentError
from report.math.boxes import Box, make_line
from report.math.engine import get_atom_class
from report.math.tokens import (
    TokenReader,
    Tokens,
    get_depth_change,
    join_tokens,
    to_name,
    trim_spaces,
)

from . import scripts, text
from .arguments import parse_length, parse_scale_factor, read_color, read_dimension
from .call import CommandCall
from .columns import read_table_layout
from .fragments import (
    DISPLAY,
    TEXT,
    Fragments,
    Style,
    Substitute,
    embed_box,
    make_group,
    to_spoken_tex,
    typeset_fragments,
)
from .tables import AXIS_HEIGHT, MathTable

_FONT_COMMANDS = {rf"\math{font}": font for font in "rm it bf sf sfit tt bb cal scr frak".split()}
_FONT_COMMANDS |= {r"\mathnormal": "", r"\mathds": "bb", r"\mathbbm": "bb", r"\Bbb": "bb"}
_FONT_COMMANDS |= {r"\symbf": "bf", r"\bold": "bf", r"\frak": "frak", r"\mathup": "rm"}
_ACCENTS = r"""\hat \widehat \check \widecheck \tilde \widetilde \bar \overline \underline \vec
    \dot \ddot \dddot \ddddot \acute \grave \breve \mathring \overrightarrow \overleftarrow \boxed
    \overbrace \underbrace \cancel \bcancel \xcancel \mathrel \mathbin \mathord \mathpunct \mathopen
    \mathclose \mathinner \phantom \hphantom \vphantom \ensuremath"""
_FRACTION_SIZES = dict.fromkeys([r"\dfrac", r"\cfrac", r"\dbinom"], DISPLAY)
_FRACTION_SIZES |= dict.fromkeys([r"\tfrac", r"\tbinom"], TEXT)
_DELIMITER_COMMANDS = [
    r"\middle",
    *(rf"\{size}{side}" for size in ("big", "Big", "bigg", "Bigg") for side in ("", "l", "r", "m")),
]
# The arguments of these commands have their own syntax, so they are passed through unchanged.
_PASSTHROUGH_ARGUMENT_COUNTS = dict.fromkeys(
    r"\ce \pu \si \unit \num \ang \chemfig \chemmove \xymatrix".split(), 1
)
_PASSTHROUGH_ARGUMENT_COUNTS |= {
    r"\SI": 2,
    r"\qty": 2,
    r"\SIrange": 3,
    r"\qtyrange": 3,
    r"\numrange": 2,
}
_PASSTHROUGH_ARGUMENT_COUNTS |= {r"\hspace": 1, r"\mspace": 1, r"\rule": 2, r"\genfrac": 4}


def _correct_font(call: CommandCall) -> Fragments:
    return call.read_math_argument(replace(call.style, font=_FONT_COMMANDS[call.command]))


def _correct_bold(call: CommandCall) -> Fragments:
    return _read_styled_argument(call, replace(call.style, is_bold=True))


def _read_styled_argument(call: CommandCall, style: Style) -> Fragments:
    """Read the next argument in `style`. A lone operator or relation keeps its spacing."""
    tokens = trim_spaces(call.read_argument())
    atom_class = get_atom_class(tokens[0]) if len(tokens) == 1 else ""
    fragments = call.correct_math(tokens, style)
    if style.color != call.style.color:
        fragments = [rf"\textcolor{{{style.color}}}", *make_group(fragments)]
    return [atom_class, *make_group(fragments)]


def _correct_text(call: CommandCall) -> Fragments:
    return text.correct_text_command(
        call.command, call.read_argument(), call.style, call.correct_math
    )


def _read_text_argument(call: CommandCall) -> Fragments:
    return text.correct_text_command(r"\text", call.read_argument(), call.style, call.correct_math)


def _correct_sout(call: CommandCall) -> Fragments:
    return text.strike_out(call.read_math_argument(), call.style)


def _correct_cancelto(call: CommandCall) -> Fragments:
    r"""Draw the arrow of `\cancelto`, without which its value would read as an exponent."""
    value, canceled = call.read_math_argument(call.style.script), call.read_math_argument()
    box = typeset_fragments(canceled, call.style)
    label = typeset_fragments(value, call.style.script)
    x, y = box.width + 200, box.height + 200
    shaft_angle = math.atan2(-box.depth - y, -x)
    barbs = [
        (x + 250 * math.cos(shaft_angle + angle), y + 250 * math.sin(shaft_angle + angle))
        for angle in (-0.4, 0.4)
    ]
    arrow = [make_line((x, y), end, 45) for end in [(0, -box.depth), *barbs]]
    shapes = (*box.shapes, *arrow, *label.translate_shapes(x + 50, y))
    combined_box = Box(x + 50 + label.width, y + label.height, box.depth, shapes)
    return embed_box(
        combined_box, rf"\cancelto{to_spoken_tex(value)}{to_spoken_tex(canceled)}", call.style
    )


def _correct_modulo(call: CommandCall) -> Fragments:
    r"""Keep the spacing of `\bmod` in scripts, and reduce that of `\pmod` outside displays."""
    if call.command == r"\bmod":
        return [r"\bmod " if call.style.size <= TEXT else r"\;\bmod\;"]
    negative_kern = "" if call.style.size == DISPLAY else r"\kern-0.556em"
    return [Substitute(negative_kern, ""), call.command, *call.read_math_argument()]


def _correct_fraction(call: CommandCall) -> Fragments:
    size = _FRACTION_SIZES.get(call.command, call.style.size)
    inner_style = replace(call.style, size=size).fraction
    if call.command == r"\cfrac":
        call.reader.read_optional_argument(call.command)
    return [
        call.command,
        *call.read_math_argument(inner_style),
        *call.read_math_argument(inner_style),
    ]


def _pass_through(call: CommandCall) -> Fragments:
    tex = call.command + ("*" if call.reader.accept("*") else "")
    if (option := call.reader.read_optional_argument(call.command)) is not None:
        tex += f"[{join_tokens(option)}]"
    if call.command == r"\qty" and call.reader.peek() != "{":
        return [tex]
    while call.command == r"\xymatrix" and call.reader.peek() not in ("{", ""):
        tex += join_tokens(call.read_argument())
    argument_count = _PASSTHROUGH_ARGUMENT_COUNTS[call.command]
    return [tex, *(f"{{{join_tokens(call.read_argument())}}}" for _ in range(argument_count))]


def _correct_kern(call: CommandCall) -> Fragments:
    return [rf"\kern{parse_length(read_dimension(call.command, call.reader)) / 1000:.4f}em "]


def _correct_left_right(call: CommandCall) -> Fragments:
    r"""Correct the tokens from `\left` to the matching `\right` as a group."""
    opening, depth = join_tokens(call.read_argument()), 0
    body: Tokens = []
    while call.reader:
        token = call.reader.read_token()
        if token == r"\right" and depth == 0:
            closing = join_tokens(call.reader.read_argument(token))
            return [rf"\left{opening} ", *call.correct_math(body, call.style), rf"\right{closing} "]
        depth += get_depth_change(token, [r"\left"], [r"\right"])
        body.append(token)
    raise ContentError(r"a \left has no \right in the same group and cell")


def _correct_dots(call: CommandCall) -> Fragments:
    r"""Center `\dots` before an operator or a relation; otherwise put it on the baseline."""
    next_token = call.reader.peek()
    is_centered = next_token and (get_atom_class(next_token) or next_token.endswith("int"))
    return [r"\cdots " if is_centered else r"\ldots "]


def _correct_textcolor(call: CommandCall) -> Fragments:
    return _read_styled_argument(
        call, replace(call.style, color=read_color(call.command, call.reader))
    )


def _correct_text_box(call: CommandCall) -> Fragments:
    r"""Correct a box command whose last argument is text, such as `\colorbox`."""
    prefix = call.command
    for _ in range({r"\colorbox": 1, r"\fcolorbox": 2}.get(call.command, 0)):
        prefix += f"{{{read_color(call.command, call.reader)}}}"
    if call.reader.peek() == "[":
        raise ContentError(f"{call.command} takes no options in a formula")
    content = _read_text_argument(call)
    return [r"\boxed", *content] if prefix == r"\fbox" else [prefix, "{$", *content, "$}"]


def _correct_box_transform(call: CommandCall) -> Fragments:
    r"""Correct `\raisebox`, `\scalebox` or `\vcenter`."""
    argument = "" if call.command == r"\vcenter" else to_name(call.read_argument())
    content = _read_text_argument(call) if argument else call.read_math_argument()
    box = typeset_fragments(content, call.style)
    if call.command == r"\scalebox":
        box = box.scale_by(parse_scale_factor(call.command, argument))
    else:
        centering_rise = AXIS_HEIGHT * call.style.scale - (box.height - box.depth) / 2
        box = box.shift_up(parse_length(argument) if argument else centering_rise)
    return embed_box(box, to_spoken_tex(content), call.style)


def _correct_overlap(call: CommandCall) -> Fragments:
    r"""Correct `\mathrlap` or a related command, whose box has zero width."""
    content = call.read_math_argument() if "math" in call.command else _read_text_argument(call)
    box = typeset_fragments(content, call.style)
    side = call.command.removesuffix("lap")[-1]
    shift = box.width * {"l": -1, "c": -0.5, "r": 0}[side]
    return embed_box(
        replace(box, width=0, shapes=tuple(box.translate_shapes(shift))),
        to_spoken_tex(content),
        call.style,
    )


def _correct_mathchoice(call: CommandCall) -> Fragments:
    choices = [call.read_argument() for _ in range(4)]
    return call.correct_math(choices[call.style.size], call.style)


def _correct_buildrel(call: CommandCall) -> Fragments:
    annotation = call.correct_math(
        call.reader.read_until(r"\over", call.command), call.style.script
    )
    return [r"\stackrel", *make_group(annotation), *call.read_math_argument()]


def _correct_environment(call: CommandCall) -> Fragments:
    name = to_name(call.read_argument())
    body = TokenReader(call.reader.read_environment_body(name))
    if name.removesuffix("*") in ("equation", "displaymath", "math"):
        return make_group(call.correct_math(body.read_remaining(), call.style))
    if name in ("subequations", "numcases"):
        raise ContentError(rf"{name} is not supported. Use align, with a \tag for each line")
    if not (layout := read_table_layout(name, body)):
        return [rf"\begin{{{name}}}{join_tokens(body.read_remaining())}\end{{{name}}}"]
    table = MathTable(layout, body.read_remaining(), call.style, call.correct_math)
    spoken_tex = layout.to_spoken_tex(table.spoken_tex)
    fragments = embed_box(table.make_box(layout.position), spoken_tex, call.style)
    if not layout.delimiters:
        return fragments
    opening, closing = layout.delimiters.split()
    return [Substitute(rf"\left{opening}", ""), *fragments, Substitute(rf"\right{closing}", "")]


COMMAND_HANDLERS: dict[str, Callable[[CommandCall], Fragments]] = {
    **dict.fromkeys(_FONT_COMMANDS, _correct_font),
    **dict.fromkeys([r"\boldsymbol", r"\bm", r"\pmb", r"\mathbfit"], _correct_bold),
    **dict.fromkeys(text.TEXT_MODE_COMMANDS, _correct_text),
    **dict.fromkeys(
        r"\frac \dfrac \tfrac \cfrac \binom \dbinom \tbinom".split(), _correct_fraction
    ),
    **dict.fromkeys(_PASSTHROUGH_ARGUMENT_COUNTS, _pass_through),
    **dict.fromkeys([r"\kern", r"\mkern", r"\hskip", r"\mskip"], _correct_kern),
    **dict.fromkeys([r"\colorbox", r"\fcolorbox", r"\fbox"], _correct_text_box),
    **dict.fromkeys([r"\raisebox", r"\scalebox", r"\vcenter"], _correct_box_transform),
    **dict.fromkeys(r"\llap \rlap \clap \mathllap \mathrlap \mathclap".split(), _correct_overlap),
    **dict.fromkeys([r"\bmod", r"\pmod", r"\pod"], _correct_modulo),
    **dict.fromkeys(scripts.SCRIPT_TOKENS, scripts.correct_scripts),
    **dict.fromkeys([r"\mathop", r"\operatorname"], scripts.correct_operator),
    r"\cancelto": _correct_cancelto,
    r"\sout": _correct_sout,
    r"\left": _correct_left_right,
    r"\dots": _correct_dots,
    r"\textcolor": _correct_textcolor,
    r"\mathchoice": _correct_mathchoice,
    r"\buildrel": _correct_buildrel,
    r"\begin": _correct_environment,
    # mathra typesets the rest correctly. They are listed so that their arguments are parsed.
    **dict.fromkeys(_ACCENTS.split(), lambda call: [call.command, *call.read_math_argument()]),
    **dict.fromkeys(
        _DELIMITER_COMMANDS, lambda call: [f"{call.command}{join_tokens(call.read_argument())} "]
    ),
    **dict.fromkeys(
        [r"\overset", r"\underset", r"\stackrel"],
        lambda call: [
            call.command,
            *call.read_math_argument(call.style.script),
            *call.read_math_argument(),
        ],
    ),
    r"\sqrt": lambda call: [call.command, *call.read_optional_math(), *call.read_math_argument()],
}
