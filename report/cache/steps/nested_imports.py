"""Key parts for a step's nested and lazy imports, cached so that a hit does not execute them.

A module is usually imported inside a function because it is slow to load. Until it is loaded,
nothing can have mutated its values, so they depend only on its source and on what it reads at
import time. Its key parts are therefore cached like a step's value, with those as their inputs.
"""

import pickle
import sys
import threading
from collections.abc import Container, Iterable
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain

from report.model.inputs import Input
from report.system import paths
from report.system.files import WriteError
from report.tracking import input_digests
from report.tracking.import_scanner import Import
from report.tracking.imports import is_project_module
from report.tracking.source_analysis import get_source_info
from report.tracking.tracker import Tracker

from . import random_state
from .context import StepContext
from .entries import Dependencies, KeyPart
from .fingerprint import Fingerprint, FingerprintError
from .recording import NotCacheableError, Recording, replay_dependencies


@dataclass(frozen=True)
class _CachedImports:
    """The cached result of following a step's imports before their modules were loaded."""

    parts: list[KeyPart]
    loaded_modules: list[str]  # the modules that the imports loaded
    references: list[tuple[str, str]]  # (module, name) imported from modules loaded earlier
    references_digest: str


@dataclass(frozen=True)
class _ImportRecord:
    """A record of the project modules that this process imported for a step."""

    imports: dict[str, list[Import]]  # the import statements of each module
    dependencies: Dependencies
    globals_digest: str  # a digest of their globals just after the import

    def is_covered_by(self, statements: list[Import]) -> bool:
        """Return whether `statements` import all of the modules, directly or transitively."""
        remaining, pending = dict(self.imports), list(statements)
        while pending:
            module, _, names = pending.pop()
            targets = [f"{module}.{name}." for name in (*names, "")]
            for candidate in list(remaining):
                if any(target.startswith(f"{candidate}.") for target in targets):
                    pending += remaining.pop(candidate)
        return not remaining


_import_lock = threading.RLock()  # so that a single thread records the whole of an import
_import_records: list[_ImportRecord] = []
_followed_keys: set[str] = set()  # keys that this process has already tried to cache


def load_cached_parts(context: StepContext, fingerprint: Fingerprint) -> list[KeyPart] | None:
    """Return the cached key parts that `add_import_parts` would add, or None on a cache miss."""
    if _are_loaded(fingerprint.pending_imports):
        return None
    tracker = context.tracker

    def is_current(dependencies: Dependencies) -> bool:
        return not any(input_digests.iter_changed_inputs(tracker.root, dependencies.inputs))

    with tracker.pause():
        stored = next(context.store.find(_compute_key(context, fingerprint), is_current), None)
    if stored is None:
        return None
    dependencies, pickled = stored
    cached: _CachedImports = pickle.loads(pickled)
    if any(name in sys.modules for name in cached.loaded_modules):
        return None
    if cached.references_digest != _digest_references(cached.references):
        return None
    replay_dependencies(tracker, dependencies)
    return cached.parts


def add_import_parts(context: StepContext, step_name: str, fingerprint: Fingerprint) -> None:
    """Execute a step's imports, add their parts to `fingerprint`, and cache those if possible."""
    if not fingerprint.pending_imports:
        return
    key, initial_part_count = _compute_key(context, fingerprint), len(fingerprint.parts)
    if key in _followed_keys:
        fingerprint.follow_imports()
        return
    with _import_lock:
        if _are_loaded(fingerprint.pending_imports):
            statements = fingerprint.follow_imports()
        else:
            statements = _record_imports(context.tracker, step_name, fingerprint)
        _followed_keys.add(key)
    # Another step may have been the first to import the same modules.
    for record in _import_records:
        if not record.is_covered_by(statements):
            continue
        if record.globals_digest == _digest_module_globals(record.imports):
            references = _find_references(
                [*statements, *chain(*record.imports.values())], record.imports
            )
            parts, modules = fingerprint.parts[initial_part_count:], list(record.imports)
            if references_digest := _digest_references(references, must_be_self_contained=True):
                pickled = pickle.dumps(
                    _CachedImports(parts, modules, references, references_digest)
                )
                entry_name = f"{key}/{record.dependencies.digest}"
                with context.tracker.pause(), suppress(WriteError):
                    context.store.write(entry_name, record.dependencies, pickled)


