"""Register fonts with matplotlib, and find fallback fonts for missing glyphs."""

import dataclasses
import os
from collections.abc import Sequence
from contextlib import suppress

from matplotlib import font_manager, ft2font

from report.execution.plot_style import PlotStyle

lazy from .font_files import get_font_directory

# An alias for the style's font files, whose real family name an installed font may share.
_FONT_FILES_FAMILY = "Report Text"
_FONT_LOAD_ERRORS = (RuntimeError, OSError)  # raised for a bitmap font or a corrupt file


def get_family_name(style: PlotStyle) -> str:
    """Return matplotlib's family name for the font of `style`, or "" if it sets no font."""
    return _FONT_FILES_FAMILY if style.font_files else style.font


def register_fonts(style: PlotStyle) -> None:
    """Add the font of `style` to matplotlib's font manager."""
    font_entries = font_manager.fontManager.ttflist
    for path in _list_font_files(style):
        entry = font_manager.ttfFontProperty(ft2font.FT2Font(path))
        font_entries.append(dataclasses.replace(entry, name=_FONT_FILES_FAMILY))
    if style.font and style.font.lower() not in {entry.name.lower() for entry in font_entries}:
        # The font may have been installed after matplotlib built its font cache.
        registered_paths = {entry.fname for entry in font_entries}
        for path in sorted(set(font_manager.findSystemFonts()) - registered_paths):
            with suppress(*_FONT_LOAD_ERRORS):
                font_manager.fontManager.addfont(path)


def register_fallback_fonts(characters: set[str]) -> list[str]:
    """Register installed fonts that cover `characters`, and return their family names.

    The document's text falls back on installed fonts in the same way.
    """
    families = []
    for font in _find_covering_fonts(set(characters)):
        with suppress(*_FONT_LOAD_ERRORS):
            font_manager.fontManager.addfont(os.fsdecode(font.fname))
            families.append(font.family_name)
    return families


def find_missing_characters(characters: set[str], style: PlotStyle) -> set[str]:
    """Return the `characters` that are in neither the style's font files nor an installed font."""
    missing = set(characters)
    _find_covering_fonts(missing, _list_font_files(style))
    return missing


def _list_font_files(style: PlotStyle) -> list[str]:
    if not style.font_files:
        return []
    return sorted(map(str, get_font_directory(style.font_files).iterdir()))


def _find_covering_fonts(
    missing: set[str], preferred_paths: Sequence[str] = ()
) -> list[ft2font.FT2Font]:
    """Return fonts that cover `missing`, and remove the covered characters from that set.

    `preferred_paths` are searched before the installed fonts.
    """
    fonts = []
    system_paths = sorted(
        font_manager.findSystemFonts(), key=lambda path: ("Regular" not in path, path)
    )
    for path in (*preferred_paths, *system_paths):
        with suppress(*_FONT_LOAD_ERRORS):
            font = ft2font.FT2Font(path)
            if covered := {char for char in missing if font.get_char_index(ord(char))}:
                fonts.append(font)
                missing -= covered
        if not missing:
            break
    return fonts
