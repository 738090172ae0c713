"""String formatting (`%`, `format` and `str.format`) with the report's rounding and language."""

import re
import string
from collections.abc import Mapping, Sequence
from decimal import ROUND_DOWN
from typing import Any

from jinja2 import Undefined
from markupsafe import Markup

from report.diagnostics import ContentError
from report.formatting import number_format
from report.formatting.number_format import PRINTF_FIELD, FormattedText, Number, is_number

from .value_checks import is_nan, reject_value, require_integer, to_native_scalar
from .value_conversion import ValueConverter

_FIELD_SENTINEL = "\ufdd9"  # marks the position of a field until the result is assembled
_SINGLE_NUMBER_SKELETON = re.compile(rf"[$€£¥]?{_FIELD_SENTINEL}( ?%)?")


def format_printf(converter: ValueConverter, pattern: str, arguments: Any) -> str:
    """Return `pattern % arguments`."""
    if "%" in PRINTF_FIELD.sub("", pattern):
        raise ContentError(f'"{pattern}" has a % that starts no field. For the sign, write %%.')
    remaining_values = list(arguments) if isinstance(arguments, tuple) else [arguments]
    fields: list[str] = []

    def pop_value() -> Any:
        if not remaining_values:
            raise ContentError(f'the pattern "{pattern}" has more fields than there are values.')
        return remaining_values.pop(0)

    def replace_field(field: re.Match[str]) -> str:
        if field["type"] == "%":
            return "%"
        if "*" in (field["width"], field["precision"]):  # as in "%.*f", the size is an argument
            size = require_integer(pop_value(), "a width or a precision")
            return PRINTF_FIELD.sub(replace_field, field[0].replace("*", str(size), 1))
        if field["key"] is None:
            value = pop_value()
        else:
            remaining_values.clear()
            value = arguments[field["key"]]
        if field["type"] in "sra":
            value = _prepare_text_value(converter, value, has_format_spec=field[0] != "%s")
        elif field["type"] != "c":
            value = _prepare_number_value(converter, value, field[0])
        if field["type"] in "diu" and is_number(value) and number_format.is_finite(value):
            # Truncate as Python does, which "%d:%02d" % (s / 60, s % 60) relies on.
            value = number_format.round_decimal(value, 0, ROUND_DOWN)
        is_markup = isinstance(value, Markup)
        fields.append(
            value
            if is_markup
            else _localize_field(converter, value, number_format.format_printf_field(value, field))
        )
        return _FIELD_SENTINEL

    skeleton = PRINTF_FIELD.sub(replace_field, pattern)
    if remaining_values:
        raise _make_unused_value_error(pattern)
    return _substitute_fields(converter, pattern, skeleton, fields)


def apply_format_filter(
    converter: ValueConverter, pattern: Any, /, *args: Any, **kwargs: Any
) -> str:
    """Implement the `format` filter, as in `"%.2f" | format(x)`."""
    if not isinstance(pattern, str):
        reject_value(pattern, 'format takes the pattern first, as in "%.2f" | format(x)')
    if args and kwargs:
        raise ContentError("format takes positional or keyword arguments, but not both.")
    return format_printf(converter, pattern, kwargs or args)


def apply_format_method(
    converter: ValueConverter, pattern: str, /, *args: Any, **kwargs: Any
) -> str:
    """Implement `str.format`, as in `"{:.2f}".format(x)`."""
    formatter = _FieldCollector(converter)
    skeleton = formatter.vformat(str.__str__(pattern), args, kwargs)
    if formatter.has_unused_values:
        raise _make_unused_value_error(pattern)
    return _substitute_fields(converter, pattern, skeleton, formatter.fields)


class _FieldCollector(string.Formatter):
    """A formatter that replaces each field with a sentinel and collects its text in `fields`."""

    def __init__(self, converter: ValueConverter) -> None:
        self.fields: list[str] = []
        self.has_unused_values = False
        self._converter = converter

    def format_field(self, value: Any, format_spec: str) -> str:
        while _FIELD_SENTINEL in format_spec:  # a nested field, as in "{:.{}f}"
            before, _, after = format_spec.rpartition(_FIELD_SENTINEL)
            format_spec = before + self.fields.pop() + after
        if format_spec and hasattr(value, "strftime"):
            text = self._converter.language.format_date(value, format_spec)
        else:
            if format_spec.endswith(tuple("deEfFgG%")):
                value = _prepare_number_value(self._converter, value, format_spec)
            else:
                value = _prepare_text_value(
                    self._converter, value, has_format_spec=bool(format_spec)
                )
            text = value
            if not isinstance(value, Markup):
                text = _localize_field(
                    self._converter, value, number_format.format_field(value, format_spec)
                )
        self.fields.append(text)
        return _FIELD_SENTINEL

    def check_unused_args(
        self, used_args: set[int | str], args: Sequence[Any], kwargs: Mapping[str, Any]
    ) -> None:
        self.has_unused_values = bool(args) and not used_args


def _prepare_number_value(converter: ValueConverter, value: Any, field: str) -> Any:
    value = converter.unwrap_value(value)
    if not isinstance(value, Number) or is_nan(value):
        reject_value(value, f'the field "{field}" takes a number')
    return value


def _prepare_text_value(converter: ValueConverter, value: Any, has_format_spec: bool) -> Any:
    value = to_native_scalar(value)
    if is_nan(value):
        reject_value(value, "a pattern needs a value")
    if is_number(value):
        return value
    if isinstance(value, Undefined | Markup) or not isinstance(value, str):
        value = converter.to_text(value)
    return converter.unwrap_for_editing(value) if has_format_spec else value


def _localize_field(converter: ValueConverter, value: Any, english_text: str) -> str:
    """Return `english_text` in the document's language if `value` is a number, else unchanged."""
    return (
        converter.language.localize_number(FormattedText(english_text))
        if is_number(value)
        else english_text
    )


def _substitute_fields(
    converter: ValueConverter, pattern: str, skeleton: str, fields: list[str]
) -> str:
    """Replace the sentinels in `skeleton` with `fields`. A single number stays `FormattedText`."""
    if _SINGLE_NUMBER_SKELETON.fullmatch(skeleton) and isinstance(fields[0], FormattedText):
        english = skeleton.replace(_FIELD_SENTINEL, fields[0].english)
        return converter.language.localize_number(FormattedText(english))
    string_type = Markup if isinstance(pattern, Markup) else str
    first, *rest = map(string_type, skeleton.split(_FIELD_SENTINEL))
    return converter.join_values(
        [first, *(part for pair in zip(fields, rest, strict=True) for part in pair)]
    )


def _make_unused_value_error(pattern: str) -> ContentError:
    return ContentError(
        f'the pattern "{pattern}" has no field for a value. '
        'Write "%.2f" | format(x), or "{:.2f}".format(x).'
    )
