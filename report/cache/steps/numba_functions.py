"""Fingerprints of numba functions, taken from their Python code so that nothing is compiled."""

import sys
from types import FunctionType, ModuleType
from typing import Any

from report.tracking.source_analysis import get_source_info
from report.tracking.stack_inspection import is_project_file

from . import bytecode
from .lazy_imports import find_lazy_global


def get_surrogate(value: Any) -> object:
    """Return the surrogate to hash for the numba object `value`, or NotImplemented."""
    if function := get_python_function(value):
        options = [getattr(value, name, None) for name in ("targetoptions", "locals")]
        return type(value), function, get_decorator_source(function), options
    if hasattr(value, "jit_methods"):  # the class type of a jitclass
        members = value.jit_methods, value.jit_props, value.jit_static_methods
        return "jitclass", value.struct, members
    if isinstance(value, sys.modules["numba"].types.Type):
        return "numba type", str(value)
    return NotImplemented


def get_python_function(value: object) -> FunctionType | None:
    """Return the Python function that the numba object `value` wraps, if any."""
    function = getattr(value, "__wrapped__", None)
    return function if isinstance(function, FunctionType) else None


def get_decorator_source(function: FunctionType) -> str:
    """Return the source of `function`'s decorators, which may specify its compiled signatures."""
    code = function.__code__
    if not is_project_file(code.co_filename):
        return ""
    return get_source_info(code.co_filename).decorators.get(code.co_firstlineno, "")


def find_random_calls(function: FunctionType) -> set[str]:
    """Return the names that `function` uses from `random` and `numpy.random`.

    In compiled code these use numba's own generator, whose state is not saved or restored.
    """
    function_names = set()
    for global_name, *attributes in bytecode.analyze_bytecode(function.__code__).globals:
        module = function.__globals__.get(global_name)
        if lazy_global := find_lazy_global(function.__globals__, global_name):
            prefix = lazy_global.target
        elif isinstance(module, ModuleType):
            prefix = module.__name__
        else:
            continue
        owner, _, name = ".".join([prefix, *attributes]).rpartition(".")
        if attributes and owner in ("random", "numpy.random"):
            function_names.add(name)
    return function_names


def has_overloads(scope: dict[str, Any]) -> bool:
    """Return whether `scope` imports numba's `overload`, whose implementations are unreferenced."""
    return str(getattr(scope.get("overload"), "__module__", "")).startswith("numba")
