"""Parses a BibTeX or biblatex file into entries whose field values are TeX.

An error is stored on its entry or field, and is reported only if that entry or field is used.
"""

import logging
import re
from dataclasses import dataclass

from bibtexparser import model
from bibtexparser.entrypoint import parse_string

from report.diagnostics import Diagnostic, SourceLocation, suggest_name

from .requests import SourceFile

logging.getLogger("bibtexparser").addHandler(logging.NullHandler())  # errors become diagnostics

MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()

_MAX_VALUE_LENGTH = 1_000_000  # concatenated @strings can grow exponentially
_MALFORMED_MESSAGE = "bad BibTeX. Put each value in braces, with a comma before the next field."
# The start of an entry, up to the end of its key, as in "@book{roe2006".
_ENTRY_START = r"@\w+[ \t]*[{(]\s*([^,\s={}\"]*)"
# The tokens that determine whether a % starts a comment: entry start, escape, brace and quote.
_STRUCTURE_TOKEN = re.compile(rf'^[ \t]*{_ENTRY_START}|\\.|[{{}}"%]', re.MULTILINE)
_BARE_WORD = re.compile(r'[^\s#{}"]+')
_BRACE_OR_QUOTE = re.compile(r'\\[{}]|[{}"]')
_CONCATENATION = re.compile(r"\s*#\s*")

# The fields of a `crossref` parent that a child entry inherits under another name, or not at all.
_INHERITED_AS = {"title": "booktitle", "subtitle": "booksubtitle"}
_NOT_INHERITED = ("crossref", "ids", "shorttitle", "titleaddon", "doi", "url", "eprint", "pages")
_CONTAINER_TYPES = ("book", "mvbook", "collection", "mvcollection", "proceedings", "reference")


@dataclass(frozen=True)
class Field:
    """A field's TeX value with @strings expanded. `error_message` is empty if it is valid."""

    location: SourceLocation
    tex: str
    error_message: str = ""


@dataclass(frozen=True)
class Entry:
    """A BibTeX entry. `diagnostic` is set if the entry as a whole is invalid."""

    location: SourceLocation
    entry_type: str  # in lowercase, such as "article"
    key: str
    fields: dict[str, Field]
    diagnostic: Diagnostic | None = None


class BibtexDatabase:
    """The entries of a BibTeX file, by lowercase key, and its preambles."""

    def __init__(self, file: SourceFile) -> None:
        self.entries: dict[str, Entry] = {}
        self.preambles: list[Field] = []
        self._path = file.path
        self._strings: dict[str, Field] = {}
        library = parse_string(_strip_comments(file.text), parse_stack=[])
        blocks = [_unwrap_block(block) for block in library.blocks]
        for block in blocks:  # a string may also be defined after its use
            if isinstance(block, model.String):
                self._define_string(block)
        for block in blocks:
            match block:
                case model.String():
                    self._define_string(block)
                case model.Preamble():
                    self.preambles.append(self._parse_value(block.value, self._get_location(block)))
                case model.Entry():
                    self._add_entry(self._parse_entry(block))
                case model.ParsingFailedBlock():
                    self._add_malformed_entry(block)

    def resolve_entry(self, key: str) -> Entry:
        """Return the entry for `key` with the fields inherited through `crossref` and `xdata`."""
        entry = self.entries[key]
        fields, diagnostic = dict(entry.fields), entry.diagnostic
        queue, visited_keys = [entry], {key}
        while queue and not diagnostic:
            for parent_key, parent_field in _get_parent_keys(queue.pop(0)):
                parent = self.entries.get(parent_key.lower())
                if parent is None and not {"booktitle", "journal"} & fields.keys():
                    hint = suggest_name(parent_key, (other.key for other in self.entries.values()))
                    diagnostic = Diagnostic(
                        parent_field.location,
                        f'the parent entry "{parent_key}" does not exist.{hint}',
                    )
                elif parent and parent_key.lower() not in visited_keys:
                    visited_keys.add(parent_key.lower())
                    queue.append(parent)
                    fields = _get_inherited_fields(parent, entry) | fields
                    diagnostic = diagnostic or parent.diagnostic
        return Entry(entry.location, entry.entry_type, entry.key, fields, diagnostic)

    def _get_location(self, element: model.Block | model.Field) -> SourceLocation:
        return SourceLocation(self._path, (element.start_line or 0) + 1)

    def _define_string(self, string: model.String) -> None:
        value = self._parse_value(string.value.rstrip(", \t\r\n"), self._get_location(string))
        self._strings[string.key.lower()] = value

    def _parse_entry(self, block: model.Entry) -> Entry:
        fields: dict[str, Field] = {}
        diagnostic = None
        for raw_field in block.fields:
            name, field = (
                raw_field.key.lower(),
                self._parse_value(raw_field.value, self._get_location(raw_field)),
            )
            if field.error_message == _MALFORMED_MESSAGE:  # the value may include the next field
                diagnostic = diagnostic or Diagnostic(field.location, _MALFORMED_MESSAGE)
            if name == "month" and _BARE_WORD.fullmatch(raw_field.value) and field.error_message:
                field = Field(field.location, raw_field.value)
            if not field.tex.strip() and not field.error_message:
                continue
            if name in fields and fields[name].tex.split() != field.tex.split():
                field = Field(
                    field.location, field.tex, f'entry "{block.key}": duplicate field "{name}".'
                )
            fields[name] = field
        return Entry(
            self._get_location(block), block.entry_type.lower(), block.key, fields, diagnostic
        )

    def _add_entry(self, entry: Entry) -> None:
        """Add `entry`. Ignore a copy of an earlier entry; any other duplicate key is an error."""
        existing = self.entries.setdefault(entry.key.lower(), entry)
        if not existing.diagnostic and _make_fingerprint(existing) != _make_fingerprint(entry):
            message = f'duplicate key "{entry.key}", first used on line {existing.location.line}.'
            diagnostic = entry.diagnostic or Diagnostic(entry.location, message)
            self.entries[entry.key.lower()] = Entry(
                entry.location, entry.entry_type, entry.key, {}, diagnostic
            )

    def _add_malformed_entry(self, block: model.ParsingFailedBlock) -> None:
        if (start := re.match(_ENTRY_START, block.raw or "")) and start[1]:
            message = f'bad BibTeX in "{start[1]}". Check its commas, braces and quotation marks.'
            location = self._get_location(block)
            self._add_entry(Entry(location, "", start[1], {}, Diagnostic(location, message)))

    def _parse_value(self, source: str, location: SourceLocation) -> Field:
        """Evaluate a value expression such as `{a} # b # "c"`."""
        source = source.strip()
        tex, error_message, position = "", "", 0
        while position < len(source):
            if word := _BARE_WORD.match(source, position):
                part = self._resolve_bare_word(word[0], location)
                tex, error_message, position = (
                    tex + part.tex,
                    error_message or part.error_message,
                    word.end(),
                )
            elif end := _find_delimited_end(source, position):
                tex, position = tex + source[position + 1 : end - 1], end
            if len(tex) > _MAX_VALUE_LENGTH:
                return Field(location, "", f"the value exceeds {_MAX_VALUE_LENGTH:,} characters.")
            if operator := _CONCATENATION.match(source, position):
                position = operator.end()
            elif position < len(source):
                error_index = len(source) - len(source[position:].lstrip())
                line = location.line + source.count("\n", 0, error_index)
                return Field(SourceLocation(location.file, line), source, _MALFORMED_MESSAGE)
        return Field(location, tex, error_message)

    def _resolve_bare_word(self, word: str, location: SourceLocation) -> Field:
        """Evaluate an undelimited `word`: a @string name, a number or a month."""
        if word.lower() in self._strings:
            return self._strings[word.lower()]
        if word[0].isdigit() or word.lower() in MONTHS:
            return Field(location, word)
        return Field(location, word, f'undefined @string "{word}". Define it, or put it in braces.')


