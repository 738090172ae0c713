"""Converting plots, images and formulas to PDF and to bitmaps."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from xml.etree import ElementTree

import pypdfium2
from PIL import ExifTags, Image, ImageOps

from report.diagnostics import SourceLocation
from report.model import tree
from report.model.figures import Drawing
from report.model.formula import Formula
from report.model.images import ImageFile
from report.model.project import Memoize
from report.model.settings import POINTS_PER_PIXEL
from report.writers.docx.pictures import Bitmap, parse_length
from report.writers.pdf.client import PdfRenderer
from report.writers.pdf.messages import RenderJob

DOTS_PER_INCH = 300

_FORMULA_FONT_SIZE = 22  # points; large, so that the bitmap is sharp on a screen
_MAX_PIXELS = 6000  # along the longer side


@dataclass(frozen=True)
class PositionedItem:
    """A graphic or a text on a page. Lengths are in points, from the page's top left corner."""

    content: Drawing | Formula | ImageFile | str
    left: float
    top: float
    width: float
    height: float


class ImageConverter:
    """Converts between image formats, and caches the slow conversions between exports."""

    def __init__(self, renderer: PdfRenderer, memoize: Memoize) -> None:
        self._renderer, self._memoize = renderer, memoize

    def to_pdf(self, source: tree.Plot | tree.Image | Formula) -> bytes:
        """Return `source` as a one-page PDF. Vector graphics are not rasterized."""
        match source:
            case tree.Plot():
                return source.drawing.pdf
            case Formula():
                size = source.width * _FORMULA_FONT_SIZE, source.height * _FORMULA_FONT_SIZE
                return self.compose_pdf([PositionedItem(source, 0, 0, *size)], source.speech)
        file = source.file
        assert file
        return file.pdf or self.compose_pdf(
            [PositionedItem(file, 0, 0, *_get_intrinsic_size(file))], source.picture.alt
        )

    def to_bitmap(self, source: tree.Plot | tree.Image | Formula) -> Bitmap:
        """Return `source` as a PNG or JPEG for Word. A raster image is not resampled."""
        file = _get_raster_file(source)
        if file is None:
            return self.rasterize_pdf(self.to_pdf(source))
        if file.media_type == "image/jpeg" and _is_upright(file):
            return Bitmap(file.content, ".jpg", *_get_intrinsic_size(file))
        return Bitmap(self.to_png(source), ".png", *_get_intrinsic_size(file))

    def to_png(self, source: tree.Plot | tree.Image | Formula) -> bytes:
        """Return `source` as a PNG file."""
        file = _get_raster_file(source)
        if file is None:
            return self.to_bitmap(source).content
        if file.media_type == "image/png" and _is_upright(file):
            return file.content
        return self._memoize("image as PNG", file.content, compute=lambda: _convert_to_png(file))

    def rasterize_pdf(self, pdf: bytes) -> Bitmap:
        """Return the first page of `pdf` as a PNG bitmap."""
        png, width, height = self._memoize(
            "page as PNG", pdf, compute=lambda: _rasterize_first_page(pdf)
        )
        return Bitmap(png, ".png", width, height)

    def compose_pdf(self, items: Sequence[PositionedItem], title: str) -> bytes:
        """Return a PDF whose single page is just large enough for `items`."""
        xobjects: list[Drawing | Formula] = []
        body = ""
        for item in items:
            box = f"left:{item.left}pt;top:{item.top}pt;width:{item.width}pt;height:{item.height}pt"
            if isinstance(item.content, str):
                body += f'<div style="{box}">{escape(item.content)}</div>'
            elif isinstance(item.content, ImageFile):
                body += f'<img style="{box}" src="{item.content.url}" alt="{escape(title)}">'
            else:
                body += f'<img style="{box}" src="xobject:{len(xobjects)}" alt="{escape(title)}">'
                xobjects.append(item.content)
        width = max(1, *(item.left + item.width for item in items))
        height = max(1, *(item.top + item.height for item in items))
        css = (
            f"@page {{ size: {width}pt {height}pt; margin: 0; @bottom-center {{ content: none }} }}"
            "img, div { position: absolute; font-size: 9pt; text-align: center }"
        )
        html = f'<html lang="en"><title>{escape(title)}</title><style>{css}</style><body>{body}'
        job = RenderJob(html, tuple(xobjects), (SourceLocation("report"),), {})
        return self._renderer.render_pdf(job).pdf  # the build already reported any diagnostics


def _rasterize_first_page(pdf: bytes) -> tuple[bytes, float, float]:
    """Return the first page of `pdf` as a PNG, with its width and height in points."""
    with pypdfium2.PdfDocument(pdf) as document:
        width, height = document[0].get_size()
        scale = min(DOTS_PER_INCH / 72, _MAX_PIXELS / max(width, height))
        png = io.BytesIO()
        document[0].render(scale=scale).to_pil().save(png, "PNG", dpi=(72 * scale, 72 * scale))
    return png.getvalue(), width, height


def _convert_to_png(file: ImageFile) -> bytes:
    with Image.open(io.BytesIO(file.content)) as image:
        upright, png = ImageOps.exif_transpose(image), io.BytesIO()
        if upright.mode == "CMYK":
            upright = upright.convert("RGB")
            upright.info.pop("icc_profile", None)  # a CMYK profile is invalid for RGB
        upright.save(png, "PNG")
    return png.getvalue()


def _get_raster_file(source: tree.Plot | tree.Image | Formula) -> ImageFile | None:
    """Return the file of `source` if it is a raster image, or None for vector graphics."""
    file = source.file if isinstance(source, tree.Image) else None
    return None if file is None or file.pdf or file.media_type == "image/svg+xml" else file


def _is_upright(file: ImageFile) -> bool:
    """Return whether `file` needs no EXIF rotation, which not every program applies."""
    with Image.open(io.BytesIO(file.content)) as image:
        return bool(image.getexif().get(ExifTags.Base.Orientation, 1) == 1)


def _get_intrinsic_size(file: ImageFile) -> tuple[float, float]:
    """Return the width and height that `file` specifies, in points."""
    if file.media_type != "image/svg+xml":
        with Image.open(io.BytesIO(file.content)) as image:
            pixel_width, pixel_height = (
                image if _is_upright(file) else ImageOps.exif_transpose(image)
            ).size
        return pixel_width * POINTS_PER_PIXEL, pixel_height * POINTS_PER_PIXEL
    svg = ElementTree.fromstring(file.content)
    width, height = (
        parse_length(svg.get(side, ""), reference_length=0) for side in ("width", "height")
    )
    if width and height:
        return width, height
    view_size = [
        parse_length(side, reference_length=0)
        for side in svg.get("viewBox", "").replace(",", " ").split()[2:]
    ]
    if len(view_size) == 2 and all(view_size):
        return view_size[0], view_size[1]
    return 225, 112.5  # the default in browsers: 300 by 150 pixels
