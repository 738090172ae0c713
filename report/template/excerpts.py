"""Extraction of a definition from the project's Python code, for `source()`."""

import ast
import textwrap
from pathlib import PurePosixPath

from report.diagnostics import ContentError, suggest_name
from report.model.project import Project


def extract_definition(project: Project, path: str, name: str) -> str:
    """Return the source of `name` (or `Class.name`) in `path`, following relative imports."""
    code = project.files.read_text(path)
    try:
        node: ast.AST = ast.parse(code)
    except SyntaxError as error:
        raise ContentError(
            f"line {error.lineno} of {path} is not valid Python: {error.msg}."
        ) from None
    for part in name.split("."):
        definitions = {
            key: child for child in getattr(node, "body", []) for key in _get_defined_names(child)
        }
        if part not in definitions:
            raise ContentError(f'{path} defines no "{name}".{suggest_name(part, definitions)}')
        node = definitions[part]
        if isinstance(node, ast.ImportFrom):
            module = (
                PurePosixPath(path).parents[node.level - 1].joinpath(*str(node.module).split("."))
            )
            file = (
                f"{module}.py" if project.files.exists(f"{module}.py") else f"{module}/__init__.py"
            )
            return extract_definition(project, file, name)
    assert isinstance(node, ast.stmt)
    first_line = min(element.lineno for element in (node, *getattr(node, "decorator_list", [])))
    return textwrap.dedent("\n".join(code.split("\n")[first_line - 1 : node.end_lineno]))


def _get_defined_names(node: ast.stmt) -> list[str]:
    match node:
        case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
            return [name]
        case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name) | ast.ClassDef(name=name):
            return [name]
        case ast.ImportFrom() if node.level and node.module:
            return [alias.name for alias in node.names if not alias.asname]
    return []
