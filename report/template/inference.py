"""Result types of attribute access, subscripts, calls and filters."""

from pathlib import PurePosixPath

from report.model.type_info import (
    ANY,
    AnyType,
    DictType,
    ListType,
    LiteralType,
    RecordType,
    ScalarType,
    TupleType,
    TypeInfo,
    get_union_members,
    make_union,
)
from report.validation.type_inspection import SCALAR_TYPES

TEXT = ScalarType("str")
INTEGER = ScalarType("int")
NUMBER = make_union(INTEGER, ScalarType("float"))
NONE = ScalarType("None")

_API_ATTRIBUTES = {
    "Table": ["cell", "row", "column", "frame", "index", "columns", "data"],
    "Figure": ["alt"],
    "Math": ["tex"],
}
_ITEM_PRESERVING_FILTERS = (
    "sort",
    "reverse",
    "list",
    "unique",
    "select",
    "reject",
    "selectattr",
    "rejectattr",
)


def infer_attribute_type(owner_type: TypeInfo, name: str) -> TypeInfo | None:
    """Return the type of attribute `name`, or None if no value of `owner_type` has it."""
    candidates = [
        type_info
        for member in get_union_members(owner_type)
        if (type_info := _infer_member_attribute_type(member, name))
    ]
    return make_union(*candidates) if candidates else None


def list_attribute_names(owner_type: TypeInfo) -> list[str]:
    """Return the names of the attributes that a value of `owner_type` may have."""
    return [
        name
        for member in get_union_members(owner_type)
        for name in _list_member_attribute_names(member)
    ]


def get_attribute_noun(owner_type: TypeInfo) -> str:
    """Return the word that messages use for an attribute of `owner_type`, such as "result"."""
    first = get_union_members(owner_type)[0]
    return first.noun if isinstance(first, RecordType) else "attribute"


def infer_item_type(type_info: TypeInfo, index: int | None = None) -> TypeInfo | None:
    """Return the type of the items of `type_info`, or None if it is not iterable.

    `index` selects one item of a tuple, as in unpacking.
    """
    candidates: list[TypeInfo] = []
    for member in get_union_members(type_info):
        match member:
            case ListType(item=item_type) | DictType(key=item_type):
                candidates.append(item_type)
            case TupleType(items):
                candidates += items if index is None else items[index : index + 1]
            case AnyType() | RecordType() | ScalarType("str") | LiteralType(str()):
                candidates.append(ANY)
    return make_union(*candidates) if candidates else None


def infer_subscript_type(type_info: TypeInfo, index: object) -> TypeInfo:
    """Return the type of `value[index]`. `index` is None if it is known only at render time."""
    tuple_index = index if isinstance(index, int) else None
    candidates = []
    for member in get_union_members(type_info):
        if isinstance(member, DictType):
            candidates.append(member.value)
        elif member != NONE:
            candidates.append(infer_item_type(member, tuple_index) or ANY)
    return make_union(*candidates)


def infer_function_result(name: str, argument_types: list[TypeInfo]) -> TypeInfo:
    """Return the result type of the global function `name`."""
    item_types = [infer_item_type(argument_type) or ANY for argument_type in argument_types]
    if name == "zip":
        return ListType(TupleType(tuple(item_types)))
    if name == "enumerate" and item_types:
        return ListType(TupleType((INTEGER, item_types[0])))
    return ANY


def infer_method_result(
    owner_type: TypeInfo, name: str, argument_types: list[TypeInfo]
) -> TypeInfo:
    """Return the result type of the method `name`. Only dict methods are inferred."""
    match owner_type, name:
        case DictType(key, _), "keys":
            return ListType(key)
        case DictType(_, value), "values":
            return ListType(value)
        case DictType(key, value), "items":
            return ListType(TupleType((key, value)))
        case DictType(_, value), "get":
            return make_union(value, argument_types[1] if len(argument_types) > 1 else NONE)
    return ANY


def infer_filter_result(
    name: str, input_type: TypeInfo, attribute_type: TypeInfo | None
) -> TypeInfo:
    """Return the result type of the filter `name` applied to a value of `input_type`.

    `attribute_type` is the type that its `attribute` argument selects, if it has one.
    """
    item_type = infer_item_type(input_type) or ANY
    if name in ("length", "count"):
        return INTEGER
    if name in ("first", "last", "min", "max"):
        return item_type
    if name in _ITEM_PRESERVING_FILTERS:
        return ListType(item_type)
    if name in ("batch", "slice"):
        return ListType(ListType(item_type))
    if name == "map" and attribute_type:
        return ListType(attribute_type)
    if name in ("dictsort", "items"):
        return infer_method_result(input_type, "items", [])
    return ANY


def get_possible_values(type_info: TypeInfo) -> list[object] | None:
    """Return every value that a `Literal` or an enum allows, or None for any other type."""
    members = get_union_members(type_info)
    values: list[object] = [member.value for member in members if isinstance(member, LiteralType)]
    if not values:
        return None
    if NONE in members:
        values.append(None)
    return values if len(values) == len(members) else None


def is_number(type_info: TypeInfo) -> bool:
    """Return whether every value of `type_info` other than None is a number."""
    members = [member for member in get_union_members(type_info) if member != NONE]
    return all(get_type_name(member) in ("int", "float", "Decimal") for member in members)


def is_showable(type_info: TypeInfo) -> bool:
    """Return whether a value of `type_info` may be, or may contain, a table or a figure."""
    return any(
        isinstance(member, AnyType | ListType | TupleType | DictType)
        or member in (ScalarType("Table"), ScalarType("Figure"))
        for member in get_union_members(type_info)
    )


def get_type_name(type_info: TypeInfo) -> str:
    """Return the name of `type_info` for use in messages."""
    match get_union_members(type_info)[0]:
        case ScalarType(name):
            return name
        case LiteralType(value):
            return type(value).__name__
        case other:
            return type(other).__name__.removesuffix("Type").lower()


def _infer_member_attribute_type(type_info: TypeInfo, name: str) -> TypeInfo | None:
    match type_info:
        case AnyType():
            return ANY
        case DictType(_, value):
            return ANY if hasattr(dict, name) else value
        case RecordType(fields) if name in fields:
            return fields[name]
        case RecordType(is_dict=True) if hasattr(dict, name):
            return ANY
    return ANY if name in _list_member_attribute_names(type_info) else None


def _list_member_attribute_names(type_info: TypeInfo) -> list[str]:
    match type_info:
        case RecordType(fields):
            return list(fields)
        case ScalarType(name) if name in _API_ATTRIBUTES:
            return _API_ATTRIBUTES[name]
        case ScalarType("Path"):
            return _list_public_names(PurePosixPath)
        case ScalarType(name):
            return _list_public_names(SCALAR_TYPES[name])
        case LiteralType(value):
            return _list_public_names(type(value))
        case ListType():
            return _list_public_names(list)
        case TupleType():
            return _list_public_names(tuple)
    return []


def _list_public_names(cls: type) -> list[str]:
    return [name for name in dir(cls) if not name.startswith("_")]