def _record_imports(tracker: Tracker, step_name: str, fingerprint: Fingerprint) -> list[Import]:
    """Follow the imports, and append to `_import_records` if all their effects were tracked."""
    modules_before = set(sys.modules)
    states_before = list(map(random_state.digest_state, random_state.GENERATOR_MODULES))
    recording = Recording(tracker, step_name, fingerprint)
    with recording.record_events():
        statements = fingerprint.follow_imports()
    with tracker.pause(), suppress(NotCacheableError):
        dependencies = recording.get_import_dependencies()
        imports: dict[str, list[Import]] = {}
        new_modules = [sys.modules[name] for name in {*sys.modules} - modules_before]
        for module in filter(is_project_module, new_modules):
            file = getattr(module, "__file__", None)
            if (
                file
                and Input("code", paths.to_project_path(tracker.root, file))
                not in dependencies.inputs
            ):
                return statements  # another thread imported it concurrently
            module_imports = get_source_info(file).imports if file else ()
            imports[module.__name__] = [
                statement.to_absolute(module.__package__) for statement in module_imports
            ]
        uses_random_state = states_before != list(
            map(random_state.digest_state, random_state.GENERATOR_MODULES)
        )
        if (
            imports
            and not uses_random_state
            and (globals_digest := _digest_module_globals(imports))
        ):
            _import_records.append(_ImportRecord(imports, dependencies, globals_digest))
    return statements


def _are_loaded(statements: Iterable[Import]) -> bool:
    return all(
        statement.module in sys.modules
        and all(name in vars(sys.modules[statement.module]) for name in statement.names)
        for statement in statements
    )


def _compute_key(context: StepContext, fingerprint: Fingerprint) -> str:
    parts = [part for part in fingerprint.parts if part.kind != "argument"]
    return paths.compute_digest("imports", context.settings.toolchain, parts, fingerprint.formulas)


def _find_references(
    statements: Iterable[Import], new_modules: Container[str]
) -> list[tuple[str, str]]:
    """Return each (module, name) that `statements` import from outside `new_modules`.

    Only project modules are included. The name "*" means the whole module.
    """
    references = set()
    for module, _, names in statements:
        if "." in module and not names:  # `import a.b` binds the name `a`
            references.update(
                _find_references([Import(module.partition(".")[0], 0, ())], new_modules)
            )
        if module not in new_modules and is_project_module(sys.modules.get(module)):
            references |= {
                (module, name) for name in names or "*" if f"{module}.{name}" not in new_modules
            }
    return sorted(references)


def _digest_module_globals(imports: dict[str, list[Import]]) -> str | None:
    """Return a digest of the globals of the modules in `imports`, and of what they import."""
    whole_modules = [(module, "*") for module in sorted(imports)]
    return _digest_references(
        [*whole_modules, *_find_references(chain(*imports.values()), imports)]
    )


def _digest_references(
    references: list[tuple[str, str]], must_be_self_contained: bool = False
) -> str | None:
    """Return a digest of the current values of `references`, or None if one is unavailable.

    With `must_be_self_contained`, also return None if the values can reach code or files that the
    digest does not cover.
    """
    values = {}
    try:
        for module, name in references:
            module_object = sys.modules[module]
            values[f"{module}:{name}"] = module_object if name == "*" else vars(module_object)[name]
        fingerprint = Fingerprint(len, values)
    except KeyError, FingerprintError:
        return None
    is_incomplete = (
        fingerprint.pending_imports
        or fingerprint.memoized_functions
        or fingerprint.has_dynamic_imports
        or fingerprint.has_lazy_reader
    )
    if must_be_self_contained and is_incomplete:
        return None
    return paths.compute_digest(fingerprint.parts)
