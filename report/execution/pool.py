"""The main process's interface to the worker pool. Concurrent builds can share one pool."""

import itertools
import shutil
import tempfile
import threading
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Self

from report.system import paths
from report.system.processes import ChildProcess, kill_process_group

from .core_allocation import CoreAllocator
from .messages import (
    AnalysisFinished,
    Event,
    ImportModules,
    Job,
    PreloadLibraries,
    Request,
    RunAnalysis,
    SetCoreCount,
    StartWorker,
    StopWorker,
    WorkerAdmitted,
    WorkerBlockedChanged,
    WorkerExited,
    WorkerStarted,
)
lazy from .cluster import upload_code

EXIT_TIMEOUT_SECONDS = 3  # lets joblib in a finished worker delete its temporary files

_THREADED_LIBRARIES = ("OMP", "OPENBLAS", "MKL", "NUMEXPR", "NUMBA")
_ENVIRONMENT = {
    # The rounding error of a multithreaded sum depends on the thread count.
    **{f"{library}_NUM_THREADS": "1" for library in _THREADED_LIBRARIES},
    "VECLIB_MAXIMUM_THREADS": "1",
    "MATPLOTLIBRC": str(paths.ENGINE_DIRECTORY / "theme" / "figures.mplstyle"),
    "MPLBACKEND": "agg",
    "PYTHONUNBUFFERED": "1",
    "PYDANTIC_DISABLE_PLUGINS": "__all__",  # plugin discovery is slow
    "PYTHONUTF8": "1",
}


