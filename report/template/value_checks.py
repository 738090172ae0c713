"""Run-time type checks for template values, and their error messages."""

import inspect
import re
from decimal import Decimal
from functools import partial
from typing import Any, NoReturn

from jinja2 import Undefined

from report.diagnostics import ContentError
from report.formatting.native_values import to_native
from report.formatting.number_format import FormattedText, Number

MISSING_VALUE_HINT = "Fix the analysis, or test for that first with {% if x is missing %}."
UNCALLED_FUNCTION_HINT = "Call it, with () after its name."

_NUMBER_AS_TEXT = re.compile(
    r"\s*(?P<sign>[-+]?)[$€£]?(?P<digits>(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d*)?|\.\d+)"
    r"(?P<power>[eE][-+]?\d+)?\s*%?\s*"
)


def is_nan(value: object) -> bool:
    """Return whether `value` is nan or a formatted nan."""
    if isinstance(value, FormattedText):
        return value.english == "nan"
    return isinstance(value, float | Decimal) and value != value


def is_missing(value: object) -> bool:
    """Return whether `value` is nan or None."""
    value = to_native_scalar(value)
    return value is None or is_nan(value)


def is_function(value: object) -> bool:
    """Return whether `value` is an uncalled function or method."""
    return callable(value) and (inspect.isroutine(value) or isinstance(value, partial))


def to_native_scalar(value: Any) -> Any:
    """Convert a NumPy or pandas scalar to a built-in type. Return any other `value` unchanged."""
    if type(value) in (int, float, str):
        return value
    if type(value).__module__.startswith(("numpy", "pandas")) and not hasattr(value, "__len__"):
        return to_native(value)
    return value


def parse_numeric_text(value: object) -> float | None:
    """Return the number in a string such as "1,234.5" or "12%", or None for any other `value`."""
    if isinstance(value, FormattedText):
        value = value.english
    match = _NUMBER_AS_TEXT.fullmatch(value) if isinstance(value, str) else None
    if match is None:
        return None
    return float(match["sign"] + match["digits"].replace(",", "") + (match["power"] or ""))


def reject_value(value: object, constraint: str) -> NoReturn:
    """Raise an error that states `constraint`, such as "percent takes a number", and `value`."""
    if isinstance(value, Undefined):
        value._fail_with_undefined_error()
    if is_missing(value):
        raise ContentError(f"{constraint}, but a value here is {value}. {MISSING_VALUE_HINT}")
    if is_function(value):
        raise ContentError(f"{constraint}, but this is a function. {UNCALLED_FUNCTION_HINT}")
    if isinstance(value, FormattedText):
        raise ContentError(
            f'{constraint}, but "{value}" is already formatted. Format a number last.'
        )
    if isinstance(value, str):
        raise ContentError(f'{constraint}, not the text "{value:.60}".')
    raise ContentError(
        f"{constraint}, not {value if isinstance(value, Number) else type(value).__name__}."
    )


def require_integer(value: object, parameter: str, minimum: int | None = 0) -> int:
    """Return `value`. Reject it if it is not an integer or is less than `minimum`."""
    if isinstance(value, bool) or not isinstance(value, int):
        reject_value(value, f"{parameter} must be an integer")
    if minimum is not None and value < minimum:
        reject_value(value, f"{parameter} must be at least {minimum}")
    return value


def check_booleans(**arguments: object) -> None:
    """Raise ContentError if a boolean argument has another value, as in `sort("name")`."""
    for name, value in arguments.items():
        if value not in (True, False):
            reject_value(value, f"this argument is `{name}`, which takes true or false")
