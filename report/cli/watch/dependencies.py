"""The inputs of the latest build, whether it succeeded, failed or is still running."""

from contextlib import suppress
from pathlib import Path
from typing import override

from report.execution.pending_workers import PendingWorkers
from report.execution.task import Task
from report.model.inputs import Input, InputDigests, Trace
from report.tracking import input_digests
from report.tracking.project_files import TrackedFiles


class SnapshotFiles(TrackedFiles):
    """Keeps each file's content as first read, so that a PDF rendered later matches the HTML."""

    def __init__(self, root: Path) -> None:
        super().__init__(root)
        self._contents: dict[str, bytes] = {}

    @override
    def read_bytes(self, path: str) -> bytes:
        if path not in self._contents:
            self.exists(path)  # records the file as an input even if it is missing
            self._contents[path] = super().read_bytes(path)
        return self._contents[path]


class Dependencies:
    """Tracks a build's inputs, and separates the user's changes from the analyses' own writes.

    A tracked write by an analysis never triggers a rebuild. Writes by a subprocess or a compiled
    library are untracked, so a data change restarts an analysis that uses one only once.
    """

    def __init__(self, root: Path, pending_workers: PendingWorkers) -> None:
        self._root, self._pending_workers = root, pending_workers
        self._files = SnapshotFiles(root)
        self._finished_inputs: InputDigests = {}  # of the analyses that are no longer running
        self._timestamps: dict[str, tuple[int, int]] = {}
        self._restarted_names: set[str] = set()  # for a change that an analysis may have made

    def start_build(self) -> SnapshotFiles:
        """Stop the workers whose inputs have changed, and return the files for the next build."""
        for worker, entry in list(self._pending_workers.by_id.items()):
            if changes := self._find_user_changes(entry.task):
                self._record_restart(entry.task, changes)
                self._pending_workers.stop_workers([worker])
        self._files, self._finished_inputs = SnapshotFiles(self._root), {}
        return self._files

    def end_build(self, inputs: InputDigests | None) -> None:
        """Record the `inputs` of a successful build. Pass None for a failed or cancelled one."""
        if inputs is None:
            running_tasks = self._list_unfinished_tasks()
            for task in self._pending_workers.tasks:
                if task not in running_tasks:
                    self._record_finished_task(task)
        else:
            self._finished_inputs = inputs
            self._restarted_names.clear()
        self._pending_workers.tasks = []
        self._timestamps = self._read_timestamps()

    def collect_inputs(self) -> InputDigests:
        """Return every input that the build has read so far."""
        inputs = self._files.inputs | self._finished_inputs
        for trace in self._list_traces():
            inputs.update(trace.inputs)
        return inputs

    def has_changes(self) -> bool:
        """Return whether the user has changed any input."""
        document_inputs = self._files.inputs.copy()  # the PDF thread may add to the original
        return (
            any(input_digests.iter_changed_inputs(self._root, document_inputs))
            or any(input_digests.iter_changed_inputs(self._root, self._finished_inputs))
            or any(map(self._find_user_changes, self._list_tasks()))
        )

    def has_touched_files(self) -> bool:
        """Return whether any input file has been saved since the build ended, even unchanged."""
        return self._read_timestamps() != self._timestamps

    def _record_finished_task(self, task: Task) -> None:
        """Record the inputs of `task`. If only it changed them, use their current digests."""
        trace = task.get_trace()
        inputs = trace.inputs if trace else {}
        current_digests = {key: input_digests.get_digest(self._root, key) for key in inputs}
        if changes := self._find_user_changes(task):
            self._record_restart(task, changes)
            self._finished_inputs.update(inputs)
        else:
            self._restarted_names.discard(task.name)
            self._finished_inputs = current_digests | self._finished_inputs

    def _record_restart(self, task: Task, changes: list[Input]) -> None:
        if any(key.kind == "code" for key in changes):  # only the user changes code
            self._restarted_names.discard(task.name)
        else:
            self._restarted_names.add(task.name)

    def _find_user_changes(self, task: Task) -> list[Input]:
        """Return the changed inputs of `task`, except those that an analysis may have written."""
        trace = task.get_trace()
        changes = list(input_digests.iter_changed_inputs(self._root, trace.inputs)) if trace else []
        if not changes:
            return []
        traces = self._list_traces()
        written_files = {name for trace in traces for name in trace.written_files}
        if task.name in self._restarted_names and any(map(_may_write_files, traces)):
            changes = [key for key in changes if key.kind == "code"]
        return [key for key in changes if key.name not in written_files]

    def _list_unfinished_tasks(self) -> list[Task]:
        return [entry.task for entry in self._pending_workers.by_id.values()]

    def _list_tasks(self) -> list[Task]:
        return [*self._pending_workers.tasks, *self._list_unfinished_tasks()]

    def _list_traces(self) -> list[Trace]:
        return [trace for task in self._list_tasks() if (trace := task.get_trace())]

    def _read_timestamps(self) -> dict[str, tuple[int, int]]:
        """Return the `st_mtime_ns` and `st_ctime_ns` of each input file."""
        timestamps = {}
        for key in filter(_is_file_input, self._finished_inputs | self._files.inputs):
            with suppress(OSError):
                if (path := self._root / key.name).is_file():
                    status = path.stat()
                    timestamps[key.name] = status.st_mtime_ns, status.st_ctime_ns
        return timestamps


def _is_file_input(key: Input) -> bool:
    return key.kind in ("file", "code", "exists")


def _may_write_files(trace: Trace) -> bool:
    """Return whether an analysis writes files, or uses a program or library that is untracked."""
    return bool(trace.written_files) or any(
        key.kind in ("project", "journal") for key in trace.inputs
    )
