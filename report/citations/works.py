"""Converts the fields of a BibTeX entry to CSL variables."""

import re
from dataclasses import dataclass, field
from typing import Any

from citeproc.source import Name

from report.diagnostics import ContentError, SourceLocation
from report.model.tree import ErrorNode, make_error_node

from .bibtex import Entry, Field
from .dates import parse_date, parse_date_fields
from .macros import UserMacros
from .markup import MarkupCodec, strip_spans
from .names import parse_names
from .tex import CaseMode, convert_field, unescape_url
from .urls import convert_url_fields, move_url_to_url_field, validate_url_fields

# CSL item type -> BibTeX entry types.
_ENTRY_TYPES_BY_CSL_TYPE = {
    "article-journal": "article periodical suppperiodical",
    "book": "book mvbook collection mvcollection proceedings mvproceedings reference manual",
    "chapter": "inbook incollection bookinbook suppbook suppcollection",
    "dataset": "dataset data",
    "entry-encyclopedia": "inreference",
    "graphic": "artwork image",
    "legal_case": "jurisdiction",
    "legislation": "legislation",
    "manuscript": "unpublished",
    "motion_picture": "movie video",
    "pamphlet": "booklet",
    "paper-conference": "inproceedings conference",
    "patent": "patent",
    "personal_communication": "letter",
    "report": "report techreport",
    "software": "software",
    "song": "audio music",
    "standard": "standard",
    "thesis": "thesis phdthesis mastersthesis",
    "webpage": "online electronic www webpage",
}
_CSL_TYPE_BY_ENTRY_TYPE = {
    entry_type: csl_type
    for csl_type, entry_types in _ENTRY_TYPES_BY_CSL_TYPE.items()
    for entry_type in entry_types.split()
}
_SERIES_TYPES = ("book", "chapter", "paper-conference", "entry-encyclopedia")

# CSL name variable -> BibTeX field.
_NAME_VARIABLES = {
    "author": "author",
    "editor": "editor",
    "translator": "translator",
    "container-author": "bookauthor",
}
# CSL variable -> BibTeX fields. The first field that the entry has is used.
_TEXT_VARIABLES = {
    "abstract": "abstract",
    "annote": "annotation annote",
    "chapter-number": "chapter",
    "container-title-short": "shortjournal",
    "event-place": "venue",
    "event-title": "eventtitle",
    "event": "eventtitle",
    "ISBN": "isbn",
    "ISSN": "issn",
    "number-of-pages": "pagetotal",
    "number-of-volumes": "volumes",
    "publisher-place": "address location",
    "status": "pubstate",
    "version": "version",
}
# An entry must have at least one of these variables.
_IDENTIFYING_VARIABLES = {"author", "editor", "title", "note", "URL", "DOI", "publisher"}

_GENRE_KEYS = ("phdthesis", "mastersthesis", "techreport")
_GENRE_ALIASES = {"mathesis": "mastersthesis", "resreport": "techreport"}
_GENRES = {
    "en": ("PhD thesis", "Master’s thesis", "Technical report"),
    "de": ("Dissertation", "Masterarbeit", "Technischer Bericht"),
    "es": ("Tesis doctoral", "Tesis de máster", "Informe técnico"),
    "fr": ("Thèse de doctorat", "Mémoire de master", "Rapport technique"),
    "it": ("Tesi di dottorato", "Tesi di laurea magistrale", "Rapporto tecnico"),
    "nl": ("Proefschrift", "Masterscriptie", "Technisch rapport"),
    "pt": ("Tese de doutorado", "Dissertação de mestrado", "Relatório técnico"),
}
_ENGLISH = re.compile("en|american|british|australian|canadian|u[sk]english")
_DASH_IN_PAGES = re.compile(r"(?<=\d)\s*[-‐–—]+\s*(?=\w*\d|\Z)")  # as in 3--7, S3 - S7 and 3-
_NUMBERED_EDITION = re.compile(r"(\d+)(?:st|nd|rd|th|\.)?(?: ed\.?| edition)?")  # as in 2nd ed.
_EDITION_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth".split()


