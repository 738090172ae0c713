"""Convert the font files in `[document.style]` to a format that all plotting libraries read."""

import base64
import functools
import tempfile
from dataclasses import dataclass
from pathlib import Path

from report.diagnostics import ContentError
from report.system.fonts import FontFace, read_font_face, to_truetype


@dataclass(frozen=True)
class Font:
    """One font file, as TrueType or OpenType."""

    face: FontFace
    content: bytes

    @property
    def base64_content(self) -> str:
        """The file content, encoded as base64."""
        return base64.b64encode(self.content).decode()


@functools.cache
def read_fonts(paths: tuple[str, ...]) -> list[Font]:
    """Read the font files at `paths`. Raise ContentError if one is invalid."""
    fonts = []
    for path in paths:
        content = Path(path).read_bytes()
        try:
            fonts.append(Font(read_font_face(content), to_truetype(content)))
        except ContentError as error:
            raise ContentError(f'"{path}" {error}') from None
    return fonts


def get_font_directory(paths: tuple[str, ...]) -> Path:
    """Return a temporary directory with only the fonts at `paths`. It is deleted at exit."""
    return Path(_create_font_directory(paths).name)


@functools.cache
def _create_font_directory(paths: tuple[str, ...]) -> tempfile.TemporaryDirectory[str]:
    directory = tempfile.TemporaryDirectory(prefix="report-fonts-")
    for index, font in enumerate(read_fonts(paths)):
        Path(directory.name, f"{index}.ttf").write_bytes(font.content)
    return directory
