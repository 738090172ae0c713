"""The passes that put each footnote where it is called, and number them."""

import re
from collections.abc import Mapping
from dataclasses import replace
from itertools import count

from report.model import tree
from report.model.tree import (
    Document,
    Footnote,
    FootnoteDefinition,
    FootnoteReference,
    Node,
    Nodes,
    Section,
)


def place_footnotes(document: Document, templates: Mapping[str, str]) -> Document:
    """Put each note's text at its call. Each section has labels of its own, and sees the others'.

    `templates` has the source of each template. A note that is not called is a fault, unless a
    branch that was not taken would have called it.
    """
    texts = [tree.find_nodes(section, FootnoteDefinition) for section in document.sections]
    anywhere = {text.label: text for own in reversed(texts) for text in reversed(own)}
    own_texts = [{text.label: text for text in reversed(own)} for own in texts]
    called = {
        own.get(call.label) or anywhere.get(call.label)
        for section, own in zip(document.sections, own_texts, strict=True)
        for call in tree.find_nodes(section, FootnoteReference)
    }
    section_files = {section.location.file for section in document.sections}

    def may_be_called(text: FootnoteDefinition) -> bool:
        others = (
            section_files - {text.location.file} if text.location.file in section_files else set()
        )
        # The note's own label, or one that a template computes, as in [^{{ name }}].
        call = re.compile(rf"\[\^(?:{re.escape(text.label)}|[^\]]*\{{\{{[^\]]*)\](?!:)")
        return any(call.search(source) for file, source in templates.items() if file not in others)

    def placed(section: Section, own: dict[str, FootnoteDefinition]) -> Section:
        def change(node: Node) -> Node | Nodes:
            if isinstance(node, FootnoteReference):
                return _note(node, own.get(node.label) or anywhere.get(node.label))
            if not isinstance(node, FootnoteDefinition):
                return node
            first = own[node.label]
            if (
                tree.to_plain_text(first.children).split()
                != tree.to_plain_text(node.children).split()
            ):
                return _fault(node, "already has a text. Give this another label")
            if first not in called and not may_be_called(node):
                return _fault(node, f"is never called. Put [^{node.label}] after a word")
            return ()

        return tree.transform_tree(section, change)

    return replace(document, sections=tuple(map(placed, document.sections, own_texts, strict=True)))


def number_footnotes(document: Document) -> Document:
    """Number the notes in order. A note that is called again keeps its number."""
    numbers: dict[str, int] = {}
    counter = count(1)

    def change(node: Node) -> Node:
        if not isinstance(node, Footnote):
            return node
        if node.source in numbers:
            return Footnote(node.location, (), numbers[node.source], repeated=True)
        number = next(counter)
        if node.source:  # a citation's note has none
            numbers[node.source] = number
        return replace(node, number=number)

    return tree.transform_tree(document, change)


def _note(call: FootnoteReference, text: FootnoteDefinition | None) -> Node:
    if text is None:
        return _fault(call, f"has no text. Add `[^{call.label}]: …`")
    if tree.find_nodes(text, FootnoteReference):
        return _fault(call, "has a footnote in it")
    if any(isinstance(node, tree.Grid | tree.Captioned) for node in tree.find_nodes(text, Node)):
        return _fault(call, "holds a table or a figure. Move that into the text")
    return Footnote(call.location, text.children, source=text.source)


def _fault(node: FootnoteReference | FootnoteDefinition, problem: str) -> tree.ErrorNode:
    return tree.make_error_node(node.location, f"the footnote [^{node.label}] {problem}.")
