"""A record of the last completed build, so that an up-to-date build can exit immediately."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal
lazy import tempfile

lazy import platformdirs

from report.model.inputs import Input, InputDigests
from report.model.request import BuildRequest
from report.system import paths
from report.system.codec import serializable
from report.system.files import is_writable
from report.tracking import input_digests

from .store import Cache, Entry

_TEMPLATE_SUFFIXES = (".j2", ".css", ".bib")


@contextmanager
def open_cache(request: BuildRequest) -> Iterator[Cache]:
    """Yield the cache for `request`.

    It is in `build/`, unless that is read-only and `request.output` is set. In that case it is in
    the user's cache directory or, failing that, in a temporary directory.
    """
    default_directory = request.root / "build" / "cache"
    if request.output is None or is_writable(default_directory):
        yield Cache(request.root, request.force)
        return
    user_directory = _get_user_cache_directory(request.root)
    if user_directory and is_writable(user_directory):
        yield Cache(request.root, request.force, directory=user_directory)
        return
    with tempfile.TemporaryDirectory(prefix="report-") as temporary_directory:
        yield Cache(request.root, request.force, directory=Path(temporary_directory, "cache"))


def _get_user_cache_directory(root: Path) -> Path | None:
    """Return the per-user cache directory for `root`, or None if there is no home directory."""
    try:
        directory = platformdirs.user_cache_path("typed-report", appauthor=False)
    except RuntimeError:
        return None
    return directory / paths.compute_digest(str(root)) / "cache"


def get_last_settings(request: BuildRequest, cache: Cache) -> BuildSettings | None:
    """Return the settings of the last completed build of `request`'s outputs, if any."""
    last_build = cache.get_latest(BuildSettings, _get_entry_name(request))
    return last_build.value if last_build else None


def get_last_output_checksums(request: BuildRequest, cache: Cache) -> set[str]:
    """Return the checksums of the files that the last completed build of `request` wrote."""
    last_build = cache.get_latest(BuildSettings, _get_entry_name(request))
    return (
        {last_build.inputs[key] for key in _list_output_files(request) if key in last_build.inputs}
        if last_build
        else set()
    )


def get_staleness(
    request: BuildRequest, cache: Cache
) -> Literal["nothing", "templates", "anything"]:
    """Return which kind of input has changed since `request`'s outputs were last built.

    "templates" is a heuristic that only decides what is loaded first. It is usually right, because
    a build records its analyses' inputs before its templates.
    """
    last_build = cache.get_latest(BuildSettings, _get_entry_name(request))
    if request.force or not request.is_final or not last_build:
        return "anything"
    if last_build.value != _get_build_settings(request, cache):
        return "anything"
    changed_input = next(input_digests.iter_changed_inputs(request.root, last_build.inputs), None)
    if changed_input is None:
        return "nothing"
    return (
        "templates"
        if changed_input.kind == "file" and changed_input.name.endswith(_TEMPLATE_SUFFIXES)
        else "anything"
    )


def record_build(request: BuildRequest, cache: Cache, used_inputs: InputDigests) -> None:
    """Record the digests of a completed build's inputs and outputs, and its settings."""
    output_digests = {
        output: input_digests.get_digest(request.root, output)
        for output in _list_output_files(request)
    }
    cache.set_latest(
        _get_entry_name(request),
        Entry({**used_inputs, **output_digests}, _get_build_settings(request, cache)),
    )


def _list_output_files(request: BuildRequest) -> list[Input]:
    return [
        Input("file", paths.to_project_path(request.root, path)) for path in request.output_paths
    ]


def _get_entry_name(request: BuildRequest) -> str:
    return f"last build of {paths.to_project_path(request.root, request.pdf_path)}"


def _get_build_settings(request: BuildRequest, cache: Cache) -> BuildSettings:
    has_overrides = request.overrides or request.variant
    return BuildSettings(
        toolchain=cache.toolchain,
        overrides=request.masked_overrides,
        overrides_digest=request.overrides_digest,
        working_directory=paths.to_project_path(request.root, Path.cwd())
        if has_overrides
        else None,
        name=request.variant.name if request.variant else "",
    )


@serializable
@dataclass(frozen=True)
class BuildSettings:
    """Everything that determines a build's outputs, other than its inputs."""

    toolchain: dict[str, str]
    overrides: tuple[str, ...]  # with their secrets masked
    overrides_digest: str
    working_directory: str | None  # the base of relative paths in the overrides
    name: str  # the variant's name in an `--each` build, or ""
