"""Updating `build/export`, without overwriting a file that the user created or edited.

A manifest in the directory records the checksum of each exported file. It is stored there, and
not in the cache, so that it lasts as long as the files do.
"""

import hashlib
import json
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from report.diagnostics import BuildError, Diagnostic, SourceLocation
from report.model.request import BuildRequest
from report.system.files import remove_partial_files, write_atomically
from report.system.paths import compute_checksum

DOCX_NAME = "writeup.docx"
FIGURES_DIRECTORY = "figures"

_MANIFEST_NAME = ".checksums.json"


def update_export_directory(
    directory: Path, files: Mapping[str, bytes], request: BuildRequest
) -> None:
    """Write `files`, keyed by paths relative to `directory`, and delete the obsolete figures."""
    old_checksums = _read_manifest(directory / _MANIFEST_NAME)
    new_checksums = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    disk_checksums = {
        name: compute_checksum(directory / name)
        for name in files
        if os.path.lexists(directory / name)
    }
    conflicts = [
        Diagnostic(
            SourceLocation(request.to_display_path(directory / name)),
            _describe_conflict(was_exported=name in old_checksums),
        )
        for name, checksum in disk_checksums.items()
        if checksum not in (old_checksums.get(name), new_checksums[name])
    ]
    if conflicts:
        raise BuildError(*conflicts)

    obsolete_figures = [
        path
        for path in directory.glob(f"{FIGURES_DIRECTORY}/*")
        if (name := f"{FIGURES_DIRECTORY}/{path.name}") not in files
        and compute_checksum(path) == old_checksums.get(name)
    ]
    for path in obsolete_figures:
        path.unlink()
    changed_files = {
        directory / name: content
        for name, content in files.items()
        if disk_checksums.get(name) != new_checksums[name]
    }
    manifest = json.dumps(new_checksums, indent=1).encode()
    write_atomically({**changed_files, directory / _MANIFEST_NAME: manifest})
    remove_partial_files(directory / name for name in [*files, _MANIFEST_NAME])


def _read_manifest(path: Path) -> dict[str, str]:
    """Return the checksums of the previous export, or an empty dict if they are unreadable."""
    with suppress(OSError, ValueError, TypeError):
        return dict(json.loads(path.read_bytes()))
    return {}


def _describe_conflict(was_exported: bool) -> str:
    if was_exported:
        return (
            "has been edited since it was exported, and those edits would be lost. Move it or "
            "rename it to keep them, or else delete it. Then export again."
        )
    return (
        "already exists, and is not recorded as an exported file. Move it, rename it or "
        "delete it. Then export again."
    )
