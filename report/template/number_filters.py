"""The filters for numbers, counts and dates."""

import re
from collections.abc import Callable
from contextlib import suppress
from decimal import ROUND_CEILING, ROUND_DOWN, ROUND_FLOOR, ROUND_HALF_UP, Decimal
from typing import Any

from report.diagnostics import ContentError, suggest_name
from report.formatting import number_format
from report.formatting.number_format import (
    FormattedText,
    Number,
    NumberText,
    RoundedFloat,
    is_finite,
    is_number,
)

from .arithmetic import ExactInt, TruncatedInt
from .public_names import set_public_names
from .value_checks import check_booleans, is_nan, reject_value, require_integer
from .value_conversion import ValueConverter

_NUMBER_WORDS = "zero one two three four five six seven eight nine ten eleven twelve".split()
_ROUNDING_MODES = {"common": ROUND_HALF_UP, "ceil": ROUND_CEILING, "floor": ROUND_FLOOR}
_NO_DEFAULT = sentinel("_NO_DEFAULT")


class NumberFilters:
    """The number and date filters of one report. Text results use the document's language."""

    def __init__(self, converter: ValueConverter) -> None:
        self._converter = converter
        self._language = converter.language

    def get_filters(self) -> dict[str, Callable[..., Any]]:
        """Return the filters by public name."""
        formatters: dict[str, Callable[..., str]] = {
            "fixed": self.format_fixed,
            "sig": self.format_significant,
            "percent": self.format_percent,
            "number": self.format_number,
            "money": self.format_money,
            "words": self.format_as_word,
            "plural": self.format_count,
            "filesizeformat": self.format_file_size,
        }
        set_public_names(formatters)
        return {
            **{name: self._make_number_filter(name, method) for name, method in formatters.items()},
            "round": self.round_number,
            "int": self.to_int,
            "float": self.to_float,
            "date": self.format_date,
        }

    def format_fixed(self, value: Number, decimals: int = 2) -> str:
        """Format `value` with `decimals` decimal places: 3.14159 as 3.14."""
        return self._language.localize_number(
            number_format.format_fixed(value, require_integer(decimals, "decimals"))
        )

    def format_significant(self, value: Number, digits: int = 3) -> str:
        """Format `value` with `digits` significant digits: 0.22773 as 0.228."""
        digits = require_integer(digits, "digits", minimum=1)
        return self._language.localize_number(number_format.format_significant(value, digits))

    def format_percent(
        self, value: Number, decimals: int = 1, apart_from: Number | None = None
    ) -> str:
        """Format 0.962 as 96.2%, adding decimals until the text differs from `apart_from`'s."""
        decimals = require_integer(decimals, "decimals")
        if apart_from is not None and abs(float(value) - float(apart_from)) > 1e-12:
            format_fixed = number_format.format_fixed
            while format_fixed(100 * value, decimals) == format_fixed(100 * apart_from, decimals):
                decimals += 1
        return self._language.localize_number(
            NumberText(f"{number_format.format_fixed(100 * value, decimals)}%")
        )

    def format_number(self, value: Number, decimals: int | None = None) -> str:
        """Format `value` with thousands separators: 1234567 as 1,234,567."""
        return self._language.localize_number(_format_grouped(value, decimals))

    def format_money(self, value: Number, symbol: str = "$", decimals: int = 2) -> str:
        """Format `value` as currency: -1234.5 as -$1,234.50."""
        symbol = self._converter.unwrap_for_editing(symbol)
        if not isinstance(symbol, str):
            reject_value(symbol, 'money takes the symbol first, as in money("€", 0)')
        amount, language = _format_grouped(value, decimals), self._language
        sign, digits = ("-", amount[1:]) if amount.startswith("-") else ("", amount)
        english = f"{sign}{symbol}{digits}"
        if language.is_english:
            return NumberText(english)
        if not symbol.strip():
            return language.localize_number(amount)
        pattern = language.negative_money_format if sign else language.money_format
        return NumberText(
            pattern.format(symbol=symbol.strip(), number=language.localize_number(digits)), english
        )

    def format_as_word(self, value: Number) -> str:
        """Format an integer from 0 to 12 as a word, and any other `value` as digits."""
        if value in range(len(_NUMBER_WORDS)):
            return FormattedText(self._language.words[_NUMBER_WORDS[int(value)]])
        return self.format_number(value)

    def format_count(self, count: Number, one: str, many: str | None = None) -> str:
        """Format `count` with the singular noun `one` or the plural `many`: 1 error, 2 errors."""
        for noun in (one, many or ""):
            if not isinstance(noun, str):
                reject_value(noun, "plural takes a noun in quotes")
        noun = one
        if not (count == 1 or (self._language.is_singular_below_two and -2 < count < 2)):
            noun = many or self._pluralize_noun(one)
        text = self._converter.join_values([self.format_number(count), " ", noun])
        return FormattedText(text) if type(text) is str else text

    def format_file_size(self, value: Number, binary: bool = False) -> str:
        """Format the byte count `value`: 1250000 as 1.3 MB."""
        check_booleans(binary=binary)
        base, unit_suffix = (1024, "iB") if binary else (1000, "B")
        if -base < value < base:
            unit = self._language.words["byte" if value == 1 else "bytes"]
            return FormattedText(f"{number_format.format_fixed(value, 0)} {unit}")
        for prefix in "KMGTPEZY" if binary else "kMGTPEZY":  # noqa: B007 (the last one is used)
            value /= base
            if abs(number_format.round_decimal(value, 1)) < base:
                break
        return self._language.localize_number(
            FormattedText(f"{number_format.format_fixed(value, 1)} {prefix}{unit_suffix}")
        )

    def round_number(self, value: Any, precision: int = 0, method: str = "common") -> Number:
        """Round `value`, preserving its type. The result prints with all its remaining digits."""
        number = self._converter.unwrap_value(value)
        if not is_number(number):
            reject_value(number, "round takes a number")
        if method not in _ROUNDING_MODES:
            raise ContentError(
                f'round has no method "{method}".{suggest_name(method, _ROUNDING_MODES)}'
            )
        if not is_finite(number):
            return number
        decimals = require_integer(precision, "precision", minimum=None)
        rounded = number_format.round_decimal(number, decimals, _ROUNDING_MODES[method])
        if isinstance(number, Decimal):
            return rounded if decimals >= 0 else Decimal(int(rounded))
        return int(rounded) if isinstance(number, int) else RoundedFloat(rounded)

    def to_int(self, value: Any, default: Any = _NO_DEFAULT, base: int = 10) -> Any:
        """Convert a number or a numeric string to an integer, discarding the fractional part."""
        value = self._converter.unwrap_value(value)
        if isinstance(value, str) and not isinstance(value, FormattedText):
            with suppress(ValueError):
                return int(value, base)
        number = _to_number(value)
        if number is None or not is_finite(number):
            return _require_default(value, default, "int")
        integer = int(number_format.round_decimal(number, 0, ROUND_DOWN))
        if integer != number:
            return TruncatedInt(integer)
        return ExactInt(integer) if is_number(value) else integer

    def to_float(self, value: Any, default: Any = _NO_DEFAULT) -> Any:
        """Convert a number or a numeric string to a float."""
        value = self._converter.unwrap_value(value)
        number = _to_number(value)
        if number is None or is_nan(number):
            return _require_default(value, default, "float")
        return (
            RoundedFloat(number)
            if isinstance(value, FormattedText | RoundedFloat)
            else float(number)
        )

    def format_date(self, value: Any, pattern: str | None = None) -> str:
        """Format the date `value` as 3 January 2027, or with the `strftime` format `pattern`."""
        value, pattern = self._converter.unwrap_value(value), self._converter.unwrap_value(pattern)
        if not hasattr(value, "strftime") or not (pattern or hasattr(value, "day")):
            reject_value(value, "date takes a date")
        if pattern is not None and "%" not in str(pattern):
            reject_value(pattern, 'date takes a pattern such as "%d %b %Y"')
        try:
            return self._language.format_date(value, pattern)
        except ValueError as error:
            raise ContentError(str(error)) from None

    def _make_number_filter(self, name: str, method: Callable[..., str]) -> Callable[..., str]:
        """Wrap `method` as the filter `name`, which accepts only a number.

        A nan passes through as "nan", and is reported if it reaches the document.
        """

        def run_filter(value: Any, *args: Any, **kwargs: Any) -> str:
            value = self._converter.unwrap_value(value)
            if not is_number(value):
                reject_value(value, f"{name} takes a number")
            return NumberText("nan") if is_nan(value) else method(value, *args, **kwargs)

        return run_filter

    def _pluralize_noun(self, noun: str) -> str:
        singular, regular_noun_pattern = (
            self._converter.unwrap_value(noun),
            self._language.plural_s_pattern,
        )
        if not regular_noun_pattern or not re.fullmatch(regular_noun_pattern, singular):
            raise ContentError(f'give the plural of "{singular}" too: plural("{singular}", "…").')
        return noun + "s"


def _format_grouped(value: Number, decimals: int | None) -> NumberText:
    """Format `value` with thousands separators. `decimals` defaults to those it prints with."""
    if decimals is None:
        default_text = number_format.format_value(value)
        if "e" in default_text:
            return NumberText(default_text)
        decimals = len(default_text.partition(".")[2])
    return number_format.format_fixed(
        value, require_integer(decimals, "decimals"), use_grouping=True
    )


def _to_number(value: Any) -> Number | None:
    """Return `value` as a number, parsing a string as Python does, or None if that fails."""
    if isinstance(value, Number):
        return int(value) if isinstance(value, bool) else value
    if isinstance(value, str):
        english = value.english if isinstance(value, FormattedText) else value
        for number_type in (int, float):
            with suppress(ValueError):
                return number_type(english)
    return None


def _require_default(value: Any, default: Any, filter_name: str) -> Any:
    """Return `default`, or reject `value` if the filter was called without a default."""
    if default is _NO_DEFAULT:
        reject_value(
            value, f"{filter_name} takes a number unless it has a default, as in {filter_name}(0)"
        )
    return default
