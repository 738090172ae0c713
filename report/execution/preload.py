"""Importing libraries in the pool process, so that forked workers need not import them."""

import functools
import gc
import importlib
import sys
from collections import Counter
from contextlib import suppress
from pathlib import Path

lazy import chardet

from report.model.project import ANALYSES_PACKAGE
from report.model.settings import Style
from report.tracking.import_scanner import find_eager_imports
from report.tracking.library_allowlist import can_preload
from report.validation.values import get_adapter

from . import figures
from .messages import PreloadLibraries

_ENGINE_MODULE_PREFIXES = ("report.cache.", "report.tracking.", "report.api.reader.")

_find_eager_imports = functools.lru_cache(maxsize=1024)(find_eager_imports)


def preload_libraries(request: PreloadLibraries) -> None:
    """Import the libraries that enough of `request.modules` use, if that hides no input."""
    importer_counts: Counter[str] = Counter()
    for module in request.modules:
        importer_counts.update(find_imported_libraries(request.code_directory, module))
    for library in sorted(importer_counts):
        if importer_counts[library] >= request.min_importers and can_preload(library):
            _try_import(library)
    if importer_counts["report.read_table"] >= request.min_importers:
        _warm_up_reader()
    get_adapter(Style)  # pydantic imports most of its modules on first use
    if "matplotlib" in sys.modules:
        _warm_up_figures(is_thorough=request.min_importers == 1)
    gc.freeze()  # garbage collection in a worker would trigger copy-on-write of these objects


def import_modules(modules: list[str]) -> None:
    """Import those of `modules` that are safe to share between workers."""
    for name in modules:
        if can_preload(name) or name.startswith(_ENGINE_MODULE_PREFIXES):
            _try_import(name)
    gc.freeze()


def find_imported_libraries(code_directory: Path, module: str) -> set[str]:
    """Return the external names that analysis `module` imports, directly or through helpers."""
    visited, libraries = set(), set()
    pending = [f"{ANALYSES_PACKAGE}.{module}"]
    while pending:
        name = pending.pop()
        if name in visited:
            continue
        visited.add(name)
        if parent := name.rpartition(".")[0]:
            pending.append(parent)
        path = code_directory.joinpath(*name.removeprefix(ANALYSES_PACKAGE).split("."))
        for file, package in ((path / "__init__.py", name), (Path(f"{path}.py"), parent)):
            with suppress(OSError, SyntaxError, ValueError):  # the worker reports the error
                pending += _find_eager_imports(file.read_bytes(), package)
        if name.partition(".")[0] != ANALYSES_PACKAGE:
            libraries.add(name)
    return libraries


@functools.cache
def _warm_up_figures(is_thorough: bool) -> None:
    with suppress(Exception):  # a worker that draws a figure reports the error
        figures.preload_matplotlib(is_thorough)


@functools.cache
def _warm_up_reader() -> None:
    _try_import("report.api.reader")
    chardet.detect(b"a")  # chardet loads its models on first use


@functools.cache
def _try_import(name: str) -> None:
    with suppress(Exception):  # `name` is not a module, or the worker reports the error
        importlib.import_module(name)
