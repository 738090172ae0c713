"""File checksums, each computed at most once per build.

Every build reads the contents again. Timestamps are used only to detect that a file has changed
since the same build read it.
"""

import os
import stat
import time
from collections.abc import Callable, Mapping
from pathlib import Path

from report.system import paths

LARGE_FILE_BYTES = 2**20  # from this size, a checksum is worth sending to other processes
_NS_PER_SECOND = 10**9

# Both are keyed by `_get_file_version`.
_checksums: dict[str, str] = {}
_large_file_checksums: dict[str, str] = {}

# Each listener is called with the version and the checksum of a large file.
large_file_listeners: list[Callable[[str, str], None]] = []


def get_checksum(path: Path) -> str:
    """Return the SHA-256 of `path`, or its path kind if it is not a regular file."""
    try:
        status = os.stat(path)
    except OSError, ValueError:
        return paths.MISSING
    if not stat.S_ISREG(status.st_mode):
        return paths.get_path_kind(path)
    file_version = _get_file_version(path, status)
    if checksum := _checksums.get(file_version):
        return checksum
    has_stable_timestamps = _has_stable_timestamps(status)
    checksum = paths.compute_checksum(path)
    if has_stable_timestamps:
        _checksums[file_version] = checksum
        if status.st_size >= LARGE_FILE_BYTES:
            _large_file_checksums[file_version] = checksum
            for listener in large_file_listeners:
                listener(file_version, checksum)
    return checksum


def get_large_file_checksums() -> dict[str, str]:
    """Return the checksums to pass to `add_checksums` in another process of this build."""
    return dict(_large_file_checksums)


def add_checksums(checksums: Mapping[str, str]) -> None:
    """Add the `checksums` of large files that another process of this build has computed."""
    _checksums.update(checksums)
    _large_file_checksums.update(checksums)


def clear_checksums() -> None:
    """Discard all checksums, at the start of a build."""
    _checksums.clear()
    _large_file_checksums.clear()


def _get_file_version(path: Path, status: os.stat_result) -> str:
    timestamps = f"{status.st_mtime_ns} {status.st_ctime_ns}"
    return f"{status.st_ino} {status.st_size} {timestamps} {path}"


def _has_stable_timestamps(status: os.stat_result) -> bool:
    """Return whether another write would change the timestamps, given their resolution."""
    last_change_ns = max(status.st_mtime_ns, status.st_ctime_ns)
    is_coarse = status.st_mtime_ns % (_NS_PER_SECOND // 100) == 0
    resolution_ns = 2 * _NS_PER_SECOND if is_coarse else _NS_PER_SECOND // 20
    return abs(time.time_ns() - last_change_ns) > resolution_ns
