"""Parsing of a date column, including detection of its day and month order."""

import pandas as pd

from .cells import MISSING_VALUE_MARKERS
from .dates import ParsedDate, parse_date
from .rows import Column


def read_dates(column: Column, text_cells: set[str], day_first: bool | None) -> pd.Series | None:
    """Return `column` as dates, or None if any of `text_cells` is not a date."""
    dates = {}
    for cell in text_cells:
        if (date := parse_date(cell)) is None:
            return None
        dates[cell] = date
    if day_first is None:
        day_first = _is_day_first(column, dates)
    has_time_zones = any(date.zone for date in dates.values())
    if has_time_zones and (
        naive_cells := {cell for cell, date in dates.items() if date.time and not date.zone}
    ):
        hint = f"Add a time zone, or pass {column.text_option}."
        message = f"has no time zone, but other values in its column do. {hint}"
        raise column.make_error_for_first(lambda cell: cell in naive_cells, message)

    iso_by_cell = {cell: date.to_iso(day_first) for cell, date in dates.items()}
    # The text of a native date is already in ISO 8601 format.
    cells = [
        "" if cell in MISSING_VALUE_MARKERS else iso_by_cell.get(cell, cell)
        for cell in column.cells
    ]
    values = pd.to_datetime(cells, format="ISO8601", errors="coerce", utc=has_time_zones)
    for index, is_missing in enumerate(values.isna()):
        if is_missing and cells[index]:
            message = f"is not a valid date. Fix the value, or pass {column.text_option}."
            raise column.make_error_at(index, message)
    return pd.Series(values)


def _is_day_first(column: Column, dates: dict[str, ParsedDate]) -> bool:
    """Infer from `dates` whether the day precedes the month. Raise `DataError` if ambiguous."""
    ambiguous_dates = {cell: date for cell, date in dates.items() if date.has_ambiguous_order}
    if not ambiguous_dates:
        return True
    hint = "Write dates as 2024-02-01, or pass day_first=True or day_first=False."
    if any(date.may_start_with_year for date in ambiguous_dates.values()):
        message = f"may have the year first or last. {hint} For text, pass {column.text_option}."
        raise column.make_error_for_first(lambda cell: cell in ambiguous_dates, message)
    if any(date.day > 12 or date.is_dotted for date in ambiguous_dates.values()):
        return True
    if any(date.month > 12 for date in ambiguous_dates.values()):
        return False
    message = f"may have the day or the month first. {hint}"
    raise column.make_error_for_first(lambda cell: cell in ambiguous_dates, message)
