"""Building many reports concurrently.

Each report is an ordinary build on a thread, which spends most of its time waiting for a worker
or a PDF renderer. Only its status stays in memory once it is written.
"""

from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import partial
from typing import override

from report.build import BuildResult, RendererPool, run_stages
from report.cache.store import Cache
from report.cli.terminal import show_report_progress
from report.diagnostics import BuildError, Diagnostic
from report.execution.monitor import Monitor
from report.execution.pool import Pool
from report.model.inputs import Trace
from report.model.request import BuildRequest
from report.writers.pdf.client import PdfRenderer

from .locks import ExclusiveLockRequiredError, ProjectLock


@dataclass(frozen=True)
class ReportStatus:
    """The outcome of building one report. A draft may be written despite its diagnostics."""

    name: str
    is_written: bool
    diagnostics: list[Diagnostic]


def build_reports(requests: list[BuildRequest], cache: Cache) -> list[ReportStatus]:
    """Build `requests`, which differ only in their variants, and return a status for each."""
    with ExitStack() as cleanup:
        batch = _Batch(requests[0], cache, len(requests), cleanup)
        executor = ThreadPoolExecutor(batch.thread_count)
        cleanup.callback(executor.shutdown, cancel_futures=True)
        cleanup.callback(batch.monitor.cancel)
        futures = [executor.submit(batch.build_report, request) for request in requests]
        for future in show_report_progress(as_completed(futures), len(futures)):
            future.result()  # any exception other than BuildError aborts the whole batch
    for notice in batch.monitor.notices:
        print(notice)
    if batch.cache_gb is not None:
        cache.prune(batch.cache_gb)
    return [future.result() for future in futures]


class _Batch:
    """The cache, the processes and the lock that the reports share."""

    def __init__(
        self, request: BuildRequest, cache: Cache, report_count: int, cleanup: ExitStack
    ) -> None:
        # The extra thread keeps every core busy while a report is between stages.
        self.thread_count = request.jobs + 1
        self._project_lock = ProjectLock(self.thread_count)
        self.monitor = _BatchMonitor(self._project_lock)
        self.cache_gb: float | None = None  # the cache size limit, known once a report is built
        self._cache = cache
        self._pool = Pool(request.root, request.jobs, request.cluster, keep_warm=True)
        cleanup.enter_context(self._pool)
        renderer_count = 0 if request.html_only else min(request.jobs, report_count)
        renderers = [cleanup.enter_context(PdfRenderer()) for _ in range(renderer_count)]
        self._renderers = RendererPool(renderers)
        self._renderers.start_processes()

    def build_report(self, request: BuildRequest) -> ReportStatus:
        """Build one report, and return a `BuildError` as a failed status."""
        assert request.variant
        try:
            result = self._run_stages_with_lock(request)
        except BuildError as error:
            return ReportStatus(request.variant.name, False, error.diagnostics)
        assert result.report
        self.cache_gb = result.report.project.document.cache_gb
        return ReportStatus(request.variant.name, True, result.diagnostics)

    def _run_stages_with_lock(self, request: BuildRequest) -> BuildResult:
        """Build under the shared lock, or the exclusive one if analyses pass data through files."""
        run = partial(run_stages, request, self._cache, self._pool, self.monitor, self._renderers)
        if not self._project_lock.needs_exclusive_access:
            with suppress(ExclusiveLockRequiredError):
                return run(project_lock=self._project_lock.acquire_shared())
        return run(project_lock=self._project_lock.acquire_exclusive())


class _BatchMonitor(Monitor):
    """The monitor of all the reports. It collects notices, so that each is printed only once."""

    def __init__(self, project_lock: ProjectLock) -> None:
        super().__init__()
        self.notices: dict[str, None] = {}  # an ordered set
        self._project_lock = project_lock

    @override
    def on_notice(self, notice: str) -> None:
        self.notices[notice] = None

    @override
    def on_trace(self, trace: Trace) -> None:
        self._project_lock.check_trace(trace)
