"""Rendering the PDF of each preview version, and writing the outputs of the latest one."""

import threading
import uuid
from collections import deque
from dataclasses import dataclass, field

from report.build import clean_up, render_report_pdf, write_report
from report.cache.store import Cache
from report.cli.terminal import TerminalMonitor, print_build_result
from report.model.request import BuildRequest
from report.system.files import lock_directory
from report.system.paths import compute_digest
from report.writers.html.page import render_screen_html
from report.writers.pdf.client import PdfRenderer
from report.writers.report import Report

from .preview import Asset, Page, Preview

PDF_DELAY_SECONDS = 0.3  # leaves the cores to the browser, and debounces a burst of saves
MAX_VERSIONS = 3  # a tab may request the PDF of a page that it has not replaced yet


@dataclass
class PreviewVersion:
    """The report from one build, and its PDF once that is rendered."""

    report: Report
    cache: Cache
    id: str = field(default_factory=lambda: uuid.uuid4().hex)
    superseded: threading.Event = field(default_factory=threading.Event)  # by a later build
    pdf: bytes | None = None

    def render_page(self) -> Page:
        """Return the HTML with images and fonts as separate assets, which a browser can cache."""
        assets = {}

        def register_asset(content: bytes, media_type: str) -> str:
            url = f"/files/{compute_digest(content, media_type)}"
            assets[url] = Asset(content, media_type)
            return url

        report = self.report
        html = render_screen_html(
            report.document, report.project, report.language, get_url=register_asset
        )
        return Page(self.id, html, assets)


class Publisher:
    """Shows each version immediately, then renders its PDF and writes it in the background."""

    def __init__(self, request: BuildRequest, preview: Preview, renderer: PdfRenderer) -> None:
        self._request, self._preview, self._renderer = request, preview, renderer
        self._monitor = TerminalMonitor()
        self._versions: deque[PreviewVersion] = deque(maxlen=MAX_VERSIONS)
        self._render_lock = threading.RLock()
        self._write_lock = threading.Lock()  # no build may start while the cache is being pruned

    def publish_version(self, version: PreviewVersion) -> None:
        """Show `version` in the browser, and write its outputs unless it is superseded first."""
        page = version.render_page()
        self._versions.append(version)
        self._preview.show_page(page)
        threading.Thread(target=self._render_and_write, args=[version], daemon=True).start()

    def cancel_pending_writes(self) -> None:
        """Mark every version as superseded. Its PDF can still be requested."""
        with self._write_lock:
            for version in self._versions:
                version.superseded.set()

    def find_version(self, version_id: str) -> PreviewVersion | None:
        """Return the version with `version_id`, or None if it is unknown or has been discarded."""
        return next((version for version in list(self._versions) if version.id == version_id), None)

    def get_pdf(self, version: PreviewVersion) -> bytes:
        """Return the PDF of `version`, rendering it first if necessary."""
        if version.pdf is None:
            with self._render_lock:
                if version.pdf is None:  # another thread may have rendered it meanwhile
                    self._renderer.start().lower_priority()
                    _, version.pdf = render_report_pdf(
                        self._request, version.cache, self._monitor, version.report, self._renderer
                    )
        return version.pdf

    def _render_and_write(self, version: PreviewVersion) -> None:
        version.superseded.wait(PDF_DELAY_SECONDS)
        cache = version.cache
        try:
            with self._render_lock:
                if version.superseded.is_set():
                    return
                pdf = self.get_pdf(version)
            with (
                lock_directory(cache.directory.parent, on_wait=self._monitor.on_lock_wait),
                self._write_lock,
            ):
                if not version.superseded.is_set():
                    result = write_report(self._request, cache, version.report, pdf)
                    clean_up(result, cache)
                    print_build_result(result)
        except Exception as error:
            with self._write_lock:
                if not version.superseded.is_set():
                    self._preview.show_error(error)
