"""The cache entries of an analysis, and their keys."""

from typing import Any

from report.cache.store import Cache, Entry
from report.formatting.json_values import to_json
from report.model.inputs import InputDigests
from report.model.results import AnalysisResult
from report.system import codec, paths
from report.tracking import input_digests
from report.tracking.checksums import get_checksum
from report.tracking.library_allowlist import MATPLOTLIB_PACKAGES

from .changes import LastRun, explain_cache_miss
from .drawings import iter_drawings
from .messages import AnalysisDescription, Job

# The values are the names that `explain_cache_miss` prints.
_SEED_SETTING, _STYLE_SETTING = "the report's name", "the plots' style"
_SETTING_COMBINATIONS: list[list[str]] = [
    [],
    [_STYLE_SETTING],
    [_SEED_SETTING],
    [_SEED_SETTING, _STYLE_SETTING],
]


class AnalysisCache:
    """The cache entries for one job.

    A result depends on the seed only if the analysis drew random numbers, and on the plot style
    only if it made plots. Unused settings are omitted from the key, so more builds get a cache hit.
    """

    def __init__(self, cache: Cache, job: Job) -> None:
        self._cache, self._job = cache, job
        self._module_key = job.code_directory, job.analysis.name, job.analysis.module
        font_checksums = [get_checksum(job.root / file) for file in job.style.font_files]
        self._optional_settings = {
            _SEED_SETTING: job.seed,
            _STYLE_SETTING: paths.compute_digest(codec.encode(job.style), font_checksums),
        }
        self._last_run_key = f"last run of {job.analysis.name}"
        self._last_run = cache.get_latest(LastRun, self._last_run_key)

    @property
    def last_duration(self) -> float | None:
        """The duration of the last run in seconds, or None if there is no record of one."""
        return self._last_run.value.duration if self._last_run else None

    def load_description(self) -> AnalysisDescription | None:
        entry = self._cache.find_entry(AnalysisDescription, *self._make_description_key())
        return entry.value if entry else None

    def store_description(self, description: AnalysisDescription, inputs: InputDigests) -> None:
        self._cache.put_entry(*self._make_description_key(), entry=Entry(inputs, description))

    def load_result(self, description: AnalysisDescription) -> AnalysisResult | None:
        """Return the cached result for the parameters in `description`, or None on a cache miss."""
        for used_settings in _SETTING_COMBINATIONS:
            key = self._make_result_key(description, used_settings)
            if entry := self._cache.find_entry(AnalysisResult, *key):
                duration = self.last_duration or 0
                self._record_last_run(description, entry.value, used_settings, duration)
                return entry.value
        return None

    def store_result(
        self,
        description: AnalysisDescription,
        result: AnalysisResult,
        is_random: bool,
        duration: float,
    ) -> None:
        """Cache `result`, with only the settings that it depends on in its key."""
        used_settings = [_SEED_SETTING] if is_random else []
        if _has_plots(result):
            used_settings.append(_STYLE_SETTING)
        # Installing a font changes no input, so a result with missing glyphs is not cached.
        if not any(drawing.missing_characters for drawing in iter_drawings(result.results)):
            entry = Entry(result.trace.inputs, result)
            self._cache.put_entry(*self._make_result_key(description, used_settings), entry=entry)
        self._record_last_run(description, result, used_settings, duration)

    def compute_work_key(self, description: AnalysisDescription) -> str:
        """Return a key that is equal for two jobs that are likely to have the same result."""
        was_random = self._last_run and _SEED_SETTING in self._last_run.value.settings
        return paths.compute_digest(
            self._make_result_key(description, [_SEED_SETTING] if was_random else [])
        )

    def explain_run(self, description: AnalysisDescription) -> str:
        """Return the reason why the analysis must run, for its progress line."""
        if self._cache.force:
            return "forced"
        if self._last_run is None:
            return "first run"
        current_run = self._make_last_run(description, list(self._optional_settings), 0)
        return explain_cache_miss(
            self._last_run.value,
            current_run,
            input_digests.iter_changed_inputs(self._job.root, self._last_run.inputs),
        )

    def _record_last_run(
        self,
        description: AnalysisDescription,
        result: AnalysisResult,
        used_settings: list[str],
        duration: float,
    ) -> None:
        last_run = self._make_last_run(description, used_settings, duration)
        self._cache.set_latest(self._last_run_key, Entry(result.trace.inputs, last_run))

    def _make_last_run(
        self, description: AnalysisDescription, used_settings: list[str], duration: float
    ) -> LastRun:
        settings = self._cache.toolchain | {
            name: self._optional_settings[name] for name in used_settings
        }
        return LastRun(to_json(description.params), description.params_digest, settings, duration)

    def _make_description_key(self) -> tuple[Any, ...]:
        return (
            "types",
            self._module_key,
            self._job.analysis.raw_params,
            self._job.analysis.working_directories,
        )

    def _make_result_key(
        self, description: AnalysisDescription, used_settings: list[str]
    ) -> tuple[Any, ...]:
        settings = {name: self._optional_settings[name] for name in used_settings}
        return "results", self._module_key, description.params_digest, settings


def _has_plots(result: AnalysisResult) -> bool:
    """Return True if the analysis returned a figure, or may have saved one to a file."""
    trace = result.trace
    return bool(
        any(iter_drawings(result.results))
        or MATPLOTLIB_PACKAGES.intersection(trace.packages)
        or any(paths.has_image_suffix(file) for file in trace.written_files)
    )