def _strip_comments(source: str) -> str:
    """Remove the comments from `source`. A `%` starts one, except inside a value."""
    fragments = []
    depth, in_quotes, fragment_start, position = 0, False, 0, 0
    while match := _STRUCTURE_TOKEN.search(source, position):
        position = match.end()
        if match[1] is not None:
            depth, in_quotes = 1, False
        elif match[0] == "{":
            depth += 1
        elif match[0] == "}":
            depth = max(depth - 1, 0)
        elif match[0] == '"' and depth == 1:
            in_quotes = not in_quotes
        elif match[0] == "%" and depth <= 1 and not in_quotes:
            fragments.append(source[fragment_start : match.start()])
            end = source.find("\n", position)
            fragment_start = position = len(source) if end < 0 else end
    return "".join([*fragments, source[fragment_start:]])


def _unwrap_block(block: model.Block) -> model.Block:
    """Return the block that bibtexparser wrapped because of a duplicate key or field."""
    while isinstance(block, model.ParsingFailedBlock) and block.ignore_error_block is not None:
        block = block.ignore_error_block
    return block


def _find_delimited_end(source: str, start: int) -> int | None:
    """Return the end index of the braced or quoted text at `start`, or None if it is unclosed."""
    closing_delimiter = "}" if source[start] == "{" else '"'
    depth = 0
    for match in _BRACE_OR_QUOTE.finditer(source, start + 1):
        is_accent = match[0] == '"' and source[match.start() - 1] == "\\"
        if depth == 0 and match[0] == closing_delimiter and not is_accent:
            return match.end()
        depth += {"{": 1, "}": -1}.get(match[0], 0)
    return None


def _make_fingerprint(entry: Entry) -> dict[str, str]:
    """Return the normalized fields by which two exports of one work are recognized.

    These are the title, year and date, or all fields if `entry` has no title.
    """
    names = ("title", "year", "date") if "title" in entry.fields else tuple(entry.fields)
    fields = {name: field.tex for name, field in entry.fields.items() if name in names}
    return {name: re.sub(r"\W", "", tex.lower()) for name, tex in fields.items()}


def _get_parent_keys(entry: Entry) -> list[tuple[str, Field]]:
    """Return the keys that `entry` inherits from, each with the field that contains it."""
    fields = [entry.fields[name] for name in ("xdata", "crossref") if name in entry.fields]
    return [(key.strip(), field) for field in fields for key in field.tex.split(",")]


def _get_inherited_fields(parent: Entry, child: Entry) -> dict[str, Field]:
    if parent.entry_type == "xdata":
        return parent.fields
    fields = {name: field for name, field in parent.fields.items() if name not in _NOT_INHERITED}
    if parent.entry_type in _CONTAINER_TYPES and child.entry_type not in _CONTAINER_TYPES:
        for name, new_name in _INHERITED_AS.items():
            if name in fields and "booktitle" not in parent.fields:
                fields[new_name] = fields[name]
            fields.pop(name, None)
    return fields
