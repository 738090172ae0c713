"""Parsing the argument of `--each` into variants: one per list value, or one per table row."""

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path
from typing import Any, NoReturn

from report.config.overrides import OVERRIDE_KEY_PATTERN, parse_value
from report.diagnostics import BuildError, DataError, Diagnostic, SourceLocation, suggest_file_name
from report.model.project import CellValue, Override
from report.model.request import Variant
from report.system import secrets
lazy from report.api.reader.raw_rows import read_raw_rows

MAX_REPORTS = 100_000
MAX_NAME_BYTES = 180  # most file systems allow 255, and the temporary file has a longer name

_UNSAFE_CHARACTER = re.compile(r'[\x00-\x1f\x7f/\\:*?"<>|]|\A\.')
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(?=\.|\Z)", re.IGNORECASE)
_DECIMAL_COMMA = re.compile(r"[-+]?(0,\d+|\d+,(\d\d?|\d{4,}))")
_THOUSANDS_POINT = re.compile(r"[-+]?[1-9]\d{0,2}\.\d{3}")


@dataclass(frozen=True)
class _VariantSpec:
    """A list value or a table row, before its name is validated as a file name."""

    name: str
    overrides: tuple[Override, ...]
    location: SourceLocation


def read_variants(argument: str) -> list[Variant]:
    """Return the variants for `argument`, a list or a table's path. Their file names are unique."""
    key, equals_sign, values = argument.partition("=")
    location = SourceLocation(f"--each {secrets.mask_override(argument)}")
    if equals_sign and OVERRIDE_KEY_PATTERN.fullmatch(key.strip()) and not _is_file(argument):
        specs = _parse_list(key.strip(), values, location)
    else:
        specs = _parse_table(Path(argument), location)
    if not 0 < len(specs) <= MAX_REPORTS:
        _raise_error(location, f"expected 1 to {MAX_REPORTS:,} reports, got {len(specs):,}.")
    _validate_names(specs)
    return [Variant(spec.name, _to_file_name(spec.name), spec.overrides) for spec in specs]


def _parse_list(key: str, text: str, location: SourceLocation) -> list[_VariantSpec]:
    """Return one variant for each value in the TOML array `text`, which overrides `key`."""
    values = parse_value(text)
    if not isinstance(values, list) or any(isinstance(value, list | dict) for value in values):
        example = f"""--each '{key}=["North", "South"]'"""
        message = f"expected a list of scalar values, as in {example}, or the path of a table."
        _raise_error(location, message)
    specs = []
    for value in values:
        name = str(value).lower() if isinstance(value, bool) else str(value)
        _reject_secret_name(key, name, location)
        value_location = SourceLocation(f"--each {key}={name}")
        override = Override(tuple(key.split(".")), value, name, value_location)
        specs.append(_VariantSpec(name, (override,), value_location))
    return specs


def _parse_table(path: Path, location: SourceLocation) -> list[_VariantSpec]:
    """Return one variant for each row of the table in `path`.

    The first column names the output files, and a column named `table.name` overrides that value.
    """
    rows = _read_rows(path, location)
    if not rows:
        return []
    (header_line, header), *body = rows
    while not header[-1]:
        header.pop()
    override_columns = [column for column in header if OVERRIDE_KEY_PATTERN.fullmatch(column)]
    for column in override_columns:
        if override_columns.count(column) > 1:
            _raise_error(_locate_row(path, header_line), f'two columns are named "{column}".')
    columns = zip_longest(*(cells for _, cells in body), fillvalue="")
    decimal_separators = [_infer_decimal_separator(cells) for cells in columns]
    specs = []
    for line, cells in body:
        row_location = _locate_row(path, line)
        if len(cells) < len(header) or any(cells[len(header) :]):
            message = f"this row has {len(cells)} cells, and the header has {len(header)}."
            _raise_error(row_location, message)
        _reject_secret_name(header[0], cells[0], row_location)
        overrides = []
        for column, text, separator in zip(header, cells, decimal_separators, strict=False):
            if column in override_columns:
                value = CellValue(text, _parse_cell(text, separator))
                overrides.append(Override(tuple(column.split(".")), value, text, row_location))
        specs.append(_VariantSpec(cells[0], tuple(overrides), row_location))
    if ignored_columns := [column for column in header[1:] if column not in override_columns]:
        print(f"Ignored the columns that are not named table.name: {', '.join(ignored_columns)}.")
    return specs


