"""Validate a Python value, such as a result, against a type hint with pydantic."""

import functools
import types
import warnings
from typing import Any, get_args

from pydantic import ConfigDict, PydanticUserError, TypeAdapter, ValidationError
from pydantic.warnings import TypedDictExtraConfigWarning
from pydantic_core import SchemaError

from report.formatting.native_values import to_native

from .error_messages import format_validation_error
from .hint_rewriting import HintRewriter
from .type_hints import get_member_hints, get_unsubscripted, normalize_hint

_CONFIG = ConfigDict(arbitrary_types_allowed=True, extra="forbid")


class UncheckableTypeError(Exception):
    """A type that pydantic cannot validate. The caller prefixes the field's name to the message."""


def describe_mismatch(hint: Any, value: Any) -> str | None:
    """Return an error message if `value` does not have the type `hint`, otherwise None.

    The caller prefixes the name of the value to the message.
    """
    try:
        adapter = get_adapter(hint)
    except UncheckableTypeError as error:
        return str(error)
    try:
        adapter.validate_python((to_native(value),), strict=True)
    except ValidationError as native_error:
        try:  # `hint` may require the unconverted value, such as a NumPy array
            adapter.validate_python((value,), strict=True)
        except ValidationError as unconverted_error:
            expects_instance = native_error.errors()[0]["type"] == "is_instance_of"
            return format_validation_error(unconverted_error if expects_instance else native_error)
    return None


def find_generic_mismatch(hint: Any, record: Any) -> tuple[str, str] | None:
    """Return the name and error of the first member that violates a type argument of `hint`."""
    unbound_hints = get_member_hints(get_unsubscripted(hint))
    for name, member_hint in get_member_hints(hint).items():
        is_generic = repr(member_hint) != repr(unbound_hints[name])
        if is_generic and (message := describe_mismatch(member_hint, getattr(record, name))):
            return name, message
    return None


def get_adapter(hint: Any) -> TypeAdapter[tuple[Any]]:
    """Return the validator for `tuple[hint]`, or raise UncheckableTypeError.

    The tuple is needed because `TypeAdapter` rejects `config` if its type is a dataclass.
    """
    try:
        # `int | float` equals `float | int`, so the key includes the `repr` to distinguish them.
        return _get_cached_adapter(hint, repr(hint))
    except TypeError:  # the metadata of an `Annotated` hint may be unhashable
        return _build_adapter(hint)


@functools.cache
def _get_cached_adapter(hint: Any, _hint_repr: str) -> TypeAdapter[tuple[Any]]:
    return _build_adapter(hint)


def _build_adapter(hint: Any) -> TypeAdapter[tuple[Any]]:
    hint = normalize_hint(hint)
    try:
        with warnings.catch_warnings():
            # A TypedDict's `extra_items` is meant to override `extra="forbid"`.
            warnings.simplefilter("ignore", TypedDictExtraConfigWarning)
            warnings.filterwarnings("ignore", ".* using the `ReadOnly` qualifier")
            rewritten = HintRewriter(_validate_type_arguments).rewrite(hint)
            one_tuple: Any = types.GenericAlias(tuple, rewritten)
            return TypeAdapter(one_tuple, config=_CONFIG)
    except PydanticUserError, SchemaError, RecursionError, TypeError:
        name = getattr(hint, "__name__", hint) if not get_args(hint) else hint
        raise UncheckableTypeError(
            f"is declared as {name}, which cannot be checked. Declare a concrete type, or Any."
        ) from None


def _validate_type_arguments(hint: Any, value: Any) -> Any:
    """Validate the generic fields of a dataclass or named tuple, which pydantic skips."""
    if isinstance(value, get_unsubscripted(hint)) and (error := find_generic_mismatch(hint, value)):
        name, message = error
        raise ValueError(f"its field {name} {message.removesuffix('.')}")
    return value
