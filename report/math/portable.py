"""Conversion to the subset of LaTeX that other programs accept, such as pandoc for Word."""

from .corrections.aliases import ALIASES
from .corrections.arguments import FONT_SIZE_SCALES
from .tokens import TEXT_COMMANDS, TokenReader, Tokens, get_depth_change, tokenize

_PORTABLE_EQUIVALENTS = {
    r"\cr": "\\\\",
    r"\newline": "\\\\",
    r"\bm": r"\boldsymbol",
    r"\mathbbm": r"\mathbb",
    r"\mathds": r"\mathbb",
    r"\nicefrac": r"\frac",
    r"\sfrac": r"\frac",
    r"\cfrac": r"\dfrac",
    r"\textnormal": r"\text",
    r"\textup": r"\text",
    r"\textsc": r"\text",
    r"\emph": r"\textit",
    r"\mathclap": "",
    r"\mathllap": "",
    r"\mathrlap": "",
    r"\textquotesingle": "’",
    r"\textasciigrave": "‘",
    r"\Bigl": r"\Big",
    **{f"{size}m": size for size in (r"\big", r"\Big", r"\bigg", r"\Bigg")},
    **dict.fromkeys(FONT_SIZE_SCALES, ""),
    **{name: tex for name, tex in ALIASES.items() if not tex},
}
_FONT_DECLARATIONS = (r"\rm", r"\bf", r"\it", r"\sf", r"\tt", r"\cal")
_FONT_SCOPE_TERMINATORS = ("}", "&", "\\\\", r"\cr", r"\right", r"\end", r"\over")


def to_portable_tex(tokens: Tokens, in_text: bool = False) -> Tokens:
    """Return `tokens` without colors and sizes, and with uncommon commands replaced."""
    reader = TokenReader(tokens)
    output: Tokens = []
    while reader:
        token = reader.read_token()
        if token in _PORTABLE_EQUIVALENTS:
            reader.push_front(tokenize(_PORTABLE_EQUIVALENTS[token]))
        elif token in (r"\color", r"\textcolor"):
            reader.read_optional_argument(token)
            reader.read_argument(token)
        elif token == r"\def" and reader.accept(r"\arraystretch"):
            reader.read_argument(token)
        elif token == r"\operatorname":  # pandoc 2 rejects commands such as \, in the name
            limits = [r"\limits"] if reader.accept("*") else []
            name = to_portable_tex(reader.read_argument(token))
            if any(part.startswith("\\") for part in name):
                output += [r"\mathop", "{", r"\mathrm", "{", *name, "}", "}", *limits]
            else:
                output += [token, *(["*"] if limits else []), "{", *name, "}"]
        elif token in TEXT_COMMANDS:
            group = ["{", *to_portable_tex(reader.read_argument(token), in_text=True), "}"]
            output += group if in_text else [token, *group]
        elif token in _FONT_DECLARATIONS and not in_text:
            output += [rf"\math{token[1:]}", "{", *to_portable_tex(_read_font_scope(reader)), "}"]
        elif token not in _FONT_DECLARATIONS:
            if token == "$":
                in_text = not in_text
            output.append(token)
    return output


def _read_font_scope(reader: TokenReader) -> Tokens:
    """Read the tokens that a font declaration applies to: the rest of its group or cell."""
    tokens: Tokens = []
    depth = 0
    while reader and (depth or reader.peek() not in _FONT_SCOPE_TERMINATORS):
        tokens.append(token := reader.read_token())
        depth += get_depth_change(token, ("{", r"\left", r"\begin"), ("}", r"\right", r"\end"))
    return tokens
