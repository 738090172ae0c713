"""Parse command-line overrides and apply them to the tables of `report.toml`."""

import re
import tomllib
from pathlib import Path
from typing import Any

from report.diagnostics import BuildError, Diagnostic, SourceLocation, suggest_name
from report.model.project import CellValue, Override
from report.model.settings import is_font_file
from report.system import paths, secrets

OVERRIDE_KEY_PATTERN = re.compile(r"[\w-]+(?:\.[\w-]+)+")  # table.name, optionally with nested keys

_LEADING_DECIMAL_POINT = re.compile(r"(?:^|(?<=^-))\.(?=\d+$)")  # .5, which TOML requires as 0.5
_PATH_SETTINGS = {
    ("document", "bibliography"),
    ("document", "code"),
    ("document", "macros"),
    ("document", "style", "logo"),
    ("submission", "include"),
}


def parse_override(text: str) -> Override:
    """Parse a `--set` argument of the form `table.name=value`."""
    location = SourceLocation(f"--set {secrets.mask_override(text)}")
    key, equals, value = text.partition("=")
    if not equals or not OVERRIDE_KEY_PATTERN.fullmatch(key.strip()):
        raise BuildError(
            Diagnostic(location, "expected table.name=value, such as document.paper=a4.")
        )
    return Override(tuple(key.strip().split(".")), parse_value(value), value, location)


def parse_value(text: str) -> Any:
    """Parse `text` as a TOML value. Return it unchanged if it is not one."""
    try:
        parsed = tomllib.loads(f"value = {_LEADING_DECIMAL_POINT.sub('0.', text)}")
    except tomllib.TOMLDecodeError:
        return text
    return parsed["value"] if len(parsed) == 1 else text


def apply_override(root: Path, tables: dict[str, Any], override: Override) -> None:
    """Set the value of `override` in `tables`, in place."""
    table, *parents, key = override.path
    target = tables.setdefault(table, {})
    for parent in parents:
        target = target.setdefault(parent, {})
        if not isinstance(target, dict):
            raise BuildError(Diagnostic(override.location, f'"{parent}" is a value, not a table.'))
    if table != "vars":
        target[key] = _rebase_paths(root, override.path, override.value)
    elif key in target:
        target[key] = _coerce_var(target[key], override)
    else:
        raise BuildError(
            Diagnostic(override.location, f'[vars] has no "{key}".{suggest_name(key, target)}')
        )


def _rebase_paths(root: Path, key_path: tuple[str, ...], value: Any) -> Any:
    """Return `value` with paths relative to the working directory made relative to `root`."""
    match value:
        case dict():
            return {key: _rebase_paths(root, (*key_path, key), item) for key, item in value.items()}
        case list():
            return [_rebase_paths(root, key_path, item) for item in value]
        case CellValue() if _is_file_path(key_path, value.text):
            return _rebase_paths(root, key_path, value.text)
        case str() if _is_file_path(key_path, value):
            return paths.to_project_path(root, Path.cwd() / Path(value).expanduser())
    return value


def _is_file_path(key_path: tuple[str, ...], text: str) -> bool:
    """Return True if `text` is a file path when it is the value of the setting at `key_path`."""
    if key_path == ("document", "citations"):
        return bool(Path(text).suffix)
    if key_path == ("document", "style", "font"):
        return is_font_file(text)
    return bool(text) and key_path in _PATH_SETTINGS


def _coerce_var(old_value: Any, override: Override) -> Any:
    """Return the override's value with the type of `old_value`, or raise BuildError.

    Without this check, the string "False" would replace a Boolean and evaluate as true.
    """
    new_value = override.value.value if isinstance(override.value, CellValue) else override.value
    if isinstance(old_value, str):
        return new_value if isinstance(new_value, str) else override.text
    if type(new_value) is type(old_value) or {type(new_value), type(old_value)} == {int, float}:
        return new_value
    if isinstance(old_value, bool):
        raise BuildError(Diagnostic(override.location, "expected true or false, in lower case."))
    example = secrets.mask_secrets(old_value, ".".join(override.path[1:]))
    raise BuildError(
        Diagnostic(override.location, f"expected a value of the same type as {example}.")
    )
