"""Project-relative paths, directory traversal and file checksums."""

import hashlib
import json
import os
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

ENGINE_DIRECTORY = Path(__file__).resolve().parent.parent
MISSING = "missing"  # the kind, and the checksum, of a path that does not exist
PDF_NAME = "writeup.pdf"
HTML_NAME = "writeup.html"
RESULTS_NAME = "results.json"
GENERATOR = "typed-report"  # identifies generated files, in the HTML and PDF metadata
_GENERATOR_TAG = f'<meta name="generator" content="{GENERATOR}">'.encode()
_IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".svg", ".pdf")


def compute_digest(*parts: object) -> str:
    """Return a 32-character hexadecimal digest of `parts`, which are bytes or JSON values."""
    hasher = hashlib.sha256()
    for part in parts:
        hasher.update(part if isinstance(part, bytes) else json.dumps(part, default=str).encode())
    return hasher.hexdigest()[:32]


def compute_checksum(path: Path) -> str:
    """Return the SHA-256 of a regular file, "unreadable", or the kind of any other `path`."""
    if not path.is_file():
        return get_path_kind(path)
    with suppress(OSError), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
    return "unreadable"


def to_project_path(root: Path, path: str | Path) -> str:
    """Return `path` with forward slashes: relative if it is inside `root`, else absolute."""
    result = os.path.abspath(os.path.join(root, path))
    root_prefix = os.path.join(root, "")
    if os.path.normcase(os.path.join(result, "")).startswith(os.path.normcase(root_prefix)):
        result = result[len(root_prefix) :] or "."
    return result.replace(os.sep, "/")


def is_hidden(name: str) -> bool:
    """Return whether any component of `name`, a result of `to_project_path`, starts with a dot."""
    return any(part.startswith(".") for part in PurePosixPath(name).parts)


def has_image_suffix(name: str) -> bool:
    """Return whether `name` has the suffix of an image format that a document can include."""
    return name.lower().endswith(_IMAGE_SUFFIXES)


def walk_directories(top: Path, skip: Collection[Path] = ()) -> Iterator[tuple[Path, list[str]]]:
    """Yield `top` and each directory below it, with its file names, in sorted order.

    Follow symbolic links. Omit the directories in `skip`, hidden directories, `__pycache__`,
    virtual environments and generated files.
    """
    visited = set()
    for parent, subdirectories, file_names in os.walk(top, followlinks=True):
        real_path = os.path.realpath(parent)
        if real_path in visited or "pyvenv.cfg" in file_names:
            subdirectories.clear()
            continue
        visited.add(real_path)
        subdirectories[:] = sorted(
            name
            for name in subdirectories
            if name[0] != "." and name != "__pycache__" and Path(parent, name) not in skip
        )
        yield Path(parent), exclude_generated_files(Path(parent), file_names)


def is_generated_html(content: bytes) -> bool:
    """Return whether `content` is an HTML page that a build wrote."""
    return _GENERATOR_TAG in content


def exclude_generated_files(directory: Path, names: Collection[str]) -> list[str]:
    """Return `names`, the entries of `directory`, sorted and without outputs or partial files."""
    generated = {PDF_NAME, HTML_NAME, RESULTS_NAME} if HTML_NAME in names else set()
    for html_name in (name for name in names if name.endswith(".html")):
        if os.path.isfile(directory / html_name):
            with suppress(OSError), (directory / html_name).open("rb") as file:
                if is_generated_html(file.read(1000)):
                    generated.update([html_name, f"{html_name.removesuffix('.html')}.pdf"])
    return sorted(name for name in names if name not in generated and not name.endswith(".partial"))


def walk_files(top: Path, skip: Collection[Path] = ()) -> Iterator[Path]:
    """Yield the path of each file that `walk_directories` finds, except those in `skip`."""
    paths = (directory / name for directory, names in walk_directories(top, skip) for name in names)
    return (path for path in paths if path not in skip)


def get_path_kind(path: str | Path) -> str:
    """Return "directory", "file" for anything else that exists, or `MISSING`."""
    return "directory" if os.path.isdir(path) else "file" if os.path.exists(path) else MISSING
