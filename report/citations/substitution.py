"""Inserts the formatted citations and the bibliography entries into a document."""

import dataclasses
from collections.abc import Iterable, Mapping

from report.diagnostics import Diagnostic
from report.model.tree import (
    Bibliography,
    BibliographyEntry,
    Cell,
    Citation,
    CitedWork,
    Document,
    ErrorNode,
    Footnote,
    Heading,
    ListItem,
    Node,
    Nodes,
    Paragraph,
    Styled,
    Text,
    find_nodes,
    make_error_node,
    to_plain_text,
    transform_nodes,
    transform_tree,
)

from .extraction import split_suffix
from .requests import CITATION_LOCATION, AffixPlaceholder, FormattedCitations


def substitute_citations(document: Document, formatted: FormattedCitations) -> Document:
    """Return `document` with the citations and the bibliography entries of `formatted`."""
    citations = find_nodes(document, Citation)
    nodes_by_citation_id = dict(zip(map(id, citations), formatted.citations, strict=True))

    def substitute_node(node: Node) -> Node | Nodes:
        if isinstance(node, Citation):
            nodes = _resolve_placeholders(node, nodes_by_citation_id[id(node)])
            return transform_nodes(nodes, substitute_node)
        if isinstance(node, Bibliography):
            return dataclasses.replace(node, entries=formatted.entries)
        if isinstance(node, Paragraph | ListItem | Styled | Cell | Heading):
            children = _attach_superscripts(node.children, nodes_by_citation_id)
            return dataclasses.replace(node, children=children)
        return node

    return transform_tree(document, substitute_node)


def substitute_errors(document: Document, diagnostics: Iterable[Diagnostic]) -> Document:
    """Return `document` with literal citations, and `diagnostics` as its bibliography."""
    error_nodes = tuple(
        ErrorNode(diagnostic.location, diagnostic, diagnostic.message) for diagnostic in diagnostics
    )
    entry = BibliographyEntry(error_nodes[0].location, "", "", error_nodes)
    citation_count = len(find_nodes(document, Citation))
    return substitute_citations(document, FormattedCitations((None,) * citation_count, (entry,)))


def _resolve_placeholders(citation: Citation, formatted_nodes: Nodes | None) -> Nodes:
    """Return `formatted_nodes` with the location and the affixes of `citation` filled in.

    If `formatted_nodes` is None, return `citation` as literal text.
    """
    location = citation.location
    if formatted_nodes is None:
        keys = "; ".join(f"@{work.key}" for work in citation.works)
        if citation.is_narrative and (suffix := citation.works[0].suffix):
            return (Text(location, f"{keys} ["), *suffix, Text(location, "]"))
        return (Text(location, keys),)

    def resolve_node(node: Node) -> Node | Nodes:
        if isinstance(node, AffixPlaceholder):
            work = citation.works[node.cite_index]
            return _format_prefix(work, node) if node.is_prefix else split_suffix(work)[1]
        if node.location != CITATION_LOCATION:
            return node
        if isinstance(node, ErrorNode):
            return make_error_node(location, node.text)
        return dataclasses.replace(node, location=location)

    return transform_nodes(formatted_nodes, resolve_node)


def _format_prefix(work: CitedWork, placeholder: AffixPlaceholder) -> Nodes:
    """Return the prefix of `work` with a trailing space, capitalized if it starts a note."""
    first, *rest = work.prefix
    if placeholder.starts_note and isinstance(first, Text):
        first = Text(first.location, first.text[:1].upper() + first.text[1:])
    if not to_plain_text(work.prefix)[-1:].isspace():
        rest.append(Text(work.location, " "))
    return (first, *rest)


def _attach_superscripts(nodes: Nodes, nodes_by_citation_id: Mapping[int, Nodes | None]) -> Nodes:
    """Remove the space before each superscript or footnote citation in `nodes`.

    Punctuation that directly follows a footnote citation is moved before it.
    """
    result = list(nodes)
    for index, node in enumerate(nodes):
        marker, *_ = nodes_by_citation_id.get(id(node)) or [None]
        is_superscript = isinstance(marker, Footnote) or (
            isinstance(marker, Styled) and marker.style == "sup"
        )
        if not is_superscript or index == 0 or not isinstance(previous := result[index - 1], Text):
            continue
        punctuation = ""
        following = nodes[index + 1] if index + 1 < len(nodes) else None
        if isinstance(marker, Footnote) and isinstance(following, Text):
            rest = following.text.lstrip(".,;:!?")
            punctuation = following.text.removesuffix(rest)
            result[index + 1] = Text(following.location, rest)
        result[index - 1] = Text(previous.location, previous.text.rstrip() + punctuation)
    return tuple(result)
