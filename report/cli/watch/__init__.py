"""`report watch`: rebuild on each save. The HTML goes to the browser first, and the PDF follows.

It runs the stages of `report.build.run_stages` on two threads: `Rebuilder` prepares the report,
and `Publisher` renders the PDF and writes the outputs, so the next build never waits for a PDF.
"""

import gc
import os
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from typing import NoReturn, override

from report.build import prepare_report
from report.cache.store import Cache
from report.cli.terminal import TerminalMonitor
from report.diagnostics import BuildError, Diagnostic, SourceLocation
from report.execution.monitor import CancelledError
from report.execution.pending_workers import PendingWorkers
from report.execution.pool import Pool
from report.model.request import BuildRequest
from report.tracking import input_digests
from report.writers.pdf.client import PdfRenderer

from .dependencies import Dependencies
from .file_watcher import DirectoryWatcher
from .preview import AnalysisProgress, Preview
from .publisher import PreviewVersion, Publisher
from .server import PreviewServer

POLL_INTERVAL_SECONDS = 1  # for the inputs of a running analysis, which may be in any directory


def run_watch(request: BuildRequest, port: int | None) -> None:
    """Serve the preview on `port`, and rebuild on each change, until Ctrl-C."""
    gc.set_threshold(50_000)  # a build creates many objects, but few reference cycles
    with suppress(KeyboardInterrupt):
        with ExitStack() as cleanup:
            preview = Preview(request)
            publisher = Publisher(request, preview, cleanup.enter_context(PdfRenderer()))
            cleanup.callback(publisher.cancel_pending_writes)
            server = cleanup.enter_context(PreviewServer(port, preview, publisher))
            print(f"Previewing at {server.url} (Ctrl-C stops)", flush=True)
            pool = cleanup.enter_context(Pool(request.root, request.jobs, keep_warm=True))
            watcher = cleanup.enter_context(DirectoryWatcher(request.root, request.final_directory))
            Rebuilder(request, preview, publisher, pool, watcher).run_until_toolchain_changes()
        _restart_process(server.port)


def _restart_process(port: int) -> NoReturn:
    """Replace this process, which has outdated code loaded, with a new one on the same `port`."""
    reason = "The engine or a library has changed."
    if sys.platform == "win32":  # where `exec` cannot replace a process
        raise BuildError(
            Diagnostic(SourceLocation("report watch"), f"{reason} Run this command again.")
        )
    print(reason, "Restarting the preview.", flush=True)
    os.execv(sys.executable, [sys.executable, *sys.orig_argv[1:], f"--port={port}"])


class Rebuilder:
    """Builds whenever an input changes. A change during a build cancels it, and starts the next."""

    def __init__(
        self,
        request: BuildRequest,
        preview: Preview,
        publisher: Publisher,
        pool: Pool,
        watcher: DirectoryWatcher,
    ) -> None:
        self._request, self._preview, self._publisher = request, preview, publisher
        self._pool, self._watcher = pool, watcher
        self._pending_workers = PendingWorkers(pool)
        self._dependencies = Dependencies(request.root, self._pending_workers)
        self._toolchain = input_digests.digest_toolchain()
        self._next_poll_time = 0.0

    def run_until_toolchain_changes(self) -> None:
        """Rebuild on each change, and return when the engine or an installed library changes."""
        while True:
            self._publisher.cancel_pending_writes()
            self._preview.show_building()
            cache = Cache(self._request.root)
            if cache.toolchain != self._toolchain:
                self._pending_workers.stop_workers(self._pending_workers.by_id)
                return
            with suppress(CancelledError):
                self._build_preview(cache)
                self._watcher.watch_inputs(self._dependencies.collect_inputs())
                while not self._needs_build():
                    self._watcher.wait_for_event()

    def _build_preview(self, cache: Cache) -> None:
        """Prepare the report and pass it to the publisher, or show the error."""
        self._next_poll_time = time.monotonic() + POLL_INTERVAL_SECONDS
        monitor = _PreviewMonitor(self._preview, self._is_build_outdated)
        files = self._dependencies.start_build()
        pending = self._pending_workers
        self._pool.discard_stale_state(cache.toolchain, retained_workers=pending.by_id)
        try:
            report = prepare_report(
                self._request, cache, self._pool, monitor, files=files, pending_workers=pending
            )
            self._publisher.publish_version(PreviewVersion(report, cache))
        except CancelledError:
            self._dependencies.end_build(None)
            raise
        except Exception as error:
            # The fix may take a long time, so keep only the workers that have progress to lose.
            unfinished = pending.by_id.values()
            pending.stop_workers(
                entry.worker for entry in unfinished if entry.task.start_time is None
            )
            self._dependencies.end_build(None)
            self._preview.show_error(error)
        else:
            self._dependencies.end_build(report.inputs)

    def _is_build_outdated(self) -> bool:
        """Return whether an input has changed since the running build read it."""
        is_poll_due = time.monotonic() > self._next_poll_time
        if is_poll_due:
            self._watcher.watch_inputs(self._dependencies.collect_inputs())
            self._next_poll_time = time.monotonic() + POLL_INTERVAL_SECONDS
        return (self._watcher.consume_events() or is_poll_due) and self._dependencies.has_changes()

    def _needs_build(self) -> bool:
        """Return whether to rebuild. Saving an unchanged file retries, as after an installation."""
        if self._dependencies.has_changes():
            return True
        if self._preview.status.error:
            return self._dependencies.has_touched_files()
        if not self._request.final_directory.exists():
            return True
        return (
            self._dependencies.has_touched_files()
            and input_digests.digest_toolchain() != self._toolchain
        )


class _PreviewMonitor(TerminalMonitor):
    """Also shows the running analyses in the browser, and cancels a build that is outdated."""

    def __init__(self, preview: Preview, is_outdated: Callable[[], bool]) -> None:
        super().__init__()
        self._preview, self._is_outdated = preview, is_outdated

    @override
    def raise_if_cancelled(self) -> None:
        if self._is_outdated():
            raise CancelledError

    @override
    def on_analysis_start(self, name: str, reason: str) -> None:
        super().on_analysis_start(name, reason)
        self._preview.show_progress(name, AnalysisProgress())

    @override
    def on_progress(self, name: str, done: int, total: int | None) -> None:
        super().on_progress(name, done, total)
        self._preview.show_progress(name, AnalysisProgress(done, total))

    @override
    def on_analysis_end(self, name: str, notes: list[str]) -> None:
        super().on_analysis_end(name, notes)
        self._preview.show_progress(name, None)
