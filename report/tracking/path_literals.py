"""Inferring inputs from strings, for code whose file accesses cannot be tracked."""

import os
import re
import tempfile
from collections.abc import Iterable, Iterator, Set
from pathlib import Path, PurePosixPath
from urllib.parse import unquote, urlsplit

from report.model.inputs import DATE, Input
from report.system import paths
from report.system.libraries import is_library_path

from . import input_digests
from .events import InputUsed, StringsFound, UsageKind
from .library_allowlist import NETWORK_CLIENTS

SYSTEM_DIRECTORIES = (
    *("/usr/share/", "/usr/lib/", "/usr/bin/", "/usr/local/bin/", "/usr/local/share/", "/bin/"),
    *("/etc/", "/proc/", "/sys/", "/dev/", "/opt/homebrew/", "/System/", "/Library/"),
    *("C:/Windows/", "C:/Program Files"),
)
_REMOTE_URL = re.compile(r"(?!file:|sqlite:|duckdb:)[a-z][\w+]*://\w")
_QUOTED_STRING = re.compile(r"""'([^']+)'|"([^"]+)\"""")
_SEPARATORS = re.compile(r"""[\s'"=,;|&<>()]+""")
_MAX_PATH_LENGTH = 1000
_MAX_JOIN_DEPTH = 3


def split_path_candidates(text: str) -> set[str]:
    """Return the substrings that may be paths: `text` itself, its quoted parts and its words."""
    quoted = {single or double for single, double in _QUOTED_STRING.findall(text)}
    parts = {text, *quoted, *_SEPARATORS.split(text)}
    return {part for part in parts if 0 < len(part) < _MAX_PATH_LENGTH and part.isprintable()}


def to_local_path(text: str) -> str:
    """Return the path in a URL such as `file:data.db?mode=ro`. Return other `text` unchanged."""
    if text.startswith("file:"):
        path = unquote(urlsplit(text).path)
        return path[1:] if re.match(r"/[A-Za-z]:", path) else path
    return re.sub(r"^(sqlite|duckdb):///", "", text)


def is_glob_pattern(text: str) -> bool:
    return any(character in text for character in "*?[")


def is_sqlite_database(path: str | Path) -> bool:
    try:
        with open(path, "rb") as file:
            return file.read(16) == b"SQLite format 3\0"
    except OSError:
        return False


def infer_inputs_from_strings(
    root: Path, code_directory: str, events: Iterable[StringsFound], causes: Set[str]
) -> list[InputUsed]:
    """Return the inputs that the strings in `events` refer to, with their current digests.

    `causes` names the sources of untracked access, such as "ctypes" or a library.
    """
    arguments: set[str] = set()
    candidates: set[str] = set()
    for event in events:
        if event.are_command_arguments:
            arguments.update(event.strings)
        else:
            candidates.update(*map(split_path_candidates, event.strings))
    usages: dict[Input, UsageKind] = {}
    if causes & NETWORK_CLIENTS or any(map(_REMOTE_URL.match, candidates | arguments)):
        usages[DATE] = "queried"  # a download is assumed to be valid until the date changes
    for candidate in sorted(candidates | _find_joined_paths(root, code_directory, candidates)):
        for key in _iter_candidate_inputs(root, candidate):
            # A word such as "data" may not be a path, so it must not add a whole directory to
            # `Trace.data`, and hence to a submission archive. The project snapshot covers a
            # directory in the project, so only an external one is added, as "queried".
            if key.kind != "tree":
                usages[key] = "mentioned"
            elif os.path.isabs(key.name):
                usages[key] = "queried"
    for argument in sorted(arguments):
        usages.update(dict.fromkeys(_iter_candidate_inputs(root, argument), "read"))
    return [
        InputUsed(key, input_digests.get_digest(root, key), usage) for key, usage in usages.items()
    ]


def _find_joined_paths(root: Path, code_directory: str, candidates: set[str]) -> set[str]:
    """Return the existing paths that join several `candidates`, as in `DATA / "raw" / "a.h5"`."""
    directories = {code_directory} | {
        path for path in candidates if _is_trackable_directory(root, _to_absolute_path(root, path))
    }
    joined_paths: set[str] = set()
    for _ in range(_MAX_JOIN_DEPTH):
        children = {
            f"{directory}/{name}"
            for directory in directories
            for name in candidates
            if os.path.exists(_to_absolute_path(root, f"{directory}/{name}")) and name.strip("./\\")
        }
        joined_paths |= children
        directories = {path for path in children if os.path.isdir(_to_absolute_path(root, path))}
    return joined_paths


def _iter_candidate_inputs(root: Path, candidate: str) -> Iterator[Input]:
    """Yield the inputs for `candidate`, if it is a file, a data directory or a glob pattern."""
    absolute_path = _to_absolute_path(root, candidate)
    project_path = paths.to_project_path(root, absolute_path)
    if project_path.startswith(SYSTEM_DIRECTORIES) or is_library_path(absolute_path):
        return
    if os.path.isfile(absolute_path):
        yield Input("file", project_path)
        if is_sqlite_database(absolute_path):
            yield Input("journal", f"{project_path}-wal")
    elif _is_trackable_directory(root, absolute_path):
        yield Input("tree", project_path)
    elif _is_glob_with_directory_and_suffix(candidate):
        yield Input("glob", project_path)
        for match in input_digests.expand_glob(root, project_path):
            if os.path.isfile(root / match):
                yield Input("file", match)


def _to_absolute_path(root: Path, candidate: str) -> str:
    return os.path.abspath(os.path.join(root, os.path.expanduser(to_local_path(candidate))))


def _is_trackable_directory(root: Path, absolute_path: str) -> bool:
    """Return whether `absolute_path` is a directory whose whole content may be an input.

    That excludes system directories, and any that is or contains the project root, `build/`, the
    home directory, the temporary directory or the standard library.
    """
    is_system_path = f"{Path(absolute_path).as_posix()}/".startswith(SYSTEM_DIRECTORIES)
    if not os.path.isdir(absolute_path) or is_system_path:
        return False
    excluded = (root, os.path.expanduser("~"), tempfile.gettempdir(), root / "build", os.__file__)
    return not any(Path(path).is_relative_to(absolute_path) for path in excluded)


def _is_glob_with_directory_and_suffix(candidate: str) -> bool:
    """Return whether `candidate` has a directory, a wildcard and a suffix, as `data/*.csv` has."""
    prefix, wildcard, _ = candidate.partition("*")
    has_directory = "/" in prefix.replace("\\", "/").lstrip("./")
    return bool(wildcard and has_directory and PurePosixPath(candidate).suffix.strip(".*"))
