"""Evaluate annotations and normalize them, so that a `type` alias is equivalent to its value."""

import annotationlib
import collections.abc as abc
import dataclasses
import sys
import types
import typing
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Annotated, Any, Literal, TypeAliasType, get_args, get_origin, get_type_hints

type Bindings = dict[Any, Any]  # the type argument of each type parameter


class AnnotationError(Exception):
    """An annotation that cannot be evaluated. `owner` is the class or function that has it."""

    def __init__(self, owner: Any, name: str, cause: Exception) -> None:
        message = (
            f'cannot resolve the annotation of "{name}" in {owner.__name__}: '
            f"{type(cause).__name__}: {str(cause).removesuffix('.')}."
        )
        if isinstance(cause, NameError):
            message += (
                " This annotation is evaluated at run time, so define or import the name at module"
                " level. Use `lazy import` instead of an import under `if TYPE_CHECKING:`."
            )
        super().__init__(message)
        self.owner, self.name = owner, name


def normalize_hint(
    hint: Any, bindings: Bindings | None = None, expanding: tuple[TypeAliasType, ...] = ()
) -> Any:
    """Expand aliases, substitute `bindings`, and remove `ReadOnly` and `Final`, at any depth.

    `expanding` holds the enclosing aliases. A recursive reference to one is left unexpanded.
    """
    bindings = bindings or {}
    origin, arguments = get_unsubscripted(hint), get_args(hint)

    def normalize(argument: Any) -> Any:
        return normalize_hint(argument, bindings, expanding)

    if hint is None:
        return types.NoneType
    if isinstance(hint, typing.TypeVar):
        return bindings.get(hint, hint)
    if origin in (typing.ReadOnly, typing.Final):
        return normalize(arguments[0]) if arguments else Any
    if origin is Literal:
        choices = [normalize(a) if isinstance(a, TypeAliasType) else a for a in arguments]
        return Literal[*choices]
    if origin is typing.Unpack and arguments[0] in bindings:
        return _TypeArguments(bindings[arguments[0]])
    hint = map_arguments(hint, normalize)
    if isinstance(origin, TypeAliasType) and origin not in expanding:
        # `get_type_hints` resolves the quoted names that the value may contain.
        holder = types.SimpleNamespace(__annotations__={"value": origin.__value__})
        module = sys.modules.get(origin.__module__ or "")
        parameters = {parameter.__name__: parameter for parameter in origin.__type_params__}
        hints = get_type_hints(holder, vars(module) if module else {}, parameters, True)
        return normalize_hint(hints["value"], _bind_parameters(hint), (*expanding, origin))
    return hint


def map_arguments(hint: Any, transform: Callable[[Any], Any]) -> Any:
    """Return `hint` with `transform` applied to each of its arguments that is a type."""
    origin, arguments = get_origin(hint), get_args(hint)
    if not arguments or origin in (Literal, abc.Callable):
        return hint
    if origin is Annotated:
        return Annotated[transform(arguments[0]), *arguments[1:]]
    mapped: list[Any] = []
    for result in map(transform, arguments):
        mapped += result if isinstance(result, _TypeArguments) else [result]
    if list(map(id, mapped)) == list(map(id, arguments)):
        return hint
    return origin[mapped[0] if len(mapped) == 1 else tuple(mapped)]


def get_unsubscripted(hint: Any) -> Any:
    """Return `Box` for `Box[float]`, and `hint` itself if it has no arguments."""
    return get_origin(hint) or hint


def get_signature_hints(function: Any) -> dict[str, Any]:
    """Return the normalized annotations of a function, by parameter name or "return"."""
    hints = {}
    for name, hint in _evaluate_annotations(function).items():
        with _locate_errors(function, name):
            hints[name] = normalize_hint(hint)
    return hints


def get_field_hints(hint: Any) -> dict[str, Any]:
    """Return the normalized annotations of a class, with the arguments of `hint` substituted."""
    cls, bindings = get_unsubscripted(hint), _bind_hierarchy(hint)
    # A TypedDict has no base in its MRO, and repeats the annotations of its bases.
    owners = reversed(bindings) if _is_typed_dict(cls) else cls.__mro__
    owner_by_name: dict[str, type] = {}
    for owner in owners:
        for name in annotationlib.get_annotations(owner, format=annotationlib.Format.FORWARDREF):
            owner_by_name.setdefault(name, owner)
    hints = {}
    for name, annotation in _evaluate_annotations(cls).items():
        owner = owner_by_name[name]
        with _locate_errors(owner, name):
            hints[name] = normalize_hint(annotation, bindings.get(owner))
    return hints


