"""Each pass over the document tree, tested in isolation."""

from hypothesis import given
from hypothesis import strategies as st

from report.diagnostics import SourceLocation
from report.document.footnotes import number_footnotes, resolve_footnotes
from report.document.numbering import number_document
from report.document.references import TargetIndex, resolve_references
from report.formatting.languages import en
from report.formatting.locale import Language
from report.model import tree
from report.system import codec

LOCATION = SourceLocation("main", 1)
ENGLISH = Language("en", en.WORDS)


def make_document(*sections):
    return tree.Document(
        LOCATION, tuple(tree.Section(LOCATION, "body", tuple(nodes)) for nodes in sections)
    )


def make_heading(level, title="Title", **options):
    return tree.Heading(LOCATION, level, (tree.Text(LOCATION, title),), **options)


def make_figure(**options):
    return tree.Captioned(LOCATION, "figure", (), (), **options)


def make_footnote_definition(label, text):
    return tree.FootnoteDefinition(LOCATION, label, (tree.Text(LOCATION, text),), text)


def number_and_resolve(*nodes, is_partial=False):
    numbered = number_document(make_document(nodes), ENGLISH)
    return resolve_references(numbered, TargetIndex(numbered, ENGLISH), ENGLISH, is_partial)


def test_transform_tree_returns_a_copy_and_visits_nodes_in_document_order():
    original = make_document(
        [tree.Paragraph(LOCATION, (tree.Text(LOCATION, "a"), tree.Text(LOCATION, "b")))],
        [make_heading(1, "c")],
    )
    visited = []

    def duplicate_or_remove_text(node):
        if not isinstance(node, tree.Text):
            return node
        visited.append(node.text)
        return () if node.text == "b" else (node, node)

    assert tree.to_plain_text((tree.transform_tree(original, duplicate_or_remove_text),)) == "aacc"
    assert visited == ["a", "b", "c"] and tree.to_plain_text((original,)) == "abc"
    assert codec.decode(codec.encode(original)) == original


def test_numbering_ignores_skipped_levels_and_restarts_in_an_appendix():
    nodes = [
        make_heading(2),
        make_heading(4),
        make_figure(),
        make_heading(2, is_numbered=False),
        make_heading(2),
    ]
    nodes += [
        make_heading(2, starts_appendix=True),
        make_heading(3),
        make_figure(),
        make_figure(number="S"),
        make_figure(),
    ]
    numbered = number_document(make_document([*nodes, make_heading(2), make_figure()]), ENGLISH)
    assert [heading.number for heading in tree.find_nodes(numbered, tree.Heading)] == [
        "1",
        "1.1",
        "",
        "2",
        "A",
        "A.1",
        "B",
    ]
    assert [figure.number for figure in tree.find_nodes(numbered, tree.Captioned)] == [
        "1",
        "A.1",
        "S",
        "A.2",
        "B.1",
    ]


@given(st.lists(st.tuples(st.integers(1, 4), st.sampled_from(["a", "A", "a 1"]))))
def test_no_two_headings_share_a_number_or_an_anchor(outline):
    numbered = number_document(make_document([make_heading(*entry) for entry in outline]), ENGLISH)
    headings = tree.find_nodes(numbered, tree.Heading)
    assert (
        len({heading.anchor for heading in headings})
        == len({heading.number for heading in headings})
        == len(outline)
    )


def test_forward_reference_resolves_in_all_three_forms():
    references = [tree.Reference(LOCATION, "f", form) for form in ("named", "number", "bracketed")]
    links = tree.find_nodes(
        number_and_resolve(*references, make_figure(), make_figure(id="f")), tree.Link
    )
    assert [(link.url, tree.to_plain_text(link.children)) for link in links] == [
        ("#f", "Figure 2"),
        ("#f", "2"),
        ("#f", "(2)"),
    ]


def test_undefined_reference_is_an_error_unless_the_report_is_partial():
    [error] = tree.find_nodes(
        number_and_resolve(tree.Reference(LOCATION, "plt"), make_figure(id="plot")), tree.ErrorNode
    )
    assert error.diagnostic.message == 'undefined id "plt". Did you mean "plot"?'
    partial = number_and_resolve(tree.Reference(LOCATION, "plt"), is_partial=True)
    assert tree.to_plain_text((partial,)) == "[in another section]"


def test_each_section_has_its_own_footnote_labels():
    reference = tree.FootnoteReference(LOCATION, "1")
    resolved_document = resolve_footnotes(
        make_document(
            [reference, reference, make_footnote_definition("1", "x")],
            [make_footnote_definition("1", "y"), reference],
        ),
        {},
    )
    notes = tree.find_nodes(number_footnotes(resolved_document), tree.Footnote)
    assert [
        (footnote.number, footnote.is_repeated, tree.to_plain_text(footnote.children))
        for footnote in notes
    ] == [
        (1, False, "x"),
        (1, True, ""),
        (2, False, "y"),
    ]
