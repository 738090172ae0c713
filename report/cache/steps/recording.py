"""Extracting the dependencies and side effects of one step call from the analysis's event log."""

import itertools
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from report.model.inputs import Input
from report.tracking import input_digests, path_literals, trace
from report.tracking.events import (
    Event,
    InputUsed,
    LogRecord,
    PackagesImported,
    PathChanged,
    ProcessStateChanged,
    Scope,
    StringsFound,
    UntrackedAccess,
)
from report.tracking.log import LogReader
from report.tracking.source_analysis import get_source_info
from report.tracking.stack_inspection import is_project_file
from report.tracking.tracker import Tracker

from . import bytecode
from .entries import Dependencies
from .fingerprint import Fingerprint
from .outcomes import CalledStep

_call_counter = itertools.count()


class NotCacheableError(Exception):
    """A cache hit could not reproduce this call. The message gives the reason."""


class _SharedLog:
    """The records of the analysis's log read so far, shared by the threads of one process."""

    def __init__(self, tracker: Tracker) -> None:
        self._reader, self._lock = LogReader(tracker.log_directory), threading.Lock()
        self.records: list[LogRecord] = []
        self.unique_records: dict[object, LogRecord] = {}  # each step logs duplicates
        self.untracked_libraries: dict[str, UntrackedAccess] = {}  # by cause
        self.extension_uses: set[InputUsed] = set()  # the project's extension modules

    def read_new_records(self) -> int:
        """Read any new records, and return the total record count."""
        with self._lock:
            for record in self._reader.read_new_records():
                match event := record.event:
                    case CalledStep():
                        continue
                    case UntrackedAccess(cause, is_persistent=True):
                        self.untracked_libraries.setdefault(cause, event)
                    case InputUsed(Input("code", name), _, "import") if not name.endswith(".py"):
                        self.extension_uses.add(event)
                if not isinstance(event, UntrackedAccess):
                    origin = (
                        record.process_id,
                        record.is_main_thread,
                        record.project_functions,
                        record.scope is None,
                    )
                    self.unique_records.setdefault((event, origin), record)
                self.records.append(record)
            return len(self.records)


@cache
def _get_shared_log(tracker: Tracker, process_id: int) -> _SharedLog:
    """Return the log for `process_id`. A fork needs a new one, as the lock may have been held."""
    return _SharedLog(tracker)


