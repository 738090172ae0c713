"""The parent process's side of tracking: creating an analysis's log, and reading it."""

from pathlib import Path

from report.model.inputs import Trace
from report.system import codec
from report.system.files import write_atomically

from . import checksums, log
from .events import ChecksumComputed, Event, TrackingSettings
from .trace import build_trace


class TrackingSession:
    """One tracked run of an analysis. Each of its processes passes `log_directory` to `Tracker`."""

    def __init__(self, root: Path, code_directory: str, log_directory: Path) -> None:
        self._settings = TrackingSettings(
            root, code_directory, checksums.get_large_file_checksums()
        )
        settings_path = log_directory / log.SETTINGS_FILE
        write_atomically({settings_path: codec.encode(self._settings)})
        self._start_time_ns = settings_path.stat().st_mtime_ns
        self._reader = log.LogReader(log_directory)
        self._events: list[Event] = []

    def read_trace(self) -> Trace:
        """Return what the analysis has depended on so far."""
        settings = self._settings
        return build_trace(
            settings.root, settings.code_directory, self.read_events(), self._start_time_ns
        )

    def read_events(self) -> list[Event]:
        """Return every event that has been logged so far."""
        new_events = [line.event for line in self._reader.read_new_records()]
        checksums.add_checksums(
            {
                event.file_version: event.checksum
                for event in new_events
                if isinstance(event, ChecksumComputed)
            }
        )
        self._events += new_events
        return self._events
