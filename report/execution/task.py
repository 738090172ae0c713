"""The state of one analysis during a build."""

import time
from dataclasses import dataclass

from report.diagnostics import Diagnostic, SourceLocation
from report.model.inputs import Trace
from report.model.results import AnalysisResult
from report.tracking import input_digests
from report.tracking.session import TrackingSession

from .analysis_cache import AnalysisCache
from .messages import AnalysisDescription, AnalysisFinished, Job


@dataclass
class Task:
    """A job, with its cache entries and its execution state."""

    job: Job
    cache: AnalysisCache
    tracking: TrackingSession | None = None  # set when a worker is started
    description: AnalysisDescription | None = None
    result: AnalysisResult | None = None
    start_time: float | None = None  # from `time.monotonic()`; None unless the analysis is running
    changed_input: str = ""  # an input that changed after it was read, or ""

    @property
    def name(self) -> str:
        return self.job.analysis.name

    def get_trace(self) -> Trace:
        """Return the reads and writes of the analysis that are recorded so far."""
        if self.result:
            return self.result.trace
        assert self.tracking
        return self.tracking.read_trace()

    def store_description(self, description: AnalysisDescription) -> None:
        """Set and cache the `description` that the worker sent after loading the analysis."""
        assert self.tracking
        self.description = description
        self.cache.store_description(description, self.tracking.read_trace().inputs)

    def load_cached_result(self) -> bool:
        """Load `result` from the cache. Return True on a cache hit."""
        self.result = self.cache.load_result(self.description) if self.description else None
        return self.result is not None

    def explain_run(self) -> str:
        assert self.description
        if self.changed_input:
            return f"{self.changed_input} changed during the build"
        return self.cache.explain_run(self.description)

    def store_result(self, event: AnalysisFinished, trace: Trace) -> None:
        """Set `result` from `event`, and cache it unless an input changed during the run."""
        assert self.description and self.start_time is not None
        self.result = AnalysisResult(self.description.params, event.results, trace)
        self.check_inputs()
        if not self.changed_input:
            duration = time.monotonic() - self.start_time
            self.cache.store_result(self.description, self.result, event.is_random, duration)

    def check_inputs(self) -> None:
        """Set `changed_input` to the first input of `result` that has changed, if any."""
        if self.result:
            changed_inputs = input_digests.iter_changed_inputs(
                self.job.root, self.result.trace.inputs
            )
            self.changed_input = next(map(str, changed_inputs), "")

    def make_diagnostic(self, message: str) -> Diagnostic:
        return Diagnostic(SourceLocation(self.job.module_file), message)

    def diagnose_exit(self, status: int | None) -> Diagnostic:
        """Return the diagnostic for a worker that exited with `status` before it finished."""
        if status is None:
            return self.make_diagnostic(
                f"the process that runs {self.name} was killed. Build again."
            )
        if status < 0:
            return self.make_diagnostic(
                f"{self.name} was killed by signal {-status}. Did it run out of memory?"
            )
        return self.make_diagnostic(f"{self.name} exited early, with status {status}.")
