"""Detection of files that one analysis writes and another uses.

Analyses run in no fixed order, and a cached analysis writes nothing, so the content of such a file
is undefined.
"""

import os
from collections.abc import Iterator, Mapping
from itertools import permutations
from pathlib import PurePosixPath

from report.diagnostics import Diagnostic, SourceLocation
from report.model.inputs import Input, Trace
from report.model.project import Project
from report.system import paths

_USE_STEP_HINT = (
    "Analyses run in no fixed order, and a cached analysis writes no files. Move the shared work\n"
    "to a function decorated with @step (from report import step), and call it from both."
)
_SEPARATE_FILES_HINT = (
    "Write a separate file per analysis, named by a parameter, or return a Figure."
)


def find_file_conflicts(project: Project, traces: Mapping[str, Trace]) -> list[Diagnostic]:
    """Return a diagnostic for each file that one analysis writes and another reads or shows."""
    diagnostics: dict[str, Diagnostic] = {}
    for (writer, writer_trace), (reader, trace) in permutations(sorted(traces.items()), 2):
        read, written = set(trace.read_files), set(trace.written_files)
        for file in writer_trace.written_files:
            is_read = not read.isdisjoint([file, *map(str, PurePosixPath(file).parents)])
            if file in written and (is_read or Input("file", file) in trace.inputs):
                writer_names = " and ".join(sorted([writer, reader]))
                message = f'{writer_names} both write "{file}", so one overwrites the other.'
                hint = _SEPARATE_FILES_HINT
            elif is_read:
                message, hint = f'{reader} reads "{file}", which {writer} writes.', _USE_STEP_HINT
            else:
                continue
            if file not in diagnostics:
                diagnostics[file] = Diagnostic(
                    _locate_file_use(project, reader, trace, file), message, hint
                )
    return list(diagnostics.values())


def may_depend_on_other_analysis(project: Project, analysis: str, trace: Trace) -> bool:
    """Return True if `analysis` tried to read a missing file that another analysis may write.

    That is assumed if the file's name occurs in another module or in another analysis's parameters.
    """
    missing_files = [
        name for name in trace.read_files if trace.inputs.get(Input("file", name)) == paths.MISSING
    ]
    analysis_module = _get_module_path(project, analysis)
    files = map(str, paths.walk_files(project.root / project.document.code))
    modules = [paths.to_project_path(project.root, file) for file in files if file.endswith(".py")]
    other_modules = [module for module in modules if module != analysis_module]
    other_params = [
        other.raw_params for name, other in project.analyses.items() if name != analysis
    ]
    return any(
        os.path.basename(file) in str(other_params)
        or any(_find_mentions(project, other_modules, file))
        for file in missing_files
    )


def _locate_file_use(project: Project, analysis: str, trace: Trace, file: str) -> SourceLocation:
    """Return the first line of the code of `analysis` that mentions `file`, or else its module."""
    module = _get_module_path(project, analysis)
    return next(_find_mentions(project, [module, *trace.code], file), SourceLocation(module))


def _find_mentions(project: Project, modules: list[str], file: str) -> Iterator[SourceLocation]:
    """Yield the location of each line in `modules` that contains the base name of `file`."""
    base_name = os.fsencode(os.path.basename(file))
    for module in modules:
        if (project.root / module).is_file():
            lines = (project.root / module).read_bytes().splitlines()
            yield from (
                SourceLocation(module, line_number)
                for line_number, line in enumerate(lines, 1)
                if base_name in line
            )


def _get_module_path(project: Project, analysis: str) -> str:
    return f"{project.document.code}/{project.analyses[analysis].module}.py"
