"""Construction of entries, from values in the default format or from custom-formatted text."""

import datetime
import re
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from report.api.math import Math
from report.formatting import number_format
from report.formatting.locale import ENGLISH_NUMBER_PATTERN

from .frames import is_missing, is_number, is_pandas_instance, to_plain_value
from .sheets import Entry

MISSING_ENTRY = Entry("–", "missing")

# The minus sign of a number whose digits are all zeros, as in -0.00 and -$0.
_NEGATIVE_ZERO_SIGN = re.compile(r"(?<![\w.,])[-−](?=[$€£¥]?\s?0(?![\d.,]*[1-9]))")
_DIGITS = re.compile(r"\d(?:[\d.,]*\d)?")
# The decimal-comma counterpart of ENGLISH_NUMBER_PATTERN, such as 1.234,5.
_DECIMAL_COMMA_NUMBER = re.compile(r"(?:\d+|[1-9]\d{0,2}(?:\.\d{3})+)(?:,\d+)?")


def is_date(value: object) -> bool:
    """Return whether `value` is a date, a time or a period."""
    return hasattr(value, "strftime")


def make_default_entries(values: Sequence[Any]) -> list[Entry]:
    """Format a column in the default format. Its floats share one number of decimal places."""
    decimals = number_format.choose_column_decimals(
        [value for value in values if isinstance(value, float)]
    )
    return [make_default_entry(value, decimals) for value in values]


def make_default_entry(value: Any, decimals: int | None = None) -> Entry:
    """Format `value` in the default format, with `decimals` decimal places if it is a float."""
    if is_missing(value):
        return MISSING_ENTRY
    if isinstance(value, float) and decimals is not None:
        return Entry(str(number_format.format_fixed(value, decimals)), "number")
    if is_pandas_instance(value, "Interval") and is_number(to_plain_value(value.left)):
        return Entry(str(value), "interval")
    value = to_plain_value(value)
    text = str(number_format.format_value(value))
    match value:
        case Math():
            return Entry(value.tex, "math")
        case datetime.timedelta():
            return Entry(text, "duration", value)
        case list() | tuple():
            return Entry(text, "list", value)
    return Entry(text, "number" if is_number(value) else "text")


def make_custom_entries(values: Sequence[Any], texts: Sequence[str]) -> list[Entry]:
    """Return the entries for `values` that a user or library function formatted as `texts`."""
    numbers = [pair for pair in zip(values, texts, strict=True) if is_number(pair[0])]
    uses_decimal_point = _uses_decimal_point(numbers)

    def make_entry(value: Any, text: str) -> Entry:
        if is_number(value):
            return Entry(
                strip_negative_zero(text), "number" if uses_decimal_point else "verbatim number"
            )
        if is_missing(value):
            return Entry(text, "missing")
        return Entry(text, "date" if is_date(value) else "text")

    return list(map(make_entry, values, texts, strict=True))


def strip_negative_zero(text: str) -> str:
    """Return `text` with -0.00 replaced by 0.00."""
    return _NEGATIVE_ZERO_SIGN.sub("", text)


def _uses_decimal_point(numbers: list[tuple[Any, str]]) -> bool:
    """Return whether the (value, text) pairs in `numbers` use decimal points, not decimal commas.

    An ambiguous text, such as "1.234", is resolved by comparing it with its value.
    """
    if not all(
        ENGLISH_NUMBER_PATTERN.fullmatch(run)
        for _, text in numbers
        for run in _DIGITS.findall(text)
    ):
        return False
    leading_digits = [
        (value, match[0]) for value, text in numbers if (match := _DIGITS.search(text))
    ]
    if not all(_DECIMAL_COMMA_NUMBER.fullmatch(digits) for _, digits in leading_digits):
        return True
    matches_with_point = all(
        _matches_value(digits.replace(",", ""), value) for value, digits in leading_digits
    )
    matches_with_comma = all(
        _matches_value(digits.replace(".", "").replace(",", "."), value)
        for value, digits in leading_digits
    )
    return matches_with_point or not matches_with_comma


def _matches_value(digits: str, value: Any) -> bool:
    """Return whether `digits` equals `abs(value)` or its percentage, within one last-digit unit."""
    resolution = Decimal(10) ** -len(digits.partition(".")[2])
    magnitude = abs(Decimal(value))
    return any(
        abs(Decimal(digits) - candidate) <= resolution for candidate in (magnitude, 100 * magnitude)
    )
