"""Filters and global functions that iterate over a list.

Each rejects a value that is not iterable, and returns a list where Jinja2 returns a generator,
because a generator is truthy even when empty and can be consumed only once.
"""

import functools
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from jinja2 import Environment, Undefined, pass_environment
from jinja2.filters import FILTERS, do_dictsort, do_max, do_min, do_sort, make_attrgetter
from jinja2.runtime import Context
from jinja2.utils import pass_context

from report.diagnostics import ContentError
from report.formatting.number_format import FormattedText, is_number

from . import limits
from .comparisons import Comparisons, check_no_nan
from .value_checks import (
    check_booleans,
    is_missing,
    reject_value,
    require_integer,
    to_native_scalar,
)
from .value_conversion import ValueConverter


class ListFilters:
    """The list filters and global functions of one report."""

    def __init__(self, converter: ValueConverter, comparisons: Comparisons) -> None:
        self._converter = converter
        self._check_sort_keys = comparisons.check_sort_keys

    def get_filters(self) -> dict[str, Callable[..., Any]]:
        """Return the filters by public name."""
        return {
            **{name: self._make_list_filter(name) for name in ("list", "map", "reverse")},
            **{name: self._make_selection_filter(name) for name in ("select", "reject")},
            **{name: self._make_selection_filter(name) for name in ("selectattr", "rejectattr")},
            **{name: self._make_partition_filter(name) for name in ("batch", "slice")},
            **{name: self._make_first_last_filter(name) for name in ("first", "last")},
            "length": self.get_length,
            "count": self.get_length,
            "sum": self.sum_items,
            "sort": self.sort_items,
            "min": self._make_min_max_filter("min", do_min),
            "max": self._make_min_max_filter("max", do_max),
            "dictsort": self.sort_dict,
            "groupby": self.group_items,
            "unique": self.remove_duplicates,
            "items": self.get_dict_items,
            "join": self.join_items,
            "listing": self.join_with_conjunction,
            "default": apply_default,
            "d": apply_default,
            "_loop": self.get_loop_items,
        }

    def get_functions(self) -> dict[str, Callable[..., Any]]:
        """Return the global functions by public name."""
        to_collection, get_summands = self._converter.to_collection, self._get_summands
        return {
            "len": self.get_length,
            "min": functools.partial(self._call_min_max, min),
            "max": functools.partial(self._call_min_max, max),
            "sum": lambda numbers, start=0: sum(get_summands(numbers), start),
            "enumerate": lambda each, start=0: list(
                enumerate(to_collection(each, "enumerate"), start)
            ),
            "zip": self.zip_lists,
            "range": make_range,
        }

    def get_loop_items(self, value: Any) -> list[Any]:
        """Return a snapshot of the items that a `for` loop iterates over, and count them."""
        items = self._converter.to_collection(value, "`for`")
        self._converter.usage.add_usage(limits.LOOP_ITERATIONS, len(items))
        return list(items)

    def get_length(self, value: Any) -> int:
        """Return the number of items or characters in `value`."""
        value = self._converter.unwrap_value(value)
        if not hasattr(value, "__len__"):
            reject_value(value, "length takes a list or text")
        return len(value)

    @pass_context
    def sum_items(self, context: Context, value: Any, *args: Any, **kwargs: Any) -> Any:
        """Apply Jinja2's `sum`, rejecting a dict."""
        return _call_builtin_filter("sum", context, self._get_summands(value), *args, **kwargs)

    @pass_environment
    def sort_items(
        self,
        environment: Environment,
        value: Any,
        reverse: bool = False,
        case_sensitive: bool = False,
        attribute: str | int | None = None,
    ) -> list[Any]:
        """Apply Jinja2's `sort` after validating the sort keys."""
        check_booleans(reverse=reverse, case_sensitive=case_sensitive)
        items = self._converter.to_collection(value, "sort")
        paths = attribute.split(",") if isinstance(attribute, str) else [attribute]
        columns = [_get_keys(environment, items, path) for path in paths]
        keys = columns[0] if len(columns) == 1 else list(zip(*columns, strict=True))
        self._check_sort_keys(keys, as_text=case_sensitive)
        return do_sort(environment, items, reverse, case_sensitive, attribute)

    def sort_dict(
        self, value: Any, case_sensitive: bool = False, by: Any = "key", reverse: bool = False
    ) -> list[Any]:
        """Apply Jinja2's `dictsort` after validating the sort keys."""
        check_booleans(case_sensitive=case_sensitive, reverse=reverse)
        pairs = self.get_dict_items(value)
        keys = [item if by == "value" else key for key, item in pairs]
        self._check_sort_keys(keys, as_text=case_sensitive or by == "key")
        return do_dictsort(value, case_sensitive, by, reverse)

    @pass_context
    def group_items(
        self, context: Context, value: Any, attribute: Any, *args: Any, **kwargs: Any
    ) -> Any:
        """Apply Jinja2's `groupby`, rejecting nan keys."""
        items = self._converter.to_collection(value, "groupby")
        check_no_nan(_get_keys(context.environment, items, attribute))
        return _call_builtin_filter("groupby", context, items, attribute, *args, **kwargs)

    @pass_context
    def remove_duplicates(
        self, context: Context, value: Any, case_sensitive: bool = False, attribute: Any = None
    ) -> Any:
        """Apply Jinja2's `unique`, rejecting nan keys."""
        check_booleans(case_sensitive=case_sensitive)
        items = self._converter.to_collection(value, "unique")
        check_no_nan(_get_keys(context.environment, items, attribute))
        return _call_builtin_filter("unique", context, items, case_sensitive, attribute)

    def get_dict_items(self, value: Any) -> list[tuple[Any, Any]]:
        """Return the (key, value) pairs of the dict `value`."""
        if not isinstance(value, Mapping):
            reject_value(value, "this filter takes a dict")
        return list(self._converter.to_collection(value, "items").items())

    @pass_environment
    def join_items(
        self, environment: Environment, value: Any, d: Any = "", attribute: Any = None
    ) -> str:
        """Return the items of `value` as text, joined by the separator `d`."""
        items = self._converter.to_collection(value, "join")
        return self._converter.join_values(map(make_attrgetter(environment, attribute), items), d)

    def join_with_conjunction(self, value: Any, conjunction: str = "and") -> str:
        """Return the items of `value` as an enumeration in prose: "a, b and c"."""
        if isinstance(value, str):
            reject_value(self._converter.unwrap_value(value), "listing takes a list")
        texts = self._converter.to_texts(self._converter.to_collection(value, "listing"))
        if len(texts) < 2:
            return self._converter.join_values(texts)
        language, join = self._converter.language, self._converter.join_values
        last_separator = language.conjunctions.get(conjunction) or join([" ", conjunction, " "])
        return join([join(texts[:-1], language.list_separator), texts[-1]], last_separator)

    def zip_lists(self, *lists: Any, strict: bool = True) -> list[tuple[Any, ...]]:
        """Apply Python's `zip`. With `strict`, only a range or a string may have extra items."""
        columns = [self._converter.to_collection(iterable, "zip") for iterable in lists]
        lengths = [len(column) for column in columns]
        for column in columns:
            if strict and len(column) > min(lengths) and not isinstance(column, range | str):
                counts = " and ".join(map(str, lengths))
                hint = "To stop at the shortest, add strict=false."
                raise ContentError(f"zip has lists of {counts} items. {hint}")
        return list(zip(*columns, strict=False))

    def _get_summands(self, value: Any) -> Any:
        if type(value) is dict:
            raise ContentError("this would add up a dict's keys. Pass its .values() to sum.")
        return self._converter.to_collection(value, "sum")

    def _make_list_filter(self, name: str) -> Callable[..., Any]:
        """Wrap Jinja2's filter `name` so that it requires an iterable and returns no generator."""

        @pass_context
        def run_filter(context: Context, value: Any, *args: Any, **kwargs: Any) -> Any:
            items = self._converter.to_collection(value, name)
            # Jinja2 tests the input's truth value, which raises an error for a pandas Series.
            items = items if isinstance(items, str) else list(items)
            return _call_builtin_filter(name, context, items, *args, **kwargs)

        return run_filter

    def _make_selection_filter(self, name: str) -> Callable[..., Any]:
        """Wrap a `select` or `reject` filter so that its default test validates the condition."""
        select = self._make_list_filter(name)
        test_index = 1 if name.endswith("attr") else 0

        @pass_context
        def run_filter(context: Context, value: Any, *args: Any, **kwargs: Any) -> Any:
            if len(args) == test_index:
                args = (*args, "_truth")
            return select(context, value, *args, **kwargs)

        return run_filter

    def _make_partition_filter(self, name: str) -> Callable[..., Any]:
        """Wrap `batch` or `slice` so that it validates its count."""
        split = self._make_list_filter(name)

        @pass_context
        def run_filter(context: Context, value: Any, *args: Any, **kwargs: Any) -> Any:
            count = args[0] if args else kwargs.get("linecount", kwargs.get("slices"))
            limits.LIST_ITEMS.check_amount(
                require_integer(count, f"the count for {name}", minimum=1)
            )
            return split(context, value, *args, **kwargs)

        return run_filter

    def _make_first_last_filter(self, name: str) -> Callable[..., Any]:
        @pass_context
        def run_filter(context: Context, value: Any) -> Any:
            value = self._converter.unwrap_value(value)
            if isinstance(value, FormattedText) or not hasattr(value, "__iter__"):
                reject_value(value, f"{name} takes a list")
            return _call_builtin_filter(
                name, context, value if hasattr(value, "__len__") else list(value)
            )

        return run_filter

    def _make_min_max_filter(
        self, name: str, jinja_filter: Callable[..., Any]
    ) -> Callable[..., Any]:
        @pass_environment
        def run_filter(
            environment: Environment, value: Any, case_sensitive: Any = False, attribute: Any = None
        ) -> Any:
            if is_number(case_sensitive):
                raise ContentError(f"for the {name} of two values, write {name}(a, b).")
            check_booleans(case_sensitive=case_sensitive)
            items = self._converter.to_collection(value, name)
            self._check_sort_keys(_get_keys(environment, items, attribute), as_text=case_sensitive)
            return jinja_filter(environment, items, case_sensitive, attribute)

        return run_filter

    def _call_min_max(self, builtin: Any, *args: Any, **kwargs: Any) -> Any:
        """Call `builtin`, which is Python's `min` or `max`, after validating the sort keys."""
        items = self._converter.to_collection(args[0], builtin.__name__) if len(args) == 1 else args
        self._check_sort_keys(list(map(kwargs.get("key") or to_native_scalar, items)))
        return builtin(items, **kwargs)


