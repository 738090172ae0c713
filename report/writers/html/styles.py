"""A project's CSS: the rules generated from its settings, followed by its style sheet."""

import mimetypes
import re
from typing import Any, Literal

lazy import tinycss2

from report.config.assets import read_asset
from report.diagnostics import BuildError, ContentError, Diagnostic, SourceLocation
from report.model.images import to_data_url
from report.model.project import PROJECT_STYLESHEET, Project
from report.model.settings import DocumentSettings
from report.system.fonts import read_font_face
from report.system.paths import ENGINE_DIRECTORY

from .screen_writer import UrlProvider

THEME_DIRECTORY = ENGINE_DIRECTORY / "theme"
PROJECT_FONT_FAMILY = "Report Own"  # the family name assigned to a project's font files

_LINE_HEIGHTS = {"print": 1.3, "screen": 1.45}
# Points; in a smaller top margin, a wrapped running header overflows the page.
_MIN_TWO_LINE_HEADER_MARGIN = 45
_SINGLE_LINE_STYLE = "width: 48%; white-space: nowrap; overflow: hidden; text-overflow: ellipsis"
_SINGLE_LINE_HEADER_CSS = (
    f"@page {{ @top-left {{ {_SINGLE_LINE_STYLE} }} @top-right {{ {_SINGLE_LINE_STYLE} }} }}\n"
)
_SCREEN_FACES = {
    "STIXGeneral": "",
    "STIXGeneralItalic": "font-style: italic",
    "STIXGeneralBol": "font-weight: bold",
    "STIXGeneralBolIta": "font-weight: bold; font-style: italic",
}


def build_screen_css(get_url: UrlProvider) -> str:
    """Return the built-in CSS for a browser, including the text fonts."""
    css = ""
    for name, rules in _SCREEN_FACES.items():
        url = get_url((THEME_DIRECTORY / "fonts" / f"{name}.woff2").read_bytes(), "font/woff2")
        css += f'@font-face {{ font-family: "Report Serif"; src: url({url}); {rules} }}\n'
    sheets = ("style.css", "tables.css", "screen.css")
    return css + "".join((THEME_DIRECTORY / name).read_text("utf-8") for name in sheets)


def build_settings_css(project: Project, medium: Literal["print", "screen"]) -> str:
    """Return the CSS for the `paper` and `[document.style]` settings in `medium`."""
    settings, style = project.document, project.document.style
    rules = [_build_page_rules(settings)] if medium == "print" else []
    if style.spacing != 1:
        rules.append(f"html {{ line-height: {_LINE_HEIGHTS[medium] * style.spacing:.3f} }}")
    if style.font:
        rules += [_build_font_face_rule(project, path) for path in style.font_files]
        family = _quote_css_string(style.font_name or PROJECT_FONT_FAMILY)
        fallback = '"Report Symbols"' if medium == "print" else "sans-serif"
        rules.append(f"html {{ font-family: {family}, {fallback} }}")
        rules.append(f"@page {{ font-family: {family}, {fallback} }}")
    if style.accent:
        rules.append(
            (THEME_DIRECTORY / "accent.css").read_text("utf-8").replace("ACCENT", style.accent)
        )
    return "\n".join(rules)


def load_project_css(project: Project) -> str:
    """Return the project's style sheet, with the files that it references embedded."""
    if not project.files.exists(PROJECT_STYLESHEET):
        return ""
    try:
        tokens = tinycss2.parse_component_value_list(project.files.read_text(PROJECT_STYLESHEET))
    except ContentError as error:
        raise BuildError(Diagnostic(SourceLocation(PROJECT_STYLESHEET), str(error))) from None
    diagnostics: list[Diagnostic] = []
    _embed_files(tokens, project, diagnostics)
    if diagnostics:
        raise BuildError(*diagnostics)
    return str(tinycss2.serialize(tokens))


def _embed_files(tokens: list[Any], project: Project, diagnostics: list[Diagnostic]) -> None:
    """Replace each `url(…)` in the tinycss2 `tokens` with a data URL, in place."""
    for index, token in enumerate(tokens):
        location, path = SourceLocation(PROJECT_STYLESHEET, token.source_line), ""
        if token.type == "at-keyword" and token.lower_value == "import":
            diagnostics.append(
                Diagnostic(location, "@import is not followed. Paste those rules into this file.")
            )
        elif token.type == "url":
            path = token.value
        elif token.type == "function" and token.lower_name == "url":
            path = next((part.value for part in token.arguments if part.type == "string"), "")
        elif token.type == "function" or token.type.endswith("block"):
            children = token.arguments if token.type == "function" else token.content
            _embed_files(children, project, diagnostics)
        if path and not path.startswith(("data:", "#")):
            try:
                tokens[index] = tinycss2.parse_one_component_value(_load_as_css_url(project, path))
            except ContentError as error:
                diagnostics.append(Diagnostic(location, str(error)))


def _load_as_css_url(project: Project, path: str) -> str:
    media_type = mimetypes.guess_type(path)[0] or "application/octet-stream"
    return f"url({to_data_url(read_asset(project.files, path), media_type)})"


def _build_page_rules(settings: DocumentSettings) -> str:
    page, size = settings.geometry, settings.style.size
    header_css = _SINGLE_LINE_HEADER_CSS if page.top_margin < _MIN_TWO_LINE_HEADER_MARGIN else ""
    return header_css + (
        f"@page {{ size: {page.width}pt {page.height}pt; font-size: {size}pt; "
        f"margin: {page.top_margin}pt {page.side_margin}pt {page.bottom_margin}pt }}\n"
        f"@page landscape {{ size: {page.height}pt {page.width}pt }}\n"
        f"html {{ font-size: {size}pt }}"
    )


def _build_font_face_rule(project: Project, path: str) -> str:
    """Return the `@font-face` rule for the font file at `path`, with its weight and slant."""
    location = project.get_location("document", "style", "font")
    try:
        content = read_asset(project.files, path)
    except ContentError as error:
        raise BuildError(Diagnostic(location, str(error))) from None
    try:
        face = read_font_face(content)
    except ContentError as error:
        raise BuildError(Diagnostic(location, f'"{path}" {error}')) from None
    return (
        f'@font-face {{ font-family: "{PROJECT_FONT_FAMILY}"; '
        f"src: {_load_as_css_url(project, path)}; "
        f"font-weight: {min(max(round(face.weight, -2), 100), 900)}; "
        f"font-style: {face.slant} }}"
    )


def _quote_css_string(text: str) -> str:
    return '"' + re.sub(r"[^\w -]", lambda match: f"\\{ord(match[0]):06x}", text) + '"'
