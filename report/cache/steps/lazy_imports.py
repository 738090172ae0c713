"""Identifying the globals that `lazy import` binds, whether or not they are resolved.

Such a global is keyed on its statement, like an import inside a function. Its value would give
one key before the first use and another key afterwards.
"""

import sys
from contextlib import suppress
from dataclasses import dataclass
from types import LazyImportType
from typing import Any

from report.tracking.import_scanner import Import
from report.tracking.source_analysis import get_source_info
from report.tracking.stack_inspection import is_project_file


@dataclass(frozen=True)
class LazyGlobal:
    """The import that binds a global."""

    target: str  # the dotted name of the module or attribute that the global refers to
    statements: tuple[Import, ...]  # absolute; `import a.b` and `import a.c` both bind `a`


def find_lazy_global(scope: dict[str, Any], name: str) -> LazyGlobal | None:
    """Return the lazy import that binds `name` in a project module's `scope`, without running it.

    Return None if there is none, if the source is ambiguous, or if `name` has been reassigned.
    """
    path = scope.get("__file__")
    if name not in scope or not (isinstance(path, str) and is_project_file(path)):
        return None
    bindings = get_source_info(path).import_bindings.get(name, ())
    statements = [binding.statement.to_absolute(scope.get("__package__")) for binding in bindings]
    lazy_modules = scope.get("__lazy_modules__", ())
    targets, is_lazy = set(), False
    for binding, statement in zip(bindings, statements, strict=True):
        is_lazy |= binding.is_lazy or statement.module in lazy_modules
        targets.add((name if binding.binds_top_package else statement.module, statement.names))
    if not is_lazy or len(targets) != 1:
        return None
    module, attributes = targets.pop()
    target = ".".join([module, *attributes])
    submodule = f"{scope.get('__name__')}.{name}"
    if target == submodule:  # `lazy from . import name` in a package
        module, attributes, statements = target, (), [Import(target, 0, ())]
    elif target.startswith(f"{submodule}."):  # importing the submodule would overwrite the global
        return None
    if not _is_proxy_or_target(scope[name], module, attributes):
        return None
    return LazyGlobal(target, tuple(statements))


def resolve_global(scope: dict[str, Any], name: str) -> object:
    """Return the value of `name` in `scope`, or None. Resolve a proxy as a global lookup does."""
    value = scope.get(name)
    if type(value) is LazyImportType:
        with suppress(Exception):  # the import raises again when the proxy is hashed or used
            value = scope[name] = value.resolve()
    return value


def _is_proxy_or_target(value: object, module: str, attributes: tuple[str, ...]) -> bool:
    if type(value) is LazyImportType:
        return True
    try:
        target = sys.modules[module]
        return value is (getattr(target, attributes[0]) if attributes else target)
    except Exception:  # `module` is not loaded, or its `__getattr__` raises
        return False
