"""Type inference for each column: number, boolean, date, time or text."""

import datetime
from dataclasses import replace

import pandas as pd

from report.diagnostics import suggest_name

from .cells import BOOLEANS, MISSING_MARKERS, MISSING_VALUE_MARKERS, is_value
from .date_columns import read_dates
from .number_columns import detect_decimal_separators, read_numbers
from .numbers import parse_number
from .options import Options
from .rows import Column, RawTable
from .text_columns import reject_ambiguous_na, reject_mismatched_cells


def to_frame(table: RawTable, options: Options) -> pd.DataFrame:
    """Convert `table` to a DataFrame, inferring the type of each column."""
    text_column_names = _get_text_column_names(table, options)
    columns = [
        _apply_flags_and_na_values(column, options, keep_flags=column.name in text_column_names)
        for column in table.columns
    ]
    file_decimal_separators = detect_decimal_separators(
        [column for column in columns if column.name not in text_column_names]
    )
    series_by_name = {}
    for column in columns:
        if column.name in text_column_names:
            series_by_name[column.name] = _read_text(column, missing_markers=frozenset([""]))
        elif (values := _read_values(column, options, file_decimal_separators)) is not None:
            series_by_name[column.name] = values
        else:
            reject_mismatched_cells(column, options, table.has_header)
            reject_ambiguous_na(column)
            series_by_name[column.name] = _read_text(column, MISSING_MARKERS)
    return pd.DataFrame(series_by_name)


def _get_text_column_names(table: RawTable, options: Options) -> set[str]:
    """Return the column names that `options.text` selects. Raise `DataError` for an unknown one."""
    if isinstance(options.text, bool):
        return set(table.names) if options.text else set()
    if unknown_names := set(options.text) - set(table.names):
        name = min(unknown_names, key=str)
        raise table.source.make_error(f'has no column "{name}".{suggest_name(name, table.names)}')
    return set(options.text)


def _apply_flags_and_na_values(column: Column, options: Options, keep_flags: bool) -> Column:
    """Return `column` with `options.flags` stripped and `options.na_values` emptied."""
    if not options.flags and not options.na_values:
        return column
    missing_numbers = {parse_number(marker, ".") for marker in options.na_values} - {None}
    flags = [] if keep_flags else sorted(options.flags, key=len, reverse=True)

    def clean_cell(cell: str) -> str:
        for flag in flags:
            stripped = cell.removesuffix(flag).rstrip()
            if stripped != cell and (is_value(stripped) or stripped in options.na_values):
                cell = stripped
                break
        # A numeric marker such as -999 also matches -999.0 and -999,0.
        is_missing_number = missing_numbers and _parse_any_number(cell) in missing_numbers
        return "" if cell in options.na_values or is_missing_number else cell

    cleaned_by_cell = {cell: clean_cell(cell) for cell in set(column.cells)}
    cells = [cleaned_by_cell[cell] for cell in column.cells]
    natives = [
        native if cleaned_by_cell[cell] else None
        for cell, native in column.iter_cells_with_natives()
    ]
    return replace(column, cells=cells, natives=natives)


def _parse_any_number(cell: str) -> float | None:
    """Parse `cell` as a number with a decimal point or, failing that, a decimal comma."""
    value = parse_number(cell, ".")
    return parse_number(cell, ",") if value is None else value


def _read_values(
    column: Column, options: Options, file_decimal_separators: set[str]
) -> pd.Series | None:
    """Return `column` as a typed Series, or None if its cells are not all of one type."""
    text_cells = {
        cell for cell, native in column.iter_cells_with_natives() if native is None
    } - MISSING_VALUE_MARKERS
    native_types = {type(native) for native in column.natives if native is not None}
    if not text_cells and not native_types:
        return pd.Series(index=range(len(column.cells)), dtype=float) if _is_blank(column) else None
    if native_types <= {bool} and all(cell.lower() in BOOLEANS for cell in text_cells):
        booleans = [BOOLEANS.get(cell.lower()) for cell in column.cells]
        return pd.Series(booleans, dtype="boolean" if None in booleans else "bool")
    if native_types <= {int, float}:
        numbers = read_numbers(column, text_cells, options.decimal, file_decimal_separators)
        if numbers is not None:
            return numbers
    if native_types <= {datetime.date, datetime.datetime}:
        return read_dates(column, text_cells, options.day_first)
    if not text_cells and native_types in ({datetime.time}, {datetime.timedelta}):
        return pd.Series(column.natives)
    return None


def _is_blank(column: Column) -> bool:
    return MISSING_MARKERS.issuperset(column.cells)


def _read_text(column: Column, missing_markers: frozenset[str]) -> pd.Series[str]:
    return pd.Series(
        [None if cell in missing_markers else cell for cell in column.cells], dtype="str"
    )
