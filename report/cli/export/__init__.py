"""`report export`: write the report as a Word file, and each figure as a PDF and a PNG."""

from report.build import build
from report.cache.builds import open_cache
from report.cli.terminal import TerminalMonitor, print_build_result
from report.formatting.diagnostics import format_diagnostic
from report.model.request import BuildRequest
from report.system.files import lock_directory
from report.writers.docx.document import render_docx
from report.writers.docx.pandoc import Pandoc
from report.writers.pdf.client import PdfRenderer

from .conversion import ImageConverter
from .directory import DOCX_NAME, FIGURES_DIRECTORY, update_export_directory
from .figures import render_figure_files


def run_export(request: BuildRequest) -> None:
    """Build the report, then update `build/export`."""
    pandoc, monitor = Pandoc(), TerminalMonitor()
    directory = request.final_directory / "export"
    with open_cache(request) as cache, PdfRenderer() as renderer:
        result = build(request, cache, monitor, renderer)
        print_build_result(result)
        report = result.report
        assert report
        document, project = report.document, report.project
        converter = ImageConverter(renderer, cache.memoize)
        figures = render_figure_files(document, project.document, converter)
        docx, warnings = render_docx(
            document, project, report.language, pandoc, converter.to_bitmap
        )
        files = {f"{FIGURES_DIRECTORY}/{name}": content for name, content in figures.items()}
        with lock_directory(cache.directory.parent, on_wait=monitor.on_lock_wait):
            update_export_directory(directory, {DOCX_NAME: docx, **files}, request)
    for warning in warnings:
        print(format_diagnostic(warning, request.root))
    figures_directory = request.to_display_path(directory / FIGURES_DIRECTORY)
    suffix = f", and {len(figures)} files in {figures_directory}" if figures else ""
    print(f"Wrote {request.to_display_path(directory / DOCX_NAME)}{suffix}.")
