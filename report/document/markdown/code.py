"""Syntax highlighting for code blocks. Each colored run slows the layout, so styles are few."""

import re
from itertools import groupby
from typing import Any

lazy from pygments.lexers import get_lexer_by_alias, get_lexer_for_filename
lazy from pygments.token import Comment, Keyword, Name, Operator, String
lazy from pygments.util import ClassNotFound

from report.diagnostics import ContentError, SourceLocation
from report.model.project import Memoize
from report.model.tree import CodeBlock

from .unsupported_syntax import CODE_CHUNK_HINT


def parse_fence_language(info: str) -> str:
    """Return the language that the info string of a code fence specifies."""
    if chunk := re.match(r"\s*\{+=?(\w+)", info):
        raise ContentError(
            f"this block would not be run. {CODE_CHUNK_HINT} To show it, write ```{chunk[1]}."
        )
    words = re.findall(r"[^\s{}]+", info)
    return words[0].removeprefix(".") if words else ""


def build_code_block(
    code: str, language: str, location: SourceLocation, memoize: Memoize
) -> CodeBlock:
    """Build a highlighted code block.

    `language` is a language name or a file name. Code in an unknown language is not highlighted.
    """
    code = code.rstrip().strip("\n").expandtabs(4)
    if not language:
        return CodeBlock(location, (("", code),))
    return CodeBlock(
        location, memoize("code", code, language, compute=lambda: _highlight_code(code, language))
    )


def _highlight_code(code: str, language: str) -> tuple[tuple[str, str], ...]:
    """Split `code` into (style, text) runs, merging adjacent tokens that have the same style."""
    token_styles: tuple[tuple[Any, str], ...] = (
        (Comment, "comment"),
        (String.Doc, "comment"),
        (String, "string"),
        (Keyword, "keyword"),
        (Operator.Word, "keyword"),
        (Name.Function.Call, ""),  # only a definition is highlighted
        (Name.Class.Ref, ""),
        (Name.Function, "name"),
        (Name.Class, "name"),
    )
    try:
        lexer = (get_lexer_for_filename if "." in language else get_lexer_by_alias)(language)
    except ClassNotFound:
        return (("", code),)
    fragments, current_style = [], ""
    for _, token, text in lexer.get_tokens_unprocessed(code + "\n"):
        if text.strip(" "):  # a space joins the run before it
            current_style = next(
                (style for token_type, style in token_styles if token in token_type), ""
            )
        fragments.append((current_style, text))
    fragments[-1] = (current_style, fragments[-1][1].removesuffix("\n"))
    runs = groupby(fragments, key=lambda fragment: fragment[0])
    return tuple((style, "".join(text for _, text in run)) for style, run in runs)
