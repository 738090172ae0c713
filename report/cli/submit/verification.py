"""Test-building a submission that omits files which an analysis may have used."""

import os
import shutil
import tempfile
from pathlib import Path

from report.build import prepare_report
from report.cache.store import Cache
from report.diagnostics import BuildError
from report.execution.monitor import Monitor
from report.execution.pool import Pool
from report.formatting.json_values import to_json
from report.model.inputs import Input
from report.model.request import BuildRequest
from report.system import paths
from report.system.paths import is_hidden
from report.tracking import input_digests
from report.writers.report import Report

from .contents import ArchiveContents

_MAX_FILES_LISTED = 10


def verify_contents(report: Report, contents: ArchiveContents, jobs: int) -> str | None:
    """Return a warning if `contents` fail to build, or give other results than `report`."""
    omitted_files = _find_omitted_inputs(report, contents)
    if not omitted_files:
        return None
    print("Test-building the submission, which omits files that an analysis may use.", flush=True)
    with tempfile.TemporaryDirectory(prefix="report-") as temporary_directory:
        root = Path(temporary_directory).resolve()
        _extract_contents(contents, report.project.root, root)
        try:
            with Pool(root, jobs, None) as pool:
                rebuilt = prepare_report(BuildRequest(root, jobs), Cache(root), pool, Monitor())
        except BuildError as error:
            problem = f"does not build: {error}"
            mentioned_files = [file for file in omitted_files if Path(file).name in str(error)]
            omitted_files = mentioned_files or omitted_files
        else:
            changed_names = _find_changed_analyses(report, rebuilt)
            if not changed_names:
                return None
            problem = f"gives different results for {', '.join(changed_names)}."
    file_list = ", ".join(omitted_files[:_MAX_FILES_LISTED])
    if len(omitted_files) > _MAX_FILES_LISTED:
        file_list += ", …"
    hint = "Add the files that it needs to submission.include, and submit again."
    return f"Warning: the submission {problem}\nIt omits {file_list}. {hint}"


def _find_omitted_inputs(report: Report, contents: ArchiveContents) -> list[str]:
    """Return the visible project files that an analysis depends on and that `contents` omit."""
    root = report.project.root
    traces = [result.trace for result in report.analysis_results.values()]
    files = {file for trace in traces for key in trace.inputs for file in _expand_input(root, key)}
    written_files = {file for trace in traces for file in trace.written_files}
    files -= {*contents.project_paths, *contents.files, *written_files}
    return sorted(file for file in files if not (os.path.isabs(file) or is_hidden(file)))


def _expand_input(root: Path, key: Input) -> list[str]:
    """Return the paths whose existence or content the input `key` covers."""
    path = root / key.name
    match key.kind:
        case "project":
            return list(input_digests.snapshot_project(root))
        case "glob":
            candidates = [root / name for name in input_digests.expand_glob(root, key.name)]
        case "listing" if path.is_dir():
            return [
                paths.to_project_path(root, entry)
                for entry in path.iterdir()
                if entry.name not in ("build", "__pycache__")
            ]
        case "tree" if path.is_dir():
            candidates = list(paths.walk_files(path, [root / "build"]))
        case "file" | "exists" | "tree":
            candidates = [path]
        case _:
            candidates = []
    return [paths.to_project_path(root, file) for file in candidates if file.is_file()]


def _extract_contents(contents: ArchiveContents, project_root: Path, destination: Path) -> None:
    """Write `contents` to `destination`, with the secrets and hidden files that a rebuild needs."""
    for directory in contents.empty_directories:
        (destination / directory).mkdir(parents=True, exist_ok=True)
    for path, content in contents.files.items():
        (destination / path).parent.mkdir(parents=True, exist_ok=True)
        (destination / path).write_bytes(content)
        if path in contents.executables:
            (destination / path).chmod(0o755)
    for file in contents.withheld_files:
        if not os.path.isabs(file):
            (destination / file).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(project_root / file, destination / file)


def _find_changed_analyses(original: Report, rebuilt: Report) -> list[str]:
    return [
        name
        for name, result in original.analysis_results.items()
        if to_json(result.results) != to_json(rebuilt.analysis_results[name].results)
    ]
