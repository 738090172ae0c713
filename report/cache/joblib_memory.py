"""Redirection of `joblib.Memory` to the step cache.

joblib does not invalidate an entry when a file or a helper function changes. During a build, a
function that it wraps is therefore treated as a step, and joblib's cache directory is not used.
"""

import functools
import os
from pathlib import Path
from typing import Any

import joblib
from joblib.memory import FileSystemStoreBackend, MemorizedFunc

from report.system import paths

from .steps import step
from .steps.definitions import is_library_member


@functools.cache
def patch_memory(temporary_directory: Path) -> None:
    """Patch `joblib.Memory` for the rest of this process's lifetime."""

    class TemporaryBackend(FileSystemStoreBackend):  # type: ignore[misc]
        """Stores the results of `call_and_shelve` for the current run only."""

        def configure(self, location: str, *arguments: Any, **options: Any) -> None:
            super().configure(
                os.path.join(temporary_directory, paths.compute_digest(location)),
                *arguments,
                **options,
            )

    def call_as_step(self: Any, *arguments: Any, **keywords: Any) -> Any:
        # A library function, such as the one that fits a Pipeline's transformers, is not cached.
        function = self.func if is_library_member(self.func) else step(self.func)
        return function(*arguments, **keywords)

    joblib.register_store_backend("local", TemporaryBackend)
    MemorizedFunc.__call__ = call_as_step
