"""The tracker, which runs in each process of an analysis and logs the inputs that it uses."""

import dataclasses
import os
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from report.model.inputs import DATE, Input, InputKind
from report.system import codec, paths, secrets

from . import checksums, input_digests, log, path_literals, source_analysis, stack_inspection
from .events import (
    ChecksumComputed,
    Event,
    InputUsed,
    LogRecord,
    PackagesImported,
    Scope,
    StringsFound,
    TrackingSettings,
    UntrackedAccess,
    UsageKind,
)

SUBPROCESS_CAUSE = "another program"
CLUSTER_CAUSE = "a cluster"
PROCESS_VARIABLE = "REPORT_PROCESS"  # passes `Tracker.process_id` to child processes


class ThreadState(threading.local):
    """The tracker's per-thread state."""

    def __init__(self) -> None:
        self.is_paused = False
        self.scope: Scope | None = None  # the outermost scope; it labels the thread's records
        # The (module, name) pairs of project code that pickles have referred to in that scope.
        self.unpickled_names: set[tuple[str, str]] = set()


class Tracker:
    """Writes this process's log. Each input is logged with its digest just before it is used."""

    def __init__(self, log_directory: Path, parent_process_id: str) -> None:
        self.log_directory = log_directory
        settings_path = log_directory / log.SETTINGS_FILE
        self.settings: TrackingSettings = codec.decode(settings_path.read_bytes())
        self.root = self.settings.root
        self.thread_state = ThreadState()
        self.module_paths: set[str] = set()  # of the project modules imported so far
        # Each listener is called just before a project module is executed.
        self.module_listeners: list[Callable[[source_analysis.SourceInfo], None]] = []
        self._start_log(parent_process_id)
        if sys.platform != "win32":
            os.register_at_fork(after_in_child=lambda: self._start_log(self.process_id))
        checksums.add_checksums(self.settings.checksums)
        checksums.large_file_listeners.append(
            lambda version, checksum: self.write_event(ChecksumComputed(version, checksum))
        )

    def record_path(self, kind: InputKind, path: str, usage: UsageKind = "queried") -> None:
        """Log that the result depends on `path`, which may be relative to the working directory."""
        project_path = paths.to_project_path(self.root, os.path.abspath(path))
        self.record_input(Input(kind, project_path), usage)

    def record_input(self, key: Input, usage: UsageKind = "queried") -> None:
        """Log that the result depends on the input `key`, with its current digest."""
        if self._mark_as_logged((key, usage)):
            with self.pause():
                self.write_event(InputUsed(key, input_digests.get_digest(self.root, key), usage))

    def record_module(self, path: str, source: bytes) -> None:
        """Log what static analysis finds in `source`, just before the module at `path` runs."""
        self.module_paths.add(path)
        info = source_analysis.analyze_module(path, source)
        self.record_event(PackagesImported(tuple(sorted(info.packages)), info.writes_sql))
        self.record_event(StringsFound(info.string_literals))
        for clock_input in info.clock_lines.values():
            self.record_input(clock_input, "import")
        for library in info.untracked_readers:
            self.record_untracked_access(library)
        for listener in self.module_listeners:
            listener(info)

    def record_parameters(self, params: object) -> None:
        """Log the files and directories that an analysis's `params` refer to."""
        leaves = list(_iter_leaves(params))
        for path in (value for _, value in leaves if isinstance(value, Path)):
            self.record_path("tree", str(path), "parameter")
            with self.pause():
                is_database = path.is_file() and path_literals.is_sqlite_database(path)
            if is_database:
                self.record_path("journal", f"{path}-wal", "parameter")
        if any(isinstance(value, str) and value in ("today", "now") for _, value in leaves):
            self.record_input(DATE)  # NumPy and pandas parse these strings as the current date
        strings = [(name, str(value)) for name, value in leaves if isinstance(value, str | Path)]
        non_secrets = [text for name, text in strings if not any(secrets.find_secrets(text, name))]
        self.record_event(StringsFound(tuple(non_secrets)))

    def record_untracked_access(self, cause: str, is_persistent: bool = True) -> None:
        """Log that `cause` may read files untracked, which makes every project file an input."""
        if self._mark_as_logged((UntrackedAccess, cause)):
            with self.pause():
                snapshot = input_digests.snapshot_project(self.root)
                self.write_event(UntrackedAccess(cause, is_persistent, snapshot))

    def record_subprocess(self) -> None:
        """Log that a subprocess is about to start."""
        self.record_untracked_access(SUBPROCESS_CAUSE, is_persistent=False)

    def record_cluster(self) -> None:
        """Log that work is sent to a cluster, whose workers are not tracked."""
        self.record_untracked_access(CLUSTER_CAUSE)

    def record_event(self, event: Event) -> None:
        """Log `event`, unless it is a duplicate."""
        if self._mark_as_logged(event):
            self.write_event(event)

    def write_event(self, event: Event) -> None:
        """Log `event`, even if it is a duplicate."""
        with self.pause():
            record = LogRecord(
                event=event,
                time_ns=time.perf_counter_ns(),
                process_id=self.process_id,
                is_main_thread=threading.current_thread() is threading.main_thread(),
                scope=self.thread_state.scope,
                project_functions=stack_inspection.get_project_functions(),
            )
            self._log.write(record)

    def reset_deduplication(self) -> None:
        """Make every process log repeated events again, so that a new scope misses none."""
        with self.pause():
            self._log.increment_epoch()

    @contextmanager
    def pause(self) -> Iterator[None]:
        """Disable the hooks on this thread, so that the engine's own accesses are not logged."""
        was_paused, self.thread_state.is_paused = self.thread_state.is_paused, True
        try:
            yield
        finally:
            self.thread_state.is_paused = was_paused

    def _start_log(self, parent_process_id: str) -> None:
        self.process_id = f"{parent_process_id}{os.getpid()}-"
        self._log = log.LogWriter(self.log_directory, self.process_id)
        self.thread_state.scope = None  # a forked process may outlive the scope that started it
        self._logged_keys: set[object] = set()
        self._epoch = -1
        with self.pause():
            os.environ[PROCESS_VARIABLE] = self.process_id

    def _mark_as_logged(self, event_key: object) -> bool:
        """Return True the first time that `event_key` occurs in this epoch, scope and stack."""
        with self.pause():
            epoch = self._log.read_epoch()
        if epoch != self._epoch:
            self._logged_keys, self._epoch = set(), epoch
        key = event_key, self.thread_state.scope, stack_inspection.get_project_functions()
        if key in self._logged_keys:
            return False
        self._logged_keys.add(key)
        return True


def _iter_leaves(value: object, name: str = "") -> Iterator[tuple[str, object]]:
    """Yield the dotted name and value of each scalar in nested dataclasses and collections."""
    if dataclasses.is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, Mapping):
        for key, item in value.items():
            yield from _iter_leaves(item, f"{name}.{key}")
    elif isinstance(value, list | tuple | set | frozenset):
        for item in value:
            yield from _iter_leaves(item, name)
    else:
        yield name, value
