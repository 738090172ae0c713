"""Formats the citations and the bibliography with a CSL style."""

import difflib
from functools import cache

from report.diagnostics import BuildError, Diagnostic, SourceLocation, suggest_name
from report.model.tree import BibliographyEntry, Nodes, make_error_node

from .bibtex import BibtexDatabase
from .citation_renderer import CitationRenderer, make_entry_anchor
from .macros import read_user_macros
from .markup import MarkupCodec
from .registry import ItemRegistry
from .requests import CITATION_LOCATION, CitationRequest, CitationSources, FormattedCitations
from .style import Style
from .works import ConversionContext, convert_entry

_MIN_TYPO_SIMILARITY = 0.8  # an `@word` at least this similar to a key is reported as a typo
_MAX_SUGGESTIONS = 30  # each suggestion compares one key with all the others


def format_citations(
    citations: tuple[CitationRequest, ...], sources: CitationSources
) -> FormattedCitations:
    """Format `citations` and the bibliography. Raise BuildError if the style is invalid."""
    database, codec = BibtexDatabase(sources.bibliography), MarkupCodec()
    style = Style(sources.style, sources.language)
    language = style.locale.split("-")[0]
    if sources.is_built_in_style and language != "en":  # only English writes "A, B, and C"
        style.root.set("delimiter-precedes-last", "never")
    context = ConversionContext(
        codec,
        read_user_macros(sources.macros, database.preambles),
        language,
        sources.is_built_in_style,
    )
    keys = dict.fromkeys(cite.key.lower() for citation in citations for cite in citation.cites)
    works = {
        key: convert_entry(database.resolve_entry(key), context)
        for key in keys
        if key in database.entries
    }
    unknown_key_reporter = _UnknownKeyReporter(database, sources.bibliography.path)
    try:
        registry = ItemRegistry(works, style, codec)
        entries = _render_bibliography(registry, style, codec)
        anchors = {entry.anchor for entry in entries}
        renderer = CitationRenderer(registry, style, codec, anchors, sources.is_built_in_style)
        formatted_citations = tuple(
            renderer.render_citation(citation)
            if all(cite.key.lower() in works for cite in citation.cites)
            else unknown_key_reporter.make_error_nodes(citation)
            for citation in citations
        )
        return FormattedCitations(formatted_citations, entries)
    except Exception as error:  # citeproc-py does not validate, so a style can raise anything
        if sources.is_built_in_style:
            raise
        message = f"formatting with this CSL style failed: {type(error).__name__}: {error}."
        raise BuildError(Diagnostic(SourceLocation(sources.style.path), message)) from error


class _UnknownKeyReporter:
    """Reports cite keys that match no BibTeX entry."""

    def __init__(self, database: BibtexDatabase, path: str) -> None:
        self._keys = {key: entry.key for key, entry in database.entries.items()}
        self._path = path
        self._suggestion_count = 0
        self._is_likely_typo = cache(self._has_similar_key)

    def make_error_nodes(self, citation: CitationRequest) -> Nodes | None:
        """Return an error node for each unknown key, or None if `citation` is a literal `@word`."""
        unknown_keys = [cite.key for cite in citation.cites if cite.key.lower() not in self._keys]
        if citation.is_narrative and not self._is_likely_typo(unknown_keys[0].lower()):
            return None
        hint = r" For a literal @, write \@." if citation.is_narrative else ""
        return tuple(
            make_error_node(CITATION_LOCATION, self._describe_unknown_key(key) + hint)
            for key in unknown_keys
        )

    def _has_similar_key(self, word: str) -> bool:
        candidates = [key for key in self._keys if key[:2] == word[:2] or key[-3:] == word[-3:]]
        return bool(difflib.get_close_matches(word, candidates, 1, _MIN_TYPO_SIMILARITY))

    def _describe_unknown_key(self, key: str) -> str:
        self._suggestion_count += 1
        suggestion = (
            suggest_name(key, self._keys.values())
            if self._suggestion_count <= _MAX_SUGGESTIONS
            else ""
        )
        return f'{self._path} has no entry "{key}".{suggestion}'


def _render_bibliography(
    registry: ItemRegistry, style: Style, codec: MarkupCodec
) -> tuple[BibliographyEntry, ...]:
    """Render the bibliography entries.

    A style may omit some items, such as letters, or have no `<bibliography>` element.
    """
    bibliography = style.bibliography
    entries = []
    previous_name_list = ""
    for key in registry.sorted_keys:
        work, item = registry.works[key], registry.create_item(key)
        label = ""
        nodes: Nodes = ()
        if bibliography is not None:
            item.previous_name_list = previous_name_list
            item.author_substitute = bibliography.get("subsequent-author-substitute")
            texts = style.render(bibliography, item)
            previous_name_list = item.first_name_list
            if bibliography.get("second-field-align") and any(texts[1:]):
                label = codec.to_plain_text(texts.pop(0)).strip()
            if any(texts):
                text = style.apply_layout(bibliography, style.join(texts))
                nodes = codec.to_nodes(text, work.location, style.quotes)
        if nodes or work.error_nodes:
            anchor = make_entry_anchor(registry.citation_numbers[key])
            entries.append(
                BibliographyEntry(work.location, anchor, label, (*nodes, *work.error_nodes))
            )
    return tuple(entries)
