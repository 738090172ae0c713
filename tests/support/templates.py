"""Helpers that check and render a template in the test process, without running a build."""

import datetime
import enum
from dataclasses import dataclass, field, fields, is_dataclass
from decimal import Decimal
from pathlib import Path, PurePosixPath
from typing import Any, Literal, TypedDict

from report.diagnostics import BuildError, ContentError
from report.formatting.languages import load_language
from report.model.project import Analysis, Configuration, Project
from report.model.results import AnalysisResult, Record
from report.model.settings import DocumentSettings
from report.template.check import check_templates
from report.template.render import render_templates
from report.validation.type_inspection import describe_analysis

NAN = float("nan")


class Trend(enum.Enum):
    RISING = "up"
    FALLING = "down"


class Totals(TypedDict):
    sold: int


@dataclass
class Fit:
    name: str
    slope: float
    kind: Literal["linear", "cubic"] = "linear"


DATA_FILE = PurePosixPath("data/x.csv")


@dataclass
class Params:
    degree: Literal[1, 2, 3] = 1
    file: Path = DATA_FILE


@dataclass
class Results:
    acc: float = 0.9624
    p: float = NAN
    n: int = 37
    nothing: float | None = None
    anything: Any = 0.5
    price: Decimal = Decimal("2.675")
    xs: list[float] = field(default_factory=lambda: [0.5, 2.25, 1.0])
    gaps: list[float] = field(default_factory=lambda: [1.0, NAN, 3.0])
    fits: list[Fit] = field(default_factory=lambda: [Fit("b", 2.0), Fit("a", NAN, "cubic")])
    scores: dict[str, float] = field(default_factory=lambda: {"b": 1.5, "a": NAN})
    counts: dict[Trend, int] = field(default_factory=lambda: {"up": 2})
    totals: Totals = field(default_factory=lambda: {"sold": 3})
    size: tuple[int, int] = (3, 4)
    verdict: Literal["overfits", "unclear"] = "unclear"
    maybe: Literal["yes"] | None = None
    trend: Trend = "up"
    day: datetime.date = datetime.date(2027, 3, 3)
    late: datetime.timedelta = datetime.timedelta(minutes=-90)


class InMemoryFiles(dict):
    def exists(self, path):
        return path in self

    def list_files(self, directory):
        return list(self)

    def read_text(self, path):
        if path not in self:
            raise ContentError(f'there is no file "{path}".')
        return self[path]


def to_record(value):
    if isinstance(value, list):
        return [to_record(item) for item in value]
    if not is_dataclass(value):
        return value
    values = {member.name: to_record(getattr(value, member.name)) for member in fields(value)}
    return Record("a", values, list(values))


ANALYSIS_TYPES = {"a": describe_analysis(Params, Results)}
ANALYSIS_RESULTS = {"a": AnalysisResult(to_record(Params()), to_record(Results()), None)}


def make_project(source, **settings):
    """Return a project with one analysis, "a", and `source` as its only section, "main"."""
    document = DocumentSettings("Trial", ["main"], **settings)
    files = InMemoryFiles({"templates/main.md.j2": source})
    configuration = Configuration({"vars": {"flag": "False", "digits": "3"}}, {})
    return Project(Path(), files, configuration, document, {"a": Analysis("a", "a", {}, {})})


def get_language(project):
    return load_language(project, lambda *key, compute: compute())


def check_template(source):
    """Return the messages of the static check of the template `source`."""
    return [
        diagnostic.message
        for diagnostic in check_templates(make_project(source), ["main"], ANALYSIS_TYPES)
    ]


def render_template(source, **settings):
    """Return the Markdown of `source` with placeholders resolved. Raise BuildError on error."""
    project = make_project(source, **settings)
    if diagnostics := check_templates(project, ["main"], ANALYSIS_TYPES):
        raise BuildError(*diagnostics)
    rendered = render_templates(project, ["main"], ANALYSIS_RESULTS, get_language(project))
    if rendered.diagnostics:
        raise BuildError(*rendered.diagnostics)
    return rendered.placeholders.to_plain_text("\n".join(rendered.sections[0].lines))
