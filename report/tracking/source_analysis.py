"""Static analysis of a module's source, for inputs that cannot be observed at run time."""

import ast
import re
from dataclasses import dataclass
from pathlib import Path

from report.model.inputs import DATE, TIME_ZONE, Input

from .import_scanner import Import, ImportBinding, scan_imports
from .library_allowlist import TRUSTED_IF_INDIRECT, UNTRACKED_MEMBERS

MAX_STRING_LENGTH = 10_000

# These are matched against the dotted name of a called or referenced function.
_NOW_CALL = re.compile(r"(.*\.)?(now|today|utcnow)|time\.time(_ns)?")
_NOW_REFERENCE = re.compile(r"(.*\.)?(date|datetime|Timestamp)\.(now|today|utcnow)|time\.time")
_DEFAULTS_TO_NOW = re.compile(r"time\.(localtime|gmtime|ctime|asctime)")
_DATE_PARSER = re.compile(r".*(Timestamp|Period|datetime|datetime64|date_range|period_range)")
_LOCAL_TIME_CALL = re.compile(r".*\.(fromtimestamp|astimezone|timestamp|localtime|mktime|ctime)")

_SQL_WRITE_STATEMENT = re.compile(
    r"(?i)(^|;)\s*((insert|replace)\s.*into|create\s.*table|update\s.*\sset)\s"
)
_MODULE_BY_SEED_FUNCTION = {"random.seed": "random", "numpy.random.seed": "numpy.random"}


@dataclass(frozen=True)
class SourceInfo:
    """The result of analyzing one module."""

    imports: tuple[Import, ...]
    import_bindings: dict[str, list[ImportBinding]]  # keyed by global variable
    names: frozenset[str]  # imported names, attribute names and keyword argument names
    string_literals: tuple[str, ...]  # excluding docstrings
    clock_lines: dict[int, Input]  # the lines that read the date or the time zone
    seed_lines: dict[int, str]  # the lines that seed a global generator, with its module
    decorators: dict[int, str]  # the source of each function's decorators, keyed by first line

    @property
    def packages(self) -> set[str]:
        """The top-level packages of the module's absolute imports."""
        return {
            statement.module.partition(".")[0] for statement in self.imports if not statement.level
        }

    @property
    def writes_sql(self) -> bool:
        """Whether the module may modify a database."""
        has_statement = any(
            _SQL_WRITE_STATEMENT.search(" ".join(literal.split()) + " ")
            for literal in self.string_literals
        )
        return has_statement or not self.names.isdisjoint({"to_sql", "write_database"})

    @property
    def untracked_readers(self) -> list[str]:
        """The libraries that the module uses in a way that can read files untracked."""
        libraries = self.packages & TRUSTED_IF_INDIRECT
        for package, members in UNTRACKED_MEMBERS.items():
            if package in self.packages and members & self.names:
                libraries.add(package)
        if "sqlite3" in self.packages and any(
            "attach " in literal.lower() for literal in self.string_literals
        ):
            libraries.add("SQLite")
        return sorted(libraries)


_source_info_by_path: dict[str, SourceInfo] = {}


def analyze_module(path: str, source: bytes) -> SourceInfo:
    """Analyze the `source` of the module at `path`, and save the result for `get_source_info`."""
    _source_info_by_path[path] = _analyze_source(source)
    return _source_info_by_path[path]


def get_source_info(path: str) -> SourceInfo:
    """Return the analysis of the module at `path`, as of its import.

    If this process has not imported it, as when its code was unpickled, analyze the current file.
    """
    if path not in _source_info_by_path:
        try:
            return analyze_module(path, Path(path).read_bytes())
        except OSError, SyntaxError, ValueError:
            return analyze_module(path, b"")
    return _source_info_by_path[path]


