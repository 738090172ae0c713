"""Measure blocks from WeasyPrint's boxes, independently of their position on the page."""

import functools
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from xml.etree.ElementTree import Element

from weasyprint import Document
from weasyprint.formatting_structure import boxes

from report.writers.pdf.page_plan import BlockMeasurement, BreakValue, Fragment

from .blocks import EARLY_BREAK_CLASS, PLACEHOLDER_CLASS, Blocks
from .pagination import collapse_margins, combine_breaks, stack_fragments

_BREAK_VALUES: dict[str, BreakValue] = {"avoid": "avoid", "avoid-page": "avoid"}
_BREAK_VALUES |= dict.fromkeys(("page", "left", "right", "recto", "verso"), "page")
_NO_BLOCK = -1

# An element's box on each page that it spans, with that page's available height.
type _PageBoxes = list[tuple[Any, float]]


@dataclass
class _FragmentEntry:
    """A fragment, with the index of its block if it is that block's first fragment."""

    fragment: Fragment
    block_index: int | None = None


def measure_blocks(document: Document, blocks: Blocks) -> list[BlockMeasurement]:
    """Return the measurement of each block. It is empty for a block that was not laid out."""
    pages = [page._page_box for page in document.pages]
    measurer = _Measurer(pages, blocks)
    text_fragments: dict[int, list[Fragment]] = {}
    index = 0
    root_boxes = [(page_box.children[0], page_box.height) for page_box in pages]
    for entry in measurer.measure_box(root_boxes):
        index = index if entry.block_index is None else entry.block_index
        text_fragments.setdefault(index, []).append(entry.fragment)
    fragments_by_block = text_fragments | measurer.floats
    return [tuple(fragments_by_block.get(index, ())) for index in range(len(blocks.elements))]


class _Measurer:
    """Converts the boxes of laid-out pages to fragments."""

    def __init__(self, pages: list[Any], blocks: Blocks) -> None:
        self.floats: dict[int, list[Fragment]] = {}
        self._block_indexes = {element: index for index, element in enumerate(blocks.elements)}
        self._constraints = blocks.constraints
        self._footnote_heights: dict[Element, float] = {}
        self._separator_height = 0.0
        for page_box in pages:
            for area in page_box.children:
                if isinstance(area, boxes.FootnoteAreaBox):
                    self._separator_height = _round_height(area.margin_height() - area.height)
                    for footnote in area.children:
                        self._footnote_heights[footnote.element] = _round_height(
                            footnote.margin_height()
                        )

    def measure_box(self, page_boxes: _PageBoxes) -> list[_FragmentEntry]:
        """Return the fragments of a block-level box. Store those of floats in `self.floats`."""
        (first, available_height), (last, _) = page_boxes[0], page_boxes[-1]
        style = first.style
        # Pop the index, because the element's anonymous boxes refer to the same element.
        index = self._block_indexes.pop(first.element, None)
        if first.element.get("class") == EARLY_BREAK_CLASS:
            return []
        if first.element.get("class") == PLACEHOLDER_CLASS:
            return [_FragmentEntry(Fragment(0, available_height), _NO_BLOCK)]
        entries = self._measure_content(page_boxes) or [
            _FragmentEntry(Fragment(0, available_height))
        ]
        if style["height"] != "auto" or first.min_height:
            height = _round_height(sum(box.height for box, _ in page_boxes))
            entries = [_FragmentEntry(Fragment(height, available_height), entries[0].block_index)]
        if _BREAK_VALUES.get(style["break_inside"]) == "avoid":
            _merge_if_fits(entries)
        entries[0].fragment = _apply_top_edge(entries[0].fragment, first)
        entries[-1].fragment = _apply_bottom_edge(entries[-1].fragment, last)
        if index is not None and self._constraints[index].last_target is not None:
            self.floats[index] = [entry.fragment for entry in entries]
            return []
        if index is not None:
            entries[0].block_index = index
        return entries

    def _measure_content(self, page_boxes: _PageBoxes) -> list[_FragmentEntry]:
        first, available_height = page_boxes[0]
        if isinstance(first, boxes.TableBox):
            return [_FragmentEntry(row) for row in self._measure_rows(page_boxes)]
        has_columns = first.style["column_count"] != "auto" or first.style["column_width"] != "auto"
        if has_columns or not isinstance(first, boxes.BlockBox):
            return [
                _FragmentEntry(self._measure_fragment(box, available_height, box.height))
                for box, available_height in page_boxes
            ]
        lines: list[Fragment] = []
        children: dict[int, _PageBoxes] = {}
        for box, available_height in page_boxes:
            for child in box.children:
                if isinstance(child, boxes.LineBox):
                    lines.append(self._measure_fragment(child, available_height, child.height))
                elif child.is_in_normal_flow():
                    children.setdefault(child.index, []).append((child, available_height))
        if lines:
            # Such a box grows to contain its CSS floats, such as an end-of-proof symbol.
            if first.establishes_formatting_context():
                lines[-1] = lines[-1]._replace(
                    height=lines[-1].height + _measure_overhang(page_boxes[-1][0])
                )
            merged = _merge_orphans_and_widows(lines, first.style["orphans"], first.style["widows"])
            return [_FragmentEntry(fragment) for fragment in merged]
        entries = []
        for child in children.values():
            child_entries = self.measure_box(child)
            entries += child_entries
            # WeasyPrint requires the child's bottom margin to fit on the page too.
            if child_entries and not page_boxes[-1][0].bottom_margin_collapses():
                fragment = child_entries[-1].fragment
                child_entries[-1].fragment = fragment._replace(
                    reserved_height=_get_margin(child[-1][0], "bottom")
                )
        return entries

    def _measure_rows(self, page_boxes: _PageBoxes) -> Iterator[Fragment]:
        table, available_height = page_boxes[0]
        header_height = sum(
            _round_height(group.height) for group in table.children if group.is_header
        )
        yield Fragment(header_height, available_height, break_after="avoid")
        spacing = table.style["border_spacing"][1]
        header_height += table.border_top_width if header_height else 0
        for box, available_height in page_boxes:
            for group in box.children:
                for row in () if group.is_header else group.children:
                    fragment = self._measure_fragment(row, available_height, row.height + spacing)
                    yield fragment._replace(header_height=header_height)

    def _measure_fragment(self, box: Any, available_height: float, height: float) -> Fragment:
        if not self._footnote_heights:
            return Fragment(_round_height(height), available_height)
        footnotes = (descendant.footnote for descendant in box.descendants() if descendant.footnote)
        footnote_heights = tuple(
            self._footnote_heights.get(footnote.element, 0) for footnote in footnotes
        )
        return Fragment(
            _round_height(height),
            available_height,
            footnote_heights=footnote_heights,
            separator_height=self._separator_height if footnote_heights else 0,
        )


