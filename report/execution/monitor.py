"""The interface through which a caller observes and cancels a running build."""

import threading

from report.model.inputs import Trace


class CancelledError(Exception):
    """A build was cancelled through its monitor. Its workers are stopped, and it wrote nothing."""


class Monitor:
    """Receives the events of a build, on that build's thread. The base class ignores them."""

    def __init__(self) -> None:
        self._cancelled = threading.Event()

    def cancel(self) -> None:
        """Make the build raise `CancelledError` at its next check. Safe to call from any thread."""
        self._cancelled.set()

    def raise_if_cancelled(self) -> None:
        if self._cancelled.is_set():
            raise CancelledError

    def on_notice(self, notice: str) -> None:
        """Handle a message for the user that is not an error."""

    def on_lock_wait(self, message: str) -> None:
        """Handle the start of a wait for another process's lock on the build directory."""

    def on_cache_hits(self, names: list[str]) -> None:
        """Handle cache hits for the analyses in `names`."""

    def on_analysis_start(self, name: str, reason: str) -> None:
        """Handle the start of the analysis `name`. `reason` explains the cache miss."""

    def on_progress(self, name: str, done: int, total: int | None) -> None:
        """Handle an update from `progress`: the analysis has processed `done` of `total` items."""

    def on_trace(self, trace: Trace) -> None:
        """Handle the files that an analysis read and wrote. Raise to keep it out of the cache."""

    def on_analysis_end(self, name: str, notes: list[str]) -> None:
        """Handle the end of an analysis, successful or not. `notes` summarize its steps."""
