"""Tests of float placement and its constraints, without rendering."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from weasyprint import HTML

from report.writers.pdf.floats.blocks import Blocks
from report.writers.pdf.floats.pagination import PageState
from report.writers.pdf.floats.placement import BlockConstraints, place_floats
from report.writers.pdf.page_plan import Fragment, Placement

AVAILABLE_HEIGHT = 1000


def make_text(height):
    return (Fragment(20, AVAILABLE_HEIGHT),) * (height // 20)


def make_figure(height):
    return (Fragment(height, AVAILABLE_HEIGHT),)


def paginate(measurements, placement):
    page = PageState()
    for index in placement.get_block_order(len(measurements)):
        page = (page.break_early() if index in placement.early_breaks else page).add_fragments(
            measurements[index]
        )
    return page


def test_float_stays_if_it_fits_and_otherwise_moves_to_next_page():
    unconstrained = BlockConstraints(allows_float_after=True, allows_early_break=True)
    constraints = [
        unconstrained,
        BlockConstraints(last_target=4),
        unconstrained,
        unconstrained,
        unconstrained,
    ]
    rest = [make_text(200), make_text(300), make_text(200)]
    assert place_floats([make_text(600), make_figure(380), *rest], constraints) == Placement()
    assert place_floats([make_text(600), make_figure(420), *rest], constraints) == Placement(
        moves=((1, 3),)
    )


def test_unfillable_gap_is_shared_with_previous_page():
    measurements = [
        make_text(840),
        make_text(140),
        make_text(740),
        make_figure(400),
        make_text(100),
    ]
    placement = place_floats(measurements, [BlockConstraints(allows_early_break=True)] * 5)
    assert paginate(measurements, Placement()).gaps == pytest.approx((0, 0.28))
    assert paginate(measurements, placement).gaps == pytest.approx((0.16, 0.12))


@settings(max_examples=150)
@given(st.lists(st.tuples(st.integers(20, 900), st.sampled_from("ttttffhb")), max_size=40))
def test_floats_keep_order_and_constraints_for_any_measurements(blocks):
    """Block kinds: t is text, f a float, h text that no float can follow, and b a barrier."""
    measurements = [
        make_figure(height) if kind == "f" else make_text(height) for height, kind in blocks
    ]
    constraints, last_target = [], None
    for index, (_, kind) in reversed(list(enumerate(blocks))):
        if kind == "f" and last_target is not None:
            constraints.insert(0, BlockConstraints(last_target))
            continue
        last_target = (
            None if kind in "bf" else index if last_target is None and kind == "t" else last_target
        )
        constraints.insert(0, BlockConstraints(None, kind == "t", allows_early_break=True))
    placement = place_floats(measurements, constraints)
    placed = [n for n in placement.get_block_order(len(blocks)) if blocks[n][1] in "fb"]
    assert placed == sorted(placed)
    for index, block in placement.moves:
        assert index < block <= constraints[index].last_target
        assert blocks[block][1] == "t" or constraints[block].last_target is not None
    assert all(gap >= 0 for gap in paginate(measurements, placement).gaps)


FLOAT = '<figure class="figure floats"></figure>'
EQUATION = '<span class="equation"></span>'
NOTE = '<span class="footnote"></span>'


@pytest.mark.parametrize(
    ("following_html", "expected_targets"),
    [
        ("<p>a</p><h3>b</h3><p>c</p><h2>d</h2><p>e</p>", "ac"),
        ("<p>a</p><ul><li>b</li></ul><p>c:</p><blockquote>d</blockquote>", "bd"),
        (f"<p>a</p><p>{EQUATION}</p><p>where</p><p>b{EQUATION}</p><p>C</p>", "wherebC"),
        (f"<p>a</p>{EQUATION}{EQUATION}<p>where</p><p>b</p>", "whereb"),
        ("<p>a</p><figure class='table'></figure><p>b</p>", "a"),
        ("<p>a</p><ul><li><table></table></li></ul><p>b</p>", ""),
        ("<p>a</p><div class='page-break'></div><p>b</p>", "a"),
        ("<p>a</p><div class='landscape'><p>b</p></div><p>c</p>", "a"),
        ("<p>a</p></section><section><p>b</p>", "a"),
        ("<p>a</p><h3>b</h3>", "a"),
        ("<p>a</p><p>b</p>loose words<p>c</p>", "a"),
    ],
)
def test_float_never_separates_related_blocks(following_html, expected_targets):
    root = HTML(string=f"<section><p>start</p>{FLOAT}{following_html}</section>").etree_element
    blocks = Blocks(root)
    target_range = range(2, (blocks.constraints[1].last_target or 0) + 1)
    allowed = [blocks.elements[n] for n in target_range if blocks.constraints[n].allows_float_after]
    assert "".join("".join(element.itertext()) for element in allowed) == expected_targets


def test_float_preserves_footnote_order_and_leaves_no_heading_empty():
    float_with_note = FLOAT.replace("><", f">{NOTE}<")
    html = (
        f"<p>a</p>{FLOAT}{float_with_note}<p>b</p><p>c{NOTE}</p><h3>d</h3>{FLOAT}<h3>e</h3><p>f</p>"
    )
    blocks = Blocks(HTML(string=f"<section>{html}</section>").etree_element)
    assert [blocks.constraints[n].last_target for n in (1, 2, 6)] == [3, 3, None]


def test_a_float_stays_before_the_paragraph_that_ends_a_proof():
    html = f'<div class="proof"><p>a</p>{FLOAT}<p>b</p><p>c</p></div><p>d</p>'
    assert Blocks(HTML(string=html).etree_element).constraints[1].last_target == 2
