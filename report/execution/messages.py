"""The messages between the main process, the pool process and the workers.

Requests go from the main process to the pool process, which forwards some of them to a worker.
Events go in the opposite direction. A `worker` field holds the ID that the pool assigned.
"""

from dataclasses import dataclass, field
from pathlib import Path

from report.diagnostics import Diagnostic
from report.model.project import Analysis
from report.model.results import Record
from report.model.type_info import TypeInfo
from report.system.codec import serializable

from .plot_style import PlotStyle


@serializable
@dataclass(frozen=True)
class Job:
    """The information that a worker needs to run one analysis."""

    analysis: Analysis
    root: Path
    code_directory: str  # the directory of the analysis modules, relative to `root`
    style: PlotStyle
    seed: str  # for the global random generators

    @property
    def module_file(self) -> str:
        """The path of the analysis's module, relative to the project root."""
        return f"{self.code_directory}/{self.analysis.module}.py"


@serializable
@dataclass(frozen=True)
class AnalysisDescription:
    """The types and parameters of an analysis, available once its module is imported."""

    type_info: TypeInfo
    params: Record  # with its secrets masked
    params_digest: str  # of the unmasked values


@serializable
@dataclass(frozen=True)
class PreloadLibraries:
    """Request to import, in the pool process, the libraries that the analysis `modules` use."""

    code_directory: Path
    modules: list[str]
    min_importers: int  # a library that fewer modules import is not preloaded


@serializable
@dataclass(frozen=True)
class ImportModules:
    """Request to import, in the pool process, `modules` that a worker had to import itself."""

    modules: list[str]


@serializable
@dataclass(frozen=True)
class StartWorker:
    """Request to start a worker, which loads and describes its analysis and then waits."""

    worker: int
    job: Job
    log_directory: Path  # where the worker's inputs are logged
    cluster_address: str | None


@serializable
@dataclass(frozen=True)
class SetCoreCount:
    """Request to set the number of cores that a worker may use."""

    worker: int
    core_count: int


@serializable
@dataclass(frozen=True)
class RunAnalysis:
    """Request to run the analysis that a worker has loaded."""

    worker: int


@serializable
@dataclass(frozen=True)
class StopWorker:
    """Request to kill a worker and every process that it has started."""

    worker: int


@serializable
@dataclass(frozen=True)
class WorkerStarted:
    """Event: the worker's process has started."""

    worker: int
    pid: int


@serializable
@dataclass(frozen=True)
class AnalysisLoaded:
    """Event: the worker has loaded its analysis, and the parameters are valid."""

    worker: int
    description: AnalysisDescription


@serializable
@dataclass(frozen=True)
class WorkerAdmitted:
    """Event: a core is allocated to the worker, and no admitted worker has the same work key."""

    worker: int


@serializable
@dataclass(frozen=True)
class AnalysisProgressed:
    """Event: the analysis has completed `done` of `total` items."""

    worker: int
    done: int
    total: int | None


@serializable
@dataclass(frozen=True)
class WorkerBlockedChanged:
    """Event: the worker has started or stopped waiting for a step that another is computing."""

    worker: int
    is_blocked: bool


@serializable
@dataclass(frozen=True)
class AnalysisFinished:
    """Event: the analysis has returned `results`."""

    worker: int
    results: Record
    is_random: bool  # whether it drew from a global random generator
    imported_modules: list[str]  # the modules that were not preloaded


@serializable
@dataclass(frozen=True)
class AnalysisFailed:
    """Event: the analysis has failed, or some of its parameters are invalid."""

    worker: int
    diagnostics: list[Diagnostic] = field(default_factory=list)
    parameter_errors: dict[str, str] = field(default_factory=dict)  # by parameter name
    type_info: TypeInfo | None = None  # if known, so that the templates can still be checked


@serializable
@dataclass(frozen=True)
class WorkerExited:
    """Event: the worker's process has exited. `status` is None if the pool process was killed."""

    worker: int
    status: int | None


type Request = (
    PreloadLibraries | ImportModules | StartWorker | SetCoreCount | RunAnalysis | StopWorker
)
type Event = (
    WorkerStarted
    | AnalysisLoaded
    | WorkerAdmitted
    | AnalysisProgressed
    | WorkerBlockedChanged
    | AnalysisFinished
    | AnalysisFailed
    | WorkerExited
)
