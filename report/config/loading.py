"""Load a `Project` from its directory."""

import re
from collections.abc import Sequence
from pathlib import Path

from report.diagnostics import BuildError, Diagnostic, SourceLocation, suggest_name
from report.model.project import (
    CONFIG_FILE,
    SETTINGS_TABLES,
    Analysis,
    Configuration,
    Memoize,
    Project,
    ProjectFiles,
)
from report.model.request import Variant
from report.model.settings import DocumentSettings
from report.system import paths

from .configuration import read_configuration
from .overrides import parse_override
from .settings import load_settings


def load_project(
    root: Path,
    files: ProjectFiles,
    memoize: Memoize,
    overrides: Sequence[str] = (),
    variant: Variant | None = None,
) -> Project:
    """Load the project in `root`, applying the `--set` `overrides` and the `--each` `variant`."""
    all_overrides = [*map(parse_override, overrides), *(variant.overrides if variant else ())]
    configuration = read_configuration(root, files, all_overrides)
    document = load_settings(configuration, "document", DocumentSettings, memoize)
    analyses = _find_analyses(root, files, configuration, document.code)
    return Project(root, files, configuration, document, analyses)


def select_sections(project: Project, only: Sequence[str] = ()) -> list[str]:
    """Return the sections named in `only`, or all of them if it is empty, in document order."""
    sections = project.document.sections
    if not sections or len(set(sections)) < len(sections):
        message = "sections must list at least one template, without duplicates."
        raise BuildError(Diagnostic(project.get_location("document", "sections"), message))
    for name in only:
        if name not in sections:
            message = f'there is no section "{name}".{suggest_name(name, sections)}'
            raise BuildError(Diagnostic(SourceLocation(f"--only {name}"), message))
    return [name for name in sections if name in only or not only]


def get_templated_titles(project: Project, variant: Variant | None) -> list[str]:
    """Return which of "title" and "subtitle" must be rendered as templates for `variant`.

    A title that `--each` sets is always literal text.
    """
    if variant is None:
        return []
    overridden_paths = [override.path for override in variant.overrides]
    titles = [
        title for title in ("title", "subtitle") if ("document", title) not in overridden_paths
    ]
    return [title for title in titles if re.search(r"\{[{%]", getattr(project.document, title))]


def _find_analyses(
    root: Path, files: ProjectFiles, configuration: Configuration, code_directory: str
) -> dict[str, Analysis]:
    """Return an analysis, by name, for each non-settings table and each module without a table."""
    modules = sorted(
        name.removesuffix(".py")
        for name in files.list_directory(code_directory)
        if (name.endswith(".py") and name[0] != "_")
        or (root / code_directory / name / "__init__.py").exists()
    )
    analyses = {
        name: Analysis(name, name, {}, {}) for name in modules if name not in SETTINGS_TABLES
    }
    working_directory = paths.to_project_path(root, Path.cwd())
    for name, table in configuration.tables.items():
        if name in SETTINGS_TABLES:
            continue
        raw_params = dict(table)
        module = raw_params.pop("analysis", name)
        if module not in modules:
            suggestion = suggest_name(
                module, [*modules, *configuration.tables.keys() - {name}, *SETTINGS_TABLES]
            )
            message = f"there is no analysis {code_directory}/{module}.py.{suggestion}"
            raise BuildError(Diagnostic(configuration.get_location(name, "analysis"), message))
        if not name.isidentifier():
            message = f'analysis name "{name}" is not an identifier. Use letters, digits and _.'
            raise BuildError(Diagnostic(configuration.get_location(name), message))
        locations = {key: configuration.locations.get((name, key)) for key in raw_params}
        working_directories = {
            key: working_directory
            for key, location in locations.items()
            if location and location.file != CONFIG_FILE
        }
        analyses[name] = Analysis(name, module, raw_params, working_directories)
    return analyses
