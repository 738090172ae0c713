"""Checks that a column which falls back to text really is text.

One typo or "<0.1" among numbers would make the whole column text, and its maximum would then be
alphabetical. However, identifiers and categories legitimately mix digits and words.
"""

import re
from collections import Counter
from itertools import pairwise

from .cells import (
    BOOLEANS,
    MISSING_MARKERS,
    MISSING_VALUE_MARKERS,
    PLACEHOLDER,
    is_majority,
    is_value,
)
from .dates import is_date_like, parse_date
from .number_columns import DIGIT_CODE
from .numbers import is_number, list_decimal_separators, parse_number
from .options import Options
from .rows import Column
from .totals import TOTAL_LABEL

_MAX_RARE_FRACTION = 0.05  # up to this fraction, words among numbers are treated as errors
_MAX_CATEGORIES = 25
_MAX_SCALE_LENGTH = 7

# A number with a flag or a unit after it, such as "15.4 u", "12*" or "7 (est)".
_FLAGGED_NUMBER = re.compile(
    r"(?P<number>\S*?\d)(?P<flag> [^\W\d]{1,3}|[a-z]{1,2}| ?[*†‡]+| ?\(\w{1,4}\.?\)| ?\[\w{1,3}\])"
)
_MARKER_OR_BOUND = re.compile(r"[:.…_]+|-{2,}|[<>≤≥] ?\d*[.,]?\d+")
_IDENTIFIER = re.compile(r"(?=.*\d)(?:[^\W\d].*|\d+[-/]?[A-Z][\w-]*|\d+(?:[-/.]\d+)+)")
_IDENTIFIER_COLUMN_NAME = re.compile(
    r"(?i:\b|_)(?i:id|code|no|nr|sku|zip|postcode|ref|version|phone)\W*$|[a-z](?:Id|ID|Code|No)$"
)
_PLAIN_WORD = re.compile(r"^[^\W\d][a-z]{2}")
_LETTER_CODE = re.compile(r"[A-Z]{2,5}")
_UPPERCASE_WORDS = frozenset(
    "YES NO MAYBE TRUE FALSE MALE OTHER PASS FAIL OK ON OFF HIGH MED MID LOW GOOD FAIR POOR BAD "
    "OPEN DONE PAID LATE WIN LOSS DRAW LEFT RIGHT UP DOWN POS NEG".split()
)
_WORLD_REGION = re.compile(r"EMEA|APAC|LATAM|Europe|Asia([- ]Pacific)?", re.IGNORECASE)


def reject_ambiguous_na(column: Column) -> None:
    """Raise `DataError` for NA among codes such as EU, where it may be North America or Namibia."""
    cells = set(column.cells)
    present_cells = cells - MISSING_MARKERS
    if "NA" not in cells:
        return
    code_count = sum(
        bool(_LETTER_CODE.fullmatch(cell)) for cell in present_cells - _UPPERCASE_WORDS
    )
    lacks_america = not any(
        re.match("(North )?America", cell, re.IGNORECASE) for cell in present_cells
    )
    if 2 * code_count >= len(present_cells) or (
        lacks_america and any(map(_WORLD_REGION.fullmatch, present_cells))
    ):
        raise column.make_error_for_first(
            lambda cell: cell == "NA",
            "may be a code like the others in its column, or a missing value. "
            f'For a code, pass {column.text_option}. Otherwise, pass na_values=["NA"].',
        )


def reject_mismatched_cells(column: Column, options: Options, has_header: bool) -> None:
    """Raise `DataError` if a few mismatched cells would turn a column of values into text."""
    counts = Counter(cell for cell in column.cells if cell not in MISSING_VALUE_MARKERS)
    values = Counter({cell: count for cell, count in counts.items() if is_value(cell)})
    words = counts - values
    if options.totals == "keep" and words and all(map(TOTAL_LABEL.search, words)):
        return
    if _is_code_column(column.name, values, words):
        return
    _reject_unsupported_dates(column, values, words)
    if mismatched_cells := _find_mismatched_cells(column, values, words, options.decimal):
        index = next(i for i, cell in enumerate(column.cells) if cell in mismatched_cells)
        hint = _build_hint(column, index, options, has_header)
        message = f'does not match the type or format of column "{column.name}". {hint}'
        raise column.make_error_at(index, message)


def _is_code_column(name: str, values: Counter[str], words: Counter[str]) -> bool:
    """Return whether leading zeros or the column `name` show that the numbers are identifiers."""
    if any(map(DIGIT_CODE.fullmatch, values)) and not is_majority(
        "." in value or "," in value for value in values
    ):
        return True
    has_identifier_name = _IDENTIFIER_COLUMN_NAME.search(name) is not None
    return has_identifier_name and all(any(map(str.isdigit, word)) for word in words)


