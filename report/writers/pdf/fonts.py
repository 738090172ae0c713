"""The built-in fonts, and the check that each font family in use is installed."""

import importlib.util
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import tinycss2
from weasyprint.text.ffi import ffi, fontconfig
from weasyprint.text.fonts import FontConfiguration

from report.diagnostics import Diagnostic, SourceLocation

from .messages import RenderJob

FALLBACK_FAMILY = "Report Symbols"  # the last family in the list built for `document.style.font`

type FontFamilies = tuple[str, ...]

_BUILTIN_FACES = (
    ("Report Serif", "STIXGeneral", ""),
    ("Report Serif", "STIXGeneralItalic", "font-style: italic"),
    ("Report Serif", "STIXGeneralBol", "font-weight: bold"),
    ("Report Serif", "STIXGeneralBolIta", "font-weight: bold; font-style: italic"),
    ("Report Mono", "DejaVuSansMono", ""),
    (FALLBACK_FAMILY, "DejaVuSans", ""),
)
_GENERIC_FAMILIES = {"serif", "sans-serif", "monospace", "cursive", "fantasy", "math", "emoji"}
_GENERIC_FAMILIES |= {"system-ui", "ui-serif", "ui-sans-serif", "ui-monospace", "ui-rounded"}
_GENERIC_FAMILIES |= {"fangsong"}


def build_font_face_css() -> str:
    """Return the `@font-face` rules for the built-in fonts."""
    matplotlib = importlib.util.find_spec("matplotlib")  # ships the fonts, but is slow to import
    assert matplotlib and matplotlib.origin
    base_url = (Path(matplotlib.origin).with_name("mpl-data") / "fonts" / "ttf").as_uri()
    return "".join(
        f'@font-face {{ font-family: "{family}"; src: url("{base_url}/{stem}.ttf"); {style} }}\n'
        for family, stem, style in _BUILTIN_FACES
    )


def check_fonts_installed(
    font_locations: dict[FontFamilies, SourceLocation],
    font_config: FontConfiguration,
    job: RenderJob,
) -> Iterator[Diagnostic]:
    """Yield a diagnostic for each family list for which Pango would substitute another font.

    `font_locations` maps each family list in use to the location of the first text that uses it.
    """
    for families, location in font_locations.items():
        requested = [family for family in families if family != FALLBACK_FAMILY]
        requested = requested or [FALLBACK_FAMILY]
        if any(
            name.lower() in _GENERIC_FAMILIES or _is_installed(name, font_config)
            for name in requested
        ):
            continue
        names = " or ".join(f'"{name}"' for name in requested)
        if families[-1] == FALLBACK_FAMILY and job.font_location:
            location, hint = job.font_location, "or give the path of its file"
        else:
            location = _find_declaration(families, job) or location
            hint = "load it with @font-face, or end the list with serif or sans-serif"
        yield Diagnostic(location, f"no font called {names} is installed. Install it, {hint}.")


def _is_installed(family: str, font_config: FontConfiguration) -> bool:
    """Return True if a font has the name `family`. A fontconfig alias does not count."""
    pattern = ffi.gc(fontconfig.FcPatternCreate(), fontconfig.FcPatternDestroy)
    fontconfig.FcPatternAddString(pattern, b"family", family.encode())
    best_match = fontconfig.FcFontMatch(font_config._config, pattern, ffi.new("FcResult *"))
    best_match = ffi.gc(best_match, fontconfig.FcPatternDestroy)
    names: list[str] = []
    name = ffi.new("FcChar8 **")
    while fontconfig.FcPatternGetString(best_match, b"family", len(names), name) == 0:
        names.append(_normalize_font_names(ffi.string(name[0]).decode(errors="replace")))
    return _normalize_font_names(family) in names


def _find_declaration(families: FontFamilies, job: RenderJob) -> SourceLocation | None:
    """Return the line of the project's style sheet or layout that declares `families`."""
    expected = _normalize_font_names(",".join(families))
    for path, text in job.project_files.items():
        if path.endswith(".css"):
            lines = [
                declaration.source_line
                for declaration in _iter_declarations(text)
                if declaration.lower_name.startswith(("font", "--"))
                and _normalize_font_names(tinycss2.serialize(declaration.value)).endswith(expected)
            ]
        else:
            lines = [
                line_number
                for line_number, line in enumerate(text.split("\n"), 1)
                if expected in _normalize_font_names(line)
            ]
        if lines:
            return SourceLocation(path, lines[0])
    return None


def _iter_declarations(css: str | list[Any]) -> Iterator[Any]:
    """Yield each declaration in `css`, including those in nested rules."""
    for node in tinycss2.parse_blocks_contents(css, skip_comments=True):
        if node.type == "declaration":
            yield node
        elif node.type.endswith("-rule") and node.content:
            yield from _iter_declarations(node.content)


def _normalize_font_names(names: str) -> str:
    """Remove quotes from `names`, and the case and whitespace that fontconfig ignores."""
    return "".join(names.replace('"', "").replace("'", "").lower().split())
