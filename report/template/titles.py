"""Templated titles: the `title` and `subtitle` settings of a report in a batch may use `{{ }}`.

In each function, `setting_names` lists which of the two settings contain a template.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from report.diagnostics import Diagnostic
from report.formatting.locale import Language
from report.model.project import Project
from report.model.results import AnalysisResult
from report.model.type_info import TypeInfo

from .check import check_inline_template, find_analyses_in_inline_template
from .render import render_text


def find_analyses_in_titles(project: Project, setting_names: list[str]) -> list[str]:
    """Return the analyses that the settings in `setting_names` reference."""
    texts = [getattr(project.document, setting_name) for setting_name in setting_names]
    return [name for text in texts for name in find_analyses_in_inline_template(text, project)]


def check_titles(
    project: Project, setting_names: list[str], analysis_types: Mapping[str, TypeInfo]
) -> list[Diagnostic]:
    """Return the diagnostics for the settings in `setting_names`, given `analysis_types`."""
    diagnostics = []
    for setting_name in setting_names:
        location = project.get_location("document", setting_name)
        diagnostics += check_inline_template(
            getattr(project.document, setting_name), location, project, analysis_types
        )
    return diagnostics


def render_titles(
    project: Project,
    setting_names: list[str],
    results: Mapping[str, AnalysisResult],
    language: Language,
) -> Project:
    """Return a copy of `project` with the settings in `setting_names` rendered to plain text."""
    texts: dict[str, Any] = {}
    for setting_name in setting_names:
        source, location = (
            getattr(project.document, setting_name),
            project.get_location("document", setting_name),
        )
        texts[setting_name] = render_text(source, location, project, results, language)
    return replace(project, document=replace(project.document, **texts))