def _reject_unsupported_dates(column: Column, values: Counter[str], words: Counter[str]) -> None:
    unsupported_dates = Counter(
        {word: count for word, count in words.items() if is_date_like(word)}
    )
    if unsupported_dates and 2 * (unsupported_dates + values).total() > (words + values).total():
        hint = f"Write it as 2024-02-01 15:04+01:00, or pass {column.text_option}."
        message = f"is a date with an unsupported format or time zone. {hint}"
        raise column.make_error_for_first(lambda cell: cell in unsupported_dates, message)


def _find_mismatched_cells(
    column: Column, values: Counter[str], words: Counter[str], decimal: str | None
) -> set[str]:
    """Return the cells that prevent `column` from having one value type. A text column has none."""
    if not words:
        return _find_minority_format_cells(column, values, decimal)
    cell_count = values.total() + words.total()
    native_cells = {
        cell for cell, native in column.iter_cells_with_natives() if native is not None
    } - values.keys()
    booleans = {word for word in words if word.lower() in BOOLEANS}
    for same_type_cells in (native_cells, booleans):  # values that `is_value` does not recognize
        other_cells = (values + words).keys() - same_type_cells
        other_count = cell_count - sum(words[word] for word in same_type_cells)
        if 2 * other_count < cell_count and (
            same_type_cells is native_cells
            or _is_rare(other_count, cell_count)
            or all(map(PLACEHOLDER.fullmatch, other_cells))
        ):
            return other_cells or same_type_cells
    placeholder_count = sum(
        count
        for word, count in words.items()
        if _extract_flag(word) or _MARKER_OR_BOUND.fullmatch(word)
    )
    if not values or 2 * (values.total() + placeholder_count) <= cell_count:
        return set()
    return set() if _is_label_column(values, words) else set(words)


def _is_label_column(values: Counter[str], words: Counter[str]) -> bool:
    """Return whether a mostly numeric column contains categories or identifiers."""
    if not all(value.isdecimal() and len(value) < 19 for value in values):
        return False  # decimals and dates are measurements
    if any(map(PLACEHOLDER.fullmatch, words)):
        return False
    are_rare = _is_rare(words.total(), values.total() + words.total())
    # Categories such as 0, 1, 2, 3+ are few, and either small or often repeated.
    if len(values) <= _MAX_CATEGORIES and (
        max(map(int, values)) <= _MAX_CATEGORIES or values.total() >= 3 * len(values)
    ):
        has_flags = any(flag and not flag.isalpha() for flag in map(_extract_flag, words))
        if has_flags or (are_rare and words.total() < 3):
            return False
        # 1 to 22 with X and Y are categories, but scores out of 20 with "sick" are numbers.
        return not any(map(_PLAIN_WORD.search, words)) or _is_short_scale(values)
    # Identifiers such as 113803 and "PC 17599" have digits in their words too.
    return not are_rare and is_majority(map(_IDENTIFIER.fullmatch, words))


def _is_short_scale(values: Counter[str]) -> bool:
    """Return whether `values` are a few evenly spaced integers, such as 1, 2, 3 or 2, 4."""
    differences = {after - before for before, after in pairwise(sorted(map(int, values)))}
    return len(values) <= _MAX_SCALE_LENGTH and len(differences) <= 1


def _is_rare(count: int, total: int) -> bool:
    return count <= max(1, _MAX_RARE_FRACTION * total)


def _find_minority_format_cells(
    column: Column, values: Counter[str], decimal: str | None
) -> set[str]:
    """Return the `values` that are not in the column's most common number or date format."""
    natives = {
        cell for cell, native in column.iter_cells_with_natives() if isinstance(native, int | float)
    }
    numbers = {value for value in values if not DIGIT_CODE.fullmatch(value)}
    format_groups = [
        {
            value
            for value in numbers
            if value in natives or parse_number(value, separator) is not None
        }
        for separator in list_decimal_separators(numbers, decimal)
    ]
    format_groups.append({value for value in values if parse_date(value)})
    return values.keys() - max(
        format_groups, key=lambda group: sum(values[value] for value in group)
    )


def _extract_flag(word: str) -> str | None:
    """Return the suffix of a cell such as "15.4 u", including any leading space, or None."""
    match = _FLAGGED_NUMBER.fullmatch(word) if len(word) < 40 else None
    return match["flag"] if match and is_number(match["number"]) else None


def _build_hint(column: Column, index: int, options: Options, has_header: bool) -> str:
    """Return the hint for the mismatched cell at `index`, listing the options that may apply."""
    cell = column.cells[index]
    hints = [f"Fix the value, or pass {column.text_option}."]
    if flag := _extract_flag(cell):
        hints.append(f'To read only the number, pass flags=["{flag.strip()}"].')
    elif not is_value(cell):
        hints.append(f'If it means a missing value, pass na_values=["{cell[:80]}"].')
    if index == 0 and not has_header and options.header is None:
        hints.append("If this row names the columns, pass header=True.")
    elif index in (0, len(column.cells) - 1) or cell == column.name:
        hints.append(f"If this row is not data, pass skiprows=[{column.lines[index] - 1}].")
    return " ".join(hints)