def _analyze_source(source: bytes) -> SourceInfo:
    module = ast.parse(source)
    nodes = list(ast.walk(module))
    bindings = scan_imports(module)
    aliases = {
        binding.variable: binding.variable if binding.binds_top_package else binding.dotted_name
        for binding in bindings
    }
    global_bindings: dict[str, list[ImportBinding]] = {}
    for binding in bindings:
        if binding.is_global:
            global_bindings.setdefault(binding.variable, []).append(binding)
    bare_expressions = [node.value for node in nodes if isinstance(node, ast.Expr)]
    docstrings = set(bare_expressions)
    literals = {
        node.value
        for node in nodes
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and node not in docstrings
    }
    names = {part for binding in bindings for part in binding.dotted_name.split(".")}
    names.update(node.attr for node in nodes if isinstance(node, ast.Attribute))
    names.update(node.arg for node in nodes if isinstance(node, ast.keyword) and node.arg)
    return SourceInfo(
        imports=tuple(binding.statement for binding in bindings),
        import_bindings=global_bindings,
        names=frozenset(names),
        string_literals=tuple(sorted(text for text in literals if len(text) < MAX_STRING_LENGTH)),
        clock_lines=_find_clock_lines(nodes, aliases),
        seed_lines={
            call.lineno: _MODULE_BY_SEED_FUNCTION[name]
            for call in bare_expressions
            if isinstance(call, ast.Call) and (call.args or call.keywords)
            if (name := _to_dotted_name(call.func, aliases)) in _MODULE_BY_SEED_FUNCTION
            if _has_simple_arguments(call)
        },
        decorators={
            node.decorator_list[0].lineno: " ".join(map(ast.unparse, node.decorator_list))
            for node in nodes
            if isinstance(node, ast.FunctionDef) and node.decorator_list
        },
    )


def _to_dotted_name(node: ast.AST, aliases: dict[str, str]) -> str:
    """Return `numpy.random.seed` for `np.random.seed`. A part that is not a name becomes ""."""
    if isinstance(node, ast.Attribute):
        return f"{_to_dotted_name(node.value, aliases)}.{node.attr}"
    return aliases.get(node.id, node.id) if isinstance(node, ast.Name) else ""


def _has_simple_arguments(call: ast.Call) -> bool:
    """Return whether the arguments of `call` call no function other than `int`."""
    nested = [node for node in ast.walk(call) if isinstance(node, ast.Call) and node is not call]
    return all(_to_dotted_name(node.func, {}) == "int" for node in nested)


def _find_clock_lines(nodes: list[ast.AST], aliases: dict[str, str]) -> dict[int, Input]:
    """Return `DATE` or `TIME_ZONE` for each line that reads one, keyed by line number."""
    calls = {
        node: _to_dotted_name(node.func, aliases) for node in nodes if isinstance(node, ast.Call)
    }
    lines = {
        call.lineno: TIME_ZONE for call, name in calls.items() if _LOCAL_TIME_CALL.fullmatch(name)
    }
    clock_calls = {call for call, name in calls.items() if _is_current_time_call(call, name)}
    for call in clock_calls - _find_duration_calls(nodes, clock_calls):
        lines[call.lineno] = DATE
    callees = {call.func for call in calls}
    for node in nodes:  # a reference without a call, as in `default_factory=date.today`
        if not isinstance(node, ast.Attribute) or node in callees:
            continue
        if _NOW_REFERENCE.fullmatch(_to_dotted_name(node, aliases)):
            lines[node.lineno] = DATE
    return lines


def _is_current_time_call(call: ast.Call, function_name: str) -> bool:
    if _DEFAULTS_TO_NOW.fullmatch(function_name):
        return not call.args
    if function_name == "time.strftime":
        return len(call.args) == 1
    if _DATE_PARSER.fullmatch(function_name):
        arguments = [*call.args, *(keyword.value for keyword in call.keywords)]
        return any(
            isinstance(argument, ast.Constant) and argument.value in ("now", "today")
            for argument in arguments
        )
    return _NOW_CALL.fullmatch(function_name) is not None


def _find_duration_calls(nodes: list[ast.AST], clock_calls: set[ast.Call]) -> set[ast.AST]:
    """Return the `clock_calls` whose values are only subtracted from each other."""
    if not clock_calls:
        return set()
    calls_by_variable: dict[str, set[ast.AST]] = {}
    for node in nodes:
        match node:
            case ast.Assign([ast.Name() | ast.Attribute() as target], call) if call in clock_calls:
                calls_by_variable.setdefault(_to_dotted_name(target, {}), set()).add(call)

    def get_calls(operand: ast.AST) -> set[ast.AST]:
        """Return the clock calls whose value `operand` may be."""
        if operand in clock_calls:
            return {operand}
        return calls_by_variable.get(_to_dotted_name(operand, {}), set())

    duration_calls: set[ast.AST] = set()
    operands: set[ast.AST] = set()
    for node in nodes:
        match node:
            case ast.BinOp(left, ast.Sub(), right) if get_calls(left) and get_calls(right):
                duration_calls |= get_calls(left) | get_calls(right)
                operands |= {left, right}
    for node in nodes:
        if isinstance(getattr(node, "ctx", None), ast.Load) and node not in operands:
            duration_calls -= get_calls(node)
    return duration_calls
