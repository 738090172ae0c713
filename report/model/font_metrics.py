"""Character widths of the document's font, for measuring text."""

import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass

from report.system.codec import serializable

_NARROW_CHARACTERS = " .,:;'|!()[]ijltfrI\xa0\u202f"
_WIDE_CHARACTERS = "mwMW%@&−+<>=×"


@serializable
@dataclass(frozen=True, eq=False)
class FontMetrics:
    """The width of each character of a font, in em. Missing characters are overestimated."""

    regular: Mapping[str, float]
    bold: Mapping[str, float]
    is_exact: bool = False  # False if a style sheet may change the font or the spacing

    def measure_text(self, text: str, bold: bool = False) -> float:
        """Return the width of `text` on one line, in em."""
        widths = self.bold if bold else self.regular
        try:
            return sum(map(widths.__getitem__, text))
        except KeyError:
            return sum(widths.get(character, _estimate_width(character)) for character in text)

    def has_glyphs(self, text: str) -> bool:
        """Return True if the font has every character of `text`, so that no width is estimated."""
        return all(character in self.regular for character in set(text))


ESTIMATED_METRICS = FontMetrics({}, {})


def _estimate_width(character: str) -> float:
    if unicodedata.combining(character):
        return 0
    if unicodedata.east_asian_width(character) in "WF" or character in _WIDE_CHARACTERS:
        return 1
    if character in _NARROW_CHARACTERS:
        return 0.35
    return 0.78 if character.isupper() else 0.62
