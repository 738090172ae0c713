"""Interpolation of template values into formulas, escaped so that they print literally."""

import re

from .tokens import TEXT_COMMANDS, VALUE_PREFIX, TokenReader, Tokens, to_name, tokenize

_SPACES = "\u00a0\u202f\u2009"  # used by some locales inside a number or before its unit
_NUMBER = re.compile(
    rf"(?P<digits>[-−+]?(?:\$?\d+(?:[.,'’{_SPACES}]\d+)*|∞))"
    rf"(?:e(?P<power>[-+]?\d+))?(?P<percent>[ {_SPACES}]?%)?"
)
_NUMBER_ESCAPES = {",": "{,}", "$": r"\$", "%": r"\%", "∞": r"\infty", "−": "-"}
_NUMBER_ESCAPES |= dict.fromkeys("'’", r"\text{’}") | dict.fromkeys(f" {_SPACES}", r"\,")
_TEXT_ESCAPES = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
_TEXT_ESCAPES |= {char: f"\\{char}" for char in "{}$%&#_"} | {
    "'": r"\textquotesingle{}",
    "`": r"\textasciigrave{}",
}
_TEXT_ESCAPES |= dict.fromkeys(f"\n\t{_SPACES}", " ")

_NAME_ARGUMENT_COMMANDS = frozenset(
    r"\label \ref \eqref \color \textcolor \colorbox \hspace".split()
)
_SIUNITX_SUFFIXES = {r"\SI": r"\,\si", r"\qty": r"\,\si", r"\num": "", r"\ang": r"^\circ"}
_NON_EXPONENT_SUPERSCRIPTS = frozenset(r"* + ' \circ \prime \ast \star \dagger".split())


def interpolate_values(tokens: Tokens, is_text_mode: bool = False) -> Tokens:
    """Replace each template value in `tokens` with a group that prints it literally."""
    if not any(token.startswith(VALUE_PREFIX) for token in tokens):
        return tokens
    reader = TokenReader(tokens)
    output: Tokens = []
    while reader:
        token = reader.read_token()
        if token.startswith(VALUE_PREFIX):
            text = token.removeprefix(VALUE_PREFIX)
            previous = next((token for token in reversed(output) if token != " "), "")
            tex = (
                to_text_mode(text) if is_text_mode else _format_math_operand(text, previous, reader)
            )
            output += ["{", *tokenize(tex), "}"]
        elif token == "$":
            is_text_mode = not is_text_mode
            output.append(token)
        elif token in TEXT_COMMANDS and reader.peek() != "*":
            output += [
                token,
                "{",
                *interpolate_values(reader.read_argument(token), is_text_mode=True),
                "}",
            ]
        elif token in _SIUNITX_SUFFIXES and reader.peek() == "{":
            number = reader.read_argument(token)
            if any(part.startswith(VALUE_PREFIX) for part in number):  # siunitx would reformat it
                reader.push_front([*number, *tokenize(_SIUNITX_SUFFIXES[token])])
            else:
                output += [token, "{", *number, "}"]
        elif token in _NAME_ARGUMENT_COMMANDS and reader.peek() == "{":
            name = re.sub(r"[\\{}%$]", "", to_name(reader.read_argument(token)))
            output += [token, "{", *name, "}"]
        else:
            output.append(token)
    return output


def to_text_mode(value: str) -> str:
    r"""Return TeX that prints `value` literally inside `\text{…}`."""
    number = _NUMBER.fullmatch(value)
    if number and (number["power"] or value[0] == "-"):
        return f"${_format_number(number)}$"
    return re.sub("-(?=-)", "-{}", "".join(_TEXT_ESCAPES.get(char, char) for char in value))


def _format_math_operand(value: str, previous_token: str, reader: TokenReader) -> str:
    """Return math-mode TeX for `value`, in parentheses if the adjacent tokens require them."""
    if not (number := _NUMBER.fullmatch(value)):
        return rf"\text{{{to_text_mode(value)}}}"
    has_exponent = _is_exponent_next(reader)
    is_product = bool(number["power"])
    if (has_exponent and value[0] in "-−") or (
        is_product and (has_exponent or previous_token in ("/", r"\div"))
    ):
        return f"({_format_number(number)})"  # as in (-3)^2 and 1/(2×10^9)
    return _format_number(number)


def _format_number(number: re.Match[str]) -> str:
    power = rf"\times 10^{{{int(number['power'])}}}" if number["power"] else ""
    escapes = str.maketrans(_NUMBER_ESCAPES)
    return (
        number["digits"].translate(escapes) + power + (number["percent"] or "").translate(escapes)
    )


def _is_exponent_next(reader: TokenReader) -> bool:
    """Return whether `reader` starts with an exponent. The superscript stays in `reader`."""
    if not reader.accept("^"):
        return False
    power = reader.read_argument("^")
    reader.push_front(["^", "{", *power, "}"])
    return to_name(power) not in _NON_EXPONENT_SUPERSCRIPTS
