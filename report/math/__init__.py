"""Math typesetting, in two document passes: one before numbering and one after it."""

from collections.abc import Mapping
from dataclasses import replace

from report.diagnostics import ContentError, suggest_name
from report.formatting.locale import Language
from report.model.tree import (
    Document,
    Equation,
    ErrorNode,
    InlineMath,
    Node,
    Nodes,
    Paragraph,
    TeX,
    Text,
    make_error_node,
    transform_tree,
)

from .equations import split_equation_lines
from .macros import MacroExpander, Macros
from .preamble import load_macros
from .render import render_formula, render_rows
from .tokens import (
    TokenReader,
    Tokens,
    check_size,
    join_tokens,
    to_name,
    tokenize,
    tokenize_formula,
    trim_spaces,
)
from .values import interpolate_values, to_text_mode

__all__ = ["Macros", "load_macros", "split_equations", "typeset_formulas"]

_MAX_EXCERPT_LENGTH = 200  # characters of a formula quoted in an error message


class _ExpandedTeX(str):
    """TeX whose macros are already expanded and must not be expanded again."""


def split_equations(document: Document, macros: Macros) -> Document:
    """Expand macros and interpolate values in each formula, and split displays into lines."""
    expander = MacroExpander(macros)

    def split_node(node: Node) -> Node | Nodes:
        if not isinstance(node, InlineMath | Equation):
            return node
        try:
            tokens = _expand_formula(node, expander)
            if not tokens:
                return ()
            if isinstance(node, InlineMath):
                return replace(node, source=(_ExpandedTeX(join_tokens(tokens)),))
            return replace(node, lines=split_equation_lines(tokens, node.id, node.location))
        except (ContentError, RecursionError) as error:
            return _make_formula_error(node, error)

    return transform_tree(transform_tree(document, split_node), _drop_empty_paragraph)


def typeset_formulas(
    document: Document, labels: Mapping[str, str], language: Language, macros: Macros
) -> Document:
    r"""Typeset every formula. `labels` maps each id to its number, for `\ref` and `\eqref`."""
    expander = MacroExpander(macros)

    def typeset_node(node: Node) -> Node:
        if not isinstance(node, InlineMath | Equation):
            return node
        try:
            if isinstance(node, InlineMath):
                tex = _resolve_references(join_tokens(_expand_formula(node, expander)), labels)
                return replace(node, formula=render_formula(tex, False, language.code))
            rows = [_resolve_references(line.tex, labels) for line in node.lines]
            if len(rows) > 1:
                formulas = render_rows(rows, language.code)
            else:
                formulas = [render_formula(row, True, language.code) for row in rows]
            lines = (
                replace(line, formula=formula)
                for line, formula in zip(node.lines, formulas, strict=True)
            )
            return replace(node, lines=tuple(lines))
        except (ContentError, RecursionError) as error:
            return _make_formula_error(node, error)

    return transform_tree(document, typeset_node)


def _expand_formula(node: InlineMath | Equation, expander: MacroExpander) -> Tokens:
    """Return the tokens of `node` with macros expanded and template values interpolated."""
    if node.source and isinstance(node.source[0], _ExpandedTeX):
        return tokenize(node.source[0])
    tokens = tokenize_formula(node.source, inline=isinstance(node, InlineMath))
    check_size(tokens)
    tokens = expander.expand(tokens)
    check_size(tokens)
    return trim_spaces(interpolate_values(tokens))


def _drop_empty_paragraph(node: Node) -> Node | Nodes:
    """Drop `node` if it is a blank paragraph, as when its formulas held only definitions."""
    is_empty = isinstance(node, Paragraph) and all(
        isinstance(child, Text) and not child.text.strip(" \n") for child in node.children
    )
    return () if is_empty else node


def _resolve_references(tex: str, labels: Mapping[str, str]) -> str:
    r"""Replace each `\ref` and `\eqref` in `tex` with its number from `labels`."""
    if "ref" not in tex:
        return tex
    reader, tokens = TokenReader(tokenize(tex)), []
    while reader:
        token = reader.read_token()
        if token in (r"\ref", r"\eqref"):
            name = to_name(reader.read_argument(token))
            if name not in labels:
                hint = suggest_name(name, labels).removesuffix(".")
                raise ContentError(f'undefined label or id "{name}".{hint}'.rstrip("."))
            number = f"({labels[name]})" if token == r"\eqref" else labels[name]
            token = rf"\text{{{to_text_mode(number)}}}"
        tokens.append(token)
    return join_tokens(tokens)


def _make_formula_error(
    node: InlineMath | Equation, error: ContentError | RecursionError
) -> ErrorNode:
    excerpt = _format_excerpt(node.source)
    cause = "its groups are nested too deeply" if isinstance(error, RecursionError) else str(error)
    cause += "" if cause.endswith("?") else "."
    hint = r" Fix the TeX, or write \$ for a dollar sign." if isinstance(node, InlineMath) else ""
    return make_error_node(
        node.location, f"the formula ${excerpt}$ cannot be typeset: {cause}{hint}"
    )


def _format_excerpt(source: TeX) -> str:
    text = " ".join(
        "".join(part if isinstance(part, str) else part.text for part in source).split()
    )
    return text if len(text) <= _MAX_EXCERPT_LENGTH else f"{text[:_MAX_EXCERPT_LENGTH]}…"
