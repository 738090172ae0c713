"""The fingerprint of a step call: its arguments, and the project code and globals it can reach."""

import functools
import re
from collections import Counter, deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import PurePath
from types import CodeType, FunctionType, ModuleType
from typing import Any

from report.tracking.import_scanner import Import
from report.tracking.imports import is_project_module, is_project_package
from report.tracking.stack_inspection import is_project_file

from . import bytecode, definitions, numba_functions, step
from .entries import KeyPart
from .hashing import Hasher
from .lazy_imports import LazyGlobal, find_lazy_global, resolve_global

_STEP_WRAPPER_CODE = step(len).__code__
_MEMOIZED_TYPE = type(functools.cache(len))
_DYNAMIC_GLOBAL_ACCESS = {("globals",), ("eval",), ("exec",)}
_DYNAMIC_IMPORT_FUNCTIONS = {"import_module", "__import__", "resolve_name", "locate"}
# Objects from these modules hold a path, and read the file only when they are used.
_LAZY_READER_MODULES = (
    "polars.lazyframe",
    "pyarrow._dataset",
    "pyarrow.parquet",
    "PIL.ImageFont",
    "dask",
)


class FingerprintError(Exception):
    """A value cannot be hashed by content. The message names the value."""


def get_qualified_name(function: Callable[..., object]) -> str:
    """Return `module:qualname`, which identifies `function` in keys and in the log."""
    name = getattr(function, "__qualname__", type(function).__qualname__)
    return f"{getattr(function, '__module__', '')}:{name}"


