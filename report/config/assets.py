"""Read asset files, and reject the images that would be rendered incorrectly without an error."""

import io
from contextlib import suppress
lazy from xml.etree import ElementTree

lazy import pypdfium2
lazy from PIL import Image

from report.diagnostics import ContentError
from report.model.images import ImageFile
from report.model.project import Memoize, ProjectFiles

MAX_ASSET_BYTES = 50 * 2**20

_MEDIA_TYPES = {"PNG": "png", "JPEG": "jpeg", "MPO": "jpeg", "GIF": "gif", "WEBP": "webp"}
_PREVIEW_PIXELS = 1800  # along the longer side of a PDF's page


def read_asset(files: ProjectFiles, path: str) -> bytes:
    """Return the content of a file that a page or style sheet refers to.

    Raise ContentError if `path` is a URL, is unreadable, or is larger than `MAX_ASSET_BYTES`.
    """
    if "://" in path or path.startswith("//"):
        raise ContentError(f'"{path}" is a URL. A build is offline, so save the file in data/.')
    content = files.read_bytes(path)
    if len(content) > MAX_ASSET_BYTES:
        raise ContentError(f'"{path}" exceeds {MAX_ASSET_BYTES >> 20} MB. Save a smaller copy.')
    return content


def load_image(files: ProjectFiles, path: str, memoize: Memoize | None = None) -> ImageFile:
    """Read and validate the image at `path`. `memoize` caches the validation by file content."""
    content = read_asset(files, path)
    is_pdf = content.startswith(b"%PDF")

    def inspect_content() -> tuple[bytes, str, tuple[float, float]]:
        return (
            _render_pdf_preview(content) if is_pdf else (b"", _detect_media_type(content), (0, 0))
        )

    try:
        preview, media_type, size = (
            memoize("image", content, compute=inspect_content) if memoize else inspect_content()
        )
    except ContentError as error:
        raise ContentError(f'"{path}" {error}') from None
    if is_pdf:
        return ImageFile(preview, media_type, content, size)
    return ImageFile(content, media_type)


def _detect_media_type(content: bytes) -> str:
    """Return the media type of an image. Raise ContentError if it cannot be rendered correctly."""
    with suppress(OSError, SyntaxError, KeyError, Image.DecompressionBombError):
        if not content.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<"):
            with Image.open(io.BytesIO(content)) as image:
                image.load()  # `open` is lazy and does not detect a truncated file
                if image.mode.startswith("I"):
                    raise ContentError("has 16 bits per pixel. Save it with 8 bits per pixel.")
                return f"image/{_MEDIA_TYPES[image.format or '']}"
        root = ElementTree.fromstring(content)
        if root.tag.endswith("svg"):
            images = root.iterfind(".//{*}image")
            links = [link for image in images for name, link in image.items() if "href" in name]
            if not all(link.startswith("data:") for link in links):
                raise ContentError("links to another image. Embed that image, or save as PNG.")
            if root.find(".//{*}foreignObject") is not None:
                raise ContentError(
                    "has its labels in HTML, which a PDF cannot show. Save it as PNG."
                )
            return "image/svg+xml"
    raise ContentError("is damaged, or not a PNG, JPEG, GIF, WebP, SVG or PDF image.")


def _render_pdf_preview(content: bytes) -> tuple[bytes, str, tuple[float, float]]:
    """Rasterize a one-page PDF. Return the image, its media type, and the page size in points."""
    try:
        with pypdfium2.PdfDocument(content) as pdf:
            if len(pdf) != 1:
                raise ContentError(
                    f"has {len(pdf)} pages; expected 1. Save the page as its own PDF."
                )
            size = pdf[0].get_size()
            png_buffer = io.BytesIO()
            pdf[0].render(scale=_PREVIEW_PIXELS / max(size)).to_pil().save(png_buffer, "PNG")
    except pypdfium2.PdfiumError:
        raise ContentError("is a damaged or password-protected PDF.") from None
    return png_buffer.getvalue(), "image/png", size