@dataclass
class Work:
    """A cited entry as CSL variables, whose text values are markup strings.

    `error_nodes` fail the build regardless of which variables the style renders.
    """

    location: SourceLocation
    variables: dict[str, Any]
    error_nodes: list[ErrorNode] = field(default_factory=list)


@dataclass(frozen=True)
class ConversionContext:
    """The state and settings that the conversions of all entries share."""

    codec: MarkupCodec
    macros: UserMacros
    language: str  # such as "de"
    is_built_in_style: bool


def convert_entry(entry: Entry, context: ConversionContext) -> Work:
    """Convert `entry` to a `Work`. An invalid entry gets only its key, as the title."""
    if entry.diagnostic:
        error_node = ErrorNode(
            entry.diagnostic.location, entry.diagnostic, entry.diagnostic.message
        )
        return Work(entry.location, {"type": "document", "title": entry.key}, [error_node])
    if context.is_built_in_style:
        entry = move_url_to_url_field(entry)
    return _EntryConverter(entry, context).to_work()


def _normalize_range_dash(numbers: str) -> str:
    return re.sub(r"\A(\d+)-(\d+)\Z", r"\1–\2", numbers)


class _EntryConverter:
    """Converts one entry. A `field_names` parameter is a space-separated list of fields."""

    def __init__(self, entry: Entry, context: ConversionContext) -> None:
        self._entry, self._context, self._codec = entry, context, context.codec
        self._fields = entry.fields
        self._error_nodes = validate_url_fields(entry)
        self._csl_type = _CSL_TYPE_BY_ENTRY_TYPE.get(entry.entry_type, "document")
        subtype = self._get_raw_value("entrysubtype")
        if self._csl_type == "article-journal" and subtype in ("magazine", "newspaper"):
            self._csl_type = f"article-{subtype}"
        language = self._get_raw_value("langid hyphenation language").lower() or context.language
        self._is_english = bool(_ENGLISH.match(language))

    def to_work(self) -> Work:
        language = self._get_raw_value("langid") or self._context.language
        variables = {
            "type": self._csl_type,
            "language": "" if self._is_english else language,
            **{name: self._convert_field(fields) for name, fields in _TEXT_VARIABLES.items()},
            **{role: self._convert_names(name) for role, name in _NAME_VARIABLES.items()},
            **self._convert_titles(),
            **self._convert_numbers(),
            **self._convert_dates(),
            **convert_url_fields(self._entry, self._codec, self._context.is_built_in_style),
            "genre": self._convert_genre(),
            "note": self._join_fields("note addendum", ". "),
            "publisher": self._join_fields(
                "school institution organization howpublished publisher", "; "
            ),
        }
        nonempty_variables = {name: value for name, value in variables.items() if value}
        if not nonempty_variables.keys() & _IDENTIFYING_VARIABLES:
            message = f'entry "{self._entry.key}" has no author or title.'
            self._error_nodes.append(make_error_node(self._entry.location, message))
        return Work(self._entry.location, nonempty_variables, self._error_nodes)

    def _find_field(self, field_names: str) -> Field | None:
        """Return the first of `field_names` that the entry has, or None."""
        return next(
            (self._fields[name] for name in field_names.split() if name in self._fields), None
        )

    def _get_raw_value(self, field_names: str) -> str:
        source_field = self._find_field(field_names)
        return unescape_url(source_field.tex) if source_field else ""

    def _convert_field(self, field_names: str, case_mode: CaseMode = "plain") -> str:
        source_field = self._find_field(field_names)
        if not source_field:
            return ""
        return convert_field(source_field, self._codec, self._context.macros, case_mode)

    def _join_fields(self, field_names: str, separator: str) -> str:
        """Convert all of `field_names`, and join the distinct values with `separator`."""
        texts = dict.fromkeys(self._convert_field(name) for name in field_names.split())
        return separator.join(text for text in texts if text)

    def _record_errors(self, text: str) -> str:
        """Record the error nodes in `text`, which the style may abbreviate, and return `text`."""
        self._error_nodes += [
            node for node in self._codec.decode_nodes(text) if isinstance(node, ErrorNode)
        ]
        return text

    def _convert_names(self, field_name: str) -> list[Name]:
        if (name_field := self._fields.get(field_name)) is None:
            return []

        def convert_tex(tex: str) -> str:
            part = Field(name_field.location, tex)
            return self._record_errors(convert_field(part, self._codec, self._context.macros))

        try:
            if name_field.error_message:
                raise ContentError(name_field.error_message)
            return parse_names(name_field.tex, convert_tex)
        except ContentError as error:
            self._error_nodes.append(make_error_node(name_field.location, str(error)))
            return []

    def _convert_title(self, prefix: str, case_mode: CaseMode, field_alias: str = "") -> str:
        """Convert `<prefix>title`, and append `<prefix>subtitle` and `<prefix>titleaddon`."""
        title = self._convert_field(f"{prefix}title {field_alias}", case_mode)
        for separator, name in ((":", "subtitle"), (".", "titleaddon")):
            if addition := self._convert_field(prefix + name, case_mode):
                ends_with_punctuation = self._codec.to_plain_text(title).endswith(tuple(".?!:"))
                title += f"{'' if ends_with_punctuation or not title else separator} {addition}"
        return title.strip()

    def _convert_titles(self) -> dict[str, str]:
        keeps_case = self._context.is_built_in_style or not self._is_english
        case_mode: CaseMode = "title" if keeps_case else "sentence"
        title, main = self._convert_title("", case_mode), self._convert_title("main", case_mode)
        journal, book = (
            self._convert_title("journal", "title", "journal"),
            self._convert_title("book", case_mode),
        )
        if self._csl_type == "book":
            title, book = ": ".join(part for part in (main, title or book) if part), ""
        elif main:
            book = f"{main}: {book}" if book else main
        container = journal or book if self._csl_type.startswith("article") else book or journal
        return {
            "title": title,
            "title-short": self._convert_field("shorttitle", case_mode),
            "container-title": container,
            "collection-title": self._convert_field("series", "title"),
        }

    def _convert_numbers(self) -> dict[str, str]:
        number, issue = self._convert_field("number"), self._convert_field("issue")
        volume = _normalize_range_dash(self._convert_field("volume"))
        edition = self._convert_field("edition")
        if ordinal := _NUMBERED_EDITION.fullmatch(edition.lower()):
            edition = ordinal[1]
        elif edition.lower().removesuffix(" edition") in _EDITION_ORDINALS:
            edition = str(_EDITION_ORDINALS.index(edition.lower().removesuffix(" edition")) + 1)
        pages = _DASH_IN_PAGES.sub("–", self._convert_field("pages eid articleno"))
        numbers = {
            "volume": volume,
            "edition": edition,
            "page": pages,
            "page-first": re.split("[–,]", pages)[0],
        }
        if self._csl_type.startswith("article"):
            issues = dict.fromkeys(_normalize_range_dash(text) for text in (number, issue) if text)
            return numbers | {"issue": ", ".join(issues)}
        is_in_series = self._csl_type in _SERIES_TYPES and self._entry.entry_type != "manual"
        return numbers | {"collection-number" if is_in_series else "number": number, "issue": issue}

    def _convert_dates(self) -> dict[str, Any]:
        def convert_date_field(name: str) -> str:
            return strip_spans(self._record_errors(self._convert_field(name)))

        field_by_variable = {
            "issued": "date",
            "accessed": "urldate",
            "event-date": "eventdate",
            "original-date": "origdate",
        }
        dates = {
            variable: parse_date(convert_date_field(name))
            for variable, name in field_by_variable.items()
            if convert_date_field(name)
        }
        if "issued" not in dates and convert_date_field("year"):
            dates["issued"] = parse_date_fields(
                convert_date_field("year"), convert_date_field("month"), convert_date_field("day")
            )
        return dates

    def _convert_genre(self) -> str:
        genre_key = self._get_raw_value("type").lower()
        if not genre_key and (self._csl_type == "thesis" or self._context.is_built_in_style):
            genre_key = self._entry.entry_type  # other styles have their own term for a report
        genres = _GENRES.get(self._context.language, _GENRES["en"])
        if genre := dict(zip(_GENRE_KEYS, genres, strict=True)).get(
            _GENRE_ALIASES.get(genre_key, genre_key)
        ):
            return genre
        return self._convert_field("type") if self._csl_type != "article-journal" else ""