class Pool:
    """Runs each job in a new worker, forked from a pool process that has libraries preloaded.

    The pool process starts on first use and runs until the pool is closed. Pass `keep_warm=True`
    for a pool that serves many builds: it then preloads every library that is safe to preload.
    """

    def __init__(
        self,
        root: Path,
        core_count: int,
        cluster_address: str | None = None,
        keep_warm: bool = False,
    ) -> None:
        self._root, self._cluster_address, self._keep_warm = root, cluster_address, keep_warm
        self._allocator = CoreAllocator(core_count)
        self._lock = threading.Condition()  # guards the attributes below
        self._worker_ids = itertools.count()
        self._listeners: dict[int, Callable[[Event], None]] = {}  # one per live worker
        self._pids: dict[int, int] = {}
        self._process: ChildProcess | None = None
        self._preload_key: object = None
        self._is_code_uploaded = False
        self._temporary_directory = Path(tempfile.mkdtemp(prefix="report-"))
        self._log_root = self._temporary_directory / "logs"
        self._cleanup = ExitStack()
        self._cleanup.callback(shutil.rmtree, self._temporary_directory, ignore_errors=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, exception_type: object, *_: object) -> None:
        with self._cleanup, self._lock:
            try:
                if exception_type is not KeyboardInterrupt:
                    self._lock.wait_for(lambda: not self._listeners, EXIT_TIMEOUT_SECONDS)
            finally:
                self._kill_process()

    def start_early(self) -> None:
        """Start the pool process before its first use, to overlap its startup with other work."""
        with self._lock:
            self._start_process()

    def discard_stale_state(
        self, toolchain: Mapping[str, str], retained_workers: Collection[int] = ()
    ) -> None:
        """Discard the state from earlier builds that may be stale. No build may be running.

        The logs of `retained_workers` are kept, even if those workers have exited.
        """
        with self._lock:
            preload_key = dict(toolchain), paths.compute_checksum(self._root / "matplotlibrc")
            if self._preload_key not in (None, preload_key):
                self._kill_process()
            self._preload_key = preload_key
            # numba's cache does not detect edits to the callees of a cached function.
            shutil.rmtree(self._temporary_directory / "numba", ignore_errors=True)
            for log_directory in self._log_root.glob("*"):
                if int(log_directory.name) not in (*self._listeners, *retained_workers):
                    shutil.rmtree(log_directory, ignore_errors=True)

    def preload_libraries(self, stale_jobs: Sequence[Job], cached_jobs: Sequence[Job] = ()) -> None:
        """Preload the libraries that at least two of `stale_jobs` import.

        With `keep_warm`, preload every library that `stale_jobs` or `cached_jobs` import.
        """
        jobs, min_importers = (
            ([*stale_jobs, *cached_jobs], 1) if self._keep_warm else (stale_jobs, 2)
        )
        if len(jobs) >= min_importers:
            modules = [job.analysis.module for job in jobs]
            with self._lock:
                self._start_process().send(
                    PreloadLibraries(self._root / jobs[0].code_directory, modules, min_importers)
                )

    def reserve_worker(self) -> tuple[int, Path]:
        """Return a new worker ID and the log directory for that worker."""
        with self._lock:
            worker = next(self._worker_ids)
            return worker, self._log_root / str(worker)

    def start_worker(self, worker: int, job: Job, listener: Callable[[Event], None]) -> None:
        """Start the reserved `worker` on `job`. `listener` receives events on another thread."""
        with self._lock:
            self._listeners[worker] = listener
            self._start_process().send(
                StartWorker(worker, job, self._log_root / str(worker), self._cluster_address)
            )

    def request_cores(self, work_keys: Mapping[int, Hashable]) -> None:
        """Queue the workers in `work_keys`. Each gets a `WorkerAdmitted` event when it may run."""
        with self._lock:
            for worker, work_key in work_keys.items():
                self._allocator.enqueue_worker(worker, work_key)
            self._allocate_cores()

    def run_analysis(self, worker: int, code_directory: str) -> None:
        """Run the analysis of the admitted `worker`. `code_directory` is used for a cluster."""
        with self._lock:
            if self._cluster_address and not self._is_code_uploaded:
                self._cleanup.enter_context(
                    upload_code(self._cluster_address, self._root, code_directory)
                )
                self._is_code_uploaded = True
            self._send_request(RunAnalysis(worker))

    def release_core(self, worker: int) -> None:
        """Make the core of `worker` available to the other workers."""
        with self._lock:
            self._allocator.release_worker(worker)
            self._allocate_cores()

    def stop_workers(self, workers: Iterable[int]) -> None:
        """Kill `workers`, in any state, and release their cores."""
        with self._lock:
            for worker in workers:
                self._send_request(StopWorker(worker))
                self._allocator.release_worker(worker)
            self._allocate_cores()

    def _allocate_cores(self) -> None:
        admitted = self._allocator.admit_workers()
        for worker, core_count in self._allocator.compute_core_counts().items():
            self._send_request(SetCoreCount(worker, core_count))
        for worker in admitted:
            if worker in self._listeners:
                self._listeners[worker](WorkerAdmitted(worker))

    def _send_request(self, request: Request) -> None:
        if self._process:
            self._process.send(request)

    def _start_process(self) -> ChildProcess:
        if self._process is None:
            environment = {
                **_ENVIRONMENT,
                "NUMBA_CACHE_DIR": str(self._temporary_directory / "numba"),
            }
            self._process = ChildProcess("report.execution.pool_process", self._root, environment)
            reader = threading.Thread(target=self._read_events, args=[self._process], daemon=True)
            reader.start()
            self._cleanup.callback(reader.join)
        return self._process

    def _kill_process(self) -> None:
        """Kill the pool process and every worker."""
        if self._process:
            self._process.kill()
        self._process = None
        for pid in self._pids.values():
            kill_process_group(pid)
        for worker in list(self._listeners):
            self._dispatch_event(WorkerExited(worker, None))

    def _read_events(self, process: ChildProcess) -> None:
        try:
            while (event := process.receive()) is not None:
                with self._lock:
                    self._dispatch_event(event)
        finally:
            with self._lock:
                if self._process is process:
                    self._kill_process()
                process.close()

    def _dispatch_event(self, event: Event) -> None:
        if event.worker not in self._listeners:
            return
        match event:
            case WorkerStarted():
                self._pids[event.worker] = event.pid
            case WorkerBlockedChanged():
                self._allocator.set_blocked(event.worker, event.is_blocked)
                self._allocate_cores()
            case WorkerExited():
                self._pids.pop(event.worker, None)
                self._listeners.pop(event.worker)(event)
                self._lock.notify_all()
            case AnalysisFinished() if self._keep_warm and event.imported_modules:
                self._send_request(ImportModules(event.imported_modules))
                self._listeners[event.worker](event)
            case _:
                self._listeners[event.worker](event)
