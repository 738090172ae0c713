"""Content hashing of arbitrary values, with digests that are the same in every process.

It uses the pickle protocol (`__reduce_ex__`), but not pickled bytes: those also record object
identity, and so can differ between equal values.
"""

import contextlib
import copyreg
import enum
import functools
import hashlib
import io
import marshal
import os
import random
import sys
import threading
import types
import typing
from collections.abc import Callable
from typing import Any

from . import library_values

_PRIMITIVE_TYPES = frozenset({type(None), bool, int, float, complex, str, bytes})
_LOCK_TYPES = (type(threading.Lock()), type(threading.RLock()))
_MARSHAL_VERSION = 2  # the last version whose output does not depend on reference counts

# Returns a surrogate, which is hashed instead of the value, or NotImplemented.
type SurrogateFactory = Callable[[Any], object]


class Hasher:
    """Computes digests of values. An object that several values share is hashed once."""

    def __init__(self, get_surrogate: SurrogateFactory = lambda _: NotImplemented) -> None:
        self._get_surrogate = get_surrogate
        self._digests: dict[int, bytes] = {}
        self._keep_alive: list[object] = []  # prevents reuse of the IDs in `_digests`

    def compute_digest(self, value: object) -> str:
        """Return the digest of `value`. If it cannot be pickled, raise what `pickle` would."""
        return hashlib.sha256(self._encode(value)).hexdigest()[:32]

    def _encode(self, value: Any) -> bytes:
        if type(value) is types.LazyImportType:
            value = value.resolve()
        value_type = type(value)
        if value_type in _PRIMITIVE_TYPES:
            return marshal.dumps(value, _MARSHAL_VERSION)
        if id(value) not in self._digests:
            self._keep_alive.append(value)
            # A cyclic reference to `value` gets this placeholder while its content is encoded.
            self._digests[id(value)] = b"cycle %d;" % len(self._keep_alive)
            self._digests[id(value)] = b"#" + hashlib.sha256(self._encode_content(value)).digest()
        return self._digests[id(value)]

    def _encode_content(self, value: Any) -> bytes:
        value_type = type(value)
        if value_type in (list, tuple):
            if _PRIMITIVE_TYPES.issuperset(map(type, value)):
                return marshal.dumps(value, _MARSHAL_VERSION)
            return value_type.__name__.encode() + b"".join([self._encode(item) for item in value])
        if value_type is dict:
            return (
                b"dict"
                + self._encode_content(list(value))
                + self._encode_content(list(value.values()))
            )
        if value_type in (set, frozenset):
            return value_type.__name__.encode() + b"".join(sorted(map(self._encode, value)))
        for get_surrogate in (
            self._get_surrogate,
            _get_stdlib_surrogate,
            library_values.get_surrogate,
        ):
            if (surrogate := get_surrogate(value)) is not NotImplemented:
                return b"object" + self._encode(surrogate)
        return b"object" + self._encode(_reduce_value(value))


def _get_stdlib_surrogate(value: Any) -> object:
    """Return a surrogate for a standard-library value, or NotImplemented if it needs none.

    `pickle` either rejects these values or includes irrelevant state.
    """
    if isinstance(value, type | types.FunctionType):
        return "named", value.__module__, value.__qualname__
    if isinstance(value, types.MethodType):
        return "method", value.__func__, value.__self__
    if isinstance(value, staticmethod | classmethod):
        return type(value), value.__func__
    if isinstance(value, property):
        return type(value), value.fget, value.fset, value.fdel
    if isinstance(value, functools.cached_property):
        return type(value), value.func
    if isinstance(value, contextlib.ContextDecorator) and {"gen", "func"} <= vars(value).keys():
        # As a decorator, a `contextmanager` creates a new generator for each call.
        return "context", {name: vars(value)[name] for name in ("func", "args", "kwds")}
    if isinstance(value, types.MappingProxyType):
        return "mapping", dict(value)
    if isinstance(value, enum.Enum):
        return type(value), value.name, value.value
    if isinstance(value, typing.ForwardRef):
        return "annotation", value.__forward_arg__
    if isinstance(value, bytearray):
        return "bytearray", hashlib.sha256(value).digest()
    if isinstance(value, _LOCK_TYPES):
        return "lock"
    # A step's use of the environment and of the global `Random` instance is tracked at run time.
    if value is os.environ or value is getattr(random.random, "__self__", None):
        return "shared", type(value)
    if isinstance(value, io.IOBase) and value in (sys.stdout, sys.stderr):
        return "standard stream"
    return NotImplemented


def _reduce_value(value: Any) -> object:
    """Return the constructor, arguments and state that `pickle` would rebuild `value` from."""
    reducer = copyreg.dispatch_table.get(type(value))
    reduced = reducer(value) if reducer else value.__reduce_ex__(4)
    if isinstance(reduced, str):
        module = getattr(value, "__module__", None)
        return type(value), module, reduced, getattr(value, "__wrapped__", None)
    constructor_and_state, iterators = reduced[:3], reduced[3:5]
    return *constructor_and_state, *(list(items or ()) for items in iterators)
