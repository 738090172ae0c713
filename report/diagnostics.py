"""Source locations, diagnostics, the exceptions that carry them, and shared message text."""

import difflib
import unicodedata
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

_MAX_LISTED_CHOICES = 12


class SourceLocation(NamedTuple):
    """A line in a project file, or a command-line argument. Line 0 means the whole file."""

    file: str
    line: int = 0

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file


class Diagnostic(NamedTuple):
    """An error message with its location. `detail` holds extra lines, such as a traceback."""

    location: SourceLocation
    message: str
    detail: str = ""


class BuildError(Exception):
    """One or more diagnostics that abort the command. Duplicates are removed."""

    def __init__(self, *diagnostics: Diagnostic) -> None:
        super().__init__(*diagnostics)
        self.diagnostics = list(dict.fromkeys(diagnostics))

    def __str__(self) -> str:
        return "\n".join(
            f"{diagnostic.location}: {diagnostic.message}" for diagnostic in self.diagnostics
        )


class DataError(BuildError, ValueError):
    """A data file that is malformed or ambiguous."""


class ParameterError(ValueError):
    """Raised by an analysis to reject a parameter. The build reports where it was set."""

    def __init__(self, parameter: str, message: str) -> None:
        super().__init__(parameter, message)
        self.parameter, self.message = parameter, message

    def __str__(self) -> str:
        return f"{self.parameter}: {self.message}"


class ContentError(Exception):
    """An error without a source location. The caller that knows the location adds it."""


def suggest_name(name: object, choices: Iterable[object]) -> str:
    """Return a sentence that suggests the closest match for `name`, or else lists `choices`.

    The sentence has a leading space. The result is empty if there are no choices.
    """
    by_folded_name = {str(choice).casefold(): str(choice) for choice in choices}
    if matches := difflib.get_close_matches(str(name).casefold(), by_folded_name, n=1):
        return f' Did you mean "{by_folded_name[matches[0]]}"?'
    names = list(by_folded_name.values())
    ending = ", …" if len(names) > _MAX_LISTED_CHOICES else "."
    return f" Choose from: {', '.join(names[:_MAX_LISTED_CHOICES])}{ending}" if names else ""


def suggest_file_name(path: Path) -> str:
    """Return `suggest_name` for the missing file `path`, among the files in its directory."""
    return suggest_name(path.name, sorted(file.name for file in path.parent.glob("[!._]*")))


def describe_missing_glyph(character: str, context: str = "") -> str:
    """Return the error message for a `character` that no installed font contains.

    `context` follows the character in the message, for example " in a.figure".
    """
    code, category = ord(character), unicodedata.category(character)
    if category in ("Cc", "Co", "Cs"):  # control, private use, surrogate
        hint = "No font package contains it, including fonts-noto-core. Remove it."
    else:
        package = "fonts-noto-core"
        if 0x1F000 <= code < 0x20000 or (code < 0x2E80 and category == "So"):
            package = "fonts-noto-color-emoji"
        elif 0x2E80 <= code < 0xA000 or 0xAC00 <= code < 0x10000 or code >= 0x20000:
            package = "fonts-noto-cjk"
        hint = f"Install a font that has it, such as {package}, or use another character."
    quoted = f'"{character}" ' if character.isprintable() else ""
    return f"no font has the character {quoted}(U+{code:04X}){context}. {hint}"
