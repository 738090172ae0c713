"""The input of the writers: a document tree, with the data that it was built from."""

from dataclasses import dataclass
from functools import cached_property

from report.diagnostics import Diagnostic
from report.formatting.locale import Language
from report.model.inputs import InputDigests
from report.model.project import Project
from report.model.results import AnalysisResult
from report.model.tree import Document
from report.tracking.project_files import TrackedFiles

lazy from .html.page import render_screen_html


@dataclass(frozen=True)
class Report:
    """A report whose analyses have run and whose document tree is complete."""

    project: Project
    files: TrackedFiles
    analysis_results: dict[str, AnalysisResult]
    language: Language
    document: Document
    diagnostics: list[Diagnostic]  # empty, except in a draft

    @property
    def inputs(self) -> InputDigests:
        """The inputs of the analyses, followed by those of the document."""
        inputs: InputDigests = {}
        for result in self.analysis_results.values():
            inputs.update(result.trace.inputs)
        return inputs | self.files.inputs

    @cached_property
    def html(self) -> str:
        """The report as a self-contained HTML page."""
        return render_screen_html(self.document, self.project, self.language, self.diagnostics)
