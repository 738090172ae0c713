"""The PDF's outline.

WeasyPrint's outline cannot span two segments. It also gives a heading and its first subheading on
the same page one destination name, so that both entries lead to the subheading.
"""

from collections.abc import Sequence

import pikepdf
from weasyprint import Document

from report.model.settings import POINTS_PER_PIXEL

from .page_plan import Bookmark


def pop_bookmarks(document: Document) -> tuple[Bookmark, ...]:
    """Remove and return the bookmarks of `document`, so that WeasyPrint writes no outline."""
    bookmarks = []
    for page_index, page in enumerate(document.pages):
        for level, label, (x, y), _ in page.bookmarks:
            left, top = x * POINTS_PER_PIXEL, (page.height - y) * POINTS_PER_PIXEL
            bookmarks.append(Bookmark(level, label, page_index, left, top))
        page.bookmarks = []
    return tuple(bookmarks)


def add_outline(pdf: pikepdf.Pdf, bookmarks: Sequence[Bookmark]) -> None:
    """Write `bookmarks` to `pdf` as an outline, nested by level."""
    if not bookmarks:
        return
    with pdf.open_outline() as outline:
        ancestors = [(0, outline.root)]  # each ancestor's level and its list of children
        for level, label, page_index, left, top in bookmarks:
            while ancestors[-1][0] >= level:
                ancestors.pop()
            item = pikepdf.OutlineItem(label, page_index, "XYZ", left=left, top=top)
            ancestors[-1][1].append(item)
            ancestors.append((level, item.children))
