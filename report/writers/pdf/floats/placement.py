"""Choose the position of each float from measurements alone, without HTML or boxes.

By default, a float goes at the first position where it fits, and text moves ahead of it until then.
If that leaves a large gap on a page or separates a footnote from its reference, a beam search over
the nearby pages finds the fewest overrides that fix it: delaying a float, placing it immediately,
or breaking a page slightly early.
"""

from collections.abc import Iterator, Sequence
from itertools import accumulate, chain
from typing import NamedTuple

from report.writers.pdf.page_plan import BlockMeasurement, Fragment, Placement

from .pagination import PageState, combine_breaks

LARGE_GAP = 0.175  # fraction of the page; with the padding above, it looks like a fifth
SEARCH_PAGE_COUNT = 4  # before a large gap
BEAM_WIDTH = 60  # candidates kept at each search step
# A float that fits with less space than this may not fit in the real layout.
SAFETY_MARGIN = Fragment(2, 1, break_before="avoid")

# The terms of the search's cost function.
_OVERRIDE_COST = 1.0
_DEFERRED_FOOTNOTE_COST = 2.5
_LARGE_GAP_COST = 3.0
_EXCESS_GAP_COST = 30.0  # per page of gap in excess of LARGE_GAP
_LATE_FLOAT_COST = 0.5  # per position skipped after more than a page of text has passed the float


class BlockConstraints(NamedTuple):
    """The moves and page breaks that are allowed for one block."""

    last_target: int | None = None  # for a float, the last block that it can follow
    allows_float_after: bool = False  # an earlier float can be placed after this block
    allows_early_break: bool = False  # the page can break early before this block


class _Candidate(NamedTuple):
    """A candidate placement of the blocks processed so far."""

    page: PageState = PageState()
    queued_floats: tuple[int, ...] = ()  # the floats that are not placed yet
    placement: Placement = Placement()
    cost: float = 0
    last_override: int = 0  # the block count at the last override
    block_count: int = 0  # the number of blocks processed
    parent: _Candidate | None = None  # the candidate one block earlier


def place_floats(
    measurements: Sequence[BlockMeasurement], constraints: Sequence[BlockConstraints]
) -> Placement:
    """Return the placement of the floats. Both sequences have one item per block."""
    return _Placer(measurements, constraints).place_floats()


