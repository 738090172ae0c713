"""The hooks for file system access, which decide which paths are inputs and how each is used."""

import glob
import linecache
import os
import re
import sys
from pathlib import Path
from types import FrameType
from typing import Any, Literal

from report.model.inputs import DATE, Input
from report.system import paths
from report.system.libraries import LIBRARY_DIRECTORIES, is_library_path

from . import input_digests, path_literals, stack_inspection
from .events import ChangeKind, PathChanged
from .library_allowlist import BROWSER_DRIVERS, DIRECTORY_READERS
from .source_analysis import get_source_info
from .tracker import Tracker

_PSEUDO_FILE_SYSTEMS = ("/proc/", "/sys/", "/dev/")
_TEMPORARY_PATH = re.compile(r"__pycache__|joblib_memmapping_folder_|pymp-|report-fonts-")

# These are matched against `Caller.function_names`.
_PATH_KIND_FUNCTION = re.compile(r"l?exists|is_?(file|dir|link|symlink)|_?(join)?realpath|resolve")
_WRITER_FUNCTION = re.compile(r"(write|sink|save|dump|mmwrite|to_(?!datetime|numeric)).*")
_READER_FUNCTION = re.compile(r"(read|scan|load|truetype|mmread|dataset).*")
_ARROW_WRITER_FUNCTIONS = {"to_parquet", "to_feather", "to_orc"}


