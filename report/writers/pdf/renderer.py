"""Render a job's HTML to PDF with WeasyPrint, in the current process."""

import io
from contextlib import ExitStack
from dataclasses import replace
from logging import LogRecord
from typing import Any

import pikepdf
from weasyprint import HTML, Document
from weasyprint.urls import URLFetcher

from report.diagnostics import Diagnostic

from . import checks, outline, segments, svg, tags
from .client import PdfRenderer
from .messages import RenderedPdf, RenderedSegment, RenderJob
from .page_plan import Bookmark, PagePlan
from .planning import Planner
from .theme import Theme
from .xobjects import XObjectRegistry

_PDF_VARIANT = "pdf/ua-1"
_LIKELY_SPLIT_HTML_LENGTH = 150_000  # in characters; longer HTML starts the second renderer early


class WeasyPrintRenderer:
    """Renders jobs sequentially, reusing the loaded fonts and theme."""

    def __init__(self) -> None:
        self._theme = Theme()
        self._offline_fetcher = URLFetcher(allowed_protocols={"data"})

    def render_pdf(self, job: RenderJob) -> RenderedPdf:
        """Return the PDF and diagnostics for `job`."""
        with checks.capture_log() as log, PdfRenderer() as delegate:
            if job.layout_cache and len(job.html) > _LIKELY_SPLIT_HTML_LENGTH:
                delegate.start()
            html = HTML(string=job.html, url_fetcher=self._offline_fetcher)
            self._theme = self._theme.for_document(html.etree_element)
            job_renderer = _JobRenderer(job, html, self._theme, log)
            if job.second_segment_plan:
                rendered: RenderedPdf = job_renderer.render_segment(
                    job.second_segment_plan, is_second=True
                )
            else:
                rendered = job_renderer.render_document(delegate)
        if any(map(checks.is_font_load_error, log)):
            self._theme = Theme()  # otherwise the next job would not report the error
        return rendered


class _JobRenderer:
    """The state of rendering one job."""

    def __init__(self, job: RenderJob, html: HTML, theme: Theme, log: list[LogRecord]) -> None:
        self._job, self._html, self._theme, self._log = job, html, theme, log
        self._root = html.etree_element
        svg.add_titles(self._root)
        tags.mark_formulas(self._root)
        self._planner = Planner(self._root)
        self._xobjects = XObjectRegistry(job.xobjects)

    def render_document(self, delegate: PdfRenderer) -> RenderedPdf:
        """Render with the predicted plan, and repeat with revised plans until one is verified."""
        plan = self._planner.predict_plan(self._job.layout_cache, self._lay_out)
        while True:
            attempt = (
                self._render_split(plan, delegate) if plan.split else self._render_unsplit(plan)
            )
            if isinstance(attempt, RenderedPdf):
                return replace(attempt, layout_cache=self._planner.encode_layout_cache())
            plan = attempt

    def render_segment(self, plan: PagePlan, is_second: bool) -> RenderedSegment:
        """Render the first or second segment of `plan` as a separate PDF."""
        assert plan.split
        self._planner.apply_plan(plan)
        blocks = self._planner.blocks
        anchors = {
            name
            for element in self._root.iter()
            if (name := element.get("id") or element.get("name"))
        }
        if is_second:
            segments.keep_second_segment(self._root, blocks, plan.placement, plan.split)
        else:
            segments.keep_first_segment(self._root, blocks, plan.placement, plan.split)
        document = self._lay_out()
        output_pages = document.pages[1:] if is_second else document.pages
        layout_result = self._planner.measure_layout(document, output_pages)
        document = document.copy(output_pages)
        segments.add_placeholder_anchors(document, anchors)
        bookmarks = outline.pop_bookmarks(document)
        pdf, diagnostics = self._write_pdf(document, plan.split.page_number if is_second else 1)
        return RenderedSegment(pdf, diagnostics, layout_result=layout_result, bookmarks=bookmarks)

    def _render_unsplit(self, plan: PagePlan) -> RenderedPdf | PagePlan:
        """Return the PDF, or a revised plan if `plan` was wrong."""
        self._planner.apply_plan(plan)
        document = self._lay_out()
        revised = self._planner.revise_plan(
            plan, self._planner.measure_layout(document, document.pages)
        )
        if revised != plan:
            return revised
        return RenderedPdf(*self._write_pdf(document, 1, outline.pop_bookmarks(document)))

    def _render_split(self, plan: PagePlan, delegate: PdfRenderer) -> RenderedPdf | PagePlan:
        """Return the PDF, or a revised plan. `delegate` renders the second segment in parallel."""
        local_results: list[RenderedSegment] = []  # receives the first segment
        job = replace(self._job, layout_cache=b"", second_segment_plan=plan)
        second = delegate.render_pdf(
            job,
            while_waiting=lambda: local_results.append(self.render_segment(plan, is_second=False)),
        )
        [first] = local_results
        assert isinstance(second, RenderedSegment)
        revised = self._planner.revise_plan(
            plan, first.layout_result.merge_with(second.layout_result)
        )
        if revised != plan:
            return revised
        with _open_pdf(first.pdf) as pdf, _open_pdf(second.pdf) as second_pdf:
            segments.merge_segments(pdf, first, second_pdf, second)
            return RenderedPdf(
                _serialize_pdf(pdf), tuple(dict.fromkeys([*first.diagnostics, *second.diagnostics]))
            )

    def _lay_out(self) -> Document:
        """Lay out the current tree, discarding the log records and XObjects of earlier layouts."""
        # A font is loaded only once, so its failure would not be logged again.
        self._log[:] = filter(checks.is_font_load_error, self._log)
        self._xobjects = XObjectRegistry(self._job.xobjects)
        options = {"stylesheets": [self._theme.css], "cache": self._xobjects.image_cache}
        return self._html.render(self._theme.fonts, pdf_variant=_PDF_VARIANT, **options)

    def _write_pdf(
        self, document: Document, first_page: int, bookmarks: tuple[Bookmark, ...] = ()
    ) -> tuple[bytes, tuple[Diagnostic, ...]]:
        """Return the PDF for `document`, including its XObjects, and its diagnostics."""

        def correct_tags(_: Document, pydyf_pdf: Any) -> None:
            tags.tag_formulas(pydyf_pdf)
            tags.make_identifiers_unique(pydyf_pdf, f"{first_page}-")

        content = document.write_pdf(
            finisher=correct_tags, uncompressed_pdf=True, pdf_variant=_PDF_VARIANT
        )
        diagnostics = [
            *checks.check_log(self._log, self._root, self._job),
            *checks.check_pages(document, self._job, first_page),
        ]
        with _open_pdf(content) as pdf, ExitStack() as open_figures:
            tags.tag_groups(pdf)
            outline.add_outline(pdf, bookmarks)
            self._xobjects.add_to_pdf(pdf, open_figures)
            return _serialize_pdf(pdf), tuple(dict.fromkeys(diagnostics))


def _open_pdf(content: bytes) -> pikepdf.Pdf:
    return pikepdf.open(io.BytesIO(content))


def _serialize_pdf(pdf: pikepdf.Pdf) -> bytes:
    output = io.BytesIO()
    stream_mode = pikepdf.ObjectStreamMode.generate
    pdf.save(
        output, deterministic_id=True, object_stream_mode=stream_mode, fix_metadata_version=False
    )
    return output.getvalue()
