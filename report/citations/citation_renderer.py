"""Renders the in-text citations and citation footnotes, in document order."""

from dataclasses import dataclass
from itertools import pairwise

from citeproc.source import Locator

from report.model.tree import Footnote, Nodes, make_error_node

from .item import Item
from .locators import LocatorParser
from .markup import MarkupCodec
from .registry import ItemRegistry
from .requests import CITATION_LOCATION, AffixPlaceholder, CitationRequest, CiteRequest
from .style import Style

_MIN_RANGE_LENGTH = 3  # [1, 2] but [1–3]


def make_entry_anchor(number: int) -> str:
    """Return the anchor of the bibliography entry with citation number `number`."""
    return f"_cite-{number}"


@dataclass
class _Cite:
    """One cite of a citation. `prefix` and `suffix` are markup strings."""

    key: str
    prefix: str
    locator: Locator | None
    suffix: str
    suppress_author: bool
    position: tuple[str, ...] = ()  # the values of CSL's `position` condition that are true

    @property
    def has_affix_or_locator(self) -> bool:
        return bool(self.prefix or self.locator or self.suffix)

    @property
    def locator_key(self) -> tuple[str, str] | None:
        return (self.locator.label, self.locator.identifier) if self.locator else None


class CitationRenderer:
    """Renders citations in document order, because a cite's form depends on its position."""

    def __init__(
        self,
        registry: ItemRegistry,
        style: Style,
        codec: MarkupCodec,
        anchors: set[str],
        is_built_in_style: bool,
    ) -> None:
        self._registry, self._style, self._codec = registry, style, codec
        self._anchors = anchors  # of the bibliography's entries
        self._is_built_in_style = is_built_in_style
        self._locator_parser = LocatorParser(style.root.locales)
        self._first_note_numbers: dict[str, int] = {}  # key -> number of the first citing note
        self._generated_note_count = 0
        self._previous_cite: _Cite | None = None  # the cite that "ibid." would refer to

    def render_citation(self, citation: CitationRequest) -> Nodes:
        """Render the next `citation`. In a note style, the result includes a footnote."""
        style = self._style
        creates_note = style.is_note_style and not citation.is_in_footnote
        cites = [
            self._parse_cite(index, request, starts_note=creates_note and index == 0)
            for index, request in enumerate(citation.cites)
        ]
        keeps_order = citation.is_narrative or any(cite.prefix for cite in cites)
        if len(cites) > 1 and not keeps_order and style.citation.find("{*}sort") is not None:
            # Break ties by citation number, so that 2020a precedes 2020b.
            cites = sorted(cites, key=lambda cite: self._registry.citation_numbers[cite.key])
            cites = style.sort_by_keys(style.citation, cites, self._create_item, self._codec)
        if creates_note:
            self._generated_note_count += 1
        self._assign_positions(
            cites, citation.preceding_footnote_count + self._generated_note_count
        )
        author = self._render_author(cites[0]) if citation.is_narrative else ""
        if author and not style.is_note_style:
            cites[0].suppress_author = True
        text = style.apply_layout(style.citation, self._join_cites(cites))
        if not style.is_note_style:
            space = "" if style.is_superscript else "\N{NO-BREAK SPACE}"
            return self._to_nodes(f"{author}{space}{text}" if author else text)
        if citation.is_in_footnote:
            text = text.removesuffix(".")
            return self._to_nodes(text if citation.is_narrative else f"({text})")
        return (*self._to_nodes(author), Footnote(CITATION_LOCATION, self._to_nodes(text)))

    def _to_nodes(self, text: str) -> Nodes:
        return self._codec.to_nodes(text, CITATION_LOCATION, self._style.quotes)

    def _parse_cite(self, index: int, request: CiteRequest, starts_note: bool) -> _Cite:
        """Convert `request` to a `_Cite`, splitting the locator from its suffix.

        The locator stays in the suffix, verbatim, if the style does not render it, or is a built-in
        style in English.
        """
        locator, suffix_text = None, request.suffix
        if not self._is_built_in_style or not self._style.locale.startswith("en"):
            locator, suffix_text = self._locator_parser.split_locator(suffix_text)
        prefix, suffix = "", self._codec.escape(suffix_text, CITATION_LOCATION)
        if request.has_prefix:
            prefix = self._codec.encode_node(
                AffixPlaceholder(CITATION_LOCATION, index, is_prefix=True, starts_note=starts_note)
            )
        if request.has_formatted_suffix:
            suffix += self._codec.encode_node(
                AffixPlaceholder(CITATION_LOCATION, index, is_prefix=False)
            )
        cite = _Cite(request.key.lower(), prefix, locator, suffix, request.suppress_author)
        if locator and not self._is_locator_rendered(cite):
            cite.locator = None
            locator_text = request.suffix.removesuffix(suffix_text)
            cite.suffix = self._codec.escape(locator_text, CITATION_LOCATION) + suffix
        return cite

    def _is_locator_rendered(self, cite: _Cite) -> bool:
        item = self._create_item(cite)
        self._style.render(self._style.citation, item)
        return "locator" in item.rendered_variables

    def _assign_positions(self, cites: list[_Cite], note_number: int) -> None:
        """Set the CSL `position` of each of `cites`, and record them for later citations."""
        for cite in cites:
            previous = self._previous_cite
            cite.position = ("subsequent",) if cite.key in self._first_note_numbers else ("first",)
            if previous and previous.key == cite.key:
                cite.position += ("near-note",)
                if cite.locator_key == previous.locator_key:
                    cite.position += ("ibid",)
                elif cite.locator:
                    cite.position += ("ibid", "ibid-with-locator")
            self._first_note_numbers.setdefault(cite.key, note_number)
            self._previous_cite = cite
        if len(cites) > 1:
            self._previous_cite = None

    def _create_item(self, cite: _Cite) -> Item:
        variables = {f"position:{position}": "true" for position in cite.position or ["first"]}
        if self._style.is_note_style and "subsequent" in cite.position:
            variables["first-reference-note-number"] = str(self._first_note_numbers[cite.key])
        if cite.locator:
            variables["locator"] = cite.locator.identifier
            variables[f"locator:{cite.locator.label}"] = "true"
        item = self._registry.create_cite_item(cite.key, **variables)
        item.locator, item.suppress_author = cite.locator, cite.suppress_author
        item.is_subsequent = "subsequent" in cite.position
        return item

    def _render_author(self, cite: _Cite) -> str:
        """Render a narrative citation's author as the style does, or else in the short form."""
        item = self._create_item(cite)
        if not self._style.is_note_style:
            self._style.render(self._style.citation, item)
        return item.author or self._style.render_short_author(self._create_item(cite))

    def _render_cite(self, cite: _Cite) -> tuple[str, str | None]:
        """Return the markup string of `cite` with its affixes, and its rendered author."""
        item = self._create_item(cite)
        text = self._style.join(self._style.render(self._style.citation, item))
        if cite.suppress_author:
            text = text.lstrip(" ,.;:")
            if not text:  # the style cites by the author alone
                text, item.author = item.author or "", None
        if not text:
            message = f'the style renders an empty cite for "{cite.key}". Add fields to that entry.'
            text = self._codec.encode_node(make_error_node(CITATION_LOCATION, message))
        anchor = make_entry_anchor(self._registry.citation_numbers[cite.key])
        if anchor in self._anchors and not self._style.is_note_style:
            text = self._codec.encode_link(f"#{anchor}", text, CITATION_LOCATION)
        return cite.prefix + text + cite.suffix, item.author

    def _join_cites(self, cites: list[_Cite]) -> str:
        """Render and join `cites`, collapsing consecutive numbers or a repeated author."""
        get_option = self._style.citation.get
        delimiter: str = self._style.citation.layout.get("delimiter", "")
        if self._is_built_in_style and any(cite.has_affix_or_locator for cite in cites):
            delimiter = "; "
        if get_option("collapse") == "citation-number":
            return delimiter.join(self._render_range(run) for run in self._group_consecutive(cites))
        text, author = self._render_cite(cites[0])
        for previous, cite in pairwise(cites):
            next_text, next_author = self._render_cite(cite)
            if get_option("collapse") and author and author == next_author and not cite.prefix:
                cite.suppress_author = True
                group_delimiter = (
                    delimiter
                    if previous.has_affix_or_locator
                    else get_option("cite-group-delimiter", ", ")
                )
                text += group_delimiter + self._render_cite(cite)[0]
            else:
                text += delimiter + next_text
            author = next_author
        return text

    def _group_consecutive(self, cites: list[_Cite]) -> list[list[_Cite]]:
        """Group `cites` into runs of consecutive numbers. Split runs too short for a range."""
        numbers = self._registry.citation_numbers
        runs = [cites[:1]]
        for previous, cite in pairwise(cites):
            is_consecutive = numbers[cite.key] == numbers[previous.key] + 1
            if is_consecutive and not (previous.has_affix_or_locator or cite.has_affix_or_locator):
                runs[-1].append(cite)
            else:
                runs.append([cite])
        return [
            group
            for run in runs
            for group in ([run] if len(run) >= _MIN_RANGE_LENGTH else [[cite] for cite in run])
        ]

    def _render_range(self, run: list[_Cite]) -> str:
        endpoints = run if len(run) == 1 else [run[0], run[-1]]
        return "–".join(self._render_cite(cite)[0] for cite in endpoints)
