"""Inspecting the call stack to attribute an event to project code or to a library."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePath
from types import FrameType

from report.system.libraries import is_library_path

from .library_allowlist import BROWSER_DRIVERS, TRUSTED_IF_INDIRECT, TRUSTED_PACKAGES

STANDARD_PACKAGES = sys.stdlib_module_names
KNOWN_PACKAGES = TRUSTED_PACKAGES | TRUSTED_IF_INDIRECT | STANDARD_PACKAGES

# These inspect the system or source code in ways that no result depends on.
_INTERNAL_ACCESS_MODULES = (
    "importlib.metadata",
    "importlib_metadata",
    "ctypes.util",
    "platform",
    "uuid",
    "linecache",
)
# `rmtree` uses paths relative to a directory descriptor, which a hook cannot resolve.
_INTERNAL_ACCESS_FUNCTIONS = ("_fill_cache", "getproxies_environment", "rmtree")


@dataclass(frozen=True)
class Caller:
    """A summary of the frames between an event and the innermost frame of project code."""

    library: str | None  # the innermost third-party package
    function_names: list[str]  # innermost first, without the engine's own functions
    is_importing: bool  # a library is executing the top level of a module
    is_internal_access: bool  # a known package is loading, or no result depends on the access


def find_caller() -> Caller:
    """Summarize this thread's stack up to the innermost frame of project code."""
    library, is_importing = None, False
    function_names: list[str] = []
    for frame in _iter_frames():
        if is_project_file(frame.f_code.co_filename):
            break
        module, function_name = _get_module_name(frame), frame.f_code.co_name
        package = get_package_name(frame)
        is_top_level = function_name == "<module>" and module != "__main__"
        if (
            (is_top_level and package in KNOWN_PACKAGES)
            or module in _INTERNAL_ACCESS_MODULES
            or (package in STANDARD_PACKAGES and function_name in _INTERNAL_ACCESS_FUNCTIONS)
        ):
            return Caller(library, function_names, is_importing, is_internal_access=True)
        is_importing = is_importing or is_top_level
        if package != "report":
            function_names.append(function_name)
        if library is None and is_third_party(package):
            library = package
    return Caller(library, function_names, is_importing, is_internal_access=False)


def get_project_functions() -> tuple[str, ...]:
    """Return the sorted qualified names of the project's functions on this thread's stack."""
    codes = (frame.f_code for frame in _iter_frames())
    return tuple(sorted({code.co_qualname for code in codes if is_project_file(code.co_filename)}))


def get_package_name(frame: FrameType) -> str:
    """Return the top-level package of the code that `frame` is executing."""
    module = _get_module_name(frame)
    if module == "__main__":  # it may be a library's script
        path_parts = PurePath(frame.f_code.co_filename).parts
        return next((part for part in path_parts if part in BROWSER_DRIVERS), module)
    return module.partition(".")[0]


def is_third_party(package: str) -> bool:
    """Return whether `package` is neither in the standard library nor the engine."""
    return package not in STANDARD_PACKAGES and package not in ("report", "__main__")


def is_project_file(filename: str) -> bool:
    """Return whether `filename` is neither in a library nor a placeholder such as `<string>`."""
    return not filename.startswith("<") and not is_library_path(filename)


def _iter_frames() -> Iterator[FrameType]:
    """Yield this thread's frames, innermost first."""
    frame: FrameType | None = sys._getframe(1)
    while frame:
        yield frame
        frame = frame.f_back


def _get_module_name(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__"))
