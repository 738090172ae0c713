"""The engine's files in a submission archive, and the pinned libraries that a rebuild needs."""

from pathlib import PurePosixPath

from report.system import paths
from report.system.libraries import get_library_versions
from report.tracking.import_scanner import find_imported_modules
from report.writers.report import Report

# The engine imports these only for a project that uses them.
_OPTIONAL_PACKAGES = frozenset(
    "altair choreographer distributed kaleido plotly plotnine polars pyarrow seaborn statsmodels "
    "sympy vl_convert".split()
)
# Packages that a library imports on demand, keyed by package name or by data file suffix.
_INDIRECT_DEPENDENCIES = {
    "altair": "vl_convert",
    "plotly": "kaleido",
    ".parquet": "pyarrow",
    ".feather": "pyarrow",
    ".xlsx": "openpyxl",
}


def collect_engine_files(report: Report) -> dict[str, bytes]:
    """Return the files of the `report` package and `requirements.txt`, by archive path."""
    starter_directories = [paths.ENGINE_DIRECTORY / name for name in ("starter", "example")]
    files = {
        f"report/{paths.to_project_path(paths.ENGINE_DIRECTORY, file)}": file.read_bytes()
        for file in paths.walk_files(paths.ENGINE_DIRECTORY, starter_directories)
    }
    modules = {
        module
        for path, source in files.items()
        if path.endswith(".py")
        for module in find_imported_modules(source)
    }
    packages = {module.partition(".")[0] for module in modules} - _OPTIONAL_PACKAGES
    for trace in (result.trace for result in report.analysis_results.values()):
        triggers = [*trace.packages, *(PurePosixPath(file).suffix for file in trace.data)]
        packages.update(
            trace.packages,
            (_INDIRECT_DEPENDENCIES[name] for name in triggers if name in _INDIRECT_DEPENDENCIES),
        )
    pins = "".join(
        f"{name}=={version}\n" for name, version in get_library_versions(packages).items()
    )
    return {**files, "requirements.txt": pins.encode()}
