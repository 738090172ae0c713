"""Reducing the events of a log to the inputs and outputs of an analysis, or of one scope."""

import glob
import os
import re
import sys
import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from report.model.inputs import Input, InputDigests, Trace
from report.system import paths

from . import input_digests, path_literals
from .checksums import get_checksum
from .events import Event, InputUsed, PackagesImported, PathChanged, StringsFound, UntrackedAccess
from .tracker import CLUSTER_CAUSE, SUBPROCESS_CAUSE

_QUOTED_FILE_NAME = re.compile(rb"""["'(/]([^"'()/\n]+)(?=["')])""")
_PROSE_PATTERNS = ("*.md", "*.ipynb")
_NON_PATH_KINDS = ("env", "clock")


@dataclass
class EventSummary:
    """Events grouped by type."""

    uses: list[InputUsed] = field(default_factory=list)  # excludes paths that the code created
    created_files_read: set[str] = field(default_factory=set)
    # For each path, its last creation if there is one, and otherwise its first change.
    changes: dict[str, PathChanged] = field(default_factory=dict)
    string_events: list[StringsFound] = field(default_factory=list)
    untracked_accesses: list[UntrackedAccess] = field(default_factory=list)
    packages: set[str] = field(default_factory=set)
    writes_sql: bool = False

    def was_created(self, path: str) -> bool:
        """Return whether the code created `path` or one of its parent directories."""
        while path:
            if path in self.changes and self.changes[path].change in ("created", "mkdir"):
                return True
            path = path.rpartition("/")[0]
        return False

    def list_remaining_paths(self, root: Path) -> list[str]:
        """Return the changed paths that still exist, excluding the caches of libraries."""
        return sorted(
            path
            for path in self.changes
            if os.path.exists(root / path) and not _is_library_cache(path)
        )


def summarize_events(events: Iterable[Event]) -> EventSummary:
    """Group `events`, which must be in chronological order."""
    summary = EventSummary()
    written_paths = set()
    for event in events:
        match event:
            case InputUsed(Input(kind, name)):
                if kind in _NON_PATH_KINDS or not summary.was_created(name):
                    summary.uses.append(event)
                elif event.usage == "read":
                    summary.created_files_read.add(name)
            case PathChanged(path, change):
                if path not in summary.changes or change in ("created", "mkdir"):
                    summary.changes[path] = event
                if change != "removed":
                    written_paths.add(path)
            case StringsFound():
                summary.string_events.append(event)
            case UntrackedAccess():
                summary.untracked_accesses.append(event)
            case PackagesImported(packages, writes_sql):
                summary.packages.update(packages)
                summary.writes_sql |= writes_sql
    # A path that was only passed around before it was written is an output, not an input.
    summary.uses = [
        use
        for use in summary.uses
        if not (use.usage in ("passed", "parameter") and use.input.name in written_paths)
    ]
    return summary


def get_initial_digests(root: Path, uses: Iterable[InputUsed]) -> InputDigests:
    """Return the digest that each input had at its first use in `uses`."""
    inputs: InputDigests = {}
    for use in uses:
        # Each process adds environment variables, and a later comparison uses this process's.
        is_variable = use.input.kind == "env"
        inputs.setdefault(
            use.input, input_digests.get_digest(root, use.input) if is_variable else use.digest
        )
    return inputs


def get_source_patterns(code_directory: str) -> list[str]:
    """Return patterns for source and prose, which a native library reads only if given the path."""
    return [*_PROSE_PATTERNS, f"{glob.escape(code_directory)}/*.py"]


def build_trace(
    root: Path, code_directory: str, events: Iterable[Event], start_time_ns: int
) -> Trace:
    """Return the trace of an analysis that started at `start_time_ns` and logged `events`."""
    summary = summarize_events(events)
    causes = {event.cause for event in summary.untracked_accesses}
    has_local_untracked_access = bool(causes - {CLUSTER_CAUSE})
    snapshot = summary.untracked_accesses[0].checksums if causes else {}
    # Skip the directories that it created, since other analyses may also write to them.
    remaining_paths = summary.list_remaining_paths(root)
    written = _expand_to_files(
        root, (path for path in remaining_paths if summary.changes[path].change != "mkdir")
    )
    uses = list(summary.uses)
    written_natively = set()
    if has_local_untracked_access:
        mentioned = path_literals.infer_inputs_from_strings(
            root, code_directory, summary.string_events, causes
        )
        uses += [use for use in mentioned if not summary.was_created(use.input.name)]
        written_natively = {
            use.input.name for use in mentioned if _was_modified(root, use, snapshot, start_time_ns)
        }
        written_natively -= written

    inputs = get_initial_digests(root, uses)
    databases = _find_changed_databases(root, inputs) if summary.writes_sql else set()
    written |= databases
    for key in inputs:  # the analysis's own writes to a database do not make its result stale
        if key.kind in ("file", "tree", "journal") and key.name.removesuffix("-wal") in databases:
            inputs[key] = input_digests.get_digest(root, key)
    if causes:
        excluded_patterns = [glob.escape(path) for path in written if not os.path.isabs(path)]
        if not causes & {SUBPROCESS_CAUSE, CLUSTER_CAUSE}:
            excluded_patterns += get_source_patterns(code_directory)
        inputs.update([input_digests.digest_snapshot(snapshot, excluded_patterns)])
    # Only a rerun can restore an output that the document may include, so it is also an input.
    created_files = {path for path in written if summary.was_created(path)}
    for path in _find_includable_files(root, created_files):
        inputs.setdefault(Input("file", path), get_checksum(root / path))

    modules = _expand_to_files(root, (use.input.name for use in uses if use.input.kind == "code"))
    data = _find_data_files(root, uses, summary.string_events, has_local_untracked_access)
    data -= modules | written_natively | {path for path in databases if path.startswith("build/")}
    hidden = {path for path in data if paths.is_hidden(path)}
    read = {use.input.name for use in uses if use.usage == "read" and use.input.kind != "glob"}
    return Trace(
        inputs=inputs,
        code=sorted(modules),
        data=sorted(data - hidden),
        withheld=sorted(hidden),
        packages=sorted(summary.packages),
        read_files=sorted(read | summary.created_files_read),
        written_files=sorted(written | written_natively),
    )


