"""Introspection of functions, classes and modules, and whether they belong to the project."""

import collections
import dataclasses
import importlib
import inspect
import re
import sys
import types
from contextlib import suppress
from typing import Any

from report.tracking.import_scanner import Import
from report.tracking.imports import is_project_module

from .bytecode import analyze_bytecode

# Class attributes set by Python or pydantic that are redundant, or are caches that change with use.
_IGNORED_MEMBERS = re.compile(
    r"__(doc|dict|weakref|slotnames|firstlineno|signature|classdictcell|annotat\w+)__|_abc_impl"
    r"|_value2member_map_|_hashable_values_|_unhashable_values_(map_)?"
    r"|__pydantic_(core_schema|validator|serializer|parent_namespace|setattr_handlers)__"
)
_GENERATED_CODE_FILES = ("<string>", collections.__file__, dataclasses.__file__)


def is_project_class(cls: type) -> bool:
    if cls.__module__ == "types":  # the module of classes created by `types.new_class`
        return not hasattr(types, cls.__name__)
    module = sys.modules.get(cls.__module__)
    if module is None:
        return any(isinstance(member, types.FunctionType) for member in vars(cls).values())
    return is_project_module(module)


def is_library_member(value: Any) -> bool:
    """Return whether a library exports `value` under its qualified name."""
    resolved: object = sys.modules.get(getattr(value, "__module__", None) or "")
    if resolved is None or is_project_module(resolved):
        return False
    for name in getattr(value, "__qualname__", "").split("."):
        resolved = getattr(resolved, name, None)
    return getattr(resolved, "__func__", resolved) is value


def get_class_members(cls: type) -> dict[str, object]:
    """Return the members that `cls` itself defines and that affect its behavior."""
    members = {
        name: member
        for name, member in sorted(vars(cls).items())
        if not _IGNORED_MEMBERS.fullmatch(name)
    }
    if "__dataclass_fields__" in members:
        members["__dataclass_params__"] = repr(members["__dataclass_params__"])
        members["__dataclass_fields__"] = [
            (f.name, f.default, f.default_factory, f.init, f.repr, f.compare, dict(f.metadata))
            for f in dataclasses.fields(cls)
        ]
    elif not (issubclass(cls, tuple) and "_fields" in members):
        return members
    # Generated methods are determined by the fields, and are slow to fingerprint in full.
    return {
        name: _get_generated_method_surrogate(name, member) or member
        for name, member in members.items()
    }


def _get_generated_method_surrogate(name: str, member: object) -> tuple[str, object] | None:
    """Return the digest and defaults of a generated dataclass or named tuple method, else None."""
    function = getattr(member, "__func__", member)
    if not (name.startswith("_") and isinstance(function, types.FunctionType)):
        return None
    code = getattr(inspect.unwrap(function), "__code__", None)
    if code is None or code.co_filename not in _GENERATED_CODE_FILES:
        return None
    return analyze_bytecode(code).digest, function.__defaults__


def get_closure_values(function: types.FunctionType) -> list[object]:
    """Return a list for each closure cell of `function`: `[value]`, or `[]` if it is unbound."""
    values: list[object] = []
    for cell in function.__closure__ or ():
        try:
            values.append([cell.cell_contents])
        except ValueError:  # the variable is not bound yet
            values.append([])
    return values


def import_with_packages(statement: Import) -> list[types.ModuleType]:
    """Execute `statement`. Return the parent packages and then the module, or [] on failure."""
    with suppress(Exception):  # raised again if the step executes the statement
        importlib.__import__(statement.module, fromlist=statement.names)
        parts = statement.module.split(".")
        return [sys.modules[".".join(parts[: depth + 1])] for depth in range(len(parts))]
    return []
