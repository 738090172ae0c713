"""Run a callback when a package is first imported, so that configuring it forces no import."""

import importlib.util
import sys
from collections.abc import Callable
from importlib.abc import Loader
from importlib.machinery import ModuleSpec
from types import ModuleType


def call_after_import(name: str, callback: Callable[[], None]) -> None:
    """Call `callback` after the package `name` is imported, or immediately if it already is."""
    if name in sys.modules:
        callback()
    elif (spec := importlib.util.find_spec(name)) and spec.loader:
        sys.meta_path.insert(0, _PostImportHook(spec, spec.loader, callback))


class _PostImportHook(Loader):
    """A single-use finder and loader that delegates to `loader`, then calls `callback`."""

    def __init__(self, spec: ModuleSpec, loader: Loader, callback: Callable[[], None]) -> None:
        self._spec, self._loader, self._callback = spec, loader, callback
        spec.loader = self

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        return self._spec if name == self._spec.name else None

    def exec_module(self, module: ModuleType) -> None:
        sys.meta_path.remove(self)
        self._spec.loader = self._loader
        # typeshed's LoaderProtocol requires load_module, which Python 3.15 does not have.
        module.__loader__ = self._loader  # type: ignore[assignment]
        self._loader.exec_module(module)
        self._callback()
