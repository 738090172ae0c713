"""The document pass that formats citations and fills in the bibliography.

`extraction` converts the document's citations to requests, `formatting` formats them, and
`substitution` inserts the results into the document. Within `formatting`, `bibtex` parses the
entries, `works` converts them to CSL variables, `registry` sorts and disambiguates them, and
`citation_renderer` renders each citation with a `style`. Those modules import third-party
libraries, so `caching` loads them only on a cache miss.
"""

from report.diagnostics import BuildError
from report.formatting.locale import Language
from report.model.project import Memoize, Project
from report.model.tree import Document

from .caching import format_with_cache
from .extraction import clear_repeated_footnotes, extract_requests
from .sources import read_sources
from .substitution import substitute_citations, substitute_errors


def resolve_citations(
    document: Document, project: Project, language: Language, memoize: Memoize
) -> Document:
    """Return `document` with its citations formatted and its bibliography filled in."""
    document = clear_repeated_footnotes(document)
    try:
        sources = read_sources(project, language)
        formatted = format_with_cache(extract_requests(document, sources), sources, memoize)
    except BuildError as error:
        return substitute_errors(document, error.diagnostics)
    return substitute_citations(document, formatted)
