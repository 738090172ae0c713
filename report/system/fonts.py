"""Read font files. fontTools is slow to import, so it is imported lazily."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Literal

lazy from fontTools.ttLib import TTFont

from report.diagnostics import ContentError

_ITALIC_BIT = 1  # of fsSelection


@dataclass(frozen=True)
class FontFace:
    """The family, weight and slant of a font file, as CSS describes them."""

    family: str
    weight: int
    slant: Literal["normal", "italic"]
    is_variable: bool


def read_font_face(content: bytes) -> FontFace:
    """Return the metadata of the font file `content`."""
    with _open_font(content) as font:
        metrics = font["OS/2"]
        return FontFace(
            family=font["name"].getBestFamilyName(),
            weight=metrics.usWeightClass,
            slant="italic" if metrics.fsSelection & _ITALIC_BIT else "normal",
            is_variable="fvar" in font,
        )


def read_character_widths(content: bytes, code_point_limit: int) -> dict[str, float]:
    """Return the width in em of each character whose code point is below `code_point_limit`."""
    with _open_font(content) as font:
        units_per_em, advances = font["head"].unitsPerEm, font["hmtx"]
        glyphs = font.getBestCmap() or {}
        return {
            chr(code): advances[name][0] / units_per_em
            for code, name in glyphs.items()
            if code < code_point_limit
        }


def to_truetype(content: bytes) -> bytes:
    """Convert a font to plain TrueType or OpenType, since some libraries cannot read WOFF."""
    output = io.BytesIO()
    with _open_font(content) as font:
        font.flavor = None
        font.save(output)
    return output.getvalue()


@contextmanager
def _open_font(content: bytes) -> Iterator[TTFont]:
    """Open a font, or the first font of a collection. Raise ContentError if it is corrupt."""
    try:
        yield TTFont(
            io.BytesIO(content), fontNumber=0, lazy=True, recalcBBoxes=False, recalcTimestamp=False
        )
    except Exception:  # fontTools also propagates exceptions from struct, zlib and brotli
        raise ContentError("is damaged, or is not a font.") from None
