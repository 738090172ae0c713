"""Receiving file system events for the directories that contain a report's inputs."""

import os
import threading
from contextlib import suppress
from pathlib import Path
from typing import Self

import watchfiles

from report.model.inputs import InputDigests
from report.system import paths

DEBOUNCE_MILLISECONDS = 10  # an editor's save consists of several events
REFRESH_INTERVAL_MILLISECONDS = 100  # between checks for new directories to watch


class DirectoryWatcher:
    """Watches the project's directories, and those of external inputs, on a background thread.

    It reports only that an event occurred: the inputs' digests decide whether to rebuild.
    """

    def __init__(self, root: Path, output_directory: Path) -> None:
        self._root, self._output_directory = root, output_directory
        self._input_directories: set[Path] = set()
        self._has_events, self._is_closing = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._run_watch_loop, daemon=True)
        self._thread_error: Exception | None = None

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._is_closing.set()
        self._thread.join()

    def watch_inputs(self, inputs: InputDigests) -> None:
        """Also watch the real directories of `inputs`, which may be linked or external."""
        directories = set()
        for kind, name in inputs:
            if kind not in ("file", "code", "exists", "journal", "listing", "tree"):
                continue
            path = Path(os.path.realpath(self._root / name))
            directories.add(path.parent)
            if kind == "listing":
                directories.add(path)
            elif kind == "tree":
                directories.update(self._list_directories(path))
        self._input_directories = {
            path for path in directories if not path.is_relative_to(self._output_directory)
        }

    def consume_events(self) -> bool:
        """Return whether any event has occurred since the last call."""
        if self._thread_error:
            raise self._thread_error
        has_events = self._has_events.is_set()
        if has_events:
            self._has_events.clear()
        return has_events

    def wait_for_event(self) -> None:
        """Block until an event occurs."""
        while not self.consume_events():
            self._has_events.wait(1)  # on Windows, Ctrl-C does not interrupt a wait

    def _list_directories(self, top: Path) -> list[Path]:
        return [directory for directory, _ in paths.walk_directories(top, [self._output_directory])]

    def _run_watch_loop(self) -> None:
        try:
            while not self._is_closing.is_set():
                with suppress(FileNotFoundError):  # a directory was deleted after it was listed
                    self._watch_current_directories()
        except Exception as error:
            self._thread_error = error

    def _watch_current_directories(self) -> None:
        """Watch for events, and return when the set of directories to watch may have changed."""
        input_directories = self._input_directories
        directories = {
            *self._list_directories(self._root),
            *filter(os.path.isdir, input_directories),
        }
        # Not recursive, because that would include .venv and build.
        batches = watchfiles.watch(
            *directories,
            watch_filter=None,
            recursive=False,
            step=DEBOUNCE_MILLISECONDS,
            rust_timeout=REFRESH_INTERVAL_MILLISECONDS,
            yield_on_timeout=True,
            stop_event=self._is_closing,
            ignore_permission_denied=True,
        )
        for index, changes in enumerate(batches):
            if changes or index == 0:  # an event may have been missed before this watch started
                self._has_events.set()
            changed_paths = {Path(path) for _, path in changes} - {self._output_directory}
            if changed_paths & directories or any(map(os.path.isdir, changed_paths)):
                return
            if input_directories != self._input_directories or self._root not in directories:
                return