def get_member_hints(hint: Any) -> dict[str, Any]:
    """Return the type of each field of a dataclass or named tuple, then of each public property."""
    cls, field_hints = get_unsubscripted(hint), get_field_hints(hint)
    hints = {name: field_hints.get(name, Any) for name in get_field_names(cls)}
    for name in dir(cls):
        member = None if name.startswith("_") else getattr(cls, name, None)
        if isinstance(member, property | cached_property):
            getter = member.fget if isinstance(member, property) else member.func
            owner = next(base for base in cls.__mro__ if name in vars(base))
            with _locate_errors(owner, name):
                annotation = get_type_hints(getter, include_extras=True).get("return", Any)
                hints[name] = normalize_hint(annotation, _bind_hierarchy(hint).get(owner))
    return hints


def get_field_names(cls: type) -> list[str]:
    """Return the field names of a dataclass or named tuple. Any other class has none."""
    if dataclasses.is_dataclass(cls):
        return [field.name for field in dataclasses.fields(cls)]
    return list(getattr(cls, "_fields", ()))


def get_typed_dict_hints(hint: Any) -> tuple[dict[str, Any], Any] | None:
    """Return a TypedDict's item types and `extra_items` (or None). Return None for other types."""
    if not _is_typed_dict(get_unsubscripted(hint)):
        return None
    extra_items = None
    for cls, bindings in _bind_hierarchy(hint).items():
        declared = getattr(cls, "__extra_items__", typing.NoExtraItems)
        if getattr(cls, "__closed__", None) or declared is typing.Never:
            break
        if declared is not typing.NoExtraItems:
            with _locate_errors(cls, "extra_items"):
                extra_items = normalize_hint(declared, bindings)
            break
    return get_field_hints(hint), extra_items


class _TypeArguments(tuple[Any, ...]):
    """The arguments that replace `*Ts` in a subscript."""


def _is_typed_dict(cls: Any) -> bool:
    return isinstance(cls, type) and issubclass(cls, dict) and hasattr(cls, "__required_keys__")


def _bind_parameters(hint: Any) -> Bindings:
    """Map the type parameters of a generic class or alias to the arguments of `hint`."""
    origin, arguments = get_unsubscripted(hint), list(get_args(hint))
    is_alias = isinstance(origin, TypeAliasType)
    if not (arguments or is_alias):  # an instance of a bare class may have any type arguments
        return {}
    parameters = origin.__type_params__ if is_alias else getattr(origin, "__parameters__", ())
    bindings: Bindings = {}
    for index, parameter in enumerate(parameters, 1):
        if isinstance(parameter, typing.TypeVarTuple):
            count = len(arguments) - (len(parameters) - index)
            if get_args(hint):
                bindings[parameter], arguments = arguments[:count], arguments[count:]
        elif arguments:
            bindings[parameter] = arguments.pop(0)
        elif parameter.has_default():
            bindings[parameter] = normalize_hint(parameter.__default__, bindings)
    return bindings


def _bind_hierarchy(hint: Any) -> dict[type, Bindings]:
    """Return the bindings of a class, followed by those of its bases."""
    cls, bindings = get_unsubscripted(hint), _bind_parameters(hint)
    hierarchy = {cls: bindings}
    for base in types.get_original_bases(cls):
        if isinstance(get_unsubscripted(base), type) and get_origin(base) is not typing.Generic:
            hierarchy |= _bind_hierarchy(normalize_hint(base, bindings))
    return hierarchy


def _evaluate_annotations(owner: Any) -> dict[str, Any]:
    """Call `get_type_hints`. If it fails, raise AnnotationError for the invalid annotation."""
    try:
        return get_type_hints(owner, include_extras=True)
    except Exception as error:
        for base in getattr(owner, "__mro__", [owner]):
            sources = annotationlib.get_annotations(base, format=annotationlib.Format.STRING)
            for name, source in sources.items():
                with _locate_errors(base, name):
                    typing.evaluate_forward_ref(annotationlib.ForwardRef(source), owner=base)
        raise AnnotationError(owner, owner.__name__, error) from None


@contextmanager
def _locate_errors(owner: Any, name: str) -> Iterator[None]:
    """Raise AnnotationError for any exception, since an annotation is an arbitrary expression."""
    try:
        yield
    except Exception as error:
        raise AnnotationError(owner, name, error) from None
