"""Result types as plain data, so that templates can be checked without importing an analysis."""

from dataclasses import dataclass

from report.system.codec import serializable


@serializable
@dataclass(frozen=True)
class AnyType:
    """An unknown type."""


@serializable
@dataclass(frozen=True)
class ScalarType:
    """A scalar type. `name` is a key of `validation.type_inspection.SCALAR_TYPES`."""

    name: str


@serializable
@dataclass(frozen=True)
class LiteralType:
    """The type of exactly one value: a choice of a `Literal` or a member of an enum."""

    value: str | int | float | bool


@serializable
@dataclass(frozen=True)
class ListType:
    """A collection of any number of items of one type."""

    item: TypeInfo


@serializable
@dataclass(frozen=True)
class TupleType:
    """A fixed number of items, each with its own type."""

    items: tuple[TypeInfo, ...]


@serializable
@dataclass(frozen=True)
class DictType:
    """A mapping whose keys are known only at run time."""

    key: TypeInfo
    value: TypeInfo


@serializable
@dataclass(frozen=True)
class RecordType:
    """A dataclass, a named tuple, or a dict whose keys are known."""

    fields: dict[str, TypeInfo]
    noun: str = "field"  # the term for a field in error messages
    is_dict: bool = False


@serializable
@dataclass(frozen=True)
class UnionType:
    """A union of two or more types."""

    members: tuple[TypeInfo, ...]


type TypeInfo = (
    AnyType | ScalarType | LiteralType | ListType | TupleType | DictType | RecordType | UnionType
)

ANY = AnyType()


def make_union(*types: TypeInfo) -> TypeInfo:
    """Return the flat union of `types`, or `ANY` if `types` is empty or includes `ANY`."""
    members: list[TypeInfo] = []
    for type_info in types:
        members += [member for member in get_union_members(type_info) if member not in members]
    if not members or ANY in members:
        return ANY
    return members[0] if len(members) == 1 else UnionType(tuple(members))


def get_union_members(type_info: TypeInfo) -> tuple[TypeInfo, ...]:
    """Return the members of a union, or a 1-tuple of `type_info` if it is not a union."""
    return type_info.members if isinstance(type_info, UnionType) else (type_info,)
