"""Selecting the project files to submit: those that the build read, and `submission.include`."""

import glob
import os
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from report.diagnostics import BuildError, Diagnostic
from report.model.project import CONFIG_FILE, Project
from report.system import paths
from report.system.paths import is_hidden
from report.writers.report import Report

from .configuration import SOURCE_DIRECTORY, PathMapper, generate_config_file


@dataclass(frozen=True)
class ArchiveContents:
    """The project files in a submission archive."""

    files: dict[str, bytes]  # by archive path
    executables: set[str]  # archive paths
    empty_directories: list[str]  # archive paths of directories that an analysis used
    withheld_files: list[str]  # project paths of hidden files that were read but are omitted
    project_paths: set[str]  # the sources of `files`


def collect_contents(report: Report, include_patterns: list[str]) -> ArchiveContents:
    """Return the files that `report` depends on, and those that match `include_patterns`."""
    project = report.project
    traces = [result.trace for result in report.analysis_results.values()]
    code_files = {file for trace in traces for file in trace.code}
    data_files = {file for trace in traces for file in trace.data}
    document_files = {name for kind, name in report.files.inputs if kind == "file"}
    document_files -= {CONFIG_FILE, *(file for trace in traces for file in trace.written_files)}
    hidden_files = set(filter(is_hidden, document_files | code_files))
    hidden_files.update(file for trace in traces for file in trace.withheld)
    included_files = {
        file for pattern in include_patterns for file in _expand_include_pattern(project, pattern)
    }
    required_files = (code_files | data_files | document_files) - hidden_files - {CONFIG_FILE}
    project_paths = required_files | included_files

    mapper = PathMapper(project)
    files = {CONFIG_FILE: generate_config_file(report, mapper)}
    executables = set()
    for file in sorted(project_paths):
        archive_paths = {mapper.to_archive_path(file)}
        if _needs_original_path(file, data_files):
            archive_paths.add(file)
        for path in archive_paths:
            files[path] = _read_with_author_header(project, file)
        if os.access(project.root / file, os.X_OK):
            executables |= archive_paths
    empty_directories = _find_empty_directories(report, files, mapper)
    withheld_files = sorted(hidden_files - included_files)
    return ArchiveContents(files, executables, empty_directories, withheld_files, project_paths)


def _needs_original_path(file: str, data_files: set[str]) -> bool:
    """Return whether code may open `file` by its project path, even if it moves to `source/`."""
    return not os.path.isabs(file) and (file in data_files or not file.endswith(".py"))


def _expand_include_pattern(project: Project, pattern: str) -> list[str]:
    """Return the project paths of the files that `pattern`, a path or a glob, matches.

    A hidden file, or a link that leaves the project, matches only its exact path.
    """
    root, location = project.root, project.get_location("submission", "include")
    if os.path.isabs(paths.to_project_path(root, pattern)):
        message = f'"{pattern}" is outside the project. To submit it, copy it into the project.'
        raise BuildError(Diagnostic(location, message))
    if (root / pattern).is_file():
        return [paths.to_project_path(root, pattern)]
    names = (
        [pattern]
        if (root / pattern).is_dir()
        else glob.glob(pattern, root_dir=root, recursive=True)
    )
    matches: list[Path] = []
    for path in (root / name for name in names):
        matches += paths.walk_files(path, [root / "build"]) if path.is_dir() else [path]
    files = [
        paths.to_project_path(root, path) for path in matches if path.resolve().is_relative_to(root)
    ]
    files = [file for file in files if not is_hidden(file) and file != CONFIG_FILE]
    if not files:
        raise BuildError(Diagnostic(location, f'no file matches "{pattern}".'))
    return files


def _read_with_author_header(project: Project, file: str) -> bytes:
    """Return the content of `file`. Python code gets a comment with the authors and assignment."""
    content = (project.root / file).read_bytes()
    if not file.endswith(".py"):
        return content
    lines = (", ".join(map(str, project.document.authors)), project.document.assignment)
    header = "".join(f"# {' '.join(line.split())}\n" for line in lines if line).encode()
    content = content.removeprefix(b"\xef\xbb\xbf")  # the byte order mark
    shebang = content[: content.find(b"\n") + 1] if content.startswith(b"#!") else b""
    return shebang + header + content.removeprefix(shebang).removeprefix(header)


def _find_empty_directories(
    report: Report, files: dict[str, bytes], mapper: PathMapper
) -> list[str]:
    """Return the directories that an analysis listed or wrote to, and that hold none of `files`."""
    used_paths: set[str] = set()
    for trace in (result.trace for result in report.analysis_results.values()):
        used_paths.update(name for kind, name in trace.inputs if kind in ("listing", "tree"))
        used_paths.update(str(PurePosixPath(file).parent) for file in trace.written_files)
    directories = {
        mapper.to_archive_path(name)
        for name in used_paths
        if not os.path.isabs(name) and not is_hidden(name) and (report.project.root / name).is_dir()
    }
    non_empty = {str(parent) for path in files for parent in PurePosixPath(path).parents}
    empty = directories - non_empty - {SOURCE_DIRECTORY}
    return sorted(name for name in empty if name.split("/")[0] != "build")
