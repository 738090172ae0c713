r"""Splitting of display math into lines, each with its `\label`, `\tag` or `\nonumber`."""

from dataclasses import dataclass, field

from report.diagnostics import ContentError, SourceLocation
from report.model.tree import EquationLine

from .render import to_plain_text
from .tokens import TokenReader, Tokens, join_tokens, split_rows, to_name, trim_spaces

_SINGLE_NUMBER_ENVIRONMENTS = ("equation", "displaymath", "multline")
_PER_LINE_NUMBER_ENVIRONMENTS = ("align", "flalign", "alignat", "gather", "eqnarray")


@dataclass
class _Row:
    """A line of a display, with its numbering commands extracted from `tokens`."""

    tokens: Tokens = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    tag: str = ""
    is_unnumbered: bool = False


def split_equation_lines(
    tokens: Tokens, id: str, location: SourceLocation
) -> tuple[EquationLine, ...]:
    """Split the display `tokens` into lines. `id` is the display's `{#id}`, or "".

    Each line of a multiline environment is wrapped in the starred form of that environment.
    """
    display = _parse_row(tokens, reject_multiple_tags=False)
    reader = TokenReader(trim_spaces(display.tokens))
    name = to_name(reader.read_argument(r"\begin")) if reader.accept(r"\begin") else ""
    base_name = name.removesuffix("*")
    if base_name not in _SINGLE_NUMBER_ENVIRONMENTS + _PER_LINE_NUMBER_ENVIRONMENTS:
        row = _parse_row(tokens)
        return (_make_line(location, row, row.tokens, bool(row.labels), [id]),)

    reader = TokenReader(trim_spaces(tokens))
    leading_tokens = reader.read_until(r"\begin", name)
    reader.read_argument(r"\begin")
    column_argument = f"{{{to_name(reader.read_argument(name))}}}" if base_name == "alignat" else ""
    body = leading_tokens + reader.read_environment_body(name)
    trailing_tokens = reader.read_remaining()
    if trim_spaces(_parse_row(trailing_tokens).tokens):
        raise ContentError(rf"nothing may follow \end{{{name}}} in the same display")
    body += trailing_tokens
    is_auto_numbered = name == base_name and base_name != "displaymath"

    def wrap_in_environment(content: Tokens) -> Tokens:
        if base_name in ("equation", "displaymath"):
            return content
        return [rf"\begin{{{base_name}*}}{column_argument}", *content, rf"\end{{{base_name}*}}"]

    # An {#id} with no \label inside gives the whole display one number.
    is_numbered_per_line = display.tag or (is_auto_numbered and (display.labels or not id))
    if base_name in _SINGLE_NUMBER_ENVIRONMENTS or not is_numbered_per_line:
        row = _parse_row(body)
        return (_make_line(location, row, wrap_in_environment(row.tokens), is_auto_numbered, [id]),)

    lines = []
    pending_ids = [id]  # as in LaTeX, an unnumbered line's label moves to the next numbered line
    for row_tokens, space in split_rows(body):
        row = _parse_row(row_tokens)
        row.tokens += [rf"\\[{space}]"] if space else []
        if not is_auto_numbered:
            row.is_unnumbered = True
        is_numbered = bool(row.tag) or not row.is_unnumbered
        lines.append(
            _make_line(
                location,
                row,
                wrap_in_environment(row.tokens),
                is_numbered,
                pending_ids if is_numbered else [],
            )
        )
        pending_ids = [] if is_numbered else pending_ids + row.labels
    return tuple(lines)


def _make_line(
    location: SourceLocation, row: _Row, tokens: Tokens, is_auto_numbered: bool, ids: list[str]
) -> EquationLine:
    ids = [id for id in ids if id]
    is_numbered = bool(row.tag or ids) or (is_auto_numbered and not row.is_unnumbered)
    line_ids = tuple(dict.fromkeys(ids + row.labels)) if is_numbered else ()
    return EquationLine(location, join_tokens(trim_spaces(tokens)), is_numbered, line_ids, row.tag)


def _parse_row(tokens: Tokens, reject_multiple_tags: bool = True) -> _Row:
    row, reader = _Row(), TokenReader(tokens)
    while reader:
        token = reader.read_token()
        if token == r"\label":
            row.labels.append(to_name(reader.read_argument(token)))
        elif token in (r"\nonumber", r"\notag"):
            row.is_unnumbered = True
        elif token == r"\tag":
            if reader.accept("*"):
                raise ContentError(r"\tag* is not supported. Use \tag, which adds parentheses")
            if row.tag and reject_multiple_tags:
                raise ContentError(r"it has two \tag commands. Use align for a tag on each line")
            row.tag = to_plain_text(join_tokens(reader.read_argument(token)))
        else:
            row.tokens.append(token)
    return row
