"""Text filters. An input of another type is first converted to the text that it prints as."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from jinja2 import Environment, pass_environment
from jinja2.filters import FILTERS
from markupsafe import Markup

from report.diagnostics import ContentError
from report.formatting.number_format import is_number

from . import format_strings, limits
from .value_checks import is_missing, reject_value, to_native_scalar
from .value_conversion import ValueConverter


class TextFilters:
    """The text filters of one report."""

    def __init__(self, converter: ValueConverter) -> None:
        self._converter = converter

    def get_filters(self) -> dict[str, Callable[..., Any]]:
        """Return the filters by public name."""
        case_filters = ("upper", "lower", "capitalize", "title")
        return {
            **{name: self._make_case_filter(name) for name in case_filters},
            **{
                name: self._make_whitespace_filter(name)
                for name in ("trim", "center", "indent", "wordwrap")
            },
            **dict.fromkeys(("string", "e", "escape", "pprint"), self.to_string),
            "format": partial(format_strings.apply_format_filter, self._converter),
            "replace": self.replace_text,
            "truncate": self.truncate_text,
            "striptags": self.strip_tags,
            "wordcount": self.count_words,
            "urlencode": self.encode_for_url,
            "_characters": self._to_sliceable,
        }

    def to_string(self, value: Any) -> str:
        """Return `value` as it prints. Digits become a plain `str`, for slicing and joining."""
        text = self._converter.to_text(value)
        return str(text) if text.isdigit() and not isinstance(text, Markup) else text

    def replace_text(self, value: Any, old: Any, new: Any, count: int | None = None) -> str:
        """Replace every occurrence of `old` in `value` with `new`, or only the first `count`."""
        converter = self._converter
        text = self._require_text(value, "replace")
        old, new = converter.to_text(old), converter.to_text(new)
        old, remaining_count = str(converter.unwrap_value(old)), -1 if count is None else count

        def replace_in_fragment(fragment: str, _: str) -> str:
            nonlocal remaining_count
            if not old:
                raise ContentError("replace needs a non-empty string to search for.")
            parts = fragment.split(old, remaining_count)
            remaining_count -= len(parts) - 1 if remaining_count > 0 else 0
            limits.VALUE_LENGTH.check_amount(len(parts) * len(new))
            replacement = (
                converter.to_output(new) if isinstance(fragment, Markup) and parts[1:] else new
            )
            return (
                converter.join_values(parts, replacement)
                if isinstance(replacement, Markup)
                else replacement.join(parts)
            )

        return converter.transform_text(text, replace_in_fragment)

    @pass_environment
    def truncate_text(self, environment: Environment, value: Any, *args: Any, **kwargs: Any) -> Any:
        """Apply Jinja2's `truncate`, rejecting a number because it would lose digits."""
        if is_number(to_native_scalar(value)):
            reject_value(value, "`round` shortens a number, and truncate takes text")
        text = self._converter.unwrap_for_editing(self._require_text(value, "truncate"))
        return _call_builtin_filter(environment, "truncate", text, *args, **kwargs)

    def strip_tags(self, value: Any) -> str:
        """Return the text of `value` without HTML tags."""
        text = self._converter.unwrap_for_editing(self._require_text(value, "striptags"))
        return Markup(text).striptags()

    @pass_environment
    def count_words(self, environment: Environment, value: Any) -> Any:
        """Return the number of words in `value`."""
        text = self._converter.unwrap_value(self._require_text(value, "wordcount"))
        return _call_builtin_filter(environment, "wordcount", text)

    @pass_environment
    def encode_for_url(self, environment: Environment, value: Any) -> Any:
        """Return `value` percent-encoded for a URL. Numbers are not localized."""
        for part in value.values() if isinstance(value, Mapping) else [value]:
            self._require_text(part, "urlencode")
        return _call_builtin_filter(
            environment, "urlencode", self._converter.unwrap_for_editing(value)
        )

    def _make_case_filter(self, name: str) -> Callable[[Any], str]:
        change_case: Any = FILTERS[name]

        def change_fragment_case(fragment: str, previous: str) -> str:
            """Return `fragment` with the case that it gets after the character `previous`."""
            return str(change_case(previous + str.__str__(fragment))[len(change_case(previous)) :])

        return lambda value: self._converter.transform_text(
            self._require_text(value, name), change_fragment_case
        )

    def _make_whitespace_filter(self, name: str) -> Callable[..., Any]:
        @pass_environment
        def run_filter(environment: Environment, value: Any, *args: Any, **kwargs: Any) -> Any:
            text = self._require_text(value, name)
            if name in ("center", "indent"):
                check_padding(text, *args, *kwargs.values())
            elif name == "wordwrap" or args or kwargs:  # these could split a placeholder
                text = self._converter.unwrap_for_editing(text)
            result = _call_builtin_filter(environment, name, text, *args, **kwargs)
            return text if result == text else result

        return run_filter

    def _require_text(self, value: Any, filter_name: str) -> str:
        if is_missing(value):
            reject_value(to_native_scalar(value), f"{filter_name} takes text")
        return self._converter.to_text(value)

    def _to_sliceable(self, value: Any) -> Any:
        return self._converter.unwrap_for_editing(value) if isinstance(value, str) else value


def check_padding(text: str, *args: Any) -> None:
    """Raise LimitError if an integer in `args` is a width that would make `text` too long."""
    for width in args:
        if isinstance(width, int):
            limits.VALUE_LENGTH.check_amount(width * (text.count("\n") + text.count("\t") + 1))


def _call_builtin_filter(
    environment: Environment, name: str, text: Any, /, *args: Any, **kwargs: Any
) -> Any:
    return environment.call_filter(f"_jinja_{name}", text, args, kwargs)
