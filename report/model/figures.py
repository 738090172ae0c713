"""Rendered figures and references to image files."""

from dataclasses import dataclass
from typing import Self

from report.system.codec import serializable

SMALL_FONT_SIZE = 5.0  # in points; smaller labels are hard to read
MIN_FONT_SIZE = 3.0  # in points; smaller labels are illegible in print


@serializable
@dataclass(frozen=True, eq=False)
class Drawing:
    """A rendered `Figure`, as the cache stores it and templates receive it."""

    name: str
    alt: str
    width: float  # in points
    height: float
    font_size: float  # the size of most of its text
    svg: bytes
    pdf: bytes
    missing_characters: str  # characters that no installed font contains
    narrow_layout: Drawing | None = None  # a narrower layout of a wide figure, for use as a panel

    @classmethod
    def from_pdf(
        cls, pdf: bytes, width: float, height: float, name: str = "", alt: str = ""
    ) -> Self:
        """Wrap the page of an existing PDF, so that the PDF renderer embeds it like a plot."""
        return cls(name, alt, width, height, font_size=0, svg=b"", pdf=pdf, missing_characters="")

    def select_layout(self, width: float) -> Drawing:
        """Return `narrow_layout`, if any, if scaling to `width` points makes the text too small."""
        is_small = self.font_size * width / self.width < SMALL_FONT_SIZE
        return self.narrow_layout if self.narrow_layout and is_small else self


@serializable
@dataclass(frozen=True)
class Picture:
    """A reference to an image file, as `image()` returns it."""

    path: str
    alt: str
    width: float | None = None  # as a fraction of the text width