class Recording:
    """The events of one call, on its own thread and in the threads and processes that it uses."""

    def __init__(self, tracker: Tracker, step_name: str, fingerprint: Fingerprint) -> None:
        self._tracker, self._fingerprint = tracker, fingerprint
        self._log = _get_shared_log(tracker, os.getpid())
        self._scope = tracker.thread_state.scope or Scope(
            step_name, f"{os.getpid()} {next(_call_counter)}"
        )
        self._records: list[LogRecord] = []

    @contextmanager
    def record_events(self) -> Iterator[None]:
        """Collect the log records that are written during the `with` block."""
        thread_state = self._tracker.thread_state
        outer_scope = thread_state.scope
        with self._tracker.pause():
            start_index = self._log.read_new_records()
        self._tracker.reset_deduplication()
        thread_state.scope = self._scope
        if outer_scope is None:
            thread_state.unpickled_names = set()
        try:
            yield
        finally:
            thread_state.scope = outer_scope
        with self._tracker.pause():
            self._records = self._log.records[start_index : self._log.read_new_records()]

    def get_dependencies(self, plot_style: str | None) -> Dependencies:
        """Return the call's dependencies. Raise NotCacheableError if it had a side effect."""
        summary = self._summarize_events()
        uses = [use for use in summary.uses if use.usage != "import"]
        uses += [*self._log.extension_uses, *self._find_clock_uses(), *self._find_memoized_uses()]
        untracked = [*summary.untracked_accesses, *self._log.untracked_libraries.values()]
        if untracked:
            uses += self._find_mentioned_uses(
                summary.string_events, {event.cause for event in untracked}
            )
        imports = self._find_import_uses() if self._may_run_other_code() else []
        return self._build_dependencies([*uses, *imports], untracked, plot_style)

    def get_import_dependencies(self) -> Dependencies:
        """Return the dependencies of a block that only ran imports, or raise NotCacheableError."""
        summary = self._summarize_events()
        if summary.untracked_accesses or self._log.untracked_libraries:
            raise NotCacheableError("the imported modules may read untracked files")
        return self._build_dependencies(
            [*summary.uses, PackagesImported(tuple(sorted(summary.packages)))], [], None
        )

    def _summarize_events(self) -> trace.EventSummary:
        """Summarize the call's events. Raise NotCacheableError if it had a side effect."""
        events = [record.event for record in self._records if self._belongs_to_call(record)]
        summary = trace.summarize_events(events)
        self._reject_side_effects(events, summary)
        return summary

    def _build_dependencies(
        self,
        events: list[InputUsed | PackagesImported],
        untracked: list[UntrackedAccess],
        plot_style: str | None,
    ) -> Dependencies:
        """Convert `events` to dependencies. Raise NotCacheableError if an input has changed."""
        root = self._tracker.root
        inputs = trace.get_initial_digests(
            root, (event for event in events if isinstance(event, InputUsed))
        )
        if untracked:
            excluded_patterns = trace.get_source_patterns(self._tracker.settings.code_directory)
            inputs.update(
                [input_digests.digest_snapshot(untracked[0].checksums, excluded_patterns)]
            )
        if changed_input := next(input_digests.iter_changed_inputs(root, inputs), None):
            raise NotCacheableError(f"{changed_input} changed while it ran")
        causes = {event.cause: event.is_persistent for event in untracked}
        return Dependencies(inputs, list(dict.fromkeys(events)), causes, plot_style)

    def _belongs_to_call(self, record: LogRecord) -> bool:
        """Return whether this call, rather than concurrent work, may have logged `record`."""
        process_id = self._tracker.process_id
        if not record.process_id.startswith(process_id):
            return False
        if record.scope == self._scope:
            return True
        if record.scope:
            return (
                record.scope.name in self._fingerprint.steps
                or self._fingerprint.has_dynamic_imports
            )
        if record.process_id == process_id:
            return not record.is_main_thread
        # A child process reimports the project, but the key already covers the resulting values.
        return "<module>" not in record.project_functions or self._fingerprint.has_dynamic_imports

    def _reject_side_effects(self, events: list[Event], summary: trace.EventSummary) -> None:
        for path in summary.list_remaining_paths(self._tracker.root):
            raise NotCacheableError(f"it writes {path}")
        for event in events:
            match event:
                case ProcessStateChanged(description):
                    raise NotCacheableError(f"it changes {description}")
                case PathChanged(path, "removed") if summary.changes[path] == event:
                    if not summary.was_created(path):
                        raise NotCacheableError(f"it removes {path}")

    def _find_clock_uses(self) -> list[InputUsed]:
        clocks = {
            clock
            for code in self._fingerprint.code_objects
            if is_project_file(code.co_filename)
            for line, clock in get_source_info(code.co_filename).clock_lines.items()
            if line in bytecode.analyze_bytecode(code).line_numbers
        }
        return [
            InputUsed(clock, input_digests.get_digest(self._tracker.root, clock), "queried")
            for clock in clocks
        ]

    def _find_memoized_uses(self) -> list[InputUsed]:
        """Return the inputs that a memoized function or a lazy reader used before the call."""
        memoized = self._fingerprint.memoized_functions
        has_lazy_reader = self._fingerprint.has_lazy_reader
        if not (memoized or has_lazy_reader):
            return []
        records = list(self._log.unique_records.values())
        written_paths = {
            record.event.path for record in records if isinstance(record.event, PathChanged)
        }
        uses = []
        for record in records:
            use = record.event
            if not isinstance(use, InputUsed) or use.usage in ("import", "parameter"):
                continue
            # In another thread or process, the stack does not show the original caller.
            is_background = (
                not record.is_main_thread or record.process_id != self._tracker.process_id
            )
            has_unknown_caller = (
                is_background
                and record.scope is None
                and "<module>" not in record.project_functions
            )
            if (
                has_lazy_reader
                or has_unknown_caller
                or not memoized.isdisjoint(record.project_functions)
            ):
                was_written = use.input.name in written_paths
                uses.append(self._make_current_use(use.input) if was_written else use)
        return [use for use in uses if use.input.kind != "code"]

    def _find_mentioned_uses(
        self, call_string_events: list[StringsFound], causes: set[str]
    ) -> list[InputUsed]:
        """Return the inputs that native code may have read, beyond the project snapshot."""
        logged_events = [record.event for record in list(self._log.unique_records.values())]
        string_events = [
            event
            for event in logged_events
            if isinstance(event, StringsFound) and not event.are_command_arguments
        ]
        string_events += [*call_string_events, StringsFound(tuple(self._fingerprint.paths))]
        root, code_directory = self._tracker.root, self._tracker.settings.code_directory
        written_paths = {event.path for event in logged_events if isinstance(event, PathChanged)}
        files = [Input("file", path) for path in sorted(written_paths) if (root / path).is_file()]
        return [
            *path_literals.infer_inputs_from_strings(root, code_directory, string_events, causes),
            *map(self._make_current_use, files),
        ]

    def _may_run_other_code(self) -> bool:
        """Return whether the call may have run project code that its fingerprint omits."""
        unpickled = self._tracker.thread_state.unpickled_names
        return self._fingerprint.has_dynamic_imports or not all(
            self._fingerprint.has_definition(module, name) for module, name in unpickled
        )

    def _find_import_uses(self) -> list[InputUsed | PackagesImported]:
        """Return the dependencies of all imports of project modules so far."""
        import_events: list[InputUsed | PackagesImported] = []
        for record in list(self._log.unique_records.values()):
            event = record.event
            is_module_level = "<module>" in record.project_functions
            if isinstance(event, PackagesImported) or (
                isinstance(event, InputUsed) and (event.usage == "import" or is_module_level)
            ):
                import_events.append(event)
        return import_events

    def _make_current_use(self, key: Input) -> InputUsed:
        """Return a use of the input `key` with its current digest."""
        return InputUsed(key, input_digests.get_digest(self._tracker.root, key), "queried")


def replay_dependencies(tracker: Tracker, dependencies: Dependencies) -> None:
    """Log a cached call's `dependencies` as if the call had run."""
    for event in dependencies.events:
        tracker.record_event(event)
    for cause, is_persistent in dependencies.untracked.items():
        tracker.record_untracked_access(cause, is_persistent)
