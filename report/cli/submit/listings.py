"""Rendering a PDF of each analysis's code, followed by the project modules that it imports."""

from dataclasses import replace

from report.diagnostics import BuildError, SourceLocation
from report.document.markdown.code import build_code_block
from report.model import tree
from report.model.project import Memoize
from report.system.paths import PDF_NAME
from report.writers.html.page import build_render_job
from report.writers.pdf.client import PdfRenderer
from report.writers.report import Report

from .configuration import PathMapper


def render_code_listings(
    report: Report, archive_files: dict[str, bytes], renderer: PdfRenderer, memoize: Memoize
) -> dict[str, bytes]:
    """Return each analysis module's PDF by file name, with the code from `archive_files`."""
    project, mapper = report.project, PathMapper(report.project)
    trace_by_module = {
        project.analyses[name].module: result.trace
        for name, result in report.analysis_results.items()
    }
    settings = replace(project.document, subtitle="", keywords=[], cover=False, contents=False)
    listings = {}
    for module, trace in trace_by_module.items():
        main_file = f"{project.document.code}/{module}.py"
        files = sorted(trace.code, key=lambda file: (file != main_file, file))
        archive_paths = {
            file: mapper.to_archive_path(file) for file in files if file.endswith(".py")
        }
        sections = [
            _create_listing_section(file, archive_path, archive_files[archive_path], memoize)
            for file, archive_path in archive_paths.items()
            if archive_path in archive_files
        ]
        listing_project = replace(project, document=replace(settings, title=f"{module}.py"))
        document = tree.Document(SourceLocation(main_file), tuple(sections))
        rendered = renderer.render_pdf(build_render_job(document, listing_project, report.language))
        if rendered.diagnostics:
            raise BuildError(*rendered.diagnostics)
        name = f"{module}-code.pdf" if f"{module}.pdf" == PDF_NAME else f"{module}.pdf"
        listings[name] = rendered.pdf
    return listings


def _create_listing_section(
    file: str, heading: str, content: bytes, memoize: Memoize
) -> tree.Section:
    location, code = SourceLocation(file), content.decode(errors="replace")
    blocks = (
        tree.Tag(location, "div", (("class", "printout"),)),
        tree.Heading(location, 1, (tree.Text(location, heading),), anchor=heading),
        build_code_block(code, file, location, memoize),
        tree.Tag(location, "div", is_closing=True),
    )
    return tree.Section(location, "body", blocks)