def _read_rows(path: Path, location: SourceLocation) -> list[tuple[int, list[str]]]:
    """Return the line number and the cells of each non-empty row."""
    if not _is_file(str(path)):
        hint = suggest_file_name(path) or """ For a list, write 'table.name=["a", "b"]'."""
        _raise_error(location, f"there is no such file.{hint}")
    try:
        return read_raw_rows(path)
    except DataError as error:
        [diagnostic] = error.diagnostics
        _raise_error(_locate_row(path, diagnostic.location.line), diagnostic.message)


def _locate_row(path: Path, line: int) -> SourceLocation:
    # A location with a `line` field is printed with its source line, which may contain a secret.
    return SourceLocation(f"{path}:{line}" if line else str(path))


def _infer_decimal_separator(cells: Iterable[str]) -> str:
    """Return "," if any of `cells` has an unambiguous decimal comma, such as 0,25, else "."."""
    return "," if any(map(_DECIMAL_COMMA.fullmatch, cells)) else "."


def _parse_cell(text: str, decimal_separator: str) -> Any:
    """Return `text` as a number, boolean, list or dict if possible, and None if it is empty."""
    if not text:
        return None
    if decimal_separator == "," and _THOUSANDS_POINT.fullmatch(text):
        return text  # so that a numeric parameter rejects 1.200 instead of reading it as 1.2
    if decimal_separator == "," and re.fullmatch(r"[-+]?\d+,\d+", text):
        text = text.replace(",", ".")
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    if integer_match := re.fullmatch(r"([-+]?\d{1,300})(\.0+)?", text):
        return int(integer_match[1])
    if re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", text):
        return float(text)
    return parse_value(text) if text.startswith(("[", "{")) else text


def _to_file_name(name: str) -> str:
    """Return `name` as a file name that is valid on every platform, and is not hidden."""
    file_name = _UNSAFE_CHARACTER.sub("_", name.strip())
    return f"_{file_name}" if _WINDOWS_DEVICE.match(file_name) else file_name


def _validate_names(specs: list[_VariantSpec]) -> None:
    """Raise `BuildError` if any file name is empty, too long or a duplicate."""
    diagnostics = []
    spec_by_name: dict[str, _VariantSpec] = {}
    for spec in specs:
        file_name = _to_file_name(spec.name)
        # File systems on macOS and Windows may ignore case and Unicode normalization.
        other = spec_by_name.setdefault(unicodedata.normalize("NFC", file_name).casefold(), spec)
        if not file_name:
            diagnostics.append(Diagnostic(spec.location, "this report has no name for its files."))
        elif (size := len(file_name.encode())) > MAX_NAME_BYTES:
            message = f"this name is too long for a file: {size} bytes, limit {MAX_NAME_BYTES}."
            diagnostics.append(Diagnostic(spec.location, f"{message} Shorten it."))
        elif other is not spec:
            message = f'"{spec.name}" and "{other.name}" would both be written to {file_name}.pdf.'
            detail = f"The other is at {other.location}."
            diagnostics.append(Diagnostic(spec.location, message, detail))
    if diagnostics:
        raise BuildError(*diagnostics)


def _reject_secret_name(key: str, name: str, location: SourceLocation) -> None:
    """Raise `BuildError` if `name`, as the value of `key`, is a secret."""
    if any(secrets.find_secrets(name, key.partition(".")[2] or key)):
        hint = "Use a table whose first column is not secret."
        _raise_error(location, f"{key} is a secret, so it cannot be used in file names. {hint}")


def _is_file(path: str) -> bool:
    with suppress(OSError):  # a long list exceeds the maximum length of a path
        return Path(path).is_file()
    return False


def _raise_error(location: SourceLocation, message: str) -> NoReturn:
    raise BuildError(Diagnostic(location, message)) from None