class FileHooks:
    """Each `on_` method takes the arguments of an audit event or of a wrapped `os` function."""

    def __init__(self, tracker: Tracker) -> None:
        self._tracker = tracker
        self._root_prefix = os.path.join(tracker.root, "")
        directories = [tracker.log_directory, os.environ.get("NUMBA_CACHE_DIR"), sys.pycache_prefix]
        self._temporary_prefixes = tuple(os.path.join(path, "") for path in directories if path)

    def on_open(self, path: object, _: object, flags: int) -> None:
        if not (absolute_path := self._get_tracked_path(path)):
            return
        if flags & (os.O_TRUNC | os.O_EXCL):
            self._record_change(absolute_path, "created")
            return
        if not flags & os.O_WRONLY:
            self._record_read(absolute_path)
        if flags & (os.O_WRONLY | os.O_APPEND):
            self._record_change(absolute_path, "appended")

    def on_listdir(self, path: object) -> None:
        if absolute_path := self._get_tracked_path("." if path is None else path):
            self._tracker.record_path("listing", absolute_path)

    def on_scandir(self, path: object) -> None:
        """Record the listing, and also the contents if the calling module uses `st_size`.

        `os.DirEntry.stat` raises no audit event and cannot be wrapped.
        """
        self.on_listdir(path)
        caller_path = sys._getframe(2).f_code.co_filename
        is_project_module = caller_path in self._tracker.module_paths
        uses_sizes = is_project_module and "st_size" in get_source_info(caller_path).names
        if uses_sizes and (absolute_path := self._get_tracked_path("." if path is None else path)):
            self._tracker.record_path("tree", absolute_path)

    def on_mkdir(self, path: object, *_: object) -> None:
        absolute_path = self._get_tracked_path(path)
        if absolute_path and self._get_path_kind(absolute_path) == paths.MISSING:
            self._record_change(absolute_path, "mkdir")

    def on_rename(self, source: object, target: object, *_: object) -> None:
        if source_path := self._get_tracked_path(source):
            self._record_read(source_path)
            self._record_change(source_path, "removed")
        if target_path := self._get_tracked_path(target):
            self._record_change(target_path, "created")

    def on_remove(self, path: object, *_: object) -> None:
        if absolute_path := self._get_tracked_path(path):
            self._record_change(absolute_path, "removed")

    def on_rmtree(self, path: object, *_: object) -> None:
        # Not `_get_tracked_path`, which treats everything inside `rmtree` as internal access.
        if absolute_path := self._get_trackable_path(path):
            self._record_change(absolute_path, "removed")

    def on_glob(self, pattern: Any, _: object, directory: Any, __: object) -> None:
        self.on_path_glob(directory or ".", pattern)

    def on_path_glob(self, directory: Any, pattern: Any) -> None:
        """Record `pattern` if it has a literal component, which `glob` tests without an event."""
        pattern = os.fsdecode(pattern)
        has_literal = any(not path_literals.is_glob_pattern(part) for part in Path(pattern).parts)
        if has_literal and (absolute_path := self._get_tracked_path(directory)):
            self._record_glob(absolute_path, pattern)

    def on_sqlite_connect(self, database: Any) -> None:
        path = path_literals.to_local_path(os.fsdecode(database))
        if path not in ("", ":memory:") and (absolute_path := self._get_tracked_path(path)):
            self._record_read(absolute_path)
            self._tracker.record_path("journal", f"{absolute_path}-wal", "read")

    def on_existence_test(self, path: object) -> None:
        absolute_path = self._get_tracked_path(path)
        if absolute_path and not _is_about_to_write(stack_inspection.find_caller()):
            self._tracker.record_path("exists", absolute_path)

    def on_stat(self, path: object, *_: object) -> None:
        if not (absolute_path := self._get_tracked_path(path)):
            return
        caller = stack_inspection.find_caller()
        if _is_about_to_write(caller):
            return
        is_file = self._get_path_kind(absolute_path) == "file"
        if not is_file or absolute_path in self._tracker.module_paths:
            self._tracker.record_path("exists", absolute_path)
        elif caller.library:  # it may go on to read the file from native code
            self._tracker.record_path("file", absolute_path, "passed")
        elif any(map(_PATH_KIND_FUNCTION.fullmatch, caller.function_names)):
            self._tracker.record_path("exists", absolute_path)
        else:  # the checksum changes whenever the size does
            self._tracker.record_path("file", absolute_path)

    def on_path_argument(self, path: object, frame: FrameType) -> None:
        """Record a `path` that a library normalizes in `frame`, before it calls native code."""
        if not isinstance(path, str | bytes | os.PathLike):
            return
        if stack_inspection.is_project_file(frame.f_code.co_filename):
            return
        with self._tracker.pause():
            local_path = os.path.expanduser(path_literals.to_local_path(os.fsdecode(path)))
        package = stack_inspection.get_package_name(frame)
        accepts_directories = package in DIRECTORY_READERS
        absolute_path = self._get_tracked_path(local_path)
        if not absolute_path or "\n" in local_path or absolute_path in self._tracker.module_paths:
            return
        if "://" in local_path:
            if accepts_directories:
                self._tracker.record_input(DATE)
            return
        function_names = stack_inspection.find_caller().function_names
        access_mode = _infer_access_mode(function_names)
        if access_mode is None and accepts_directories and _is_native_writer_call(frame):
            access_mode = "write"
        path_kind = self._get_path_kind(absolute_path)
        is_directory, is_missing = path_kind == "directory", path_kind == paths.MISSING
        if accepts_directories and access_mode == "write":
            # pandas opens other formats in Python, where `on_open` sees whether it appends.
            if package != "pandas" or _ARROW_WRITER_FUNCTIONS.intersection(function_names):
                self._record_change(absolute_path, "appended" if is_directory else "created")
        elif accepts_directories and is_directory:
            self._tracker.record_path("tree", absolute_path, "read")
        elif accepts_directories and is_missing and path_literals.is_glob_pattern(local_path):
            self._record_glob_read(local_path)
        elif not is_directory:
            is_read = access_mode == "read"
            self._tracker.record_path("file", absolute_path, "read" if is_read else "passed")

    def _record_read(self, absolute_path: str) -> None:
        if absolute_path not in self._tracker.module_paths:  # a module is already a "code" input
            self._tracker.record_path("file", absolute_path, "read")

    def _record_glob_read(self, pattern: str) -> None:
        """Record `pattern`, and a read of every path that matches it."""
        rooted_pattern = self._record_glob(os.getcwd(), pattern)
        with self._tracker.pause():
            matches = input_digests.expand_glob(self._tracker.root, rooted_pattern)
        for match in matches:
            absolute_path = os.path.join(self._root_prefix, match)
            is_directory = self._get_path_kind(absolute_path) == "directory"
            self._tracker.record_path("tree" if is_directory else "file", absolute_path, "read")

    def _record_glob(self, directory: str, pattern: str) -> str:
        """Record `pattern` in `directory`. Return it absolute or relative to the project root."""
        base = glob.escape(paths.to_project_path(self._tracker.root, directory))
        rooted_pattern = (Path(base) / pattern).as_posix()
        self._tracker.record_input(Input("glob", rooted_pattern.removeprefix(self._root_prefix)))
        return rooted_pattern

    def _record_change(self, absolute_path: str, change: ChangeKind) -> None:
        project_path = paths.to_project_path(self._tracker.root, absolute_path)
        self._tracker.record_event(PathChanged(project_path, change))

    def _get_path_kind(self, absolute_path: str) -> str:
        with self._tracker.pause():
            return paths.get_path_kind(absolute_path)

    def _get_tracked_path(self, path: object) -> str | None:
        """Return `path` as an absolute path, or None if no result can depend on this access."""
        if not (absolute_path := self._get_trackable_path(path)):
            return None
        caller = stack_inspection.find_caller()
        is_in_project = absolute_path.startswith(self._root_prefix)
        is_browser_file = caller.library in BROWSER_DRIVERS and not is_in_project
        return None if caller.is_internal_access or is_browser_file else absolute_path

    def _get_trackable_path(self, path: object) -> str | None:
        """Return `path` as an absolute path, or None for a library, device or temporary file."""
        if not isinstance(path, str | bytes | os.PathLike):
            return None  # a file descriptor, which was recorded when it was opened
        if type(path) is str and path.startswith(LIBRARY_DIRECTORIES) and ".." not in path:
            return None  # fast path for the most common case
        path = os.path.abspath(os.fsdecode(path))
        if is_library_path(path) or "\0" in path or _TEMPORARY_PATH.search(path):
            return None
        is_device = path.startswith(_PSEUDO_FILE_SYSTEMS) and not path.startswith(self._root_prefix)
        return None if is_device or f"{path}{os.sep}".startswith(self._temporary_prefixes) else path


def _is_about_to_write(caller: stack_inspection.Caller) -> bool:
    """Return whether `caller` is a data frame library that is checking its output path."""
    is_data_frame_library = caller.library in DIRECTORY_READERS
    return is_data_frame_library and _infer_access_mode(caller.function_names) == "write"


def _is_native_writer_call(frame: FrameType) -> bool:
    """Return whether the project line that led to `frame` calls one of pyarrow's native writers.

    Native functions have no frame, so their names appear only in the source line.
    """
    caller_frame = frame.f_back
    if caller_frame is None:
        return False
    caller_path = caller_frame.f_code.co_filename
    if not stack_inspection.is_project_file(caller_path):
        return False
    line = linecache.getline(caller_path, caller_frame.f_lineno)
    return re.findall(r"(\w+)\(", line) in (["write_csv"], ["CSVWriter"], ["new_file"])


def _infer_access_mode(function_names: list[str]) -> Literal["read", "write"] | None:
    """Return the mode that the outermost reader or writer in `function_names` implies."""
    for name in reversed(function_names):
        if _WRITER_FUNCTION.fullmatch(name):
            return "write"
        if _READER_FUNCTION.fullmatch(name):
            return "read"
    return None
