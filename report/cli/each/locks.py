"""Serializing the reports whose analyses pass data through files.

All reports run in the project directory. If two of them saved `chart.svg` concurrently, one would
show the other's chart.
"""

import os
import re
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from report.model.inputs import Trace
from report.system import paths

_TEMPORARY_NAME = re.compile(r"/(tmp\w{8}|joblib_memmapping)")  # unique for each caller


class ExclusiveLockRequiredError(Exception):
    """A report that ran under the shared lock must be restarted under the exclusive lock."""


class ProjectLock:
    """A read-write lock on the project's files, for a fixed number of threads."""

    def __init__(self, thread_count: int) -> None:
        self.needs_exclusive_access = False  # True once any report has required it
        self._thread_count = thread_count
        self._semaphore = threading.Semaphore(thread_count)
        self._exclusive_lock = threading.Lock()
        self._exclusive_thread_id: int | None = None

    @contextmanager
    def acquire_shared(self) -> Iterator[None]:
        with self._semaphore:
            yield

    @contextmanager
    def acquire_exclusive(self) -> Iterator[None]:
        with self._exclusive_lock, ExitStack() as permits:
            for _ in range(self._thread_count):
                permits.enter_context(self._semaphore)
            self._exclusive_thread_id = threading.get_ident()
            try:
                yield
            finally:
                self._exclusive_thread_id = None

    def check_trace(self, trace: Trace) -> None:
        """Raise `ExclusiveLockRequiredError` if another report may overwrite `trace`'s files."""
        if self._exclusive_thread_id != threading.get_ident() and _uses_written_files(trace):
            self.needs_exclusive_access = True
            raise ExclusiveLockRequiredError


def _uses_written_files(trace: Trace) -> bool:
    """Return whether an analysis wrote a file that it read back, or that the document may show."""
    input_names = {key.name for key in trace.inputs}
    files_read_back = set(trace.read_files) - input_names
    files = files_read_back | input_names.intersection(trace.written_files)
    return not all(map(_is_library_managed, files))


def _is_library_managed(file: str) -> bool:
    """Return whether a library chose the path `file`, for a temporary file or for its cache."""
    return bool(_TEMPORARY_NAME.search(f"/{file}")) or (
        os.path.isabs(file) and paths.is_hidden(file)
    )
