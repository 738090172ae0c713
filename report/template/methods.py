"""Overrides for methods of strings, lists and dates that would bypass validation or escaping."""

import datetime
from collections.abc import Callable
from functools import partial
from typing import Any, NoReturn

from jinja2 import Undefined
from markupsafe import Markup

from report.diagnostics import ContentError

from . import format_strings, limits
from .comparisons import Comparisons, check_no_nan
from .text_filters import TextFilters, check_padding
from .value_conversion import ValueConverter

_PADDING_METHODS = ("center", "ljust", "rjust", "zfill", "expandtabs")
_CASE_METHODS = ("upper", "lower", "capitalize", "title")
_PLACEHOLDER_SAFE_METHODS = ("strip", "lstrip", "rstrip", "split", "rsplit", "splitlines")
_MUTATING_METHODS = ("append", "extend", "insert", "remove", "clear", "reverse", "sort", "update")


class _NoResult(Undefined):
    """The result of a mutating method such as `xs.sort()`: falsy like None, but not printable."""

    __slots__ = ()

    def __str__(self) -> NoReturn:
        raise ContentError("this method returns nothing to print. Use a filter, as in xs | sort.")


class MethodOverrides:
    """The method overrides of one report."""

    def __init__(
        self, converter: ValueConverter, comparisons: Comparisons, text_filters: TextFilters
    ) -> None:
        self._converter = converter
        self._check_sort_keys = comparisons.check_sort_keys
        self._text_filters = text_filters.get_filters()

    def get_override(self, owner: Any, name: str) -> Callable[..., Any] | None:
        """Return the replacement for the method `name` of `owner`, or None if it needs none."""
        if isinstance(owner, str) and hasattr(str, name):
            return self._get_string_override(owner, name)
        if isinstance(owner, list | dict) and name in _MUTATING_METHODS and hasattr(owner, name):
            return partial(self._call_mutating_method, owner, name)
        if isinstance(owner, list | tuple) and name in ("index", "count"):
            return partial(_call_search_method, getattr(owner, name))
        if isinstance(owner, datetime.date | datetime.time) and name == "strftime":
            return partial(self._converter.language.format_date, owner)
        return None

    def _get_string_override(self, text: str, name: str) -> Callable[..., Any]:
        converter = self._converter
        if name == "format":
            return partial(format_strings.apply_format_method, converter, text)
        if name == "format_map":
            return lambda named: format_strings.apply_format_method(converter, text, **named)
        if name == "join":
            return lambda items: converter.join_values(converter.to_collection(items, "join"), text)
        if name == "replace" or (name in _CASE_METHODS and isinstance(text, Markup)):
            return partial(self._text_filters[name], text)

        def call_method(*args: Any, **kwargs: Any) -> Any:
            args = tuple(map(converter.unwrap_value, args))
            if name in _PADDING_METHODS:
                check_padding(text, *args, *kwargs.values())
            has_digits = any(map(str.isdigit, f"{args}{kwargs}"))
            if isinstance(text, Markup) and name in _PLACEHOLDER_SAFE_METHODS and not has_digits:
                return getattr(text, name)(*args, **kwargs)
            is_predicate = name.startswith("is") or name.endswith("with")
            plain_text = (
                converter.unwrap_value(text) if is_predicate else converter.unwrap_for_editing(text)
            )
            return getattr(plain_text, name)(*args, **kwargs)

        return call_method

    def _call_mutating_method(
        self, owner: Any, name: str, /, *args: Any, **kwargs: Any
    ) -> _NoResult:
        if name == "sort":
            self._check_sort_keys(list(map(kwargs["key"], owner)) if "key" in kwargs else owner)
        getattr(owner, name)(*args, **kwargs)
        limits.LIST_ITEMS.check_amount(len(owner))
        return _NoResult()


def _call_search_method(method: Callable[..., int], item: Any, *bounds: int) -> int:
    """Call `method`, a sequence's `index` or `count`, rejecting a search for nan."""
    check_no_nan([item])
    return method(item, *bounds)
