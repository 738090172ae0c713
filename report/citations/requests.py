"""The input and output types of `format_citations`.

They contain no template locations or template markup, so a cached result stays valid when the text
around a citation changes.
"""

from dataclasses import dataclass

from report.diagnostics import SourceLocation
from report.model.tree import BibliographyEntry, Node, Nodes
from report.system.codec import serializable

CITATION_LOCATION = SourceLocation("")  # placeholder for the citation's location in the template


@dataclass(frozen=True)
class SourceFile:
    """A file's project-relative path and its text."""

    path: str
    text: str


@dataclass(frozen=True)
class CitationSources:
    """The files and settings that determine how citations are formatted."""

    bibliography: SourceFile
    macros: SourceFile
    style: SourceFile
    is_built_in_style: bool
    language: str  # empty if `document.language` is not set


@dataclass(frozen=True)
class CiteRequest:
    """One cite (a key with its affixes) of a citation."""

    key: str
    suffix: str = ""  # the plain text directly after the key, such as ", p. 3"
    suppress_author: bool = False
    has_prefix: bool = False
    has_formatted_suffix: bool = False  # whether other nodes, such as emphasis, follow `suffix`


@dataclass(frozen=True)
class CitationRequest:
    """The cites of one citation, and its context in the document."""

    cites: tuple[CiteRequest, ...]
    is_narrative: bool = False  # written `@key`, not `[@key]`
    is_in_footnote: bool = False
    preceding_footnote_count: int = 0  # explicit footnotes, including the enclosing one


@dataclass(frozen=True)
class AffixPlaceholder(Node):
    """A placeholder for the prefix or the formatted suffix of a cite."""

    cite_index: int
    is_prefix: bool
    starts_note: bool = False


@serializable
@dataclass(frozen=True)
class FormattedCitations:
    """The nodes of each citation, and the bibliography entries.

    A citation is None if it is an `@word` that matches no key and stays literal text.
    """

    citations: tuple[Nodes | None, ...]
    entries: tuple[BibliographyEntry, ...] = ()