class Fingerprint:
    """The current parts of a call's key, and information collected while computing them.

    Each project function or class is a separate part, which other parts refer to by name. That
    keeps recursion finite, and lets the build report which definition changed. Values from nested
    or lazy imports are missing until `follow_imports` is called.
    """

    def __init__(self, function: Callable[..., object], arguments: Mapping[str, object]) -> None:
        self.parts: list[KeyPart] = []
        self.code_objects: list[CodeType] = []  # of the project's functions
        self.names: set[str] = set()  # of the globals and attributes that they use
        self.libraries: set[str] = set()  # the library modules that they use
        self.steps: set[str] = set()  # the other steps that the call can reach
        self.paths: set[str] = set()
        self.memoized_functions: set[str] = set()  # the project's functions under `functools.cache`
        self.has_lazy_reader = False  # whether a value may depend on any file used earlier
        self.has_dynamic_imports = False
        self.numba_random_calls: set[str] = set()  # the `random` functions that numba code calls
        self._hasher = Hasher(self._get_surrogate)
        self._names_by_id: dict[int, str] = {}
        self._name_counts: Counter[str] = Counter()
        self._pending_definitions: deque[Any] = deque()
        self._globals_added: set[tuple[int, str]] = set()
        # An ordered set of statements, each with the names that may be read from its module.
        self._pending_imports: dict[tuple[Import, frozenset[str]], None] = {}
        self._imports_added: set[tuple[Import, frozenset[str]]] = set()
        self.formulas = list(filter(_may_be_formula, arguments.values()))

        self._add_part("definition", get_qualified_name(function), function)
        for name, value in arguments.items():
            self._add_part("argument", name, value)
        self._add_pending_definitions()

    @property
    def pending_imports(self) -> list[Import]:
        """The nested or lazy imports of project modules that have not been followed yet."""
        return [statement for statement, _ in self._pending_imports]

    def follow_imports(self) -> list[Import]:
        """Execute `pending_imports` and add the values used. Return the statements executed."""
        followed = []
        while self._pending_imports:
            batch, self._pending_imports = self._pending_imports, {}
            # An import adds an attribute to its package, so all run before any package is read.
            imported = [definitions.import_with_packages(statement) for statement, _ in batch]
            for (statement, names), modules in zip(batch, imported, strict=True):
                followed.append(statement)
                for module in modules:
                    self._add_globals(names, vars(module))
                if modules and not statement.names:
                    self._add_part("global", f"{statement.module}:", modules[-1])
            self._add_pending_definitions()
        return followed

    def has_definition(self, module: str, name: str) -> bool:
        """Return whether the function or class `name` in `module` is one of the parts."""
        return f"{module}:{name}" in self._name_counts

    def _add_part(self, kind: Any, name: str, value: object) -> None:
        try:
            self.parts.append(KeyPart(kind, name, self._hasher.compute_digest(value)))
        except Exception as error:
            subject = f"its argument {name}" if kind == "argument" else name.rpartition(":")[2]
            raise FingerprintError(f"{subject} cannot be hashed: {error}") from None

    def _get_surrogate(self, value: Any) -> object:
        """Return the surrogate for a module, class, function or path, or else NotImplemented."""
        if isinstance(value, ModuleType):
            if is_project_module(value):
                return self._make_reference(value, f"{value.__name__}:")
            self.libraries.add(value.__name__)
            return "module", value.__name__
        if isinstance(value, type):
            if definitions.is_project_class(value):
                return self._make_reference(value, get_qualified_name(value))
            self.libraries.add(str(value.__module__))
        elif isinstance(value, CodeType):
            return bytecode.analyze_bytecode(value).digest
        elif isinstance(value, PurePath):
            self.paths.add(str(value))
            return "path", type(value).__name__, str(value)
        elif isinstance(value, FunctionType | _MEMOIZED_TYPE):
            return self._get_function_surrogate(value)
        elif (module := str(type(value).__module__)).startswith("numba."):
            return self._get_numba_surrogate(value)
        elif module.startswith(_LAZY_READER_MODULES):
            self.has_lazy_reader = True
        return NotImplemented

    def _get_function_surrogate(self, function: Any) -> object:
        if definitions.is_library_member(function):
            self.libraries.add(function.__module__)
            return "named", get_qualified_name(function)
        if isinstance(function, _MEMOIZED_TYPE):
            code = getattr(function.__wrapped__, "__code__", None)
            if code and is_project_file(code.co_filename):
                self.memoized_functions.add(code.co_qualname)
            else:
                self.has_lazy_reader = True
            return "memoized", function.__wrapped__
        code = function.__code__
        if is_project_file(code.co_filename) or code.co_filename.startswith("<"):
            return self._make_reference(function, f"{function.__module__}:{code.co_qualname}")
        if code is _STEP_WRAPPER_CODE:
            self.steps.add(get_qualified_name(function.__wrapped__))
        if hasattr(function, "dispatch") and hasattr(function, "registry"):  # singledispatch
            return "dispatcher", function.registry
        # A library created this function, usually as a wrapper for a project function.
        return code, function.__defaults__, definitions.get_closure_values(function), vars(function)

    def _get_numba_surrogate(self, value: object) -> object:
        if function := numba_functions.get_python_function(value):
            self._add_globals_named_in(
                numba_functions.get_decorator_source(function), function.__globals__
            )
            self.numba_random_calls |= numba_functions.find_random_calls(function)
        return numba_functions.get_surrogate(value)

    def _make_reference(self, definition: object, name: str) -> object:
        """Queue `definition` to be added as a separate part, and return a reference to it."""
        if id(definition) not in self._names_by_id:
            self._name_counts[name] += 1
            self._names_by_id[id(definition)] = name
            self._pending_definitions.append(definition)
        return "definition", name, self._name_counts[name]

    def _add_pending_definitions(self) -> None:
        while self._pending_definitions:
            self._add_definition(self._pending_definitions.popleft())

    def _add_definition(self, definition: Any) -> None:
        name = self._names_by_id[id(definition)]
        if isinstance(definition, ModuleType):
            self._add_globals(vars(definition), vars(definition))
        elif isinstance(definition, type):
            members = definitions.get_class_members(definition)
            self._add_part("definition", name, (type(definition), definition.__bases__, members))
        else:
            self._add_function(name, definition)

    def _add_function(self, name: str, function: FunctionType) -> None:
        info, scope = bytecode.analyze_bytecode(function.__code__), function.__globals__
        self.code_objects.append(function.__code__)
        self.names |= info.names
        defaults = function.__defaults__, function.__kwdefaults__
        closure = definitions.get_closure_values(function)
        self._add_part("definition", name, (info.digest, defaults, closure, vars(function)))

        formula_candidates = [*info.strings, *self.formulas]
        for chain in info.globals:
            owner_scope, (global_name, *attributes) = _follow_attribute_chain(scope, chain)
            self._add_global(owner_scope, global_name, attributes)
            formula_candidates.append(owner_scope.get(global_name))
            if chain[:2] == ("sys", "modules") or "__subclasses__" in chain:
                self.has_dynamic_imports = True
        for text in filter(_may_be_formula, formula_candidates):
            self._add_globals_named_in(str(text), scope)
        if numba_functions.has_overloads(scope) or _DYNAMIC_GLOBAL_ACCESS.intersection(
            info.globals
        ):
            self._add_globals(scope, scope)
        self.has_dynamic_imports |= not _DYNAMIC_IMPORT_FUNCTIONS.isdisjoint(info.names)

        for statement in info.imports:
            self._add_import(statement.to_absolute(scope.get("__package__")), info.names)

    def _add_import(self, statement: Import, names: frozenset[str]) -> None:
        if (statement, names) in self._imports_added:
            return
        self._imports_added.add((statement, names))
        if is_project_package(statement.module.partition(".")[0]):
            self._pending_imports[statement, names] = None
        else:
            self.libraries.add(statement.module)
            self.libraries.update(f"{statement.module}.{name}" for name in statement.names)

    def _add_lazy_imports(self, lazy_global: LazyGlobal, attributes: Sequence[str]) -> None:
        for statement in lazy_global.statements:
            self._add_import(statement, frozenset(statement.names or attributes))
            if not (statement.names or attributes):  # any attribute of `a` in `import a.b`
                self._add_import(Import(lazy_global.target, 0, ()), frozenset())

    def _add_globals_named_in(self, text: str, scope: dict[str, Any]) -> None:
        """Add each global in `scope` whose name occurs as a word in `text`."""
        self._add_globals(re.findall(r"\w+", text), scope)

    def _add_globals(self, names: Iterable[str], scope: dict[str, Any]) -> None:
        for name in sorted(names):
            if not name.startswith("__"):
                self._add_global(scope, name)

    def _add_global(self, scope: dict[str, Any], name: str, attributes: Sequence[str] = ()) -> None:
        """Add the global `name`. `attributes` is the chain that is read from it, if known."""
        if lazy_global := find_lazy_global(scope, name):
            self._add_lazy_imports(lazy_global, attributes)
        if name in scope and (id(scope), name) not in self._globals_added:
            self._globals_added.add((id(scope), name))
            value = lazy_global or resolve_global(scope, name)
            self._add_part("global", f"{scope.get('__name__')}:{name}", value)


def _may_be_formula(value: object) -> bool:
    """Return whether `value` may be a pandas query or a model formula, which can name globals."""
    return isinstance(value, str) and ("@" in value or "~" in value)


def _follow_attribute_chain(
    scope: dict[str, Any], chain: Sequence[str]
) -> tuple[dict[str, Any], Sequence[str]]:
    """Follow a chain such as `helpers.scale` through project modules, up to the first lazy import.

    Return the last scope and the remainder of `chain`, which starts with a name in that scope.
    """
    while len(chain) > 1 and not find_lazy_global(scope, chain[0]):
        module = resolve_global(scope, chain[0])
        if not is_project_module(module) or chain[1] not in vars(module):
            break
        scope, chain = vars(module), chain[1:]
    return scope, chain
