"""The built-in style sheets and fonts, loaded into WeasyPrint."""

import re
from xml.etree.ElementTree import Element

from weasyprint import CSS
from weasyprint.text.fonts import FontConfiguration

from report.system.paths import ENGINE_DIRECTORY

from .fonts import build_font_face_css

_STYLE_SHEETS = ("style.css", "tables.css", "print.css")
_FONT_FACE_RULE = re.compile(r"@font-face[^}]*", re.IGNORECASE)


class Theme:
    """The built-in CSS, and the fonts loaded by it and by the documents rendered with it."""

    def __init__(self) -> None:
        css = "".join(
            (ENGINE_DIRECTORY / "theme" / name).read_text("utf-8") for name in _STYLE_SHEETS
        )
        self.fonts = FontConfiguration()
        self.css = CSS(string=build_font_face_css() + css, font_config=self.fonts)
        self._document_faces: list[str] = []

    def for_document(self, root: Element) -> Theme:
        """Return this theme, or a new one if the `@font-face` rules in `root` have changed."""
        faces = [
            face
            for style in root.iter("style")
            for face in _FONT_FACE_RULE.findall(style.text or "")
        ]
        theme = self if self._document_faces == faces else Theme()
        theme._document_faces = faces
        return theme
