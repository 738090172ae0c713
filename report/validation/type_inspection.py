"""Convert type annotations to `TypeInfo`."""

import collections.abc as abc
import dataclasses
import datetime
import enum
import types
import typing
from decimal import Decimal
from pathlib import PurePath
from typing import Any, get_args

from report.api.figure import Figure
from report.api.math import Math
from report.api.table import Table
from report.model.type_info import (
    ANY,
    DictType,
    ListType,
    LiteralType,
    RecordType,
    ScalarType,
    TupleType,
    TypeInfo,
    make_union,
)

from .type_hints import (
    get_field_names,
    get_member_hints,
    get_typed_dict_hints,
    get_unsubscripted,
    normalize_hint,
)

# The scalar types, by name. A subclass must precede its base class.
SCALAR_TYPES: dict[str, type] = {
    "None": types.NoneType,
    "bool": bool,
    "int": int,
    "float": float,
    "str": str,
    "Decimal": Decimal,
    "datetime": datetime.datetime,
    "date": datetime.date,
    "time": datetime.time,
    "timedelta": datetime.timedelta,
    "Path": PurePath,
    "Math": Math,
    "Table": Table,
    "Figure": Figure,
}


def describe_analysis(params_type: Any, results_type: Any) -> RecordType:
    """Return the type of an analysis in templates: its result fields, plus `params`."""
    params = RecordType(_describe_members(params_type, ()), "parameter")
    return RecordType({**_describe_members(results_type, ()), "params": params}, "result")


def describe_annotation(hint: Any) -> TypeInfo:
    """Return the `TypeInfo` of the type annotation `hint`."""
    return _describe_hint(normalize_hint(hint), ())


def _describe_hint(hint: Any, enclosing_classes: tuple[object, ...]) -> TypeInfo:
    """Return the `TypeInfo` of a normalized hint. A recursive class or alias reference is `ANY`."""
    origin, arguments = get_unsubscripted(hint), get_args(hint)

    def describe_argument(index: int) -> TypeInfo:
        return (
            _describe_hint(arguments[index], enclosing_classes) if index < len(arguments) else ANY
        )

    if origin in enclosing_classes:
        return ANY
    if origin in (typing.Annotated, typing.Required, typing.NotRequired):
        return describe_argument(0)
    if origin is typing.Literal:
        return make_union(*map(_describe_choice, arguments))
    if origin is typing.Union:
        return make_union(*map(describe_argument, range(len(arguments))))
    if not isinstance(origin, type) or issubclass(origin, enum.Flag):
        return ANY
    if issubclass(origin, enum.Enum):
        return make_union(*map(_describe_choice, origin))
    for name, scalar in SCALAR_TYPES.items():
        if issubclass(origin, scalar):
            return ScalarType(name)
    if dataclasses.is_dataclass(origin) or get_field_names(origin):
        return RecordType(_describe_members(hint, enclosing_classes))
    if typed_dict_hints := get_typed_dict_hints(hint):
        items, extra_items = typed_dict_hints
        fields = {
            key: _describe_hint(item, (*enclosing_classes, origin)) for key, item in items.items()
        }
        if extra_items:  # any key is valid, so only a type that all items share is known
            extra = _describe_hint(extra_items, (*enclosing_classes, origin))
            is_uniform = all(field == extra for field in fields.values())
            return DictType(ScalarType("str"), extra if is_uniform else ANY)
        return RecordType(fields, "key", is_dict=True)
    if issubclass(origin, abc.Mapping):
        return DictType(describe_argument(0), describe_argument(1))
    if origin is tuple and arguments and arguments[-1] is not Ellipsis:
        return TupleType(tuple(map(describe_argument, range(len(arguments)))))
    if issubclass(origin, abc.Sequence | abc.Set):
        return ListType(describe_argument(0))
    return ANY


def describe_toml_value(value: object) -> TypeInfo:
    """Return the `TypeInfo` of a value from `report.toml`."""
    if isinstance(value, dict):
        fields = {name: describe_toml_value(item) for name, item in value.items()}
        return RecordType(fields, "value", is_dict=True)
    if isinstance(value, list):
        return ListType(make_union(*map(describe_toml_value, value)))
    return describe_annotation(type(value))


def _describe_members(hint: Any, enclosing_classes: tuple[object, ...]) -> dict[str, TypeInfo]:
    enclosing_classes = (*enclosing_classes, get_unsubscripted(hint))
    return {
        name: _describe_hint(member, enclosing_classes)
        for name, member in get_member_hints(hint).items()
    }


def _describe_choice(choice: object) -> TypeInfo:
    """Return the type of a `Literal` choice or enum member. Templates receive a member's value."""
    value = choice.value if isinstance(choice, enum.Enum) else choice
    if isinstance(value, str | int | float):
        return LiteralType(value)
    return describe_annotation(type(value))
