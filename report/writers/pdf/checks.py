"""Checks for errors in the laid-out pages that WeasyPrint only logs or does not detect."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from xml.etree.ElementTree import Element

from weasyprint import Document
from weasyprint.formatting_structure import boxes

from report.diagnostics import Diagnostic, SourceLocation, describe_missing_glyph

from . import svg
from .fonts import FontFamilies, check_fonts_installed
from .messages import RenderJob

UNPRINTABLE_EDGE = 24  # CSS pixels: the quarter inch that a physical printer cannot reach
OVERFLOW_TOLERANCE = 2  # CSS pixels by which a line may extend into a margin narrower than that

# Other warnings, such as for screen-only CSS or a slower subsetter, do not affect the output.
_SERIOUS_WARNINGS = ("Anchor defined twice", "Font-face", "Failed to")


class _RecordCollector(logging.Handler):
    """A logging handler that collects warnings and errors."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.records: list[logging.LogRecord] = []

    def emit(self, record: logging.LogRecord) -> None:
        self.records.append(record)


@contextmanager
def capture_log() -> Iterator[list[logging.LogRecord]]:
    """Yield a list that collects WeasyPrint's warnings and errors."""
    collector = _RecordCollector()
    logging.getLogger("weasyprint").addHandler(collector)
    try:
        yield collector.records
    finally:
        logging.getLogger("weasyprint").removeHandler(collector)


def is_font_load_error(record: logging.LogRecord) -> bool:
    """Return True if `record` reports that a `@font-face` file failed to load."""
    return record.getMessage().startswith("Font-face")


def check_log(
    records: list[logging.LogRecord], root: Element, job: RenderJob
) -> Iterator[Diagnostic]:
    """Yield a diagnostic for each serious log record, and locate each missing glyph's source."""
    missing_characters = set()
    for record in records:
        message = record.getMessage()
        if message.startswith(".notdef glyph") and isinstance(record.args, tuple):
            missing_characters.add(str(record.args[0]))
        elif record.levelno >= logging.ERROR or message.startswith(_SERIOUS_WARNINGS):
            detail = f"WeasyPrint reported: {message[:200]}"
            yield Diagnostic(job.locations[0], f"PDF rendering failed. {detail}")
    for character in sorted(missing_characters):
        yield Diagnostic(_locate_character(character, root, job), describe_missing_glyph(character))


def check_pages(document: Document, job: RenderJob, first_page: int) -> Iterator[Diagnostic]:
    """Yield diagnostics for page overflow, unsupported SVG content and missing fonts.

    `first_page` is the page number of the first page of `document`.
    """
    overflow_pages: dict[SourceLocation, int] = {}
    font_locations: dict[FontFamilies, SourceLocation] = {}
    for page_number, page in enumerate(document.pages, first_page):
        page_box = page._page_box
        for area in page_box.children:
            for box, location_index in _iter_leaf_boxes(area):
                location = job.locations[location_index]
                if _overflows_page(box, area, page_box):
                    overflow_pages.setdefault(location, page_number)
                if isinstance(box, boxes.TextBox):
                    font_locations.setdefault(tuple(box.style["font_family"]), location)
                elif box.element_tag == svg.TAG:
                    font_locations |= dict.fromkeys(svg.iter_font_families(box.element), location)
                    yield from svg.check_foreign_objects(box.element, location, job)
    hint = "Split it into shorter parts, or make it smaller."
    for location, page_number in overflow_pages.items():
        yield Diagnostic(location, f"this runs past the edge of page {page_number}. {hint}")
    yield from check_fonts_installed(font_locations, document.font_config, job)


def _iter_leaf_boxes(area: Any) -> Iterator[tuple[Any, int]]:
    """Yield each non-blank text box and each image in `area`, with its location index."""
    pending = [(area, 0)]
    while pending:
        box, location_index = pending.pop()
        if isinstance(box, boxes.TextBox):
            if box.text.strip():
                yield box, location_index
            continue
        box = getattr(box, "_box", box)  # unwrap the placeholder of an absolutely positioned box
        if box.element is not None:
            location_index = int(box.element.get("data-location", location_index))
        if isinstance(box, boxes.ReplacedBox):
            yield box, location_index
        else:
            pending += [(child, location_index) for child in reversed(box.children)]


def _overflows_page(box: Any, area: Any, page_box: Any) -> bool:
    """Return True if `box`, a descendant of `area`, extends outside the printable region."""
    left, top = box.content_box_x(), box.content_box_y()
    if isinstance(area, boxes.MarginBox):  # a running header may use the whole margin
        return not 0 < top + box.height / 2 < page_box.margin_height()
    right_inset = min(UNPRINTABLE_EDGE, page_box.margin_right - OVERFLOW_TOLERANCE)
    bottom_inset = min(UNPRINTABLE_EDGE, page_box.margin_bottom - OVERFLOW_TOLERANCE)
    right, bottom = page_box.margin_width() - right_inset, page_box.margin_height() - bottom_inset
    is_inside = (
        min(left, top) >= -OVERFLOW_TOLERANCE
        and left + box.width <= right
        and top + box.height <= bottom
    )
    return bool(box.width) and not is_inside


def _locate_character(character: str, root: Element, job: RenderJob) -> SourceLocation:
    """Return the source location of an occurrence of `character` in the document."""
    if character in job.character_locations:
        return job.character_locations[character]
    text_runs = _iter_text_runs(root, 0)
    index = next((index for index, text in text_runs if index and character in text), 0)
    return job.locations[index] if index else job.find_line(character) or job.locations[0]


def _iter_text_runs(element: Element, parent_location_index: int) -> Iterator[tuple[int, str]]:
    """Yield the location index and the text of each text run in `element`."""
    if element.tag not in ("nav", "head"):  # these only repeat text from elsewhere
        location_index = int(element.get("data-location", parent_location_index))
        yield location_index, element.text or ""
        for child in element:
            yield from _iter_text_runs(child, location_index)
            yield location_index, child.tail or ""
