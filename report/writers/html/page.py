"""Render the whole document as one HTML page, for a browser or for the PDF renderer."""

from collections.abc import Sequence
from html import escape

from report.diagnostics import Diagnostic
from report.formatting.locale import Language
from report.model.images import to_data_url
from report.model.project import PROJECT_LAYOUT, PROJECT_STYLESHEET, Project
from report.model.tree import Document
from report.system.paths import GENERATOR
from report.writers.pdf.messages import RenderJob

from . import styles
from .contents import render_caption_lists, render_contents
from .layout import render_layout
from .print_writer import PrintWriter
from .screen_writer import ScreenWriter, UrlProvider
from .writer import HtmlWriter, render_style_element

_SECTION_TAGS = {
    "body": "<section>",
    "references": "<section>",
    "provenance": '<section class="appendix">',
}


def render_screen_html(
    document: Document,
    project: Project,
    language: Language,
    diagnostics: Sequence[Diagnostic] = (),
    get_url: UrlProvider = to_data_url,
) -> str:
    """Return the HTML for a browser, which is self-contained unless `get_url` links to assets.

    `diagnostics` are listed at the top of a draft, and their elements are outlined.
    """
    error_locations = {diagnostic.location for diagnostic in diagnostics}
    writer = ScreenWriter(project.document, language, error_locations, get_url)
    parts = _render_parts(document, writer, diagnostics)
    parts["body"] += writer.render_glyph_definitions()
    theme = styles.build_screen_css(get_url)
    css = [theme, styles.build_settings_css(project, "screen"), styles.load_project_css(project)]
    return render_layout(project, language, {**parts, "style": _render_head(css)})


def build_render_job(
    document: Document, project: Project, language: Language, diagnostics: Sequence[Diagnostic] = ()
) -> RenderJob:
    """Return the job for the PDF renderer. It omits the built-in CSS, which the renderer loads."""
    error_locations = {diagnostic.location for diagnostic in diagnostics}
    writer = PrintWriter(project.document, language, error_locations, document.location)
    parts = _render_parts(document, writer, diagnostics)
    css = [styles.build_settings_css(project, "print"), styles.load_project_css(project)]
    html = render_layout(project, language, {**parts, "style": _render_head(css)})
    files = project.files
    project_files = {
        path: files.read_text(path)
        for path in (PROJECT_STYLESHEET, PROJECT_LAYOUT)
        if files.exists(path)
    }
    font_location = (
        project.get_location("document", "style", "font") if project.document.style.font else None
    )
    return RenderJob(
        html,
        tuple(writer.xobject_indexes),
        tuple(writer.location_indexes),
        writer.character_locations,
        project_files,
        font_location,
    )


def _render_head(css: list[str]) -> str:
    """Return the layout's `style` variable. A build recognizes its outputs by the generator tag."""
    return f'<meta name="generator" content="{GENERATOR}">' + render_style_element("\n".join(css))


def _render_parts(
    document: Document, writer: HtmlWriter, diagnostics: Sequence[Diagnostic]
) -> dict[str, str]:
    """Return the HTML for each layout variable."""
    parts = {"abstract": "", "summary": "", "body": ""}
    for section in document.sections:
        html = writer.render_section(section)
        if section.kind in _SECTION_TAGS:
            parts["body"] += f"{_SECTION_TAGS[section.kind]}{html}</section>\n"
        else:
            parts[section.kind] += html
    items = "".join(
        f"<li>{escape(f'{diagnostic.location}: {diagnostic.message}')}</li>"
        for diagnostic in diagnostics
    )
    diagnostics_html = f'<aside class="faults"><b>Draft with errors</b><ul>{items}</ul></aside>'
    return {
        **parts,
        "contents": render_contents(document, writer),
        "lists": render_caption_lists(document, writer),
        "logo": writer.render_nodes(document.logo),
        "faults": diagnostics_html if diagnostics else "",
    }
