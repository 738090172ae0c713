"""The size limits of the document tree are inclusive, and apply to each block separately."""

import pytest

from report.diagnostics import BuildError, SourceLocation
from report.document.limits import check_size
from report.model import tree

LOCATION, EXCESS_LOCATION = SourceLocation("a", 1), SourceLocation("a", 2)

LIMIT_CASES = {
    "headings": (30_000, lambda location: tree.Heading(location, 1, ()), tuple),
    "items in HTML": (30_000, lambda location: tree.Tag(location, "li"), tuple),
    "cells": (
        100_000,
        lambda location: tree.Cell(location, "1"),
        lambda cells: (tree.Row(LOCATION, cells),),
    ),
    "an item's text": (
        20_000,
        lambda location: tree.Text(location, "a"),
        lambda text: (tree.ListItem(LOCATION, text),),
    ),
}


@pytest.mark.parametrize("kind", LIMIT_CASES)
def test_limit_is_inclusive(kind):
    limit, make_node, to_blocks = LIMIT_CASES[kind]

    def make_document(nodes):
        return tree.Document(LOCATION, (tree.Section(LOCATION, "body", to_blocks(nodes)),))

    nodes = (make_node(LOCATION),) * limit
    check_size(make_document(nodes))
    with pytest.raises(BuildError, match=f"^a:2: .*{limit:,}"):
        check_size(make_document((*nodes, make_node(EXCESS_LOCATION))))


def test_paragraphs_in_a_blockquote_are_counted_separately():
    paragraph = tree.Paragraph(LOCATION, (tree.Text(LOCATION, "a"),) * 15_000)
    quotation = tree.Container(LOCATION, "blockquote", (paragraph, paragraph))
    check_size(tree.Document(LOCATION, (tree.Section(LOCATION, "body", (quotation,)),)))
