"""Plots, images and formulas as bitmaps to embed in a Word file."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass

from report.model import tree
from report.model.formula import Formula
from report.model.settings import LENGTH_PATTERN, POINTS_PER_PIXEL, POINTS_PER_UNIT

from . import elements
from .elements import Inline


@dataclass(frozen=True)
class Bitmap:
    """The content of an image file, and its default display size in points."""

    content: bytes
    suffix: str  # ".png" or ".jpg"
    width: float
    height: float


type Rasterizer = Callable[[tree.Plot | tree.Image | Formula], Bitmap]


class PictureWriter:
    """Converts nodes to inline images, and collects their bitmaps in `files`, keyed by filename."""

    def __init__(self, rasterize: Rasterizer) -> None:
        self._rasterize = rasterize
        self.files: dict[str, bytes] = {}

    def write_image(
        self, node: tree.Plot | tree.Image, max_width: float, max_height: float
    ) -> Inline:
        """Return `node` as an inline image of at most `max_width` by `max_height` points."""
        bitmap = self._rasterize(node)
        alt_text = node.drawing.alt if isinstance(node, tree.Plot) else node.picture.alt
        return elements.make_image(
            self._store_bitmap(bitmap),
            alt_text,
            *compute_display_size(node, bitmap, max_width, max_height),
        )

    def write_formula(self, formula: Formula, font_size: float, max_width: float) -> Inline:
        """Return `formula` as an inline image at `font_size`, scaled down to fit `max_width`."""
        em = min(font_size, max_width / max(formula.width, 1))
        filename = self._store_bitmap(self._rasterize(formula))
        return elements.make_image(
            filename, formula.speech, formula.width * em, formula.height * em
        )

    def _store_bitmap(self, bitmap: Bitmap) -> str:
        """Add `bitmap` to `files` and return its filename, which is derived from its content."""
        filename = hashlib.sha256(bitmap.content).hexdigest()[:16] + bitmap.suffix
        self.files[filename] = bitmap.content
        return filename


def compute_display_size(
    node: tree.Plot | tree.Image, bitmap: Bitmap, max_width: float, max_height: float
) -> tuple[float, float]:
    """Return the display size of `node` within `max_width` by `max_height`, all in points."""
    aspect_ratio = bitmap.width / bitmap.height
    if isinstance(node, tree.Plot):
        requested_width = node.width or bitmap.width
    else:
        attributes = dict(node.attributes)
        requested_width = (
            (node.picture.width or 0) * max_width
            or parse_length(attributes.get("width", ""), max_width)
            or parse_length(attributes.get("height", ""), max_height) * aspect_ratio
            or bitmap.width
        )
        max_height = min(max_height, node.max_height or max_height)
    width = min(requested_width, max_width, max_height * aspect_ratio)
    return width, width / aspect_ratio


def parse_length(text: str, reference_length: float) -> float:
    """Parse the HTML or SVG length `text` and return it in points, or 0 if it is invalid.

    `reference_length` is the length in points that corresponds to 100%.
    """
    if match := LENGTH_PATTERN.fullmatch(text):
        return float(match[1]) * POINTS_PER_UNIT[match[2]]
    number = text.strip().removesuffix("px").removesuffix("%")
    if not number.replace(".", "", 1).isdecimal():
        return 0
    return float(number) * (reference_length / 100 if "%" in text else POINTS_PER_PIXEL)
