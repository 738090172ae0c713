"""Import hooks that load project modules from source and record every lookup."""

import sys
from collections.abc import Sequence
from functools import cache
from importlib import machinery, util
from types import CodeType, ModuleType
from typing import Any

from report.model.project import ANALYSES_PACKAGE
from report.system.libraries import is_library_path

from .stack_inspection import is_project_file
from .tracker import Tracker


def install_import_hooks(tracker: Tracker) -> None:
    """Report to `tracker` every import from a directory that is not a library directory."""
    code_directory = tracker.root / tracker.settings.code_directory

    class TrackingLoader(machinery.SourceFileLoader):
        def get_code(self, fullname: str) -> CodeType:
            # Python validates a .pyc file only by size and mtime, so it may be stale.
            tracker.record_path("code", self.path, "import")
            with tracker.pause():
                source = self.get_data(self.path)
            code = self.source_to_code(source, self.path)
            tracker.record_module(self.path, source)
            return code

    class TrackingFinder(machinery.FileFinder):
        def find_spec(self, fullname: str, target: ModuleType | None = None) -> Any:
            stem = f"{self.path}/{fullname.rpartition('.')[2]}"
            for candidate in (stem, f"{stem}.py", f"{stem}/__init__.py"):
                tracker.record_path("exists", candidate, "import")
            with tracker.pause():
                return super().find_spec(fullname, target)

    class AnalysesPackageFinder:
        """Imports the code directory as `ANALYSES_PACKAGE`, whatever the directory's name is."""

        def find_spec(self, name: str, path: Sequence[str] | None, target: Any = None) -> Any:
            if name != ANALYSES_PACKAGE:
                return None
            init_path = code_directory / "__init__.py"
            tracker.record_path("exists", str(init_path), "import")
            spec = machinery.ModuleSpec(name, None, is_package=True)
            spec.submodule_search_locations = [str(code_directory)]
            if init_path.exists():
                spec.loader = TrackingLoader(name, str(init_path))
                spec.origin, spec.has_location = str(init_path), True
            return spec

    create_finder = TrackingFinder.path_hook(
        (machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES),
        (TrackingLoader, machinery.SOURCE_SUFFIXES),
    )

    def create_project_finder(directory: str) -> Any:
        if is_library_path(directory):
            raise ImportError("library directories use the default finder")
        return create_finder(directory)

    sys.meta_path.insert(0, AnalysesPackageFinder())
    sys.path_hooks.insert(0, create_project_finder)
    for directory in [path for path in sys.path_importer_cache if not is_library_path(path)]:
        del sys.path_importer_cache[directory]


def is_project_module(value: object) -> bool:
    """Return whether `value` is one of the project's modules or packages."""
    if not isinstance(value, ModuleType):
        return False
    attributes = vars(value)
    file = attributes.get("__file__")
    return any(map(is_project_file, [file] if file else attributes.get("__path__", [])))


@cache
def is_project_package(name: str) -> bool:
    """Return whether the top-level module `name` belongs to the project, without importing it."""
    if not name.isidentifier():
        return False
    if name in sys.modules:
        return is_project_module(sys.modules[name])
    spec = util.find_spec(name)
    if spec is None:
        return False
    locations = [spec.origin] if spec.has_location else spec.submodule_search_locations or []
    return any(is_project_file(str(location)) for location in locations)
