"""Masking secret parameters in a submission archive, in `report.toml` and in the code."""

import ast
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import tomli_w

from report.formatting.json_values import to_json
from report.model.project import CONFIG_FILE
from report.system import secrets
from report.writers.report import Report


def list_secret_settings(report: Report) -> list[str]:
    """Return the dotted name of each secret parameter and variable, in the form for `--set`."""
    tables = {name: to_json(result.params) for name, result in report.analysis_results.items()}
    tables["vars"] = secrets.mask_secrets(report.project.vars)
    return [
        setting for name, table in tables.items() for setting in _find_masked_settings(table, name)
    ]


def mask_secrets_in_files(files: dict[str, bytes], report: Report) -> dict[str, bytes]:
    """Return `files` with secrets masked in `report.toml` and in the defaults of parameters."""
    names = {part for setting in list_secret_settings(report) for part in setting.split(".")[1:]}
    if not names:
        return files
    tables = tomllib.loads(files[CONFIG_FILE].decode())
    masked_tables = {
        name: table if name == "document" else secrets.mask_secrets(table)
        for name, table in tables.items()
    }
    masked_code = {
        path: _mask_defaults(source, names)
        for path, source in files.items()
        if path.endswith(".py")
    }
    return {**files, **masked_code, CONFIG_FILE: tomli_w.dumps(masked_tables).encode()}


def _find_masked_settings(value: Any, name: str) -> Iterator[str]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _find_masked_settings(item, f"{name}.{key}")
    elif secrets.MASK in str(value):
        yield name


def _mask_defaults(source: bytes, names: set[str]) -> bytes:
    """Return the Python `source` with secrets masked in the defaults of the fields `names`."""
    lines = source.splitlines(keepends=True)
    with suppress(SyntaxError, ValueError):  # an unparsable file cannot have been imported
        name_by_literal = dict(_find_string_defaults(ast.parse(source), names))
        # Replace from the end, so that the offsets of earlier literals stay valid.
        literals = sorted(name_by_literal, key=lambda node: (node.lineno, node.col_offset))
        for literal in reversed(literals):
            masked = secrets.mask_secrets(literal.value, name_by_literal[literal])
            if masked != literal.value:
                first, last = literal.lineno - 1, (literal.end_lineno or literal.lineno) - 1
                before = lines[first][: literal.col_offset]
                after = lines[last][literal.end_col_offset :]
                lines[first : last + 1] = [before + repr(masked).encode() + after]
    return b"".join(lines)


def _find_string_defaults(
    module: ast.Module, names: set[str]
) -> Iterator[tuple[ast.Constant, str]]:
    """Yield each string literal in the default of a field in `names`, with its dotted name.

    A default that refers to a module-level constant includes the literals of that constant.
    """
    constants = {
        target.id: node.value
        for node in module.body
        if isinstance(node, ast.Assign | ast.AnnAssign) and node.value
        for target in (node.targets if isinstance(node, ast.Assign) else [node.target])
        if isinstance(target, ast.Name)
    }

    def find_strings(node: ast.AST, name: str) -> Iterator[tuple[ast.Constant, str]]:
        match node:
            case ast.Constant(value=str()):
                yield node, name
            case ast.Name() if node.id in constants:
                yield from find_strings(constants.pop(node.id), name)
            case ast.Dict():
                for key, value in zip(node.keys, node.values, strict=True):
                    yield from find_strings(value, f"{name}.{getattr(key, 'value', '')}")
            case ast.Call():
                is_lookup = ast.unparse(node.func).endswith(("getenv", ".get"))
                for argument in node.args[1:] if is_lookup else []:
                    yield from find_strings(argument, name)
                for keyword in node.keywords:
                    yield from find_strings(keyword.value, f"{name}.{keyword.arg}")
            case ast.List() | ast.Tuple() | ast.Lambda() | ast.BoolOp():
                for child in ast.iter_child_nodes(node):
                    yield from find_strings(child, name)

    for definition in ast.walk(module):
        for field in definition.body if isinstance(definition, ast.ClassDef) else []:
            match field:
                case ast.AnnAssign(target=ast.Name(id=name), value=ast.expr() as value):
                    yield from find_strings(value, name) if name in names else ()
