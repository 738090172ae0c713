"""A table's formatted cells. Analyses format them in English, and the build localizes them."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from report.formatting.locale import Language
from report.model.tables import MAX_UNBROKEN_ROWS, CellStyle
from report.system.codec import serializable

from .frames import Frame

type EntryKind = Literal[
    "text",
    "math",  # the text is TeX
    "missing",
    "number",
    "verbatim number",  # a format function chose the separators, so it is not localized
    "interval",
    "date",
    "duration",
    "list",
]


@serializable
class Entry(NamedTuple):
    """The formatted content of one cell, row label or column header."""

    text: str
    kind: EntryKind = "text"
    value: Any = None  # a date, duration or list, to be reformatted for each language
    pattern: str = ""  # the strftime pattern of a date
    is_best: bool = False
    style: CellStyle | None = None

    def localize_text(self, language: Language) -> str:
        """Return the text with the number separators and month and day names of `language`."""
        match self.kind:
            case "number":
                return language.localize_number(self.text)
            case "interval":
                endpoints = [
                    language.localize_number(endpoint) for endpoint in self.text.split(", ")
                ]
                has_comma = any("," in endpoint for endpoint in endpoints)
                return ("; " if has_comma else ", ").join(endpoints)
            case "date" if self.pattern:
                return language.format_date(self.value, self.pattern)
            case "date" if not language.is_english:
                return language.localize_date_names(self.text)
            case "duration" | "list":
                return str(language.format_value(self.value))
        return self.text


BLANK_ENTRY = Entry("")


@serializable
@dataclass(frozen=True)
class Sheet:
    """One grid of entries. It includes only the visible row labels and column headers."""

    cells: list[list[Entry]]  # by column
    labels: list[list[Entry]] = field(default_factory=list)  # by level
    headers: list[list[Entry]] = field(default_factory=list)  # by level
    label_names: list[Entry] = field(default_factory=list)  # one for each level of the labels
    header_names: list[Entry] = field(default_factory=list)
    title: str = ""

    def get_header_rows(self) -> list[list[Entry]]:
        """Return the header rows, each with an entry for every column, including label columns."""
        rows = []
        for level, (name, level_headers) in enumerate(
            zip(self.header_names, self.headers, strict=True), 1
        ):
            corner = [BLANK_ENTRY] * len(self.labels)
            if level == len(self.headers):
                if name.text:  # a named column axis, as in a pivot table, spans the columns
                    rows.append([*corner, *[name] * len(level_headers)])
                corner = self.label_names
            elif corner:
                corner[0] = name
            rows.append([*corner, *level_headers])
        if not rows and any(name.text for name in self.label_names):
            rows.append([*self.label_names, *[BLANK_ENTRY] * len(self.cells)])
        return rows

    def get_body_columns(self) -> list[list[Entry]]:
        """Return the label and data columns. A short table omits repeated outer labels."""
        labels = [list(level) for level in self.labels]
        paths = [[entry.text for entry in row] for row in zip(*labels, strict=True)]
        if len(paths) <= MAX_UNBROKEN_ROWS:  # a table that may break needs labels on every row
            for depth, level in enumerate(labels[:-1], 1):
                for row in range(1, len(paths)):
                    if paths[row][:depth] == paths[row - 1][:depth]:
                        level[row] = Entry("", style=level[row].style)
        return [*labels, *self.cells]


@dataclass(frozen=True)
class AdaptedTable:
    """The output of an adapter: the values, formatted sheets and notes of a library's object."""

    frame: Frame
    sheets: list[Sheet]
    notes: list[str] = field(default_factory=list)
