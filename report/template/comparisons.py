"""Comparisons, conditions and tests that raise an error where Python's result would mislead."""

import datetime
import operator
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, KeysView, Mapping, Sequence, ValuesView
from functools import partial
from itertools import pairwise
from pathlib import PurePath
from typing import Any

from jinja2 import StrictUndefined
from jinja2.tests import TESTS

from report.diagnostics import ContentError
from report.formatting.number_format import FormattedText, is_number

from .value_checks import (
    is_function,
    is_missing,
    is_nan,
    parse_numeric_text,
    reject_value,
    to_native_scalar,
)
from .value_conversion import ValueConverter

# Jinja2's comparison tests, each mapped to its operator.
COMPARISON_TESTS = {
    **{name: name for name in ("==", "!=", "<", "<=", ">", ">=", "in")},
    **{"eq": "==", "equalto": "==", "ne": "!=", "le": "<=", "ge": ">="},
    **{"lt": "<", "lessthan": "<", "gt": ">", "greaterthan": ">"},
}

_ORDERING_OPERATORS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_COMPARISON_OPERATORS = {**_ORDERING_OPERATORS, "==": operator.eq, "!=": operator.ne}
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_OPERAND_CONSTRAINT = "a comparison needs two values"
_TEXT_ORDER_NOTE = 'as text, "100" comes before "20".'


class Comparisons:
    """The comparisons and tests of one report."""

    def __init__(self, converter: ValueConverter) -> None:
        self._converter = converter
        self._unwrap_value = converter.unwrap_value

    def get_filters(self) -> dict[str, Callable[..., Any]]:
        """Return the internal filters that comparisons and conditions are rewritten to call."""
        return {
            "_compare": self.compare_values,
            "_truth": self.validate_condition,
            "_spells_nan": self.is_nan_text,
        }

    def get_tests(self) -> dict[str, Callable[..., Any]]:
        """Return the Jinja2 tests that are added or overridden, by public name."""
        tests: dict[str, Callable[..., Any]] = {
            name: partial(self.compare_values, symbol=symbol)
            for name, symbol in COMPARISON_TESTS.items()
        }
        tests |= {name: self._make_integer_test(name) for name in ("odd", "even", "divisibleby")}
        tests |= {name: self._make_value_test(TESTS[name]) for name in ("none", "true", "false")}
        tests |= {name: self._make_value_test(TESTS[name]) for name in ("lower", "upper")}
        return tests | {
            "missing": self._make_value_test(is_missing),
            "sameas": self._is_same_value,
            "_truth": self.validate_condition,
        }

    def validate_condition(self, value: Any) -> Any:
        """Return `value` for use as a condition. Raise ContentError if its truth value misleads."""
        if isinstance(value, bool):
            return value
        unwrapped = self._unwrap_value(value)
        if is_nan(unwrapped) or is_function(unwrapped):
            reject_value(unwrapped, "a condition must be true or false")
        if isinstance(unwrapped, str) and unwrapped.strip() in ("False", "false", "FALSE"):
            hint = 'Write false with no quotes, or compare it, as in `x == "True"`.'
            raise ContentError(f'"{unwrapped.strip()}" is text, which would count as true. {hint}')
        return to_native_scalar(value)

    def is_nan_text(self, text: Any) -> bool:
        """Evaluate `x | string == "nan"`, which tests for a missing value and so accepts nan."""
        unwrapped = self._unwrap_value(text)
        return is_nan(unwrapped) or unwrapped == "nan"

    def compare_values(self, left: Any, right: Any, symbol: str) -> Any:
        """Return the result of applying the comparison operator `symbol` to `left` and `right`."""
        if symbol in _COMPARISON_OPERATORS and _are_plain_numbers((left, right)):
            return _COMPARISON_OPERATORS[symbol](left, right)
        if symbol in ("in", "not in"):
            is_present = self._contains_item(self._unwrap_value(right), self._unwrap_value(left))
            return is_present == (symbol == "in")
        left, right = self._normalize_operand(left), self._normalize_operand(right)
        if symbol in _ORDERING_OPERATORS:
            self.check_sort_keys([left, right])
            return _ORDERING_OPERATORS[symbol](left, right)
        _check_equality_types(left, right)
        if isinstance(left, FormattedText) != isinstance(right, FormattedText):
            # The author's "0.5" equals a number that the language prints as "0,5".
            english = [getattr(side, "english", side) for side in (left, right)]
            left, right = english if english[0] == english[1] else (left, right)
        return left == right if symbol == "==" else left != right

    def check_sort_keys(self, keys: Sequence[Any], as_text: bool = False) -> None:
        """Raise ContentError if sorting by `keys` would give a misleading order.

        With `as_text`, alphabetical order is intended even for keys that look like numbers.
        """
        if _are_plain_numbers(keys):
            return
        if all(isinstance(key, list | tuple) for key in keys):
            tails_by_first_item = defaultdict(list)
            self.check_sort_keys([key[0] for key in keys if key], as_text=True)
            for key in filter(None, keys):
                tails_by_first_item[repr(key[0])].append(key[1:])
            for tails in tails_by_first_item.values():
                if len(tails) > 1:
                    self.check_sort_keys(tails, as_text=True)
            return
        keys = [self._unwrap_value(key) for key in keys]
        check_no_nan(keys)
        if any(isinstance(key, FormattedText) for key in keys):
            raise ContentError(f"{_TEXT_ORDER_NOTE} Compare numbers before formatting them.")
        if not as_text and all(parse_numeric_text(key) is not None for key in keys):
            numbers = [parse_numeric_text(key) or 0 for key in sorted(keys)]
            if any(earlier > later for earlier, later in pairwise(numbers)):
                hint = "Convert them with `float`, or sort with case_sensitive=true."
                raise ContentError(f"these numbers are text, and {_TEXT_ORDER_NOTE} {hint}")

    def _normalize_operand(self, value: Any) -> Any:
        """Return `value` normalized for comparison: a path as a string, and a tuple as a list."""
        value = self._unwrap_value(value)
        if is_nan(value) or is_function(value):
            reject_value(value, _OPERAND_CONSTRAINT)
        if isinstance(value, list | tuple | range | ValuesView):
            items = list(self._converter.to_collection(value, "a comparison"))
            return items if _are_plain_numbers(items) else list(map(self._normalize_operand, items))
        if isinstance(value, dict):
            return {key: self._normalize_operand(item) for key, item in value.items()}
        return value.as_posix() if isinstance(value, PurePath) else value

    def _contains_item(self, container: Any, target: Any) -> bool:
        self._normalize_operand(target)  # rejects nan
        if (
            isinstance(container, StrictUndefined)
            or is_nan(container)
            or not isinstance(container, Iterable)
        ):
            reject_value(container, "`in` needs a list or text as its right operand")
        if isinstance(container, Mapping | KeysView):
            keys = container.keys() if isinstance(container, Mapping) else container
            if target in keys or type(target) is type(next(iter(keys), None)):
                return target in keys
            container = list(keys)  # a key of another type may only look equal to the target
        if not isinstance(container, list | tuple | ValuesView):
            return target in container
        container = self._converter.to_collection(container, "`in`")
        operands = [target, *container]
        if _are_plain_numbers(operands) or set(map(type, operands)) == {str}:
            return target in container
        is_present = any(
            self.compare_values(target, item, "==") for item in container if not is_nan(item)
        )
        if not is_present and is_number(target):
            check_no_nan(container)
        return is_present

    def _is_same_value(self, value: Any, other: Any) -> bool:
        """Implement `sameas`, comparing numbers and strings by type and value, not by identity."""
        if is_number(other) or isinstance(other, str):
            return type(value) is type(other) and self.compare_values(value, other, "==")
        return to_native_scalar(value) is other

    def _make_value_test(self, test: Any) -> Callable[[Any], bool]:
        """Wrap `test` so that it rejects an undefined value and unwraps any other."""

        def run_test(value: Any) -> bool:
            if isinstance(value, StrictUndefined) and not _is_omitted_argument(value):
                reject_value(value, "a test needs a value")
            return bool(test(self._unwrap_value(value)))

        return run_test

    def _make_integer_test(self, name: str) -> Callable[..., bool]:
        """Wrap the Jinja2 test `name` so that it accepts only integral numbers."""

        def run_test(value: Any, *args: Any, **kwargs: Any) -> bool:
            value = self._unwrap_value(value)
            for number in (value, *map(to_native_scalar, args), *kwargs.values()):
                if not is_number(number) or is_nan(number) or number % 1:
                    reject_value(number, f"`is {name}` takes an integer")
            test: Any = TESTS[name]
            return bool(test(value, *args, **kwargs))

        return run_test