def _merge_orphans_and_widows(lines: list[Fragment], orphans: int, widows: int) -> list[Fragment]:
    """Merge the first `orphans` and the last `widows` of a paragraph's `lines`."""
    if len(lines) < orphans + widows:
        return [functools.reduce(stack_fragments, lines)]
    start = functools.reduce(stack_fragments, lines[:orphans])
    if orphans > 1:
        start = start._replace(second_line_height=lines[orphans - 1].height)
    return [start, *lines[orphans:-widows], functools.reduce(stack_fragments, lines[-widows:])]


def _merge_if_fits(entries: list[_FragmentEntry]) -> None:
    """Merge `entries` into one fragment in place, unless it would be taller than a page."""
    merged = functools.reduce(stack_fragments, (entry.fragment for entry in entries))
    if merged.height <= merged.available_height:
        entries[:] = [_FragmentEntry(merged._replace(second_line_height=0), entries[0].block_index)]


def _apply_top_edge(fragment: Fragment, box: Any) -> Fragment:
    """Return `fragment` with the top margin, border, padding and break of `box` applied."""
    margin, edge = _get_margin(box, "top"), box.border_top_width + box.padding_top
    break_before = combine_breaks(
        _BREAK_VALUES.get(box.style["break_before"], "auto"), fragment.break_before
    )
    if edge or box.establishes_formatting_context():
        return fragment._replace(
            height=edge + fragment.margin_top + fragment.height,
            margin_top=margin,
            break_before=break_before,
        )
    return fragment._replace(
        margin_top=collapse_margins(margin, fragment.margin_top), break_before=break_before
    )


def _apply_bottom_edge(fragment: Fragment, box: Any) -> Fragment:
    """Return `fragment` with the bottom margin, border, padding and break of `box` applied."""
    margin, edge = _get_margin(box, "bottom"), box.border_bottom_width + box.padding_bottom
    break_after = combine_breaks(
        fragment.break_after, _BREAK_VALUES.get(box.style["break_after"], "auto")
    )
    if edge or box.establishes_formatting_context():
        height = fragment.height + fragment.margin_bottom + edge
        return fragment._replace(
            height=height, margin_bottom=margin, break_after=break_after, reserved_height=edge
        )
    return fragment._replace(
        margin_bottom=collapse_margins(fragment.margin_bottom, margin), break_after=break_after
    )


def _measure_overhang(box: Any) -> float:
    """Return the distance that `box` extends below its last line."""
    line = box.children[-1]
    return _round_height(box.content_box_y() + box.height - line.position_y - line.height)


def _get_margin(box: Any, side: str) -> float:
    """Return the margin from the style, since the box's own is discarded at the top of a page."""
    margin = box.style[f"margin_{side}"]
    unit = getattr(margin, "unit", None)  # "auto" has none
    return float({"px": 1, "%": box.width / 100}[unit] * margin.value) if unit in ("px", "%") else 0


def _round_height(height: float) -> float:
    """Round off position-dependent floating-point error. The offset avoids rounding ties."""
    return round(height + math.pi * 1e-6, 4)
