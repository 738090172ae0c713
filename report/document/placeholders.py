"""Placeholders for template values, and markers that map Markdown lines to template lines.

A value passes through the Markdown parser as a placeholder and is converted to a tree node
afterwards. Placeholders consist of Unicode noncharacters, which are reserved for internal use.
"""

import re
from dataclasses import dataclass
from typing import NamedTuple

from report.api.math import Math
from report.api.table import Table
from report.diagnostics import Diagnostic, SourceLocation
from report.formatting.number_format import FormattedText
from report.formatting.sentinels import (
    BLOCK_SENTINEL,
    NUMBER_PLACEHOLDER_START,
    PLACEHOLDER,
    PLACEHOLDER_END,
    PLACEHOLDER_START,
    VALUE_SENTINEL,
)
from report.model.figures import Drawing, Picture

# A location marker encloses a template location in the form "file:line".
_MARKER_START, _MARKER_END = "\ufdd3", "\ufdd4"
_LOCATION_MARKER = re.compile(rf"{_MARKER_START}([^{_MARKER_END}]*):(\d+){_MARKER_END}")
_LINE_OF_EMPTY_VALUES = re.compile(
    f"^(?=.*{VALUE_SENTINEL})(?:[ \t{VALUE_SENTINEL}]|{_LOCATION_MARKER.pattern})*\n", re.MULTILINE
)
_MARKER_BLOCK_OR_NEWLINE = re.compile(
    rf"({_MARKER_START}[^{_MARKER_END}]*{_MARKER_END}"
    rf"|{BLOCK_SENTINEL}{PLACEHOLDER_START}\d+{PLACEHOLDER_END}|\n)"
)

Showable = Table | Drawing | Picture  # not a `type` statement, which `isinstance` rejects


class Reference(NamedTuple):
    """A call of `ref`."""

    target: Showable | str


class ShowBlock(NamedTuple):
    """A `{% show %}`. Its caption is Markdown."""

    items: list[Showable]
    caption: str


class Listing(NamedTuple):
    """A call of `source`."""

    code: str
    filename: str


class ErrorMarker(NamedTuple):
    """The position of a template error, which a draft build highlights."""

    message: str


type InsertedValue = str | Math | Reference | ShowBlock | Listing | ErrorMarker


class MarkdownSource(NamedTuple):
    """Lines of Markdown, with the template location of each line."""

    lines: list[str]
    locations: list[SourceLocation]


def make_location_marker(file: str, line: int) -> str:
    """Return a marker that attributes the output after it to `line` of `file`."""
    return f"{_MARKER_START}{file}:{line}{_MARKER_END}"


class PlaceholderTable:
    """The values that the templates of one report inserted, by placeholder index."""

    def __init__(self) -> None:
        self.values: list[InsertedValue] = []

    def add_value(self, value: InsertedValue) -> str:
        """Store `value` and return its placeholder."""
        self.values.append(value)
        is_numeric = isinstance(value, str) and value[:1].isdigit()
        start = NUMBER_PLACEHOLDER_START if is_numeric else PLACEHOLDER_START
        block_prefix = BLOCK_SENTINEL if isinstance(value, ShowBlock | Listing) else ""
        return f"{block_prefix}{start}{len(self.values) - 1}{PLACEHOLDER_END}"

    def to_plain_text(self, text: str) -> str:
        """Return `text` with placeholders replaced by their values, and markers removed."""

        def restore_value(placeholder: re.Match[str]) -> str:
            value = self.values[int(placeholder[1])]
            return str(value) if isinstance(value, str | Math) else "…"

        return (
            PLACEHOLDER.sub(restore_value, _LOCATION_MARKER.sub("", text))
            .replace(BLOCK_SENTINEL, "")
            .replace(VALUE_SENTINEL, "")
        )

    def to_literal_text(self, text: str) -> str:
        """Return `text` as plain text with unlocalized numbers, for use in code or a URL."""

        def restore_english_number(placeholder: re.Match[str]) -> str:
            value = self.values[int(placeholder[1])]
            return value.english if isinstance(value, FormattedText) else placeholder[0]

        return self.to_plain_text(PLACEHOLDER.sub(restore_english_number, text))

    def to_markdown(self, output: str, location: SourceLocation) -> MarkdownSource:
        """Split the template `output` into lines, with each block placeholder on its own line.

        Location markers are removed. `location` applies to the text before the first marker.
        """
        lines, locations = [""], [location]

        def start_line(indent: str = "") -> None:
            lines.append(indent)
            locations.append(location)

        def extract_markers(line: re.Match[str]) -> str:
            return "".join(marker[0] for marker in _LOCATION_MARKER.finditer(line[0]))

        output = _LINE_OF_EMPTY_VALUES.sub(extract_markers, output).replace(VALUE_SENTINEL, "")
        for fragment in filter(None, _MARKER_BLOCK_OR_NEWLINE.split(output)):
            if marker := _LOCATION_MARKER.fullmatch(fragment):
                location = SourceLocation(marker[1], int(marker[2]))
            elif fragment == "\n":
                start_line()
            else:
                text = lines[-1].lstrip()
                if text and fragment.strip() and BLOCK_SENTINEL in (text[0], fragment[0]):
                    start_line(lines[-1].removesuffix(text))
                if not lines[-1].strip():
                    locations[-1] = location
                lines[-1] += fragment
        return MarkdownSource(lines, locations)


@dataclass(frozen=True)
class RenderedTemplates:
    """The rendered templates: Markdown that contains placeholders for the values."""

    placeholders: PlaceholderTable
    sections: list[MarkdownSource]
    summaries: list[MarkdownSource]
    abstract: list[MarkdownSource]
    templates: list[str]  # the files that were rendered
    diagnostics: list[Diagnostic]
