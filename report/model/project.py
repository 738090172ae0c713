"""A loaded project: its files, configuration and analyses."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from report.diagnostics import Diagnostic, SourceLocation
from report.system import secrets
from report.system.codec import serializable

from .settings import DocumentSettings

CONFIG_FILE = "report.toml"
PROJECT_STYLESHEET = "templates/style.css"  # optional
PROJECT_LAYOUT = "templates/layout.html.j2"  # optional
SETTINGS_TABLES = ("document", "submission", "vars")  # every other table is an analysis
ANALYSES_PACKAGE = "analyses"  # the import name of the code directory, regardless of its path


class ProjectFiles(Protocol):
    """Access to project files by root-relative path. Each access is recorded as a build input."""

    def exists(self, path: str) -> bool:
        """Return True if the file `path` exists."""

    def list_directory(self, directory: str) -> list[str]:
        """Return the names of the entries in `directory`."""

    def list_files(self, directory: str) -> list[str]:
        """Return the paths of the files in `directory`, at any depth."""

    def read_bytes(self, path: str) -> bytes:
        """Return the content of `path`. Raise ContentError if it cannot be read."""

    def read_text(self, path: str) -> str:
        """Return the content of `path`, decoded as UTF-8."""


class Memoize(Protocol):
    """A function that caches computed values between builds."""

    def __call__[T](self, *key: object, compute: Callable[[], T]) -> T:
        """Return `compute()`, which must depend only on `key` and be serializable."""


@serializable
@dataclass(frozen=True)
class CellValue:
    """A cell of an `--each` table. `text` is the fallback if `value` has the wrong type."""

    text: str
    value: Any


@dataclass(frozen=True)
class Override:
    """A configuration value from `--set` or `--each`."""

    path: tuple[str, ...]  # the table name, followed by the nested keys
    value: Any
    text: str  # the unparsed value
    location: SourceLocation


@serializable
@dataclass(frozen=True)
class Analysis:
    """An analysis module and its unvalidated parameters."""

    name: str
    module: str
    raw_params: dict[str, Any]
    # For each parameter set on the command line, the directory that its paths are relative to.
    working_directories: dict[str, str]


@dataclass(frozen=True)
class Configuration:
    """The tables of `report.toml` with overrides applied, and the location of each value."""

    tables: dict[str, Any]
    locations: Mapping[tuple[str, ...], SourceLocation]  # by table name and nested keys

    def get_location(self, *path: str) -> SourceLocation:
        """Return the location of `path`, else of its nearest enclosing table, else of the file."""
        for length in range(len(path), 0, -1):
            if path[:length] in self.locations:
                return self.locations[path[:length]]
        return SourceLocation(CONFIG_FILE)

    def make_diagnostics(self, table: str, errors: Mapping[str, str]) -> list[Diagnostic]:
        """Return a diagnostic for each message in `errors`, by key of the dotted name `table`."""
        path = table.split(".")
        detail = "" if path[0] in self.tables else f"{CONFIG_FILE} has no [{table}] table."
        subject = table.replace("document.authors.", "author ")
        return [
            Diagnostic(self.get_location(*path, key), f"{subject} {message}", detail)
            for key, message in errors.items()
        ]


@dataclass(frozen=True)
class Project:
    """The files, configuration and analyses of a project."""

    root: Path
    files: ProjectFiles
    configuration: Configuration
    document: DocumentSettings
    analyses: dict[str, Analysis]

    @property
    def vars(self) -> dict[str, Any]:
        """The `[vars]` table, which only templates read, with secrets masked."""
        values: dict[str, Any] = secrets.mask_secrets(self.configuration.tables.get("vars", {}))
        return values

    def get_location(self, *path: str) -> SourceLocation:
        """Return the location where the configuration value at `path` was set."""
        return self.configuration.get_location(*path)
