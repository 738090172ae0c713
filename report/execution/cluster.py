"""Running the analyses' joblib tasks on a Dask cluster.

This module is imported only for `--cluster`, and also on the cluster itself.
"""

import importlib.metadata
import io
import os
import sys
import tempfile
import uuid
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

lazy import joblib
lazy from distributed import Client, WorkerPlugin

from report.diagnostics import BuildError, Diagnostic, SourceLocation
from report.model.project import ANALYSES_PACKAGE
from report.system import paths
from report.system.secrets import mask_secrets

CONNECT_TIMEOUT_SECONDS = 10


@dataclass(frozen=True)
class _CodeArchive:
    """A zip archive of the project's modules. Installing it makes them importable and runs none."""

    name: str
    zip_bytes: bytes
    top_level_modules: frozenset[str]

    def install(self) -> None:
        self._path.write_bytes(self.zip_bytes)
        self._unload_modules()
        sys.path.insert(0, str(self._path))

    def uninstall(self) -> None:
        if str(self._path) in sys.path:
            sys.path.remove(str(self._path))
            self._unload_modules()
        self._path.unlink(missing_ok=True)

    @property
    def _path(self) -> Path:
        return Path(tempfile.gettempdir(), f"{self.name}-{os.getpid()}.zip")

    def _unload_modules(self) -> None:
        for module in list(sys.modules):
            if module.partition(".")[0] in self.top_level_modules:
                del sys.modules[module]


@contextmanager
def upload_code(address: str, root: Path, code_directory: str) -> Iterator[None]:
    """Install the project's code on the cluster at `address` for the duration of the block.

    Dask workers that join or restart during the block also receive it.
    """
    with _connect_client(address) as client:
        archive = _build_archive(root, code_directory)

        # Dask's own upload_file would import every module, and so run the project's scripts.
        class CodeInstaller(WorkerPlugin):
            def setup(self, worker: Any) -> None:
                archive.install()

            def teardown(self, worker: Any) -> None:
                archive.uninstall()

        client.run_on_scheduler(archive.install)  # the scheduler also unpickles tasks
        client.register_plugin(CodeInstaller(), name=archive.name)
        try:
            yield
        finally:
            with suppress(Exception):  # the cluster may have shut down
                client.unregister_worker_plugin(archive.name)
                client.run_on_scheduler(archive.uninstall)


@contextmanager
def use_dask_backend(address: str) -> Iterator[None]:
    """Send the joblib tasks of this block to the cluster at `address`."""
    with Client(address, timeout=CONNECT_TIMEOUT_SECONDS), joblib.parallel_config(backend="dask"):
        yield


@contextmanager
def _connect_client(address: str) -> Iterator[Any]:
    """Yield a client for `address`. Raise BuildError if the cluster is not usable."""
    location = SourceLocation(f"--cluster {mask_secrets(address)}")
    try:
        from distributed import Client
    except ImportError:
        message = 'Dask is not installed. Install it with `pip install "dask[distributed]"`.'
        raise BuildError(Diagnostic(location, message)) from None
    try:
        client = Client(address, timeout=CONNECT_TIMEOUT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        message = f"cannot connect to the Dask scheduler: {mask_secrets(str(error))}"
        raise BuildError(Diagnostic(location, message)) from None
    with client:
        try:
            client.wait_for_workers(1, timeout=CONNECT_TIMEOUT_SECONDS)
        except TimeoutError:
            message = "the cluster has no workers. Start one."
            raise BuildError(Diagnostic(location, message)) from None
        yield client


def _build_archive(root: Path, code_directory: str) -> _CodeArchive:
    """Return an archive of the project's modules, each stored under its import name."""
    # As in a local worker, a library takes precedence over a project file of the same name.
    libraries = {*sys.stdlib_module_names, *importlib.metadata.packages_distributions(), "report"}
    files: dict[Path, bytes] = {}
    for file in paths.walk_files(root, [root / "build", paths.ENGINE_DIRECTORY]):
        if file.suffix != ".py":
            continue
        archive_paths = [file.relative_to(root)]
        if file.is_relative_to(root / code_directory):
            archive_paths = [
                ANALYSES_PACKAGE / file.relative_to(root / code_directory),
                file.relative_to(root / code_directory),
            ]
        for archive_path in archive_paths:
            is_shadowed = _get_top_level_module(archive_path) in libraries - {ANALYSES_PACKAGE}
            if not is_shadowed and archive_path != Path("__init__.py"):
                files.setdefault(archive_path, file.read_bytes())
    for archive_path in list(files):
        for package in archive_path.parents[:-1]:
            files.setdefault(package / "__init__.py", b"")
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as zip_file:
        for archive_path, content in files.items():
            zip_file.writestr(archive_path.as_posix(), content)
    top_level_modules = frozenset(map(_get_top_level_module, files))
    return _CodeArchive(f"report-{uuid.uuid4().hex}", buffer.getvalue(), top_level_modules)


def _get_top_level_module(archive_path: Path) -> str:
    return archive_path.parts[0].removesuffix(".py")
