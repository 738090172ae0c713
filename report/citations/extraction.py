"""Converts the citations of a document to the requests that `format_citations` takes."""

import dataclasses

from report.model.tree import (
    Citation,
    CitedWork,
    Document,
    Footnote,
    Node,
    Nodes,
    Text,
    find_nodes,
    to_plain_text,
    transform_tree,
)

from .requests import CitationRequest, CitationSources, CiteRequest


def clear_repeated_footnotes(document: Document) -> Document:
    """Empty each repeat of a footnote. It is rendered once, so its citations must count once."""
    seen_sources = set()

    def clear_if_repeated(node: Node) -> Node:
        if isinstance(node, Footnote):
            if node.source in seen_sources:
                return dataclasses.replace(node, children=())
            seen_sources.add(node.source)
        return node

    return transform_tree(document, clear_if_repeated)


def extract_requests(document: Document, sources: CitationSources) -> tuple[CitationRequest, ...]:
    """Return a request for each citation of `document`, in document order."""
    uses_note_numbers = "first-reference-note-number" in sources.style.text
    footnote_citation_ids: set[int] = set()
    footnote_count = 0
    requests = []
    for node in find_nodes(document, Node):
        if isinstance(node, Footnote):
            footnote_citation_ids.update(map(id, find_nodes(node, Citation)))
            if uses_note_numbers and node.children:
                footnote_count += 1
        elif isinstance(node, Citation):
            cites = tuple(_to_cite_request(work, node.is_narrative) for work in node.works)
            is_in_footnote = id(node) in footnote_citation_ids
            requests.append(
                CitationRequest(cites, node.is_narrative, is_in_footnote, footnote_count)
            )
    return tuple(requests)


def split_suffix(work: CitedWork) -> tuple[str, Nodes]:
    """Split the suffix of `work` into its leading plain text and the remaining nodes."""
    index = 0
    while index < len(work.suffix) and isinstance(work.suffix[index], Text):
        index += 1
    return to_plain_text(work.suffix[:index]), work.suffix[index:]


def _to_cite_request(work: CitedWork, is_narrative: bool) -> CiteRequest:
    suffix, formatted_suffix = split_suffix(work)
    if is_narrative and work.suffix:  # written `@key [p. 3]`
        suffix = f", {suffix}"
    return CiteRequest(
        work.key, suffix, work.suppress_author, bool(work.prefix), bool(formatted_suffix)
    )
