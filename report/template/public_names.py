"""Public names for the functions that implement filters, tests and template globals."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any


def set_public_names(functions: Mapping[str, Callable[..., Any]]) -> None:
    """Set the `__qualname__` of each of `functions` to its key, the name that templates use.

    Python puts `__qualname__` in the TypeError for wrong arguments, which the author sees.
    A function with several keys gets the first one.
    """
    for name, function in reversed(list(functions.items())):
        implementation = getattr(function, "__func__", function)
        if inspect.isfunction(implementation):
            implementation.__qualname__ = name