def apply_default(value: Any, default_value: Any = "", boolean: bool = False) -> Any:
    """Return `default_value` if `value` is undefined, missing or (with `boolean`) falsy."""
    if isinstance(value, Undefined) or is_missing(value) or (boolean and not value):
        return default_value
    return value


def make_range(*args: int) -> range:
    """Return `range(*args)`. Raise LimitError if it exceeds the limit on list items."""
    numbers = range(*args)
    limits.LIST_ITEMS.check_amount((numbers.stop - numbers.start) // numbers.step)
    return numbers


def _get_keys(environment: Environment, items: Any, attribute: Any) -> list[Any]:
    """Return `attribute` of each of `items`, or the items themselves if it is None."""
    return list(items if attribute is None else map(make_attrgetter(environment, attribute), items))


def _call_builtin_filter(
    name: str, context: Context, value: Any, /, *args: Any, **kwargs: Any
) -> Any:
    """Call Jinja2's built-in filter `name`, converting a generator result to a list."""
    result = context.environment.call_filter(f"_jinja_{name}", value, args, kwargs, context)
    return list(result) if isinstance(result, Iterator) else result


# Jinja2's built-in filters under internal names, so that the overrides can call them.
BUILTIN_FILTER_ALIASES = {f"_jinja_{name}": function for name, function in FILTERS.items()}
