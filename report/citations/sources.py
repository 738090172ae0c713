"""Reads the files that citations depend on: the bibliography, the macros and the CSL style."""

import re
from importlib.resources import files
from pathlib import PurePosixPath

from report.diagnostics import BuildError, ContentError, Diagnostic, suggest_name
from report.formatting.locale import Language
from report.model.project import Project

from .requests import CitationSources, SourceFile

BUILT_IN_STYLES = ("numeric", "author-year")

_PARENT_LINK = re.compile(r"<link\b[^<>]*\bindependent-parent\b[^<>]*>")
_STYLE_NAME_IN_LINK = re.compile(r"""href=["'][^"']*?([\w-]+)(?:\.csl)?["']""")


def read_sources(project: Project, language: Language) -> CitationSources:
    """Read the files named in `[document]`. Raise BuildError if one cannot be read."""
    settings = project.document
    is_language_set = "language" in project.configuration.tables.get("document", {})
    return CitationSources(
        bibliography=_read_setting_file(project, "bibliography", settings.bibliography),
        macros=_read_setting_file(project, "macros", settings.macros),
        style=_read_style(project),
        is_built_in_style=settings.citations in BUILT_IN_STYLES,
        language=language.code if is_language_set else "",
    )


def _read_setting_file(project: Project, setting: str, path: str) -> SourceFile:
    """Read `path`, the value of `document.<setting>`. An empty `path` gives an empty file."""
    try:
        return SourceFile(path, project.files.read_text(path) if path else "")
    except ContentError as error:
        raise BuildError(
            Diagnostic(project.get_location("document", setting), str(error))
        ) from None


def _read_style(project: Project) -> SourceFile:
    """Read the CSL style. For a dependent style, read its parent from the same directory."""
    name, location = project.document.citations, project.get_location("document", "citations")
    if name in BUILT_IN_STYLES:
        return SourceFile(name, (files(__package__) / "styles" / f"{name}.csl").read_text("utf-8"))
    if not name.lower().endswith(".csl") and not project.files.exists(name):
        choices = '"numeric", "author-year" or the path of a CSL file'
        hint = suggest_name(name, BUILT_IN_STYLES)
        hint = hint if "Did you mean" in hint else " See https://www.zotero.org/styles."
        raise BuildError(
            Diagnostic(location, f'document.citations: expected {choices}, got "{name}".{hint}')
        )
    style = _read_setting_file(project, "citations", name)
    link = _PARENT_LINK.search(style.text)
    if not link or not (parent := _STYLE_NAME_IN_LINK.search(link[0])):
        return style
    path = str(PurePosixPath(name).with_name(f"{parent[1]}.csl"))
    if not project.files.exists(path):
        message = f'{name} depends on the parent style "{parent[1]}". Save that style as {path}.'
        raise BuildError(Diagnostic(location, message))
    return _read_setting_file(project, "citations", path)
