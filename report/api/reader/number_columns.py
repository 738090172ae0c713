"""Parsing of a numeric column, including detection of its decimal separator."""

import math
import re

import pandas as pd

from .cells import MISSING_VALUE_MARKERS
from .numbers import (
    CURRENCY,
    DECIMAL_SEPARATORS,
    has_point_or_comma,
    list_decimal_separators,
    parse_number,
)
from .rows import Column

# A postal code or a serial number, which would lose digits if converted to a number.
DIGIT_CODE = re.compile(r"0\d\d+|\d{19,}")


def detect_decimal_separators(columns: list[Column]) -> set[str]:
    """Return the decimal separators of the `columns` that parse with only one separator.

    1,234 alone is ambiguous, but 7,4 or 0.25 elsewhere in the file determines the separator.
    """
    detected: set[str] = set()
    for column in columns:
        text_cells = {
            cell for cell, native in column.iter_cells_with_natives() if native is None
        } - MISSING_VALUE_MARKERS
        # Try the undetected separators first: a wrong one usually fails on an early cell.
        undetected = [separator for separator in DECIMAL_SEPARATORS if separator not in detected]
        if has_point_or_comma(text_cells) and any(
            _can_parse_all(text_cells, separator) for separator in undetected
        ):
            valid_separators = [
                separator
                for separator in DECIMAL_SEPARATORS
                if _can_parse_all(text_cells, separator)
            ]
            if len(valid_separators) == 1:
                detected.update(valid_separators)
    return detected


def read_numbers(
    column: Column, text_cells: set[str], decimal: str | None, file_decimal_separators: set[str]
) -> pd.Series | None:
    """Return `column` as numbers, or None if any of `text_cells` is not a number."""
    has_decimals = has_point_or_comma(text_cells)
    # In a column with decimals, a long integer is a large number and not a code.
    if any(cell[0] == "0" or not has_decimals for cell in filter(DIGIT_CODE.fullmatch, text_cells)):
        return None
    candidates = list_decimal_separators(text_cells, decimal)
    values_by_separator = {
        separator: values
        for separator in candidates
        if (values := _parse_cells(text_cells, separator)) is not None
    }
    if not values_by_separator:
        return None
    _reject_mixed_currencies(column, text_cells)
    _reject_mixed_percentages(column, text_cells)
    separator = (
        next(iter(values_by_separator))
        if len(values_by_separator) == 1
        else _choose_decimal_separator(column, text_cells, file_decimal_separators)
    )
    values = values_by_separator[separator]
    numbers = [
        values.get(cell) if native is None else native
        for cell, native in column.iter_cells_with_natives()
    ]
    present_numbers = [number for number in numbers if isinstance(number, int | float)]
    if len(present_numbers) < len(numbers):
        are_integers = all(isinstance(number, int) for number in present_numbers)
        if are_integers and 2**53 < max(map(abs, present_numbers)) < 2**63:
            return pd.Series(numbers, dtype="Int64")  # float64 would lose the last digits
        return pd.Series([math.nan if number is None else number for number in numbers])
    return pd.Series(numbers)


def _can_parse_all(cells: set[str], decimal_separator: str) -> bool:
    return all(parse_number(cell, decimal_separator) is not None for cell in cells)


def _parse_cells(cells: set[str], decimal_separator: str) -> dict[str, float] | None:
    """Map each of `cells` to its number. Return None if any is invalid with `decimal_separator`."""
    values = {}
    for cell in cells:
        if (value := parse_number(cell, decimal_separator)) is None:
            return None
        values[cell] = value
    return values


def _choose_decimal_separator(
    column: Column, text_cells: set[str], file_decimal_separators: set[str]
) -> str:
    """Choose the decimal separator for an ambiguous column, such as one of 1,234 or 1.234."""
    delimiter = column.source.separator
    has_comma = any("," in cell for cell in text_cells)
    if delimiter == "," and not has_comma:
        return "."
    if len(file_decimal_separators) == 1:
        return next(iter(file_decimal_separators))
    if delimiter != ";" and not has_comma:
        return "."
    hint = 'Save it without thousands separators, or pass decimal="," or decimal=".".'
    raise column.make_error_for_first(
        lambda cell: cell in text_cells and has_point_or_comma({cell}),
        f"may have a decimal separator or a thousands separator. {hint}",
    )


def _reject_mixed_currencies(column: Column, text_cells: set[str]) -> None:
    if len(set(re.findall(CURRENCY, "".join(text_cells)))) > 1:
        first_currency, second_currency, *_ = dict.fromkeys(
            re.findall(CURRENCY, "".join(column.cells))
        )
        hint = f"Convert it, or pass {column.text_option}."
        message = f"is not in the column's currency, {first_currency}. {hint}"
        raise column.make_error_for_first(lambda cell: second_currency in cell, message)


def _reject_mixed_percentages(column: Column, text_cells: set[str]) -> None:
    """Raise `DataError` for 15 in a column of 12% and 7%, where it may mean 15% or 1500%."""
    if not any("%" in cell for cell in text_cells):
        return
    for index, (cell, native) in enumerate(column.iter_cells_with_natives()):
        if isinstance(native, int | float):
            is_unambiguous = abs(native) <= 1  # a workbook stores a percentage as a fraction
        else:
            is_unambiguous = "%" in cell or not re.search("[1-9]", cell)
        if not is_unambiguous:
            hint = f"Use one format for the column, or pass {column.text_option}."
            message = f"has no % sign, but other values in its column do. {hint}"
            raise column.make_error_at(index, message)
