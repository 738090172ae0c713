"""The log of one run of an analysis: a directory with one file per process.

Processes do not share a log file, because appending is not atomic on every platform.
"""

import os
import sys
import threading
from pathlib import Path

from report.system import codec

from .events import LogRecord

SETTINGS_FILE = "settings.json"
_LOG_SUFFIX = ".log"
_EPOCH_FILE = "epoch"  # its size in bytes is a counter that all the processes share


class LogWriter:
    """Writes one process's log file, reopening it each time: user code may close descriptors."""

    def __init__(self, directory: Path, process_id: str) -> None:
        self._log_path = os.path.join(directory, f"{process_id}{_LOG_SUFFIX}")
        self._epoch_path = os.path.join(directory, _EPOCH_FILE)
        self._lock = threading.RLock()  # a finalizer may log in the middle of a write

    def write(self, record: LogRecord) -> None:
        self._append(self._log_path, codec.encode(record) + b"\n")

    def increment_epoch(self) -> None:
        """Increment the value that `read_epoch` returns in every process of the analysis."""
        self._append(self._epoch_path, b".")

    def read_epoch(self) -> int:
        try:
            return os.stat(self._epoch_path).st_size
        except FileNotFoundError:
            return 0

    def _append(self, path: str, content: bytes) -> None:
        try:
            with self._lock, open(path, "ab") as file:
                file.write(content)
        except OSError as error:
            # Exit rather than raise: the analysis could catch the exception and finish with an
            # incomplete list of inputs.
            if not isinstance(error, FileNotFoundError):  # which means that the build has ended
                print(f"report: cannot write a temporary file: {error.strerror}.", file=sys.stderr)
            os._exit(1)


class LogReader:
    """Incrementally reads the log files of all the processes, which may still be writing."""

    def __init__(self, directory: Path) -> None:
        self._directory = directory
        self._offsets: dict[str, int] = {}

    def read_new_records(self) -> list[LogRecord]:
        """Return the records written since the previous call, in chronological order."""
        records: list[LogRecord] = []
        for file_name in os.listdir(self._directory):
            if file_name.endswith(_LOG_SUFFIX):
                with open(os.path.join(self._directory, file_name), "rb") as file:
                    offset = file.seek(self._offsets.get(file_name, 0))
                    content = file.read()
                complete_lines = content[: content.rfind(b"\n") + 1]
                self._offsets[file_name] = offset + len(complete_lines)
                records += map(codec.decode, complete_lines.splitlines())
        return sorted(records, key=lambda record: record.time_ns)
