"""Render the layout template: the project's if it has one, otherwise the built-in one."""

import functools
import traceback
from typing import Any

from jinja2 import Environment, StrictUndefined, Template, TemplateSyntaxError
from markupsafe import Markup
lazy import lxml.html

from report.config.assets import load_image
from report.diagnostics import BuildError, ContentError, Diagnostic, SourceLocation
from report.formatting.locale import Language
from report.model.project import PROJECT_LAYOUT, Project
from report.writers.front_matter import build_bylines, build_course_notes

from .styles import THEME_DIRECTORY

# A layout must include these unless they are empty.
_REQUIRED_VARIABLES = ("body", "abstract", "lists")


def render_layout(project: Project, language: Language, parts: dict[str, str]) -> str:
    """Return the complete HTML page. `parts` maps layout variables to their HTML."""
    variables: dict[str, Any] = {name: Markup(html) for name, html in parts.items()}
    authors, affiliations = build_bylines(project.document)
    variables.update(authors=authors, affiliations=affiliations)
    variables.update(document=project.document, vars=project.vars)
    variables.update(notes=build_course_notes(project.document, language))
    variables.update(words=language.words, date=language.format_title_date(project.document.date))
    if not project.files.exists(PROJECT_LAYOUT):
        return _compile_layout((THEME_DIRECTORY / "layout.html.j2").read_text("utf-8")).render(
            variables
        )

    html = _render_project_layout(project, variables)
    if parts["faults"] not in html:
        html = _render_project_layout(
            project, {**variables, "body": Markup(parts["faults"] + parts["body"])}
        )
    for name in _REQUIRED_VARIABLES:
        if parts[name] not in html:
            raise BuildError(
                Diagnostic(
                    SourceLocation(PROJECT_LAYOUT), f"the layout leaves out {{{{ {name} }}}}."
                )
            )
    generated_image_count = sum(part.count("<img") for part in parts.values() if part in html)
    return _embed_images(html, project) if html.count("<img") > generated_image_count else html


def _render_project_layout(project: Project, variables: dict[str, Any]) -> str:
    try:
        return _compile_layout(project.files.read_text(PROJECT_LAYOUT)).render(variables)
    except TemplateSyntaxError as error:
        raise BuildError(
            Diagnostic(SourceLocation(PROJECT_LAYOUT, error.lineno), str(error.message))
        ) from None
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno or 0 for frame in frames if frame.filename == PROJECT_LAYOUT]
        raise BuildError(
            Diagnostic(SourceLocation(PROJECT_LAYOUT, lines[-1] if lines else 0), str(error))
        ) from None


@functools.lru_cache(maxsize=2)
def _compile_layout(source: str) -> Template:
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    return Template.from_code(
        environment, environment.compile(source, PROJECT_LAYOUT, PROJECT_LAYOUT), {}
    )


def _embed_images(html: str, project: Project) -> str:
    """Replace the path of each image in the project's layout with a data URL."""
    page = lxml.html.document_fromstring(html, lxml.html.HTMLParser(huge_tree=True))
    for image in page.iter("img"):
        path = image.get("src", "")
        if path.startswith(("data:", "xobject:")):
            continue
        try:
            image.set("src", load_image(project.files, path).url)
        except ContentError as error:
            lines = project.files.read_text(PROJECT_LAYOUT).split("\n")
            line = next((n for n, text in enumerate(lines, 1) if path in text), 0)
            raise BuildError(Diagnostic(SourceLocation(PROJECT_LAYOUT, line), str(error))) from None
        image.set("alt", image.get("alt") or "Logo")
    return str(lxml.html.tostring(page, encoding="unicode", doctype="<!DOCTYPE html>"))
