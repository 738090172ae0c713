"""Notifying the scheduler that an analysis is blocked on a step's lock, so its core is free.

The blocked thread may be in a joblib worker process, so it signals with a marker file in the log
directory.
"""

import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from report.tracking.tracker import Tracker

POLL_INTERVAL_SECONDS = 0.05
_MARKER_SUFFIX = ".waiting"


@contextmanager
def mark_waiting(tracker: Tracker) -> Iterator[None]:
    """Mark the current thread as waiting for the duration of the `with` block."""
    marker = tracker.log_directory / f"{tracker.process_id}{threading.get_ident()}{_MARKER_SUFFIX}"
    with suppress(OSError):
        marker.touch()
    try:
        yield
    finally:
        marker.unlink(missing_ok=True)


def watch_waiting_threads(tracker: Tracker, on_waiting: Callable[[bool], None]) -> None:
    """Start a thread that calls `on_waiting(is_waiting)` whenever that state changes.

    `is_waiting` is True while at least one of the analysis's threads is waiting.
    """

    def poll_markers() -> None:
        was_waiting = False
        with tracker.pause(), suppress(OSError):  # the directory is deleted when the build ends
            while True:
                time.sleep(POLL_INTERVAL_SECONDS)
                is_waiting = any(
                    name.endswith(_MARKER_SUFFIX) for name in os.listdir(tracker.log_directory)
                )
                if is_waiting != was_waiting:
                    on_waiting(is_waiting)
                was_waiting = is_waiting

    threading.Thread(target=poll_markers, daemon=True).start()
