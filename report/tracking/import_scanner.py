"""Finding the import statements in Python source code."""

import ast
from collections.abc import Iterator
from typing import NamedTuple


class Import(NamedTuple):
    """An import statement."""

    module: str
    level: int  # the number of leading dots
    names: tuple[str, ...]  # empty for `import module`

    def to_absolute(self, package: str | None) -> Import:
        """Return the statement with a relative module name resolved against `package`."""
        if not (self.level and package):
            return self
        base_package = package.rsplit(".", self.level - 1)[0]
        return Import(f"{base_package}.{self.module}".rstrip("."), 0, self.names)


class ImportBinding(NamedTuple):
    """The part of an import statement that binds one variable."""

    variable: str
    statement: Import  # with at most one name
    is_global: bool  # the statement is outside every function and class
    is_lazy: bool  # the statement has the `lazy` keyword
    binds_top_package: bool  # as `import a.b` binds `a`

    @property
    def dotted_name(self) -> str:
        """The name of what is imported: `a.b` for both `import a.b` and `from a import b`."""
        return ".".join([self.statement.module, *self.statement.names])


def scan_imports(module: ast.Module) -> list[ImportBinding]:
    """Return a binding for each name that `module` imports at any depth, outermost first."""
    bindings = []
    for node, is_global in _walk_statements(module):
        if not isinstance(node, ast.Import | ast.ImportFrom):
            continue
        for alias in node.names:
            if isinstance(node, ast.Import):
                statement = Import(alias.name, 0, ())
            else:
                statement = Import(node.module or "", node.level, (alias.name,))
            binding = ImportBinding(
                variable=alias.asname or alias.name.partition(".")[0],
                statement=statement,
                is_global=is_global,
                is_lazy=bool(node.is_lazy),
                binds_top_package=not (statement.names or alias.asname),
            )
            bindings.append(binding)
    return bindings


def find_imported_modules(source: bytes) -> set[str]:
    """Return the modules of the absolute imports in `source`, including the lazy ones."""
    statements = (binding.statement for binding in scan_imports(ast.parse(source)))
    return {statement.module for statement in statements if not statement.level}


def find_eager_imports(source: bytes, package: str) -> list[str]:
    """Return the absolute dotted names that `source`, a module of `package`, imports eagerly."""
    module = ast.parse(source)
    lazy_modules = _find_lazy_modules(module)
    statements = [
        binding.statement.to_absolute(package)
        for binding in scan_imports(module)
        if not binding.is_lazy
    ]
    return [
        ".".join([statement.module, *statement.names])
        for statement in statements
        if statement.module not in lazy_modules
    ]


def _find_lazy_modules(module: ast.Module) -> set[object]:
    """Return the literals that `module` assigns to `__lazy_modules__`."""
    for node, _ in _walk_statements(module):
        match node:
            case ast.Assign(targets=[ast.Name("__lazy_modules__")]):
                return {item.value for item in ast.walk(node) if isinstance(item, ast.Constant)}
    return set()


def _walk_statements(module: ast.Module) -> Iterator[tuple[ast.AST, bool]]:
    """Yield each node, breadth first, with whether it is in the global scope.

    Expressions are skipped, since they contain no statements and are slow to walk.
    """
    queue: list[tuple[ast.AST, bool]] = [(module, True)]
    for node, is_global in queue:  # the loop extends the list
        yield node, is_global
        starts_scope = isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef)
        queue += [
            (child, is_global and not starts_scope)
            for child in ast.iter_child_nodes(node)
            if not isinstance(child, ast.expr)
        ]