def _find_data_files(
    root: Path, uses: list[InputUsed], string_events: list[StringsFound], has_untracked_access: bool
) -> set[str]:
    """Return the files that were read, or whose paths occur in the code or a parameter."""
    listed_directories = {use.input.name for use in uses if use.input.kind == "listing"}
    strings = {string for event in string_events for string in event.strings}
    data_paths = []
    for use in uses:
        kind, name = use.input
        if kind not in ("file", "tree", "journal", "exists") or use.digest == paths.MISSING:
            continue
        if use.usage == "queried":
            # It may have been queried only because it was an entry of a directory listing.
            path = PurePosixPath(name)
            is_listed = str(path.parent) in listed_directories
            is_mentioned = name in strings or (path.name in strings and not is_listed)
            if is_mentioned and not path.is_absolute() and os.path.isfile(root / name):
                data_paths.append(name)
        elif use.usage == "parameter" and os.path.isdir(root / name):
            # Include a whole directory only if it is unknown which of its files were opened.
            contains_root = root.is_relative_to(root / name)
            if has_untracked_access and name not in listed_directories and not contains_root:
                data_paths.append(name)
        elif use.usage != "import":
            data_paths.append(name)
    return {file for file in _expand_to_files(root, data_paths) if not _is_system_file(root, file)}


def _find_changed_databases(root: Path, inputs: InputDigests) -> set[str]:
    """Return the SQLite databases in `inputs` whose file or write-ahead log has changed."""
    databases = {name.removesuffix("-wal") for kind, name in inputs if kind == "journal"}
    database_inputs = {
        key: digest for key, digest in inputs.items() if key.name.removesuffix("-wal") in databases
    }
    return {
        key.name.removesuffix("-wal")
        for key in input_digests.iter_changed_inputs(root, database_inputs)
    }


def _was_modified(root: Path, use: InputUsed, snapshot: dict[str, str], start_time_ns: int) -> bool:
    """Return whether the file of `use` differs from `snapshot` or, if not in it, is newer."""
    kind, name = use.input
    if kind != "file" or not os.path.isfile(root / name):
        return False
    if name in snapshot:
        return snapshot[name] != use.digest
    return start_time_ns <= os.stat(root / name).st_mtime_ns <= time.time_ns()


def _expand_to_files(root: Path, project_paths: Iterable[str]) -> set[str]:
    """Return the existing files in `project_paths`, and those below its directories."""
    files: set[str] = set()
    for project_path in set(project_paths):
        path = root / project_path
        entries = paths.walk_files(path, [root / "build"]) if os.path.isdir(path) else [path]
        files.update(paths.to_project_path(root, file) for file in entries if os.path.isfile(file))
    return files


def _find_includable_files(root: Path, files: set[str]) -> list[str]:
    """Return the `files` that are images, or whose names occur in a template or `report.toml`."""
    if not files:
        return []
    sources = filter(os.path.isfile, [root / "report.toml", *paths.walk_files(root / "templates")])
    text = b"\n".join(path.read_bytes() for path in sources)
    quoted_names = set(_QUOTED_FILE_NAME.findall(text))
    return sorted(
        file
        for file in files
        if paths.has_image_suffix(file) or os.fsencode(PurePosixPath(file).name) in quoted_names
    )


def _is_library_cache(project_path: str) -> bool:
    is_external = os.path.isabs(project_path)
    return is_external and (paths.is_hidden(project_path) or "/Library/Caches/" in project_path)


def _is_system_file(root: Path, project_path: str) -> bool:
    """Return whether a file is an executable, or part of the operating system or of Python."""
    path = root / project_path
    python_prefixes = [
        prefix for prefix in (sys.prefix, sys.base_prefix) if not root.is_relative_to(prefix)
    ]
    is_executable = path.parent.name == "bin" or path.suffix == ".exe"
    return (
        (os.path.isabs(project_path) and is_executable)
        or project_path.startswith(path_literals.SYSTEM_DIRECTORIES)
        or any(map(path.is_relative_to, python_prefixes))
    )