def check_no_nan(keys: Iterable[Any]) -> None:
    """Raise ContentError if any of `keys`, which are about to be compared, is nan."""
    for key in keys:
        if is_nan(key):
            reject_value(key, _OPERAND_CONSTRAINT)


def _are_plain_numbers(values: Sequence[Any]) -> bool:
    """Return whether all `values` are built-in ints or floats other than nan (the fast path)."""
    return set(map(type, values)) <= {int, float} and all(
        map(operator.eq, values, values, strict=True)
    )


def _is_omitted_argument(value: StrictUndefined) -> bool:
    """Return whether `value` is a macro argument that the caller omitted, not a misspelled name."""
    return "was not provided" in (value._undefined_hint or "")


def _check_equality_types(left: Any, right: Any) -> None:
    """Raise ContentError if `left` and `right` look alike but their types can never be equal."""
    for value, other in ((left, right), (right, left)):
        if is_number(value) and (
            isinstance(other, FormattedText) or parse_numeric_text(other) == value
        ):
            raise ContentError(f'"{other}" is text, so it never equals a number such as {value}.')
        if (
            isinstance(value, bool)
            and isinstance(other, str)
            and other.lower() in ("true", "false")
        ):
            raise ContentError(f'"{other}" is text, so it never equals true or false.')
        if isinstance(value, datetime.date) and isinstance(other, str) and _ISO_DATE.match(other):
            raise ContentError(f'"{other}" is text, so it never equals a date. Use `| string`.')
        if isinstance(value, datetime.datetime) and type(other) is datetime.date:
            raise ContentError("a date with a time never equals one without. Use its .date().")
