"""Serialize values for the cache and for messages between processes.

The format is JSON. A type that JSON lacks is an object with one key, `{type: content}`. Decoding
instantiates only standard types and classes registered with `serializable`, so it cannot run
arbitrary code.
"""

import base64
import dataclasses
import datetime
import importlib
import json
from collections.abc import Callable
from decimal import Decimal
from functools import cache
from pathlib import Path, PurePosixPath
from typing import Any

from report.diagnostics import Diagnostic, SourceLocation

_JSON_SCALAR_TYPES = frozenset({type(None), bool, int, float, str})

# The encoder and decoder of each supported standard library type that JSON lacks.
_STANDARD_CODECS: dict[type, tuple[Callable[[Any], Any], Callable[[Any], Any]]] = {
    bytes: (lambda content: base64.b64encode(content).decode(), base64.b64decode),
    tuple: (list, tuple),
    dict: (lambda mapping: [list(pair) for pair in mapping.items()], dict),
    Decimal: (str, Decimal),
    PurePosixPath: (str, PurePosixPath),
    type(Path()): (str, Path),
    datetime.datetime: (datetime.datetime.isoformat, datetime.datetime.fromisoformat),
    datetime.date: (datetime.date.isoformat, datetime.date.fromisoformat),
    datetime.time: (datetime.time.isoformat, datetime.time.fromisoformat),
    datetime.timedelta: (
        lambda delta: [delta.days, delta.seconds, delta.microseconds],
        lambda parts: datetime.timedelta(*parts),
    ),
}
_REGISTERED_CLASSES: set[type] = {SourceLocation, Diagnostic}  # their module cannot import this one
_DECODERS = {cls.__name__: decoder for cls, (_, decoder) in _STANDARD_CODECS.items()}


def serializable[T](cls: type[T]) -> type[T]:
    """Register a dataclass or named tuple, and its subclasses, with the codec."""
    _REGISTERED_CLASSES.add(cls)
    return cls


def encode(value: object) -> bytes:
    """Serialize `value` as one line of JSON."""
    return json.dumps(_to_json(value), separators=(",", ":")).encode()


def decode(line: bytes) -> Any:
    """Deserialize the output of `encode`. Raise ValueError for any other input."""
    try:
        return json.loads(line, object_hook=_from_json)
    except (TypeError, AttributeError, ImportError, ArithmeticError, RecursionError) as error:
        raise ValueError(f"invalid encoded value: {error}") from None


def _to_json(value: Any) -> Any:
    cls = type(value)
    if cls in _JSON_SCALAR_TYPES:
        return value
    if cls is list:
        return [item if type(item) in _JSON_SCALAR_TYPES else _to_json(item) for item in value]
    if cls in _STANDARD_CODECS:
        encoder, _ = _STANDARD_CODECS[cls]
        return {cls.__name__: _to_json(encoder(value))}
    if isinstance(value, str | int | float):  # a subclass, such as NumPy's float64
        return value
    name = f"{cls.__module__}:{cls.__name__}"
    _, fields = _resolve_class(name)
    return {name: _to_json([getattr(value, field) for field in fields])}


def _from_json(tagged: dict[str, Any]) -> Any:
    [(name, content)] = tagged.items()
    if name in _DECODERS:
        return _DECODERS[name](content)
    cls, fields = _resolve_class(name)
    if issubclass(cls, tuple):
        return cls(*content)
    value: object = object.__new__(cls)  # the constructor's parameters may differ from the fields
    vars(value).update(zip(fields, content, strict=True))
    return value


@cache
def _resolve_class(name: str) -> tuple[type, tuple[str, ...]]:
    """Return the registered class that `module:name` identifies, and the names of its fields."""
    module, _, attribute = name.partition(":")
    if module.startswith("report.") and "__" not in module:
        cls = getattr(importlib.import_module(module), attribute)
        if (
            isinstance(cls, type)
            and cls.__module__ == module
            and _REGISTERED_CLASSES & set(cls.__mro__)
        ):
            if dataclasses.is_dataclass(cls):
                return cls, tuple(field.name for field in dataclasses.fields(cls))
            return cls, getattr(cls, "_fields")  # noqa: B009 (`type` has no such attribute)
    raise TypeError(f"{name} is not registered with @serializable")
