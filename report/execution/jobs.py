"""Creation of a job for each of a project's analyses."""

from collections.abc import Iterable
from dataclasses import replace

from report.formatting.locale import Language
from report.model.project import Project
from report.model.request import Variant
from report.system import paths

from .messages import Job
from .plot_style import PlotStyle


def make_jobs(
    project: Project,
    names: Iterable[str],
    language: Language,
    variant: Variant | None = None,
) -> list[Job]:
    """Return a job for each analysis in `names`. The name of `variant` is part of each seed."""
    style = make_plot_style(project, language)
    return [
        Job(
            analysis=project.analyses[name],
            root=project.root,
            code_directory=project.document.code,
            style=style,
            seed=paths.compute_digest(name, variant.name if variant else ""),
        )
        for name in names
    ]


def make_plot_style(project: Project, language: Language) -> PlotStyle:
    """Return the plot settings that follow from the document's style and `language`."""
    style, geometry = project.document.style, project.document.geometry
    return PlotStyle(
        text_width=round(geometry.text_width, 3),
        max_height=round(geometry.max_figure_height, 3),
        font=style.font_name,
        font_files=style.font_files,
        size=float(style.size),
        accent=style.accent,
        locale=replace(language, words={}, notice=""),
    )
