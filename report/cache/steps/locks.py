"""Locking of step calls, so that only one of several concurrent callers computes a value."""

import threading
import time
from contextlib import suppress

from filelock import FileLock, Timeout

from report.cache import waiting
from report.cache.store import LOCKS_DIRECTORY

from .context import StepContext

RETRY_INTERVAL_SECONDS = 0.01

_held_locks: set[tuple[int, str]] = set()  # (thread ID, key) for each lock held


class StepLock:
    """An exclusive lock on one key, across all of a build's threads and processes.

    If the holder's process is killed, the operating system releases the lock to the next caller.
    """

    def __init__(self, context: StepContext, key: str) -> None:
        directory = context.settings.cache_directory / LOCKS_DIRECTORY / context.settings.build_id
        self._tracker = context.tracker
        self._holder = threading.get_ident(), key
        self._lock = FileLock(directory / key, thread_local=False)
        self._disabled_marker = directory / f"{key}.disabled"

    def __enter__(self) -> StepLock:
        # If locking fails, as on a full disk, work may be duplicated but the result is correct.
        with self._tracker.pause(), suppress(OSError):
            if self._holder not in _held_locks and not self._try_acquire():
                with waiting.mark_waiting(self._tracker):
                    while not self._try_acquire():
                        time.sleep(RETRY_INTERVAL_SECONDS)
        return self

    def __exit__(self, *_: object) -> None:
        if self._lock.is_locked:
            _held_locks.discard(self._holder)
            with self._tracker.pause():
                self._lock.release()

    def disable_locking(self) -> None:
        """Let other callers compute this key concurrently, as they cannot reuse this result."""
        with self._tracker.pause(), suppress(OSError):
            self._disabled_marker.touch()

    def _try_acquire(self) -> bool:
        """Try to lock without blocking. Return True on success, or if the lock is disabled."""
        try:
            self._lock.acquire(blocking=False)
        except Timeout:
            return self._disabled_marker.exists()
        _held_locks.add(self._holder)
        return True
