"""The submission archive's `report.toml`, and the mapping of project paths to archive paths."""

import copy
import os
from pathlib import PurePosixPath
from typing import Any

import tomli_w

from report.diagnostics import BuildError, Diagnostic, SourceLocation
from report.model.project import SETTINGS_TABLES, Project
from report.model.results import Record, get_record_fields
from report.system import paths
from report.writers.report import Report

SOURCE_DIRECTORY = "source"  # the name that the course requires for the code directory
EXTERNAL_DIRECTORY = "data/external"


class PathMapper:
    """Maps code to `source/`, and settings' paths outside the project to `data/external/`."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._archive_path_by_external_path: dict[str, str] = {}

    def relocate_setting(self, value: str) -> str:
        """Return the archive path for a setting's or parameter's `value`, which may be external."""
        path = paths.to_project_path(self._project.root, value)
        if os.path.isabs(path):
            number = len(self._archive_path_by_external_path) + 1
            archive_path = f"{EXTERNAL_DIRECTORY}/{number}/{PurePosixPath(path).name}"
            self._archive_path_by_external_path.setdefault(path, archive_path)
        return self.to_archive_path(path)

    def to_archive_path(self, file: str) -> str:
        """Return the archive path of `file`. An external file must be named by a setting."""
        code_directory = self._project.document.code
        if not os.path.isabs(file):
            is_code = f"{file}/".startswith(f"{code_directory}/")
            return SOURCE_DIRECTORY + file.removeprefix(code_directory) if is_code else file
        for external_path, archive_path in self._archive_path_by_external_path.items():
            suffix = file.removeprefix(external_path)
            # "-" matches the companion files of a database, such as "-wal".
            if file.startswith(external_path) and suffix[:1] in ("", "/", "-"):
                return archive_path + suffix
        message = "is outside the project, so the submission archive would not build."
        hint = "Move it into the project, or name it with a Path parameter."
        raise BuildError(Diagnostic(SourceLocation(file), f"{message} {hint}"))


def generate_config_file(report: Report, mapper: PathMapper) -> bytes:
    """Return a `report.toml` with the build's settings and parameters, and with archive paths."""
    project = report.project
    original_tables = copy.deepcopy(project.configuration.tables)
    tables = {name: original_tables[name] for name in SETTINGS_TABLES if name in original_tables}
    _relocate_document_paths(tables["document"], project, mapper)

    def relocate_paths(value: Any) -> Any:
        if isinstance(value, PurePosixPath):
            return mapper.relocate_setting(str(value))
        if isinstance(value, Record):
            value = get_record_fields(value)
        if isinstance(value, dict):
            return {
                str(key): relocate_paths(item) for key, item in value.items() if item is not None
            }
        if isinstance(value, list | tuple):
            return [relocate_paths(item) for item in value]
        return value

    for name, result in report.analysis_results.items():
        # The other parameters keep their original values, since `Params` may transform them.
        path_parameters = {
            key: relocate_paths(value)
            for key, value in get_record_fields(result.params).items()
            if _contains_path(value)
        }
        tables[name] = original_tables.get(name, {}) | path_parameters
    return tomli_w.dumps(tables).encode()


def _relocate_document_paths(table: dict[str, Any], project: Project, mapper: PathMapper) -> None:
    """Replace the paths in `table`, a copy of `[document]`, with archive paths."""
    table["code"] = SOURCE_DIRECTORY
    for key in ("bibliography", "macros", "citations"):
        if table.get(key) and (project.root / table[key]).is_file():
            table[key] = mapper.relocate_setting(table[key])
    style = project.document.style
    if style.logo:
        table["style"]["logo"] = mapper.relocate_setting(style.logo)
    if style.font_files:
        table["style"]["font"] = [mapper.relocate_setting(file) for file in style.font_files]


def _contains_path(value: Any) -> bool:
    if isinstance(value, Record | list | tuple | dict):
        return any(map(_contains_path, value.values() if isinstance(value, dict) else value))
    return isinstance(value, PurePosixPath)
