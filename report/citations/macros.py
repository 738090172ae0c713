"""Reads the user-defined TeX macros that BibTeX fields may use."""

from contextlib import suppress
from dataclasses import dataclass

from report.diagnostics import ContentError
from report.math.macros import MacroExpander, Macros
from report.math.preamble import read_macros
from report.math.tokens import tokenize

from .bibtex import Field
from .commands import ACCENTS, LETTERS
from .requests import SourceFile


@dataclass(frozen=True)
class UserMacros:
    """The user-defined macros for the text of a field, and for its formulas."""

    in_text: Macros
    in_formulas: Macros  # only from @preamble; the math pass expands `document.macros` later


def read_user_macros(file: SourceFile, preambles: list[Field]) -> UserMacros:
    r"""Read the macros of `file` (`document.macros`) and of `preambles`.

    Accent and letter commands in `file` are ignored, so that redefining `\v` or `\L` for math does
    not change the spelling of names.
    """
    reserved_names = {f"\\{name}" for name in (*ACCENTS, *LETTERS)}
    definitions = read_macros(file.text, file.path).definitions
    text_macros = Macros(
        {name: macro for name, macro in definitions.items() if name not in reserved_names}
    )
    return UserMacros(
        _add_preamble_macros(preambles, text_macros), _add_preamble_macros(preambles, Macros())
    )


def _add_preamble_macros(preambles: list[Field], macros: Macros) -> Macros:
    """Return `macros` with those of `preambles`. An invalid one is an error only if it is used."""
    expander = MacroExpander(macros)
    for preamble in preambles:
        with suppress(ContentError):
            expander.expand(tokenize(preamble.tex))
    return expander.macros
