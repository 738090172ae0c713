"""Header detection: whether a row contains column names or data."""

from collections.abc import Sequence
from itertools import pairwise

from .cells import (
    BOOLEANS,
    MISSING_MARKERS,
    MISSING_VALUE_MARKERS,
    YEAR,
    is_majority,
    is_value,
    is_word,
)
from .dates import parse_date
from .numbers import is_number, parse_number
from .rows import Row

SAMPLE_ROWS = 40


def sample_column(rows: list[Row], index: int) -> list[str]:
    """Return the non-missing cells of column `index` in the first `SAMPLE_ROWS` of `rows`."""
    cells = (row.get_cell(index) for row in rows[:SAMPLE_ROWS])
    return [cell for cell in cells if cell not in MISSING_VALUE_MARKERS]


def is_mostly_values(cells: list[str]) -> bool:
    """Return whether most of `cells` are numbers or dates."""
    return is_majority(map(is_value, cells))


def is_definite_header(names: Sequence[str], rows_below: list[Row]) -> bool:
    """Return whether `names` differs in type from at least half of the value columns below it.

    A name differs if it is a word, or if it is a date above a column of numbers.
    """
    type_mismatches = [
        is_word(name) or (parse_date(name) is not None and all(map(is_number, cells)))
        for index, name in enumerate(names)
        if name not in MISSING_MARKERS
        and is_mostly_values(cells := sample_column(rows_below, index))
    ]
    return bool(type_mismatches) and 2 * sum(type_mismatches) >= len(type_mismatches)


def is_header(names: Sequence[str], rows_below: list[Row]) -> bool:
    """Return whether `names`, the first row of a table, contains column names."""
    if is_definite_header(names, rows_below):
        return True
    if any(map(is_value, names)):
        return _is_numeric_header(names, rows_below)
    if any(
        _is_boolean_column(name, sample_column(rows_below, index))
        for index, name in enumerate(names)
    ):
        return False
    return is_majority(
        name not in MISSING_MARKERS and not _occurs_below(name, index, rows_below)
        for index, name in enumerate(names)
        if name
    )


def may_be_numeric_header(names: Sequence[str], rows_below: list[Row]) -> bool:
    """Return whether a row that `is_header` classifies as data could also be a numeric header."""
    if list(names) == ["0", "1"]:  # the default column names in pandas
        return _is_mostly_decimals(sample_column(rows_below, 0))
    # Doses or times are common column names for labeled rows. They increase, and the data do not.
    corner_cell, *numbers = names
    if (
        is_value(corner_cell)
        or _occurs_below(corner_cell, 0, rows_below)
        or len(numbers) < 3
        or len(rows_below) < 2
    ):
        return False
    rows = [row.cells[1:] for row in rows_below[:SAMPLE_ROWS]]
    return (
        _is_increasing(numbers)
        and not any(map(_is_increasing, rows))
        and not _is_within_range(numbers, rows)
    )


def _is_within_range(cells: Sequence[str], rows: Sequence[Sequence[str]]) -> bool:
    """Return whether the numbers in `cells` are within the range of the numbers in `rows`."""
    data = [number for row in rows for number in map(_parse_any_number, row) if number is not None]
    numbers = [number for number in map(_parse_any_number, cells) if number is not None]
    return bool(data) and all(min(data) <= number <= max(data) for number in numbers)


def _parse_any_number(cell: str) -> float | None:
    return parse_number(cell.replace(",", "."), ".")


def _is_increasing(cells: Sequence[str]) -> bool:
    """Return whether `cells` are strictly increasing numbers."""
    numbers = map(_parse_any_number, cells)
    return all(a is not None and b is not None and a < b for a, b in pairwise(numbers))


def _is_mostly_decimals(cells: list[str]) -> bool:
    return is_mostly_values(cells) and is_majority("." in cell or "," in cell for cell in cells)


def _is_boolean_column(first_cell: str, cells: list[str]) -> bool:
    return bool(cells) and all(cell.lower() in BOOLEANS for cell in [first_cell, *cells])


def _occurs_below(name: str, index: int, rows_below: list[Row]) -> bool:
    """Return whether `name` also occurs in column `index` of `rows_below`."""
    return any(row.get_cell(index) == name for row in rows_below)


def _is_numeric_header(names: Sequence[str], rows_below: list[Row]) -> bool:
    """Return whether the numbers in `names` are years, wavelengths or pandas's default 0, 1, 2."""
    indexes = [index for index, name in enumerate(names) if is_value(name)]
    numbers = _parse_integers([names[index] for index in indexes])
    if not numbers:
        return False
    differences = _get_differences(numbers)
    if differences and all(1900 <= number <= 2100 for number in numbers):
        cells = [cell for index in indexes for cell in sample_column(rows_below, index)]
        return differences == {1} or is_majority(not YEAR.fullmatch(cell) for cell in cells)
    if len(differences) > 1 or any(difference < 1 for difference in differences):
        return False

    # The numbers are evenly spaced. A shorter sequence needs more additional evidence of a header.
    is_zero_based_range = numbers[0] == 0 and differences <= {1}
    if is_zero_based_range and names[0] == "":
        return True
    if differences and rows_below:
        data = ([row.get_cell(index) for index in indexes] for row in rows_below[:SAMPLE_ROWS])
        if all(_get_differences(_parse_integers(cells)) == differences for cells in data):
            return False  # every data row has the same spacing
    if _has_categorical_column_name(names, rows_below):
        return len(numbers) >= (2 if is_zero_based_range else 3)
    if is_majority(_is_mostly_decimals(sample_column(rows_below, index)) for index in indexes):
        return len(numbers) >= (3 if is_zero_based_range else 4)
    return is_zero_based_range and len(numbers) >= 4


def _parse_integers(cells: list[str]) -> list[int]:
    """Parse `cells` as integers. Return an empty list if any cell is not one."""
    are_integers = all(cell.isdecimal() and len(cell) < 19 for cell in cells)
    return list(map(int, cells)) if are_integers else []


def _get_differences(numbers: list[int]) -> set[int]:
    """Return the distinct differences between consecutive `numbers`."""
    return {after - before for before, after in pairwise(numbers)}


def _has_categorical_column_name(names: Sequence[str], rows_below: list[Row]) -> bool:
    """Return whether any name is a word above a column of repeated cells that do not include it."""
    for index, name in enumerate(names):
        cells = sample_column(rows_below, index)
        if (
            is_word(name)
            and 2 * len(set(cells)) <= len(cells)
            and not _occurs_below(name, index, rows_below)
        ):
            return True
    return False