class _Placer:
    """The search for the float placement of one document."""

    def __init__(
        self, measurements: Sequence[BlockMeasurement], constraints: Sequence[BlockConstraints]
    ) -> None:
        self._measurements, self._constraints = measurements, constraints
        self._text_fragments = [
            fragments if constraint.last_target is None else ()
            for fragments, constraint in zip(measurements, constraints, strict=True)
        ]
        lengths = (
            sum(fragment.height / fragment.available_height for fragment in fragments)
            for fragments in self._text_fragments
        )
        self._pages_of_text = list(accumulate(lengths))  # cumulative, to the end of each block

    def place_floats(self) -> Placement:
        candidate = _Candidate()
        while candidate.block_count < len(self._measurements):
            default = next(self._iter_successors(candidate))
            candidate = (
                self._search_nearby_pages(default) if default.cost > candidate.cost else default
            )
        return candidate.placement

    def _search_nearby_pages(self, penalized: _Candidate) -> _Candidate:
        """Search from a few pages before `penalized` to the next; return the cheapest candidate."""
        start = penalized
        while start.parent and start.page.number >= penalized.page.number - SEARCH_PAGE_COUNT:
            start = start.parent
        beam = [start]
        while beam[0].block_count < len(self._measurements) and (
            beam[0].block_count < penalized.block_count
            or beam[0].page.number <= penalized.page.number
        ):
            successors = [
                successor for candidate in beam for successor in self._iter_successors(candidate)
            ]
            successors.sort(key=lambda candidate: (candidate.cost, -candidate.last_override))
            distinct: dict[object, _Candidate] = {}
            for candidate in successors:
                distinct.setdefault(
                    (candidate.page.committed, candidate.page.pending, candidate.queued_floats),
                    candidate,
                )
            beam = list(distinct.values())[:BEAM_WIDTH]
        return beam[0]

    def _iter_successors(self, candidate: _Candidate) -> Iterator[_Candidate]:
        """Yield each candidate that extends `candidate` by one block, the default first."""
        block_index = candidate.block_count
        candidate = candidate._replace(block_count=block_index + 1, parent=candidate)
        if self._constraints[block_index].last_target is not None:
            yield from self._iter_float_placements(
                candidate._replace(queued_floats=(*candidate.queued_floats, block_index)),
                block_index,
            )
            return
        fragments, page = self._measurements[block_index], candidate.page
        default = _advance_to_page(candidate, page.add_fragments(fragments))
        yield from self._iter_float_placements(default, block_index)
        can_break_early = (
            self._constraints[block_index].allows_early_break
            and fragments
            and page.pending
            and page.committed
        )
        if (
            can_break_early
            and page.empty_fraction <= LARGE_GAP
            and _can_break_before(page, fragments[0])
        ):
            moves, early_breaks = candidate.placement
            early = _add_override_cost(candidate)._replace(
                placement=Placement(moves, (*early_breaks, block_index))
            )
            yield from self._iter_float_placements(
                _advance_to_page(early, page.break_early().add_fragments(fragments)), block_index
            )

    def _iter_float_placements(
        self, candidate: _Candidate, block_index: int
    ) -> Iterator[_Candidate]:
        """Yield each way to place queued floats after `block_index`, the default first."""
        if not candidate.queued_floats:
            yield candidate
            return
        float_index = candidate.queued_floats[0]
        must_place = self._must_place_float(float_index, block_index)
        if not (
            must_place
            or float_index == block_index
            or self._constraints[block_index].allows_float_after
        ):
            yield candidate
            return
        moves, early_breaks = candidate.placement
        placement = Placement(
            moves if float_index == block_index else (*moves, (float_index, block_index)),
            early_breaks,
        )
        page = candidate.page.add_fragments(self._measurements[float_index])
        placed = _advance_to_page(
            candidate._replace(queued_floats=candidate.queued_floats[1:], placement=placement), page
        )
        if must_place:
            yield from self._iter_float_placements(placed, block_index)
        elif self._should_place_float(float_index, candidate.page, block_index):
            yield from self._iter_float_placements(placed, block_index)
            yield _add_override_cost(candidate)
        else:
            is_late = self._pages_of_text[block_index] - self._pages_of_text[float_index] > 1
            yield (
                candidate._replace(cost=candidate.cost + _LATE_FLOAT_COST) if is_late else candidate
            )
            yield from self._iter_float_placements(_add_override_cost(placed), block_index)

    def _must_place_float(self, float_index: int, block_index: int) -> bool:
        """Return True if the float is at its last target or a forced page break follows."""
        if block_index == self._constraints[float_index].last_target:
            return True
        return any(
            "page" in (fragment.break_before, fragment.break_after)
            for fragment in self._measurements[block_index + 1]
        )

    def _should_place_float(self, float_index: int, page: PageState, block_index: int) -> bool:
        """Return True if the float fits on `page`, or if none of the following text does."""
        page_after_float = page.add_fragments([*self._measurements[float_index], SAFETY_MARGIN])
        if page_after_float.number == page.number:
            return True
        next_fragments: list[Fragment] = []
        for fragment in chain.from_iterable(
            self._text_fragments[n] for n in range(block_index + 1, len(self._text_fragments))
        ):
            if (
                next_fragments
                and combine_breaks(next_fragments[-1].break_after, fragment.break_before) != "avoid"
            ):
                break
            next_fragments.append(fragment)
        return page.add_fragments(next_fragments).number > page.number


def _can_break_before(page: PageState, fragment: Fragment) -> bool:
    return (
        page.pending is not None
        and combine_breaks(page.pending.break_after, fragment.break_before) == "auto"
    )


def _advance_to_page(candidate: _Candidate, page: PageState) -> _Candidate:
    """Return `candidate` advanced to `page`, with the cost of its gaps and deferred footnotes."""
    excess_gaps = [gap - LARGE_GAP for gap in page.gaps if gap > LARGE_GAP]
    cost = candidate.cost + _LARGE_GAP_COST * len(excess_gaps) + _EXCESS_GAP_COST * sum(excess_gaps)
    cost += _DEFERRED_FOOTNOTE_COST * page.deferral_count
    return candidate._replace(page=page._replace(gaps=(), deferral_count=0), cost=cost)


def _add_override_cost(candidate: _Candidate) -> _Candidate:
    return candidate._replace(
        cost=candidate.cost + _OVERRIDE_COST, last_override=candidate.block_count
    )
