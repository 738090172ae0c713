"""`report new`: create a project from a starter."""

from pathlib import Path

from report.diagnostics import BuildError, Diagnostic, SourceLocation
from report.model.project import CONFIG_FILE
from report.system.paths import ENGINE_DIRECTORY, walk_files

_PROJECT_DIRECTORIES = ("analyses", "templates", "data")
_STARTER_DIRECTORIES = {
    "starter": "starter",
    "paper": "starter/paper",
    "company": "starter/company",
    "example": "example",
}
_MAX_CONFLICTS_LISTED = 5


def run_new(directory: Path, kind: str) -> None:
    """Copy the project `kind` ("starter", "paper", "company" or "example") into `directory`."""
    starter = ENGINE_DIRECTORY / _STARTER_DIRECTORIES[kind]
    # A wheel bundles the example. In a source checkout, the repository root is the example.
    if kind == "example" and not starter.exists():
        starter = ENGINE_DIRECTORY.parent
    sources = [starter / CONFIG_FILE]
    sources += [file for name in _PROJECT_DIRECTORIES for file in walk_files(starter / name)]
    source_by_target = {directory / source.relative_to(starter): source for source in sources}
    if conflicts := [path for path in source_by_target if path.exists() or path.is_symlink()]:
        message = "already exists, so nothing was written. Choose an empty or new directory."
        locations = [SourceLocation(str(path)) for path in conflicts[:_MAX_CONFLICTS_LISTED]]
        raise BuildError(*(Diagnostic(location, message) for location in locations))
    for target, source in source_by_target.items():
        target.parent.mkdir(parents=True, exist_ok=True)
        with target.open("xb") as file:
            file.write(source.read_bytes())
    if not (gitignore := directory / ".gitignore").exists():
        gitignore.write_text("build/\n__pycache__/\n")
    print(f"Started {directory}. Build it with: report build -C {directory}")
