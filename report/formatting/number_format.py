"""Format values as English text, with one rounding rule for all formats.

Ties round away from zero, based on the decimal literal: 2.675 rounds to 2.68, although the nearest
float is slightly smaller. A value that rounds to zero has no minus sign.
"""

import datetime
import math
import re
import string
from collections.abc import Sequence
from decimal import MAX_PREC, ROUND_HALF_UP, Context, Decimal
from typing import Any, NoReturn, Self, TypeGuard

Number = int | float | Decimal  # not a `type` statement, which `isinstance` rejects

SIGNIFICANT_DIGITS = 4  # for a float that has no short exact representation
MAX_DECIMALS = 6  # a number that needs more uses scientific notation
MAX_FORMAT_WIDTH = 1000  # for both the width and the precision in a pattern

PRINTF_FIELD = re.compile(
    r"%(?:\((?P<key>[^)]*)\))?(?P<flags>[-+ #0]*)(?P<width>\*|\d*)(?:\.(?P<precision>\*|\d*))?"
    r"[hlL]?(?P<type>[diouxXeEfFgGcrsa%])"
)
_SPECIFICATION = re.compile(
    r"(?:.?[<>=^])?[-+ ]?z?#?(?P<width>\d*)[,_]?(?:\.(?P<precision>\d+))?(?P<type>[A-Za-z%]?)"
)
_FLOAT_DIGITS = 15  # decimal digits that every float preserves
_RELIABLE_DIGITS = 14  # decimal digits that typical rounding error does not affect
_EXACT_CONTEXT = Context(prec=MAX_PREC)


class FormattedText(str):
    """Text that contains a formatted number. `english` is the text with English separators."""

    english: str

    def __new__(cls, text: object, english: str | None = None) -> Self:
        formatted = super().__new__(cls, text)
        formatted.english = str(text) if english is None else english
        return formatted

    def __lt__(self, other: object) -> NoReturn:
        raise TypeError('as text, "100" comes before "20". Compare numbers before formatting them.')

    __le__ = __gt__ = __ge__ = __lt__


class NumberText(FormattedText):
    """A formatted number, which is typeset with a true minus sign and power of ten."""


class RoundedFloat(float):
    """A float that a template rounded explicitly, and that is formatted with all its digits."""

    def __abs__(self) -> RoundedFloat:
        return RoundedFloat(super().__abs__())

    def __neg__(self) -> RoundedFloat:
        return RoundedFloat(super().__neg__())


def format_value(value: object) -> str:
    """Return the default text for `value`."""
    match value:
        case str():
            return value
        case bool():
            return str(value)
        case float():
            return _format_float(value)
        case int() | Decimal():
            return NumberText(value) if is_finite(value) else _format_float(float(value))
        case datetime.datetime() if value.time() == datetime.time():
            return str(value.date())
        case datetime.timedelta() if value < datetime.timedelta():
            return f"−{-value}"
        case list() | tuple():  # in a table cell
            return ", ".join(map(format_value, value))
    return str(value)


def is_number(value: object) -> TypeGuard[Number]:
    """Return True if `value` is a number and not a bool."""
    return isinstance(value, Number) and not isinstance(value, bool)


def is_finite(value: Number) -> bool:
    """Return True unless `value` is infinite or NaN. Accept integers too large for a float."""
    return isinstance(value, int) or math.isfinite(value)


def round_decimal(value: Number, decimals: int, rounding: str = ROUND_HALF_UP) -> Decimal:
    """Round the finite `value` to `decimals` decimal places. -2 rounds to hundreds."""
    if abs(decimals) > MAX_FORMAT_WIDTH:
        raise ValueError(
            f"a number can have up to {MAX_FORMAT_WIDTH:,} decimals, not {decimals:,}."
        )
    exact = Decimal(str(value))
    if isinstance(value, float) and exact.adjusted() + decimals < _RELIABLE_DIGITS - 3:
        exact = _strip_rounding_error(value)
    result = exact.quantize(Decimal(1).scaleb(-decimals), rounding, _EXACT_CONTEXT)
    return result if result else result.copy_abs()


def format_fixed(value: Number, decimals: int = 2, use_grouping: bool = False) -> NumberText:
    """Format `value` with `decimals` decimal places and optional thousands separators."""
    if not is_finite(value):
        return _format_float(float(value))
    return NumberText(format(round_decimal(value, decimals), ",f" if use_grouping else "f"))


def format_significant(value: Number, digits: int = 3) -> NumberText:
    """Format `value` with `digits` significant digits."""
    if not is_finite(value) or value == 0:
        return _format_float(float(value))
    exact = round_decimal(value, _count_decimals(value, digits))
    if -MAX_DECIMALS < exact.adjusted() < _FLOAT_DIGITS:
        return format_fixed(exact, max(0, _count_decimals(exact, digits)))
    return NumberText(f"{exact:.{digits - 1}e}")


