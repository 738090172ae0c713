"""Data types for page planning. Blocks are identified by their index in source order."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from report.system.codec import serializable

type BreakValue = Literal["auto", "avoid", "page"]


@serializable
class Fragment(NamedTuple):
    """Lines, rows or an image that a page break cannot split. Lengths are in CSS pixels."""

    height: float
    available_height: float  # the content height of the fragment's page
    margin_top: float = 0  # margins collapse with those of adjacent fragments
    margin_bottom: float = 0
    break_before: BreakValue = "auto"
    break_after: BreakValue = "auto"
    reserved_height: float = 0  # extra space that must be free below it
    header_height: float = 0  # of the table header repeated above it at the top of a page
    footnote_heights: tuple[float, ...] = ()  # of the footnotes that it references
    separator_height: float = 0  # of the rule above the footnotes, if it references any
    second_line_height: float = 0  # nonzero if that line can defer a footnote to the next page


type BlockMeasurement = tuple[Fragment, ...]  # the fragments of one block


@serializable
class Placement(NamedTuple):
    """The positions of the floats, as differences from source order."""

    moves: tuple[tuple[int, int], ...] = ()  # (index of a float, index of the block it follows)
    early_breaks: tuple[int, ...] = ()  # indexes of the blocks preceded by an early page break

    def get_block_order(self, block_count: int) -> list[int]:
        """Return the indexes of `block_count` blocks in output order."""
        targets = dict(self.moves)
        return sorted(
            range(block_count), key=lambda index: (targets.get(index, index), index in targets)
        )


@serializable
class Split(NamedTuple):
    """The start of a long document's second segment."""

    block_index: int
    page_number: int


@serializable
@dataclass(frozen=True)
class PagePlan:
    """The decisions that must be made before layout."""

    placement: Placement = field(default_factory=Placement)
    # Anchor -> page number shown in the table of contents.
    anchor_pages: dict[str, int] = field(default_factory=dict)
    split: Split | None = None


@serializable
@dataclass(frozen=True)
class LayoutResult:
    """The measurements and page numbers obtained from a layout."""

    # One per block; empty for a block that was not laid out.
    measurements: list[BlockMeasurement] = field(default_factory=list)
    # Anchor -> page number, counted from this layout's first page.
    anchor_pages: dict[str, int] = field(default_factory=dict)
    page_count: int = 0
    second_segment_page: int = 0  # the second segment's first page, if the document is split

    def merge_with(self, second: LayoutResult) -> LayoutResult:
        """Return the combined result of this segment and the `second` segment."""
        return LayoutResult(
            [
                one or other
                for one, other in zip(self.measurements, second.measurements, strict=True)
            ],
            self.anchor_pages
            | {name: self.page_count + page for name, page in second.anchor_pages.items()},
            self.page_count + second.page_count,
            self.page_count + 1,
        )


@serializable
class Bookmark(NamedTuple):
    """A heading's entry in the PDF outline."""

    level: int
    label: str
    page_index: int  # 0-based, within its segment
    left: float  # in points, from the page's lower left corner
    top: float
