"""The "How this was made" appendix: parameters, data file checksums and library versions."""

import platform
import re
from collections.abc import Mapping, Sequence
from pathlib import PureWindowsPath
from typing import Any

from report.diagnostics import SourceLocation
from report.formatting import number_format
from report.formatting.json_values import to_json
from report.formatting.locale import Language
from report.model import tree
from report.model.inputs import Input
from report.model.project import Memoize, Project
from report.model.results import AnalysisResult
from report.model.tree import Code, Node, Nodes, Text
from report.system import paths
from report.system.libraries import get_library_versions

from . import tables

ENGINE_LIBRARIES = ("jinja2", "markdown_it", "mathra", "matplotlib", "weasyprint")
MAX_LISTED_FILES = 40

_EXTERNAL_PATH = re.compile(r"/[^/ ]|[A-Za-z]:[/\\]|~/|\.\./")  # prefixes: /data, C:\, ~/, ../


def build_provenance_section(
    project: Project, results: Mapping[str, AnalysisResult], language: Language, memoize: Memoize
) -> tree.Section:
    """Build the provenance appendix from the analysis `results`."""
    location, words = project.get_location("document", "appendix"), language.words
    blocks: list[Node] = [
        tree.Heading(location, 1, (Text(location, words["how_this_was_made"]),), is_numbered=False)
    ]
    parameters = [
        (name, Text(location, _format_parameters(result, language)))
        for name, result in results.items()
    ]
    blocks += _build_table(location, (words["analysis"], words["parameters"]), parameters, language)

    checksums = _collect_checksums(project, results)
    files = [
        (_format_value(file, language), Code(location, checksums[file])) for file in checksums
    ][:MAX_LISTED_FILES]
    if unlisted := list(checksums.values())[MAX_LISTED_FILES:]:
        files.append(
            (
                f"{len(unlisted)} {words['more_together']}",
                Code(location, paths.compute_digest(unlisted)),
            )
        )
    blocks += _build_table(location, (words["data_file"], "SHA-256"), files, language)

    packages = {name for result in results.values() for name in result.trace.packages}
    packages.update(ENGINE_LIBRARIES)
    versions = memoize("versions", sorted(packages), compute=lambda: get_library_versions(packages))
    version_list = ", ".join(f"{name}\xa0{version}" for name, version in versions.items())
    sentence = f"{words['built_with']} Python {platform.python_version()}, {version_list}."
    blocks.append(tree.Paragraph(location, (Text(location, sentence),)))
    return tree.Section(location, "provenance", tuple(blocks))


def _build_table(
    location: SourceLocation,
    headers: tuple[str, str],
    rows: Sequence[tuple[str, Node]],
    language: Language,
) -> list[Node]:
    """Return a list with one table of names and values, or an empty list if `rows` is empty."""
    if not rows:
        return []
    cells: list[list[Nodes]] = [[(Text(location, header),) for header in headers]]
    cells += [[(Text(location, name),), (value,)] for name, value in rows]
    return [tables.from_markdown(cells, ["left", "left"], location, language)]


def _format_parameters(result: AnalysisResult, language: Language) -> str:
    parameters = {
        key: value for key, value in to_json(result.params).items() if value not in (None, [])
    }
    pairs = (f"{key}\xa0=\xa0{_format_value(value, language)}" for key, value in parameters.items())
    return ", ".join(pairs) or language.words["none"]


def _collect_checksums(project: Project, results: Mapping[str, AnalysisResult]) -> dict[str, str]:
    """Return the checksum that each data file had when an analysis read it."""
    traces = [result.trace for result in results.values()]
    recorded = {key: digest for trace in traces for key, digest in trace.inputs.items()}
    return {
        file: recorded.get(Input("file", file)) or paths.compute_checksum(project.root / file)
        for file in sorted({file for trace in traces for file in trace.data})
    }


def _format_value(value: Any, language: Language) -> str:
    """Format `value` in TOML style. A path outside the project is reduced to its file name."""
    if isinstance(value, list):
        return f"[{', '.join(_format_value(item, language) for item in value)}]"
    if isinstance(value, dict):
        pairs = (f"{key} = {_format_value(item, language)}" for key, item in value.items())
        return f"{{{', '.join(pairs)}}}"
    if isinstance(value, str) and _EXTERNAL_PATH.match(value):
        return f"{PureWindowsPath(value).name} ({language.words['outside_the_project']})"
    if isinstance(value, float):
        return f"{value:.12g}"
    return (
        str(value).lower() if isinstance(value, bool | None) else number_format.format_value(value)
    )