def format_with_pattern(pattern: str, value: object) -> str:
    """Format `value` with a `pattern` such as `",.2f"`, `"${:,.2f}"` or `"%.1f %%"`.

    Raise ValueError if `pattern` has none of these forms or does not apply to `value`.
    """
    try:
        if "{" in pattern:
            return _Formatter().format(pattern, value)
        if _SPECIFICATION.fullmatch(pattern) or not PRINTF_FIELD.search(pattern):
            return format_field(value, pattern)
        if sum(field["type"] != "%" for field in PRINTF_FIELD.finditer(pattern)) != 1:
            raise ValueError("expected exactly one conversion specifier")
        return PRINTF_FIELD.sub(lambda field: format_printf_field(value, field), pattern)
    except (TypeError, LookupError, AttributeError) as error:
        raise ValueError(str(error)) from None


def format_field(value: Any, specification: str) -> str:
    """Return `format(value, specification)`, with ties rounded away from zero."""
    field = _SPECIFICATION.fullmatch(specification)
    if field is None:  # a date pattern, or an invalid specification
        return format(value, specification)
    _check_width(field)
    if not is_number(value):
        return format(value, specification)
    if not is_finite(value):
        return format_value(value)
    format_type = field["type"] or ("g" if field["precision"] else "")
    return format(_round_for_format(value, format_type, field["precision"]), specification)


def format_printf_field(value: Any, field: re.Match[str]) -> str:
    """Format `value` with `field`, a match of `PRINTF_FIELD`, rounding ties away from zero."""
    if field["type"] == "%":
        return "%"
    _check_width(field)
    if is_number(value):
        if not is_finite(value):
            return format_value(value)
        value = _round_for_format(value, field["type"], field["precision"])
    return field[0].replace(f"({field['key']})", "") % (value,)


def choose_column_decimals(values: Sequence[float]) -> int | None:
    """Return the decimal places for a column, or None if no fixed count suits all `values`."""
    magnitudes = [abs(value) for value in values if value and math.isfinite(value)]
    if not magnitudes:
        return 0
    if all(map(_is_short, magnitudes)):
        decimals = max(
            -int(_strip_rounding_error(magnitude).as_tuple().exponent) for magnitude in magnitudes
        )
    else:
        max_exponent, min_exponent = (
            math.floor(math.log10(select(magnitudes))) for select in (max, min)
        )
        decimals = max(
            SIGNIFICANT_DIGITS - 1 - max_exponent,
            1 - min_exponent,
            min(2, SIGNIFICANT_DIGITS - 1 - min_exponent),
        )
    return max(0, decimals) if decimals <= MAX_DECIMALS and max(magnitudes) < 1e15 else None


class _Formatter(string.Formatter):
    def format_field(self, value: Any, format_spec: str) -> str:
        return format_field(value, format_spec)


def _check_width(field: re.Match[str]) -> None:
    if max(int(field["width"] or 0), int(field["precision"] or 0)) > MAX_FORMAT_WIDTH:
        raise ValueError(
            f'"{field[0]}" is wider than the limit of {MAX_FORMAT_WIDTH:,} characters.'
        )


def _round_for_format(value: Number, format_type: str, precision: str | None) -> Number:
    """Round `value` to the precision of `format_type`, so that Python does not round it again."""
    digits = 6 if precision is None else int(precision or 0)
    match format_type.lower():
        case "d" | "i" | "u":
            return int(round_decimal(value, 0))
        case "f":
            exact = round_decimal(value, digits)
        case "%":
            exact = round_decimal(value, digits + 2)
        case "e":
            exact = round_decimal(value, _count_decimals(value, digits + 1))
        case "g":
            exact = round_decimal(value, _count_decimals(value, max(digits, 1)))
        case _:
            return value if value else 0 + value  # the addition converts -0.0 to 0.0
    if isinstance(value, Decimal) and precision is None:
        return value  # a Decimal keeps its own precision
    return exact if isinstance(value, Decimal) else float(exact)


def _count_decimals(value: Number, digits: int) -> int:
    """Return the number of decimal places that gives `value` `digits` significant digits."""
    return digits - 1 - Decimal(str(value)).adjusted()


def _strip_rounding_error(value: float) -> Decimal:
    """Return `value` without the last digits, which floating-point rounding error affects."""
    return Decimal(f"{value:.{_RELIABLE_DIGITS}g}").normalize(_EXACT_CONTEXT)


def _is_short(value: float) -> bool:
    """Return True if `value` looks exact (0.26375, 12345.67), and so keeps all its digits."""
    _, digits, exponent = _strip_rounding_error(value).as_tuple()
    return len(digits) <= 6 or (int(exponent) >= -2 and abs(value) < 1e12)


def _format_float(value: float) -> NumberText:
    """Format `value` in full if it is short, or else with SIGNIFICANT_DIGITS digits."""
    if not math.isfinite(value):
        return NumberText(str(value).replace("inf", "∞"))
    if isinstance(value, RoundedFloat):
        exact = Decimal(str(value)).normalize(_EXACT_CONTEXT)
    elif _is_short(value):
        exact = _strip_rounding_error(value)
    elif 1e4 <= abs(value) < 1e15:
        return format_fixed(value, 0)
    else:
        return format_significant(value, SIGNIFICANT_DIGITS)
    is_fixed_point = -MAX_DECIMALS < exact.adjusted() < _FLOAT_DIGITS
    return NumberText(format(exact, "zf" if is_fixed_point else "e"))
