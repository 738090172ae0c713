"""Predict WeasyPrint's page breaks from block measurements alone."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from report.writers.pdf.page_plan import BlockMeasurement, BreakValue, Fragment, Placement


def collapse_margins(first: float, second: float) -> float:
    """Return the space between two adjacent margins after CSS margin collapsing."""
    return max(first, second, 0) + min(first, second, 0)


def combine_breaks(first: BreakValue, second: BreakValue) -> BreakValue:
    """Combine two break values: "page" overrides "avoid", which overrides "auto"."""
    return first if first == "page" or second == "auto" else second


def stack_fragments(upper: Fragment, lower: Fragment) -> Fragment:
    """Return one fragment that consists of `upper` above `lower`."""
    margin = collapse_margins(upper.margin_bottom, lower.margin_top)
    return upper._replace(
        height=upper.height + margin + lower.height,
        margin_bottom=lower.margin_bottom,
        break_after=lower.break_after,
        reserved_height=lower.reserved_height,
        footnote_heights=upper.footnote_heights + lower.footnote_heights,
        separator_height=upper.separator_height or lower.separator_height,
        second_line_height=lower.second_line_height,
    )


class PageState(NamedTuple):
    """The state of the page that is being filled."""

    number: int = 1
    committed: Fragment | None = None  # the content above the last break opportunity
    pending: Fragment | None = None  # the content below it, which may still move to the next page
    gaps: tuple[float, ...] = ()  # the empty fraction of each earlier page without a forced break
    deferral_count: int = 0  # how many times footnotes were deferred to the next page

    @property
    def empty_fraction(self) -> float:
        """The fraction of the page that is still empty."""
        if self.committed and self.pending:
            return _compute_empty_fraction(stack_fragments(self.committed, self.pending))
        return _compute_empty_fraction(self.pending) if self.pending else 1

    def add_fragments(self, fragments: Iterable[Fragment]) -> PageState:
        """Return the state after appending `fragments`, which may be on a later page."""
        page = self
        for fragment in fragments:
            page = page._add_fragment(fragment)
        return page

    def break_early(self) -> PageState:
        """Return the next page after an early break. Its top margin is dropped, as on overflow."""
        assert self.pending
        empty_fragment = Fragment(0, self.pending.available_height, break_after="avoid")
        gaps = (*self.gaps, self.empty_fraction)
        return PageState(self.number + 1, None, empty_fragment, gaps, self.deferral_count)

    def _add_fragment(self, fragment: Fragment) -> PageState:
        number, committed, pending, gaps, deferral_count = self
        if pending is None:
            top = _move_to_page_top(fragment, fragment.margin_top)
            return PageState(number, None, top, gaps, deferral_count)
        break_value = combine_breaks(pending.break_after, fragment.break_before)
        if break_value == "page":
            top = _move_to_page_top(fragment, fragment.margin_top)
            return PageState(number + 1, None, top, gaps, deferral_count)
        if break_value == "auto":
            committed = stack_fragments(committed, pending) if committed else pending
            pending = fragment
        elif pending.height or committed:
            pending = stack_fragments(pending, fragment)
        else:
            pending = stack_fragments(pending, fragment._replace(margin_top=0))
        if committed is None or not fragment.height:
            return PageState(number, committed, pending, gaps, deferral_count)
        content = stack_fragments(committed, pending)
        overflow = -_compute_empty_fraction(content) * content.available_height
        if overflow + fragment.reserved_height <= 0:
            return PageState(number, committed, pending, gaps, deferral_count)
        if 0 < overflow <= min(fragment.second_line_height, sum(fragment.footnote_heights)):
            return self._defer_footnotes(content, overflow)
        top = _move_to_page_top(pending, pending.header_height)
        gaps = (*gaps, _compute_empty_fraction(committed))
        return PageState(number + 1, None, top, gaps, deferral_count)

    def _defer_footnotes(self, content: Fragment, overflow: float) -> PageState:
        """Return the next page when a paragraph's second line makes `content` overflow.

        WeasyPrint then defers that paragraph's footnotes, last first, until the line fits.
        """
        kept = content.footnote_heights
        while kept and sum(content.footnote_heights[len(kept) :]) < overflow:
            kept = kept[:-1]
        deferred = content.footnote_heights[len(kept) :]
        top = Fragment(
            0,
            content.available_height,
            break_after="avoid",
            footnote_heights=deferred,
            separator_height=content.separator_height,
        )
        gaps = (*self.gaps, (sum(deferred) - overflow) / content.available_height)
        return PageState(self.number + 1, None, top, gaps, self.deferral_count + 1)


class PagePrediction(NamedTuple):
    """The predicted distribution of blocks over pages."""

    start_pages: dict[int, int]  # block index -> page number
    page_openers: list[int]  # the blocks that start a page because the previous one was full
    page_count: int


def predict_pages(measurements: Sequence[BlockMeasurement], placement: Placement) -> PagePrediction:
    """Predict the page on which each block starts, with the floats at `placement`."""
    start_pages: dict[int, int] = {}
    page_openers, page = [], PageState()
    pending_blocks: list[int] = []  # the blocks that start after the last break opportunity
    opener: int | None = None  # the first of those, if it starts exactly at that opportunity
    for block_index in placement.get_block_order(len(measurements)):
        page = page.break_early() if block_index in placement.early_breaks else page
        for position, fragment in enumerate(measurements[block_index]):
            break_value = (
                combine_breaks(page.pending.break_after, fragment.break_before)
                if page.pending
                else "page"
            )
            if break_value != "avoid":
                pending_blocks = []
                opener = block_index if position == 0 and break_value == "auto" else None
            if position == 0:
                pending_blocks.append(block_index)
            previous_page, page = page, page.add_fragments([fragment])
            is_on_previous_page = (
                page.number > previous_page.number and page.pending and not page.pending.height
            )
            if is_on_previous_page and fragment.height:  # only footnotes moved to the next page
                start_pages |= dict.fromkeys(pending_blocks, previous_page.number)
                pending_blocks, opener = [], None
            start_pages |= dict.fromkeys(pending_blocks, page.number)
            if page.number > previous_page.number and opener is not None:
                page_openers.append(opener)
    return PagePrediction(start_pages, page_openers, page.number)


def _compute_empty_fraction(content: Fragment) -> float:
    """Return the fraction of a page that `content` leaves empty; negative on overflow."""
    used_height = content.height + sum(content.footnote_heights) + content.separator_height
    return 1 - used_height / content.available_height


def _move_to_page_top(fragment: Fragment, space: float) -> Fragment:
    """Return `fragment` positioned at the top of a page, with `space` above it."""
    height = fragment.height + space
    return fragment._replace(
        margin_top=0,
        height=height % fragment.available_height if height > fragment.available_height else height,
    )
