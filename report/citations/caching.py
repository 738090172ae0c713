"""Memoizes `format_citations`, whose libraries are imported only on a cache miss."""

from report.model.project import Memoize
from report.model.tree import Nodes, make_error_node

from .requests import CITATION_LOCATION, CitationRequest, CitationSources, FormattedCitations
lazy from .formatting import format_citations


def format_with_cache(
    citations: tuple[CitationRequest, ...], sources: CitationSources, memoize: Memoize
) -> FormattedCitations:
    """Format `citations`, or return the cached result for the same `citations` and `sources`."""
    if not sources.bibliography.path or not citations:
        return FormattedCitations(tuple(map(_format_without_bibliography, citations)))

    def compute_result() -> FormattedCitations:
        return format_citations(citations, sources)

    return memoize("citations", repr(citations), repr(sources), compute=compute_result)


def _format_without_bibliography(citation: CitationRequest) -> Nodes | None:
    """Return an error node for `[@key]`, or None for an `@word`, which stays literal text."""
    if citation.is_narrative:
        return None
    message = f'"@{citation.cites[0].key}" is cited, but [document] names no bibliography file.'
    return (make_error_node(CITATION_LOCATION, message),)
