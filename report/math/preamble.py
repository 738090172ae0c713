"""Loading of the macro file named by `document.macros`."""

import re

from report.diagnostics import BuildError, ContentError, Diagnostic, SourceLocation
from report.model.project import Project

from .macros import DEFINITION_COMMANDS, MacroExpander, Macros
from .render import is_standard_command
from .tokens import TokenReader, Tokens, to_name, tokenize

_COMMENT = re.compile(r"(\\.)|%.*")
_PACKAGE_COMMANDS = frozenset([r"\usepackage", r"\RequirePackage", r"\documentclass"])
_ALPHABET_ARGUMENT_COUNTS = {r"\DeclareMathAlphabet": 5, r"\SetMathAlphabet": 6}
_IGNORED_TOKENS = frozenset([" ", r"\global", r"\makeatletter", r"\makeatother", r"\endinput", "$"])


def load_macros(project: Project) -> Macros:
    """Load the macros of `project`. Raise BuildError at the line of an invalid definition."""
    path = project.document.macros
    if not path:
        return Macros()
    try:
        text = project.files.read_text(path)
    except ContentError as error:
        raise BuildError(
            Diagnostic(project.get_location("document", "macros"), str(error))
        ) from None
    return read_macros(text, path)


def read_macros(text: str, path: str) -> Macros:
    """Parse the macro definitions in `text`, the content of `path`. Ignore package imports."""
    tokens: Tokens = []
    token_line_numbers: list[int] = []
    for line_number, line in enumerate(text.split("\n"), 1):
        code = _COMMENT.sub(lambda match: match[1] or "", line)
        line_tokens = tokenize(code.lstrip() + (" " if code == line else ""))
        tokens += line_tokens
        token_line_numbers += [line_number] * len(line_tokens)
    reader, expander = TokenReader(tokens), MacroExpander(Macros())
    while reader:
        location = SourceLocation(path, token_line_numbers[-len(reader)])
        try:
            _read_command(reader, expander)
        except ContentError as error:
            raise BuildError(Diagnostic(location, f"{error}.")) from None
    return expander.macros


def _read_command(reader: TokenReader, expander: MacroExpander) -> None:
    token = reader.read_token()
    if token in DEFINITION_COMMANDS:
        expander.read_definition(token, reader)
    elif token in _ALPHABET_ARGUMENT_COUNTS:
        name, *_ = (
            to_name(reader.read_argument(token)) for _ in range(_ALPHABET_ARGUMENT_COUNTS[token])
        )
        if not is_standard_command(name):
            raise ContentError(rf"there is no font for {name}. Define it with \newcommand")
    elif token in _PACKAGE_COMMANDS:
        reader.read_optional_argument(token)
        reader.read_argument(token)
    elif token not in _IGNORED_TOKENS:
        raise ContentError(
            rf'"{token}" is not a definition. This file may hold only \newcommand, \def, '
            r"\DeclareMathOperator and similar definitions"
        )
