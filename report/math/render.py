"""Typesetting of TeX whose macros, values, labels and references are already resolved."""

import functools
from itertools import takewhile

from report.diagnostics import ContentError
from report.model.formula import Formula

from .boxes import Box
from .corrections import correct_math
from .corrections.columns import read_table_layout
from .corrections.fragments import DISPLAY, TEXT, Style, to_spoken_tex, typeset_fragments
from .corrections.tables import MathTable
from .engine import typeset_tex
from .portable import to_portable_tex
from .tokens import (
    TokenReader,
    Tokens,
    join_tokens,
    split_rows,
    split_top_level,
    to_name,
    tokenize,
    trim_spaces,
)

FONT_SCALE = 0.97  # STIX Two Math is a little larger than the text's STIXGeneral

# mathra supports these, but LaTeX itself does not, and authors' definitions of them vary.
_PACKAGE_COMMANDS = frozenset(
    r"\abs \norm \set \Set \bra \ket \braket \Braket \ketbra \expval \comm \eval \order \qty \dd "
    r"\dv \pdv \grad \curl \vb \va \vu \tr \Tr \rank \diag \sgn \sign \erf \argmin \argmax \Var "
    r"\Cov \lcm \unit \num \degree".split()
)


@functools.lru_cache(maxsize=4096)
def render_formula(tex: str, display: bool, language: str) -> Formula:
    """Typeset one formula. `language` affects only the speech for screen readers."""
    style = Style(DISPLAY if display else TEXT)
    fragments = correct_math(_wrap_multiline(tokenize(tex), display), style)
    return _make_formula(
        tex, typeset_fragments(fragments, style), to_spoken_tex(fragments), display, language
    )


def render_rows(lines: list[str], language: str) -> list[Formula]:
    """Typeset `lines`, each wrapped in the same environment, as formulas with aligned columns."""
    body: Tokens = []
    for line in lines:
        reader = TokenReader(tokenize(line))
        reader.accept(r"\begin")
        name = to_name(reader.read_argument(r"\begin"))
        row = TokenReader(reader.read_environment_body(name))
        layout = read_table_layout(name, row)
        [(tokens, space)] = split_rows(row.read_remaining())
        body += ["{", "}"] if not trim_spaces(tokens) else tokens
        body += tokenize(rf"\\[{space or '0pt'}]")
    assert layout
    table = MathTable(layout, body, Style(DISPLAY), correct_math)
    if len(table.spoken_tex) != len(lines):
        raise ContentError("one of its lines has only a rule, or a group that is never closed")
    return [
        _make_formula(line, box, "".join(spoken_tex), True, language)
        for line, box, spoken_tex in zip(
            lines, table.make_row_boxes(), table.spoken_tex, strict=True
        )
    ]


def to_plain_text(tex: str) -> str:
    r"""Convert text-mode `tex`, such as the argument of `\tag`, to plain text."""
    return render_formula(rf"\text{{{tex}}}", False, "en").text.strip().replace("^", "")


def is_standard_command(command: str) -> bool:
    """Return whether LaTeX itself defines `command`, judging by whether it can be typeset."""
    if command in _PACKAGE_COMMANDS:
        return False
    try:
        render_formula(f"{command}{{}}{{}}", False, "en")
    except ContentError as error:
        return "unsupported command" not in str(error)
    return True


def _wrap_multiline(tokens: Tokens, display: bool) -> Tokens:
    r"""Wrap `tokens` in an environment if they contain a top-level `\\` or `&`."""
    rows = split_rows(tokens)
    # The empty group keeps a leading [ from being parsed as an optional argument.
    body = join_tokens(["{", "}", *tokens] if tokens[:1] == ["["] else tokens)
    if len(split_top_level("&", tokens)) > 1:
        return tokenize(rf"\begin{{aligned}}{body}\end{{aligned}}")
    if len(rows) == 1:
        return rows[0][0]
    for row, _ in rows[1:]:
        word = "".join(takewhile(str.isalpha, row))
        if len(word) > 2 and is_standard_command(f"\\{word}"):
            raise ContentError(
                rf"\\{word} would start a new line. Write \{word}, with one backslash"
            )
    if display:
        return tokenize(rf"\begin{{gathered}}{body}\end{{gathered}}")
    return tokenize(rf"\begin{{array}}{{@{{}}l@{{}}}}{body}\end{{array}}")


def _make_formula(tex: str, box: Box, spoken_tex: str, display: bool, language: str) -> Formula:
    # Only the speech uses `language`: mathra would also localize 3.14 to 3,14 and gcd to ggT.
    text, speech = (
        typeset_tex(spoken_tex, display).text,
        typeset_tex(spoken_tex, display, language).speech,
    )
    width, height, depth = (
        length * FONT_SCALE / 1000 for length in (box.width, box.height + box.depth, box.depth)
    )
    portable_tex = join_tokens(to_portable_tex(_wrap_multiline(tokenize(tex), display)))
    return Formula(tex, box.to_svg(), width, height, depth, speech or tex, text, portable_tex)
