"""Scheduling of one build's analyses: each is loaded from the cache or run in the pool."""

import math
import queue
import time
from collections.abc import Iterable
from contextlib import suppress
from typing import Self

from report.cache.steps.context import write_step_settings
from report.cache.steps.outcomes import summarize_step_calls
from report.cache.store import Cache
from report.diagnostics import BuildError, Diagnostic
from report.model.inputs import Trace
from report.model.project import Project
from report.model.results import AnalysisResult
from report.model.type_info import TypeInfo
from report.tracking.session import TrackingSession

from .analysis_cache import AnalysisCache
from .file_conflicts import find_file_conflicts, may_depend_on_other_analysis
from .messages import (
    AnalysisFailed,
    AnalysisFinished,
    AnalysisLoaded,
    AnalysisProgressed,
    Event,
    Job,
    WorkerAdmitted,
    WorkerExited,
)
from .monitor import Monitor
from .pending_workers import PendingWorkers
from .pool import Pool
from .task import Task

CANCEL_POLL_SECONDS = 0.02


class Scheduler:
    """Produces the results of one build. Workers load immediately and run on request.

    Call `load_jobs`, then `wait_for_types`, then `run_analyses`. Exiting the context kills the
    remaining workers, unless `pending_workers` is passed, which keeps them for the next build.
    """

    def __init__(
        self,
        project: Project,
        cache: Cache,
        pool: Pool,
        monitor: Monitor,
        pending_workers: PendingWorkers | None = None,
    ) -> None:
        self.diagnostics: list[Diagnostic] = []
        self._project, self._cache, self._pool, self._monitor = project, cache, pool, monitor
        self._tasks: list[Task] = []
        self._workers: dict[int, Task] = {}  # the unfinished workers, by ID
        self._types: dict[str, TypeInfo] = {}
        self._pending_workers = pending_workers
        self._events = pending_workers.events if pending_workers else queue.SimpleQueue[Event]()
        # True if a failed analysis did not find a file that another may still write. The other
        # analyses then continue, so that the failure can be reported as a file conflict.
        self._is_awaiting_file = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._pending_workers:
            self._pending_workers.add_workers(self._workers)
        else:
            self._pool.stop_workers(self._workers)
        for task in self._workers.values():
            if task.start_time is not None:
                self._monitor.on_analysis_end(task.name, [])

    def load_jobs(self, jobs: Iterable[Job], needs_results: bool = True) -> None:
        """Look up `jobs` in the cache, and start a worker for each cache miss.

        If `needs_results` is false, only the types of the analyses are looked up.
        """
        self._tasks = [Task(job, AnalysisCache(self._cache, job)) for job in jobs]
        stale_tasks = []
        for task in self._tasks:
            task.description = task.cache.load_description()
            if task.description:
                self._types[task.name] = task.description.type_info
            if not task.description or (needs_results and not task.load_cached_result()):
                stale_tasks.append(task)
        cached_jobs = [task.job for task in self._tasks if task.result]
        self._pool.preload_libraries([task.job for task in stale_tasks], cached_jobs)
        self._start_workers([task for task in stale_tasks if not self._adopt_pending_worker(task)])
        if self._pending_workers:
            self._pending_workers.tasks = self._tasks

    @property
    def has_work(self) -> bool:
        """True if any worker has not finished its job."""
        return bool(self._workers)

    def wait_for_types(self) -> dict[str, TypeInfo]:
        """Wait until the analyses load, and return their types. Errors go to `diagnostics`."""
        while any(task.description is None for task in self._workers.values()):
            self._handle_event(self._wait_for_event())
        return self._types

    def run_analyses(self) -> dict[str, AnalysisResult]:
        """Return the current result of every analysis, by name, or raise BuildError.

        An analysis is retried once if one of its inputs changes during the build.
        """
        self.wait_for_types()
        if self._pending_workers:
            # The workers that are still pending match no job of this build.
            self._pending_workers.stop_workers(self._pending_workers.by_id)
        for worker, task in list(self._workers.items()):
            if task.start_time is None:  # different raw parameters may have the same values
                self._stop_if_cached(worker)
        if cached_names := [task.name for task in self._tasks if task.result]:
            self._monitor.on_cache_hits(cached_names)
        if self._workers:
            self._run_workers()
        if invalidated := [task for task in self._tasks if task.changed_input]:
            self._raise_on_errors([task for task in self._tasks if not task.changed_input])
            self._start_workers(invalidated)
            self._run_workers()
        for task in self._tasks:
            if task.changed_input:
                hint = "Wait until the file is complete, or write it to a different path."
                message = f"{task.changed_input} changed twice while {task.name} ran. {hint}"
                self.diagnostics.append(task.make_diagnostic(message))
        self._raise_on_errors(self._tasks)
        return {task.name: task.result for task in self._tasks if task.result}

    def _adopt_pending_worker(self, task: Task) -> bool:
        """Adopt an earlier build's worker for the job of `task`. Return True if there is one."""
        pending = self._pending_workers.pop_worker(task.job) if self._pending_workers else None
        if pending is None:
            return False
        self._tasks[self._tasks.index(task)] = self._workers[pending.worker] = pending.task
        if pending.task.description:
            self._types[task.name] = pending.task.description.type_info
        if pending.task.start_time is not None:
            self._monitor.on_analysis_start(task.name, "still running")
        for event in pending.events:
            self._handle_event(event)
        return True

    def _start_workers(self, tasks: list[Task]) -> None:
        # Start the slowest first, so that the other cores are not idle at the end of the build.
        for task in sorted(tasks, key=lambda task: -(task.cache.last_duration or math.inf)):
            task.description = task.result = None
            worker, log_directory = self._pool.reserve_worker()
            task.tracking = TrackingSession(
                self._project.root, self._project.document.code, log_directory
            )
            write_step_settings(log_directory, self._cache, self._project.document.cache_gb)
            self._workers[worker] = task
            self._pool.start_worker(worker, task.job, self._events.put)

    def _run_workers(self) -> None:
        """Run the workers as cores become free. Raise BuildError at the first failure."""
        self.wait_for_types()
        if not self.diagnostics:
            work_keys = {
                worker: task.cache.compute_work_key(task.description)
                for worker, task in self._workers.items()
                if task.description and task.start_time is None
            }
            self._pool.request_cores(work_keys)
            while self._workers and (not self.diagnostics or self._is_awaiting_file):
                self._handle_event(self._wait_for_event())
        if self.diagnostics:
            self._raise_on_errors(self._tasks)
        for task in self._tasks:  # the user or another analysis may have changed an input
            task.check_inputs()

    def _wait_for_event(self) -> Event:
        while True:
            self._monitor.raise_if_cancelled()
            with suppress(queue.Empty):
                return self._events.get(timeout=CANCEL_POLL_SECONDS)

    def _handle_event(self, event: Event) -> None:
        if (task := self._workers.get(event.worker)) is None:
            if self._pending_workers:
                self._pending_workers.buffer_event(event)
            return
        match event:
            case AnalysisLoaded(_, description):
                task.store_description(description)
                self._types[task.name] = description.type_info
            case WorkerAdmitted(worker):
                if not self._stop_if_cached(worker):  # a concurrent build may have cached it
                    self._pool.run_analysis(worker, task.job.code_directory)
                    task.start_time = time.monotonic()
                    self._monitor.on_analysis_start(task.name, task.explain_run())
            case AnalysisProgressed(_, done, total):
                self._monitor.on_progress(task.name, done, total)
            case AnalysisFinished(worker):
                task.store_result(event, self._report_trace(task))
                self._finish_worker(worker)
            case AnalysisFailed(worker, diagnostics, parameter_errors, type_info):
                self.diagnostics += (
                    self._project.configuration.make_diagnostics(task.name, parameter_errors)
                    + diagnostics
                )
                if type_info:
                    self._types[task.name] = type_info
                if task.start_time is not None:
                    self._is_awaiting_file = may_depend_on_other_analysis(
                        self._project, task.name, task.get_trace()
                    )
                self._finish_worker(worker)
            case WorkerExited(worker, status):
                self.diagnostics.append(task.diagnose_exit(status))
                self._finish_worker(worker)

    def _stop_if_cached(self, worker: int) -> bool:
        """Look up the result of `worker`. On a cache hit, stop the worker and return True."""
        is_cached = self._workers[worker].load_cached_result()
        if is_cached:
            self._pool.stop_workers([worker])
            del self._workers[worker]
        return is_cached

    def _finish_worker(self, worker: int) -> None:
        """Remove `worker`, release its core and report its step calls to the monitor."""
        task = self._workers.pop(worker)
        self._pool.release_core(worker)
        if task.tracking and task.start_time is not None:
            self._monitor.on_analysis_end(
                task.name, summarize_step_calls(task.name, task.tracking.read_events())
            )
        task.start_time = None

    def _report_trace(self, task: Task) -> Trace:
        """Return the trace of `task`, after passing it to the monitor."""
        trace = task.get_trace()
        self._monitor.on_trace(trace)
        return trace

    def _raise_on_errors(self, tasks: list[Task]) -> None:
        """Raise BuildError if the files of `tasks` conflict, or if there are diagnostics.

        A file conflict is reported instead of the diagnostics, because it is their likely cause.
        """
        traces = {
            task.name: self._report_trace(task) for task in tasks if task.result or task.tracking
        }
        if diagnostics := find_file_conflicts(self._project, traces) or self.diagnostics:
            raise BuildError(*diagnostics)
