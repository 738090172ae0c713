"""The content of a loaded image file."""

import base64
from dataclasses import dataclass

from report.system.codec import serializable


@serializable
@dataclass(frozen=True)
class ImageFile:
    """An image in a format that browsers display. For a PDF, `content` is its rasterized page."""

    content: bytes
    media_type: str
    pdf: bytes = b""  # the original file, if it is a PDF
    size: tuple[float, float] = (0, 0)  # the PDF's page size, in points

    @property
    def url(self) -> str:
        """The image as a `data:` URL."""
        return to_data_url(self.content, self.media_type)


def to_data_url(content: bytes, media_type: str) -> str:
    """Return a base64 `data:` URL that contains `content`."""
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"
