"""Computing the current digest of each kind of input."""

import datetime
import glob
import json
import os
import re
import sys
import time
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from pathlib import Path

from report.model.inputs import DATE, Input, InputDigests
from report.system.libraries import read_distribution_records
from report.system.paths import (
    ENGINE_DIRECTORY,
    MISSING,
    compute_digest,
    exclude_generated_files,
    get_path_kind,
    to_project_path,
    walk_files,
)

from .checksums import get_checksum

# Environment variables that only identify a terminal session, a directory or a build.
SESSION_VARIABLE_PATTERN = re.compile(
    r"_|OLDPWD|PWD|SHLVL|COLUMNS|LINES|PS\d|STY|WINDOWID|SECURITYSESSIONID|MFLAGS|NUMBA_CACHE_DIR"
    r"|(TERM|ITERM_|KITTY_|KONSOLE_|GNOME_TERMINAL|WT_|VSCODE_|TMUX|SSH_|DBUS_|XDG_SESSION).*"
    r"|(MAKE|LOKY_|REPORT_).*"
)
# Files that an editor, a file manager or SQLite creates next to the user's files.
_SIDECAR_FILE = re.compile(r"\.DS_Store|Thumbs\.db|\..*\.sw[a-p]|.*~|.*-shm")


def get_digest(root: Path, key: Input) -> str:
    """Return the current digest of the input `key`."""
    kind, name = key
    path = root / name
    match kind:
        case "file" | "code":
            return get_checksum(path)
        case "exists" if os.path.islink(path):
            return f"{get_path_kind(path)} at {os.readlink(path)}"
        case "exists":
            return get_path_kind(path)
        case "listing" if os.path.isdir(path):
            return _digest_listing(root, path)
        case "tree" if os.path.isdir(path):
            return compute_digest(list(_get_tree_checksums(root, path, [root / "build"]).items()))
        case "listing" | "tree":
            return get_checksum(path)
        case "glob":
            return compute_digest(expand_glob(root, name))
        case "journal":
            return MISSING if _is_empty_or_missing(path) else get_checksum(path)
        case "env" if name:
            return compute_digest(os.environ.get(name))
        case "env":
            names = sorted(
                name for name in os.environ if not SESSION_VARIABLE_PATTERN.fullmatch(name)
            )
            return compute_digest([(name, os.environ.get(name)) for name in names])
        case "clock" if key == DATE:
            return datetime.date.today().isoformat()
        case "clock":
            return compute_digest(time.tzname, time.timezone, time.altzone)
        case "project":
            return digest_snapshot(snapshot_project(root), json.loads(name))[1]


def iter_changed_inputs(root: Path, inputs: InputDigests) -> Iterator[Input]:
    """Yield each of `inputs` whose current digest differs from the recorded one."""
    return (key for key, recorded in inputs.items() if get_digest(root, key) != recorded)


def snapshot_project(root: Path) -> dict[str, str]:
    """Return the checksum of every project file that an analysis could read, keyed by path."""
    return _get_tree_checksums(
        root, root, [root / "build", root / "templates", root / "report.toml"]
    )


def digest_snapshot(
    checksums: dict[str, str], excluded_patterns: Iterable[str]
) -> tuple[Input, str]:
    """Return the input and digest for `checksums`, without files matching `excluded_patterns`."""
    patterns = sorted(excluded_patterns)
    included = {
        name: checksum
        for name, checksum in checksums.items()
        if not any(fnmatchcase(name, pattern) for pattern in patterns)
    }
    return Input("project", json.dumps(patterns)), compute_digest(included)


def expand_glob(root: Path, pattern: str) -> list[str]:
    """Return the paths that match `pattern`, excluding `build/` unless it starts with that."""
    matched_paths = glob.glob(pattern, root_dir=root, recursive=True, include_hidden=True)
    names = sorted(
        {to_project_path(root, path) for path in matched_paths if "__pycache__" not in path}
    )
    if pattern.startswith("build/"):
        return names
    return [name for name in names if name.partition("/")[0] != "build"]


def digest_toolchain() -> dict[str, str]:
    """Return digests of the engine and the libraries, keyed by their labels in messages."""
    libraries = read_distribution_records()
    return {
        "the engine": compute_digest(*(file.read_bytes() for file in walk_files(ENGINE_DIRECTORY))),
        "an installed library": compute_digest(sys.version, list(libraries), *libraries.values()),
    }


def _digest_listing(root: Path, directory: Path) -> str:
    ignored = {"__pycache__", "build"} if directory == root else {"__pycache__"}
    try:
        names = exclude_generated_files(directory, set(os.listdir(directory)) - ignored)
    except OSError:
        return "unreadable"
    # Include each entry's kind, which `os.DirEntry` provides without an audit event.
    return compute_digest([(name, get_path_kind(directory / name)) for name in names])


def _get_tree_checksums(root: Path, directory: Path, skip: list[Path]) -> dict[str, str]:
    return {
        to_project_path(root, file): get_checksum(file)
        for file in walk_files(directory, skip)
        if not _SIDECAR_FILE.fullmatch(file.name)
        and not (file.name.endswith("-wal") and _is_empty_or_missing(file))
    }


def _is_empty_or_missing(path: Path) -> bool:
    try:
        return os.path.getsize(path) == 0
    except OSError:
        return True
