"""The operators `+`, `-`, `*`, `/`, `//`, `%` and `**`."""

import math
import operator
from collections.abc import Callable
from typing import Any

from markupsafe import Markup

from report.diagnostics import ContentError
from report.formatting.number_format import FormattedText, is_number

from . import format_strings, limits
from .value_checks import reject_value, to_native_scalar
from .value_conversion import ValueConverter

_OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": operator.floordiv,
    "%": operator.mod,
    "**": operator.pow,
}


class TruncatedInt(int):
    """The result of the `int` filter when it discarded a fractional part."""


class ExactInt(int):
    """The result of the `int` filter for a number that had no fractional part."""


def apply_operator(
    converter: ValueConverter, left: Any, right: Any, symbol: str, ambiguity: str, hint: str
) -> Any:
    """Return the result of applying the binary operator `symbol` to `left` and `right`.

    `ambiguity` is the result of `precedence.classify_ambiguity` for the operation. `hint` is the
    error message that shows where to add parentheses.
    """
    if hint or not {type(left), type(right)} <= {int, float}:
        left, right = to_native_scalar(left), to_native_scalar(right)
        _check_rounding(converter, left, right, symbol, ambiguity, hint)
    match symbol:
        case "+" if isinstance(left, str) or isinstance(right, str):
            return _concatenate_text(converter, left, right)
        case "%" if isinstance(left, str):
            return format_strings.format_printf(converter, left, right)
        case "*" if isinstance(left, str | list | tuple):
            _check_repetition(converter, left, right)
        case "*" if isinstance(right, str | list | tuple):
            _check_repetition(converter, right, left)
        case "**" if isinstance(left, int) and isinstance(right, int) and left:
            limits.DIGITS.check_amount(min(right, 10**9) * math.log10(abs(left)))
    result = _OPERATORS[symbol](left, right)
    if isinstance(result, complex):
        raise ContentError(f"{left} to the power of {right} is not a real number.")
    if ambiguity and _is_filter_misapplied(ambiguity, right, result):
        raise ContentError(hint)
    if isinstance(result, int):
        limits.DIGITS.check_amount(result.bit_length() * math.log10(2))
    elif isinstance(result, list | tuple):
        limits.LIST_ITEMS.check_amount(len(result))
    return result


def _is_filter_misapplied(ambiguity: str, right: Any, result: Any) -> bool:
    """Return whether `result` shows that a trailing `int` or `abs` was meant for the operation."""
    if not is_number(result):
        return False
    if ambiguity == "abs":
        return bool(result < 0)
    return isinstance(right, ExactInt) and bool(result % 1)


def _check_rounding(
    converter: ValueConverter, left: Any, right: Any, symbol: str, ambiguity: str, hint: str
) -> None:
    """Raise ContentError if an operand is a formatted number or was rounded too early."""
    operands = converter.unwrap_value(left), converter.unwrap_value(right)
    if all(is_number(operand) or isinstance(operand, FormattedText) for operand in operands):
        if ambiguity == "rounded" or (ambiguity == "int" and isinstance(right, TruncatedInt)):
            raise ContentError(hint)
        for operand in operands:
            if isinstance(operand, FormattedText):
                joining = "~ joins strings, and " if symbol == "+" else ""
                reject_value(operand, f"{joining}{symbol} takes numbers")


def _concatenate_text(converter: ValueConverter, left: Any, right: Any) -> str:
    for operand, other in ((left, right), (right, left)):
        if not isinstance(operand, str) and not isinstance(other, Markup):
            reject_value(operand, "~ joins text to any value, but + joins it only to text")
    return converter.join_values([left, right])


def _check_repetition(converter: ValueConverter, sequence: Any, count: Any) -> None:
    """Raise ContentError if `sequence * count` looks like a multiplication or exceeds a limit."""
    if isinstance(sequence, str):
        text = converter.unwrap_value(sequence)
        if isinstance(text, FormattedText) or (text != "0" and any(map(str.isdigit, text))):
            reject_value(text, "* takes numbers")
    elif len(sequence) > 1 and all(map(is_number, sequence)):
        raise ContentError("* would repeat this list of numbers. Multiply each item in a loop.")
    if not isinstance(count, int):
        reject_value(count, "the repeat count for text or a list must be an integer")
    limit = limits.VALUE_LENGTH if isinstance(sequence, str) else limits.LIST_ITEMS
    limit.check_amount(len(sequence) * count)
