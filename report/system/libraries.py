"""The locations and versions of the installed libraries."""

import os
import re
import site
import sys
import sysconfig
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
lazy from importlib.metadata import distributions

from .paths import ENGINE_DIRECTORY

_LIBRARY_DIRECTORY_NAME = re.compile(r".*-packages|lib-dynload|DLLs|python\d+\.zip")


def _find_library_directories() -> tuple[str, ...]:
    """Return the directories of Python, the libraries and the engine, and their real paths.

    `sysconfig` alone is not enough: Homebrew's Python reports a path that it does not import from,
    and Windows keeps the compiled standard modules in a separate directory.
    """
    directories = [
        *(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")),
        os.path.dirname(os.path.dirname(re.__file__)),
        *site.getsitepackages(),
        site.getusersitepackages(),
        *(
            directory
            for directory in sys.path
            if _LIBRARY_DIRECTORY_NAME.fullmatch(os.path.basename(directory))
        ),
        str(ENGINE_DIRECTORY),
    ]
    directories += [os.path.realpath(directory) for directory in directories]
    return tuple(dict.fromkeys(os.path.join(directory, "") for directory in directories))


LIBRARY_DIRECTORIES = _find_library_directories()


@lru_cache(maxsize=4096)
def is_library_path(path: str) -> bool:
    """Return whether `path` belongs to Python, an installed library or the engine."""
    return f"{path}{os.sep}".startswith(LIBRARY_DIRECTORIES)


def read_distribution_records() -> dict[str, bytes]:
    """Return the RECORD file of each installed distribution, keyed by `name-version`.

    RECORD lists the hash of every installed file, so it also changes when the same version is
    reinstalled with different content. Every build calls this, even an up-to-date one, so the key
    comes from the directory name: `importlib.metadata` would parse each METADATA file for it.
    """
    records: dict[str, bytes] = {}
    for directory in sys.path:
        for metadata_directory in sorted(Path(directory).glob("*.*-info")):
            path = metadata_directory / "RECORD"
            records.setdefault(metadata_directory.stem, path.read_bytes() if path.exists() else b"")
    return records


def get_library_versions(packages: Iterable[str]) -> dict[str, str]:
    """Return the version of each distribution that provides one of the top-level `packages`.

    The keys are normalized distribution names, in sorted order.
    """
    entries = {f"{name}{suffix}" for name in set(packages) - {"report"} for suffix in ("", ".py")}
    versions: dict[str, str] = {}
    for distribution in distributions():
        # `packages_distributions` is about 30 times slower: it checks that every file exists.
        top_level_entries = re.findall(r"\n([^/,]+)", f"\n{distribution.read_text('RECORD') or ''}")
        if entries.intersection(top_level_entries) and distribution.read_text("METADATA"):
            metadata = distribution.metadata
            name = re.sub(r"[-_.]+", "-", metadata["Name"]).lower()
            versions.setdefault(name, metadata["Version"])  # the first on `sys.path` is imported
    return dict(sorted(versions.items()))
