"""Read `report.toml` and apply the command-line overrides to it."""

import re
import tomllib
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from report.diagnostics import BuildError, ContentError, Diagnostic, SourceLocation
from report.model.project import CONFIG_FILE, SETTINGS_TABLES, Configuration, Override, ProjectFiles

from .overrides import apply_override

_HEADER_OR_KEY = re.compile(r"""\s*(?P<brackets>\[*)(?P<names>[\w.\s"'-]+)[\]=]""")


def read_configuration(
    root: Path, files: ProjectFiles, overrides: Sequence[Override]
) -> Configuration:
    """Parse `report.toml`, apply `overrides`, and record where each value was set."""
    try:
        text = files.read_text(CONFIG_FILE)
        tables = tomllib.loads(text)
    except ContentError as error:
        raise BuildError(Diagnostic(SourceLocation(CONFIG_FILE), str(error))) from None
    except tomllib.TOMLDecodeError as error:
        raise BuildError(_diagnose_toml_error(text, str(error))) from None
    locations = _find_key_locations(text)
    for name, table in tables.items():
        if not isinstance(table, dict):
            message = f'"{name}" is outside any table. Move it under a table such as [document].'
            raise BuildError(
                Diagnostic(locations.get((name,), SourceLocation(CONFIG_FILE)), message)
            )
    for override in overrides:
        apply_override(root, tables, override)
        path = override.path
        locations = {
            key: location for key, location in locations.items() if key[: len(path)] != path
        }
        locations.setdefault(path[:1], override.location)
        locations[path] = override.location
        if path[0] not in SETTINGS_TABLES:  # a nested value's error is reported for its parameter
            locations[path[:2]] = override.location
    return Configuration(tables, locations)


def _find_key_locations(text: str) -> dict[tuple[str, ...], SourceLocation]:
    """Return the first line of each table and key. The tables of an array are numbered from 1."""
    locations: dict[tuple[str, ...], SourceLocation] = {}
    array_lengths: Counter[tuple[str, ...]] = Counter()
    table: tuple[str, ...] = ()
    for line_number, line in enumerate(text.split("\n"), 1):
        if not (match := _HEADER_OR_KEY.match(line)):
            continue
        names = tuple(re.findall(r"[\w-]+", match["names"]))
        if match["brackets"] == "[[":
            array_lengths[names] += 1
            path = table = (*names, str(array_lengths[names]))
        elif match["brackets"]:
            path = table = names
        else:
            path = table + names
        for length in range(1, len(path) + 1):
            locations.setdefault(path[:length], SourceLocation(CONFIG_FILE, line_number))
    return locations


def _diagnose_toml_error(text: str, message: str) -> Diagnostic:
    match = re.search(r" \(at line (\d+), column \d+\)", message)
    line = int(match[1]) if match else len(text.splitlines())
    hint = "Put strings in quotes and lists in [brackets], and set each key only once."
    return Diagnostic(
        SourceLocation(CONFIG_FILE, line), f"this is not valid TOML: {message}. {hint}"
    )
