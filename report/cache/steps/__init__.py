"""Steps: functions whose return values are cached between builds and shared within a build.

`calls` implements the caching. It is imported only during a build, and must not be imported here,
so that importing `step` stays fast.
"""

import functools
from collections.abc import Callable, Mapping
from typing import Any

type CallHandler = Callable[[Callable[..., Any], tuple[Any, ...], Mapping[str, Any]], Any]

_call_handler: CallHandler | None = None


def step[**P, T](function: Callable[P, T]) -> Callable[P, T]:
    """Cache `function`'s return value, and recompute it only when one of its inputs changes.

    Its inputs are its arguments, the project code and constants that it can reach, and the files
    that it reads. Outside a build, it is an ordinary function with no caching.
    """

    @functools.wraps(function)
    def call(*arguments: P.args, **keywords: P.kwargs) -> T:
        return _dispatch_call(function, arguments, keywords)

    return call


def set_call_handler(handler: CallHandler) -> None:
    """Pass the function and arguments of every later step call in this process to `handler`."""
    global _call_handler
    _call_handler = handler


def _dispatch_call[T](
    function: Callable[..., T], arguments: tuple[Any, ...], keywords: Mapping[str, Any]
) -> T:
    # Not inlined: cloudpickle may copy the wrapper with its globals, and each process must use
    # its own handler. A module-level function is pickled by name.
    if _call_handler is None:
        return function(*arguments, **keywords)
    value: T = _call_handler(function, arguments, keywords)
    return value
