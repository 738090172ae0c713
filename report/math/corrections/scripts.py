r"""Subscripts, superscripts, primes and limits.

mathra typesets a subscript after a prime instead of under it, ignores `\limits` on a user-defined
operator, and in `\operatorname` spells out commands and translates names.
"""

from dataclasses import dataclass, field, replace

from report.diagnostics import ContentError
from report.math.tokens import TokenReader, Tokens, join_tokens, tokenize, trim_spaces

from .call import CommandCall
from .fragments import (
    DISPLAY,
    Fragments,
    Style,
    Substitute,
    embed_box,
    make_group,
    strip_speech,
    to_spoken_tex,
    typeset_fragments,
)

SCRIPT_TOKENS = ("^", "_", "'")

_PRIME_RISE = 380  # the font's prime is already about as high as a superscript


@dataclass
class _Scripts:
    prime_count: int = 0
    by_token: dict[str, Fragments] = field(default_factory=dict)  # keyed by "^" or "_"


def correct_scripts(call: CommandCall) -> Fragments:
    """Correct the scripts and primes that start with `call.command`, one of SCRIPT_TOKENS."""
    call.reader.push_front([call.command])
    return _format_side_scripts(_read_scripts(call), call.style)


def correct_operator(call: CommandCall) -> Fragments:
    r"""Correct a `\mathop` or `\operatorname`, together with its scripts."""
    reader, style = call.reader, call.style
    is_operatorname = call.command == r"\operatorname"
    has_limits = (reader.accept("*") or not is_operatorname) and style.size == DISPLAY
    tokens = call.read_argument()
    while (control := reader.peek()) in (r"\limits", r"\nolimits"):
        reader.accept(control)
        has_limits = control == r"\limits"
    scripts = _read_scripts(call)
    has_limits = has_limits and bool(scripts.by_token) and not scripts.prime_count
    side_scripts = _format_side_scripts(scripts, style)

    name = join_tokens(tokens).replace(" ", "")
    body = (
        _correct_operator_name(call, tokens)
        if is_operatorname
        else call.correct_math(tokens, style)
    )
    spoken_tex = rf"\mathop{{{to_spoken_tex(body)}}}"
    if is_operatorname and name.isalpha():
        spoken_tex = rf"\operatorname{{{name}}}"
    spoken_tex += to_spoken_tex(side_scripts)
    if not has_limits:
        return [
            *strip_speech([r"\mathop{{", *body, "}", *side_scripts, "}"]),
            Substitute("", spoken_tex),
        ]
    for script_token, script in scripts.by_token.items():
        body = [
            r"\overset" if script_token == "^" else r"\underset",
            *make_group(script),
            *make_group(body),
        ]
    return [
        Substitute(r"\mathop", ""),
        *embed_box(typeset_fragments(body, style), spoken_tex, style),
    ]


def _correct_operator_name(call: CommandCall, tokens: Tokens) -> Fragments:
    """Correct an operator's name, which is upright and has hyphens instead of minus signs."""
    hyphenated = tokenize(join_tokens(r"{\text{-}}" if token == "-" else token for token in tokens))
    return call.correct_math(hyphenated, replace(call.style, font="rm"))


def _read_scripts(call: CommandCall) -> _Scripts:
    reader, scripts = call.reader, _Scripts()
    while (script_token := reader.peek()) in SCRIPT_TOKENS:
        reader.accept(script_token)
        if script_token in scripts.by_token or (script_token == "'" and "^" in scripts.by_token):
            raise ContentError(
                f"it has a double {'subscript' if script_token == '_' else 'superscript'}"
            )
        if script_token == "'":
            scripts.prime_count += 1
            continue
        if script_token == "^" and reader.peek() in ("{", r"\prime"):
            scripts.prime_count += _consume_primes(reader)
        scripts.by_token[script_token] = replace(call, command=script_token).read_math_argument(
            call.style.script
        )
    return scripts


def _consume_primes(reader: TokenReader) -> int:
    r"""Remove each leading `\prime` from the next superscript, and return their count."""
    superscript = TokenReader(trim_spaces(reader.read_argument("^")))
    count = 0
    while superscript.accept(r"\prime"):
        count += 1
    reader.push_front(["{", *superscript.read_remaining(), "}"])
    return count


def _format_side_scripts(scripts: _Scripts, style: Style) -> Fragments:
    """Return `scripts` beside their nucleus, with any primes directly above the subscript."""
    subscript = ["_", *scripts.by_token["_"]] if "_" in scripts.by_token else []
    superscript = scripts.by_token.get("^", [])
    primes = "'" * scripts.prime_count
    if primes and to_spoken_tex(superscript) == "{}":
        superscript = []
    if not (primes and subscript):
        return [primes, *subscript, *(["^", *superscript] if superscript else [])]
    prime_box = typeset_fragments([f"{{}}{primes}"], style).shift_up(-_PRIME_RISE * style.scale)
    prime_box = replace(prime_box, depth=0)
    spoken_tex = f"{primes}{to_spoken_tex(subscript)}" + (
        f"^{to_spoken_tex(superscript)}" if superscript else ""
    )
    visual_fragments = [
        *subscript,
        "^",
        *make_group([*embed_box(prime_box, "", style.script), *superscript]),
    ]
    return [*strip_speech(visual_fragments), Substitute("", spoken_tex)]
