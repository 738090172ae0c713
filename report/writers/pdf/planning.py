"""Page planning, which lets a rebuild nearly always lay out the document only once.

Float positions, heading page numbers and the split point of a long document all depend on block
measurements, which only a layout provides. The layout cache from the previous render holds the
measurements of unchanged blocks; changed blocks are laid out separately. Every plan is verified
against the layout that it produces, so the cache never changes the PDF.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from urllib.parse import unquote
from xml.etree.ElementTree import Element

from weasyprint import Document, Page

from report.system import codec

from .floats.blocks import Blocks
from .floats.measuring import measure_blocks
from .floats.pagination import PagePrediction, predict_pages
from .floats.placement import place_floats
from .page_plan import BlockMeasurement, Fragment, LayoutResult, PagePlan, Placement, Split

MAX_CHANGED_FRACTION = 0.6  # above this fraction of changed blocks, a full layout is as fast
MIN_PAGES_TO_SPLIT = 50

# CSS that can make a block's measurements depend on its siblings or its page.
_POSITION_DEPENDENT_CSS = re.compile(
    r"[+~]|:(?:nth|first|last|only|has|left|right|blank)(?=[^{};]*{)|"
    r"(?:float|columns|column-\w+|counter-increment)\s*:|display\s*:\s*(?:flex|grid)",
    re.IGNORECASE,
)
# CSS that can make a page depend on distant pages, or add ::after content to both segments.
_CROSS_PAGE_CSS = re.compile(
    r"\bpages\b|target-|:after|string-set|counter-(?:re)?set(?!:list-item)|position\s*:",
    re.IGNORECASE,
)
_URL = re.compile(r"url\([^)]*\)")


class Planner:
    """Plans one document. A document without floats or footnotes gets the empty plan."""

    def __init__(self, root: Element) -> None:
        self.blocks = Blocks(root)
        css = _URL.sub("", "".join(style.text or "" for style in root.iter("style")))
        inline_css = ";".join(element.get("style", "") for element in root.iter())
        classes = {name for element in root.iter() for name in element.get("class", "").split()}
        self._needs_plan = bool(classes & {"floats", "footnote"})
        is_position_dependent = _POSITION_DEPENDENT_CSS.search(css + inline_css)
        self._is_cacheable = self._needs_plan and not is_position_dependent
        # The field names invalidate a cache written with a different `Fragment` definition.
        self._cache_keys = (
            self.blocks.compute_cache_keys((css, Fragment._fields)) if self._is_cacheable else []
        )

        links = (link for nav in root.iter("nav") for link in nav.iter("a"))
        self._link_anchors = {
            link: unquote(link.get("href", "")).removeprefix("#") for link in links
        }
        self._anchor_blocks = {block.get("id"): n for n, block in enumerate(self.blocks.elements)}
        ids = [element.get("id") for element in root.iterfind(".//*[@id]")]
        self._can_predict_pages = (
            self._is_cacheable
            and not _CROSS_PAGE_CSS.search(css + inline_css)
            and all(anchor in self._anchor_blocks for anchor in self._link_anchors.values())
            # A duplicate id in different segments would go undetected.
            and len(set(ids)) == len(ids)
        )
        self._measurements: list[BlockMeasurement] | None = None  # set by the first full layout
        self._rejected_plans: list[PagePlan] = []

    def predict_plan(self, layout_cache: bytes, lay_out: Callable[[], Document]) -> PagePlan:
        """Return an initial plan from `layout_cache`. `lay_out` lays out the current tree."""
        cached: dict[str, BlockMeasurement] = {}
        with suppress(ValueError):
            cached = codec.decode(layout_cache) if self._is_cacheable else {}
        changed = {index for index, key in enumerate(self._cache_keys) if key not in cached}
        if not cached or len(changed) > MAX_CHANGED_FRACTION * len(self._cache_keys):
            return PagePlan()
        if changed:
            self.blocks.keep_only(changed)
            measured = measure_blocks(lay_out(), self.blocks)
            cached |= {self._cache_keys[index]: measured[index] for index in changed}
        return self._build_plan([cached[key] for key in self._cache_keys])

    def apply_plan(self, plan: PagePlan) -> None:
        """Reorder the tree and set the page numbers in the table of contents from `plan`."""
        self.blocks.apply_placement(plan.placement)
        for link, anchor in self._link_anchors.items():
            link.attrib.pop("data-page", None)
            if anchor in plan.anchor_pages:
                link.set("data-page", str(plan.anchor_pages[anchor]))

    def measure_layout(self, document: Document, output_pages: list[Page]) -> LayoutResult:
        """Return the measurements of `document` and the page numbers in `output_pages`."""
        if not self._needs_plan:
            return LayoutResult()
        anchor_pages = {name: n for n, page in enumerate(output_pages, 1) for name in page.anchors}
        return LayoutResult(measure_blocks(document, self.blocks), anchor_pages, len(output_pages))

    def revise_plan(self, plan: PagePlan, layout_result: LayoutResult) -> PagePlan:
        """Return `plan` corrected by `layout_result`, or an equal plan if it was correct."""
        if not self._needs_plan:
            return plan
        if self._measurements is None:
            self._measurements = layout_result.measurements
            correct_plan = self._build_plan(self._measurements)
            if _strip_page_numbers(correct_plan) != _strip_page_numbers(plan):
                return correct_plan
        anchor_pages = {
            anchor: layout_result.anchor_pages.get(anchor, 0) for anchor in plan.anchor_pages
        }
        split = (
            plan.split._replace(page_number=layout_result.second_segment_page)
            if plan.split
            else None
        )
        revised = replace(plan, anchor_pages=anchor_pages, split=split)
        if revised in self._rejected_plans:
            # The page numbers oscillate, so let WeasyPrint resolve them.
            return PagePlan(plan.placement)
        if revised != plan:
            self._rejected_plans.append(plan)
        return revised

    def encode_layout_cache(self) -> bytes:
        """Return the layout cache for the next render of this report."""
        if not (self._is_cacheable and self._measurements):
            return b""
        return codec.encode(dict(zip(self._cache_keys, self._measurements, strict=True)))

    def _build_plan(self, measurements: list[BlockMeasurement]) -> PagePlan:
        placement = place_floats(measurements, self.blocks.constraints)
        if not self._can_predict_pages:
            return PagePlan(placement)
        prediction = predict_pages(measurements, placement)
        anchor_pages = {
            anchor: prediction.start_pages.get(self._anchor_blocks[anchor], 0)
            for anchor in self._link_anchors.values()
        }
        return PagePlan(placement, anchor_pages, self._choose_split(prediction))

    def _choose_split(self, prediction: PagePrediction) -> Split | None:
        """Return the block that opens the page nearest the middle, or None for a short document."""
        if prediction.page_count < MIN_PAGES_TO_SPLIT:
            return None
        blocks = filter(self.blocks.can_split_before, prediction.page_openers)
        splits = (Split(block, prediction.start_pages[block]) for block in blocks)
        return min(
            splits,
            key=lambda split: abs(split.page_number - prediction.page_count / 2),
            default=None,
        )


def _strip_page_numbers(plan: PagePlan) -> tuple[Placement, list[str], int | None]:
    return plan.placement, list(plan.anchor_pages), plan.split.block_index if plan.split else None
