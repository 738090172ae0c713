"""Rewrite the type hints that pydantic would reject or would validate only partially."""

import collections.abc as abc
import functools
import types
import typing
from collections.abc import Callable
from typing import Annotated, Any, TypeAliasType, get_args

from pydantic import AfterValidator, GetPydanticSchema
from pydantic_core import core_schema

from .type_hints import (
    get_field_names,
    get_typed_dict_hints,
    get_unsubscripted,
    map_arguments,
    normalize_hint,
)


class HintRewriter:
    """Rewrites the parts of a normalized hint whose contents pydantic would not validate.

    `validate_record(hint, value)` is called for each value of a generic dataclass or named tuple.
    It must return `value` or raise ValueError.
    """

    def __init__(self, validate_record: Callable[[Any, Any], Any]) -> None:
        self._validate_record = validate_record
        self._lazy_aliases: list[tuple[Any, Any]] = []  # not a dict: a hint may be unhashable

    def rewrite(self, hint: Any) -> Any:
        """Return an equivalent of `hint` that pydantic validates at every depth."""
        origin, args = get_unsubscripted(hint), get_args(hint)
        if hint is typing.LiteralString:
            return str
        if hint is typing.Self:  # the fields of a nested dataclass are validated separately
            return Any
        if isinstance(hint, typing.TypeVar):  # pydantic would require the default type
            bounds = hint.__constraints__ or [hint.__bound__ or Any]
            return self.rewrite(normalize_hint(typing.Union[*bounds]))
        if isinstance(origin, TypeAliasType):
            return self._get_lazy_alias(hint, lambda: self.rewrite(normalize_hint(hint)))
        if typed_dict_hints := get_typed_dict_hints(hint):
            return self._get_lazy_alias(
                hint, lambda: self._rewrite_typed_dict(origin, *typed_dict_hints)
            )
        if getattr(origin, "__name__", "") == "ndarray" and args and get_args(args[-1]):
            validate = functools.partial(_validate_dtype, get_args(args[-1])[0])
            return Annotated[origin, AfterValidator(validate)]
        if origin in (abc.Iterable, abc.Collection, abc.Set) and args:
            containers: list[type] = [frozenset, set]
            if origin is not abc.Set:
                containers = [list, tuple, set, frozenset, dict]
            extra_args: dict[type, tuple[Any]] = {tuple: (...,), dict: (Any,)}
            item = self.rewrite(args[0])
            members = [
                types.GenericAlias(cls, (item, *extra_args.get(cls, ()))) for cls in containers
            ]
            union = typing.Union[*members, range] if item is int else typing.Union[*members]
            return _add_preprocessor(union, _convert_mapping)
        rewritten = map_arguments(hint, self.rewrite)
        if origin is abc.Mapping:
            return _add_preprocessor(rewritten, _convert_mapping)
        if args and isinstance(origin, type) and get_field_names(origin):
            return _add_preprocessor(rewritten, functools.partial(self._validate_record, hint))
        return rewritten

    def _get_lazy_alias(self, hint: Any, rewrite: Callable[[], Any]) -> Any:
        """Return one lazily evaluated alias for each `hint`, so that the hint may be recursive."""
        for known_hint, alias in self._lazy_aliases:
            if known_hint == hint:
                return alias
        type Deferred = rewrite()  # type: ignore[valid-type]
        self._lazy_aliases.append((hint, Deferred))
        return Deferred

    def _rewrite_typed_dict(self, cls: Any, items: dict[str, Any], extra_items: Any) -> Any:
        options = {"extra_items": self.rewrite(extra_items)} if extra_items else {}
        items = {key: self.rewrite(item) for key, item in items.items()}
        create_class: Any = typing.TypedDict
        rewritten = create_class(cls.__name__, items, **options)
        rewritten.__required_keys__ = cls.__required_keys__
        rewritten.__pydantic_config__ = getattr(cls, "__pydantic_config__", None)
        return rewritten


def _add_preprocessor(hint: Any, preprocess: Callable[[Any], Any]) -> Any:
    """Call `preprocess` on a result before it is validated. Parameters, which are JSON, skip it."""

    def build_schema(source: Any, handler: Any) -> Any:
        python_schema = core_schema.no_info_before_validator_function(preprocess, handler(source))
        return core_schema.json_or_python_schema(handler(source), python_schema)

    return Annotated[hint, GetPydanticSchema(build_schema)]


def _convert_mapping(value: Any) -> Any:
    """Convert any mapping to a dict, the only mapping that strict validation accepts."""
    return dict(value) if isinstance(value, abc.Mapping) else value


def _validate_dtype(element_hint: Any, array: Any) -> Any:
    """Raise ValueError if `element_hint` is numeric and `array` is not. Ignore the bit width."""
    import numpy as np

    is_union = get_unsubscripted(element_hint) is typing.Union
    members = get_args(element_hint) if is_union else [element_hint]
    classes = [get_unsubscripted(member) for member in members]
    is_numeric = all(isinstance(c, type) and issubclass(c, np.number | np.bool_) for c in classes)
    if is_numeric and array.dtype.kind not in "biufc":
        expected = " or ".join(cls.__name__ for cls in classes)
        raise ValueError(f"its elements should be {expected}, not {array.dtype}")
    return array
