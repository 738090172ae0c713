"""The worker process, which loads one analysis, describes it and runs it on request."""

import atexit
import gc
import os
import sys
import threading
from contextlib import AbstractContextManager, nullcontext
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from report.api import progress
from report.cache.steps.global_state import plotting_setup
from report.diagnostics import Diagnostic, ParameterError, SourceLocation
from report.system import codec, secrets
from report.system.paths import compute_digest
from report.system.processes import create_process_group, kill_process_group
from report.tracking.checksums import get_checksum
from report.validation.cell_values import resolve_cells

from . import failures, figures
from .analysis import AnalysisModule, find_parameter_paths
from .instrumentation import instrument_worker
from .messages import (
    AnalysisFailed,
    AnalysisFinished,
    AnalysisLoaded,
    AnalysisProgressed,
    Event,
    RunAnalysis,
    SetCoreCount,
    StartWorker,
    WorkerBlockedChanged,
)
from .redaction import redact_output, redact_results
from .results import convert_value, make_draw_function
from .seeds import GlobalGenerators
lazy from .cluster import use_dask_backend


def run_worker(request: StartWorker, pipe: Connection) -> None:
    """Execute the job in `request` and send events to `pipe`. This is a worker's entry point."""
    create_process_group()
    os.chdir(request.job.root)  # it may have been replaced since the pool started
    sys.path += [str(request.job.root), str(request.job.root / request.job.code_directory)]
    try:
        _Worker(request, pipe).execute_job()
    finally:
        # A forked process skips these exit handlers, which joblib uses to clean up its workers.
        threading._shutdown()  # type: ignore[attr-defined]
        atexit._run_exitfuncs()


class _Worker:
    def __init__(self, request: StartWorker, pipe: Connection) -> None:
        self._id, self._job = request.worker, request.job
        self._cluster_address = request.cluster_address
        self._pipe, self._send_lock = pipe, threading.Lock()
        self._preloaded_modules = set(sys.modules)
        self._run_requested = threading.Event()
        raw_params = resolve_cells(self._job.analysis.raw_params, lambda cell: cell.text)
        self._secrets = set(secrets.find_secrets(raw_params))
        self._parameter_paths: dict[str, list[Path]] = {}  # by parameter name
        threading.Thread(target=self._handle_requests, daemon=True).start()
        self._generators = GlobalGenerators(self._job.seed, self._job.root / self._job.module_file)
        self._tracker = instrument_worker(request.log_directory, self._on_waiting)

    def execute_job(self) -> None:
        try:
            self._load_and_run()
        except ParameterError as error:
            self._send_failure(parameter_errors={error.parameter: f"parameter {error}"})
        except BaseException as error:
            module_location = SourceLocation(self._job.module_file)
            diagnostics = failures.diagnose_exception(error, self._job.root, module_location)
            if parameter_names := self._find_parameters_for_error(error):
                message = diagnostics[0].message
                errors = {key: f"parameter {key}: {message}" for key in parameter_names}
                self._send_failure(parameter_errors=errors)
            else:
                self._send_failure(diagnostics=diagnostics)

    def _load_and_run(self) -> None:
        analysis = self._job.analysis
        self._prepare_plots()
        with self._generators.detect_reseeding(is_importing=True):
            module = AnalysisModule(analysis.module)
        params, parameter_errors = module.make_params(analysis, self._job.root)
        if parameter_errors:
            self._send_failure(parameter_errors=parameter_errors, module=module)
            return
        description, self._secrets = module.make_description(params, analysis.name)
        self._send_event(AnalysisLoaded(self._id, description))
        self._run_requested.wait()
        self._run_analysis(module, params)

    def _prepare_plots(self) -> None:
        """Apply the document's style to plots, and give the step cache a digest of that style."""
        style, style_files = self._job.style, ("matplotlibrc", figures.STYLE_FILE)
        for path in style_files:
            self._tracker.record_path("code", path)
        with self._tracker.pause():
            checksums = [
                get_checksum(self._job.root / path) for path in (*style_files, *style.font_files)
            ]
        plotting_setup.style_digest = compute_digest(codec.encode(style), checksums)
        plotting_setup.render_figure = lambda figure: figures.to_stored_figure(figure, style)
        figures.configure_matplotlib(style, on_configured=plotting_setup.record_initial_settings)

    def _run_analysis(self, module: AnalysisModule, params: Any) -> None:
        gc.freeze()
        gc.set_threshold(50_000)  # compiling and drawing allocate many objects but few cycles
        gc.enable()
        self._parameter_paths = find_parameter_paths(params)
        self._tracker.record_parameters(params)
        progress.listeners.append(
            lambda *count: self._send_event(AnalysisProgressed(self._id, *count))
        )
        redact_output(self._secrets)
        with self._select_joblib_backend(), self._generators.detect_reseeding():
            raw_results = module.run(params)
        draw = make_draw_function(self._job.style)
        results = convert_value(raw_results, self._job.analysis.name, draw)
        results = redact_results(results, self._secrets)
        imported_modules = [
            name for name in list(sys.modules) if name not in self._preloaded_modules
        ]
        self._send_event(
            AnalysisFinished(self._id, results, self._generators.is_seed_used, imported_modules)
        )

    def _on_waiting(self, is_waiting: bool) -> None:
        self._send_event(WorkerBlockedChanged(self._id, is_waiting))

    def _select_joblib_backend(self) -> AbstractContextManager[None]:
        if self._cluster_address is None:
            return nullcontext()
        self._tracker.record_cluster()
        return use_dask_backend(self._cluster_address)

    def _find_parameters_for_error(self, error: BaseException) -> list[str]:
        """Return the names of the parameters that contain the path `error.filename`."""
        if not (isinstance(error, OSError) and isinstance(error.filename, str | os.PathLike)):
            return []
        return [
            key for key, paths in self._parameter_paths.items() if Path(error.filename) in paths
        ]

    def _send_failure(
        self,
        diagnostics: list[Diagnostic] | None = None,
        parameter_errors: dict[str, str] | None = None,
        module: AnalysisModule | None = None,
    ) -> None:
        """Send an `AnalysisFailed` event, with secrets masked in every message."""

        def redact_text(text: str) -> str:
            return str(secrets.mask_secrets(secrets.redact_text(text, self._secrets)))

        diagnostics = [
            Diagnostic(
                diagnostic.location, redact_text(diagnostic.message), redact_text(diagnostic.detail)
            )
            for diagnostic in diagnostics or []
        ]
        parameter_errors = {
            key: redact_text(message) for key, message in (parameter_errors or {}).items()
        }
        type_info = module.type_info if module else None
        self._send_event(AnalysisFailed(self._id, diagnostics, parameter_errors, type_info))

    def _send_event(self, event: Event) -> None:
        encoded = codec.encode(event)
        with self._send_lock:
            self._pipe.send_bytes(encoded)

    def _handle_requests(self) -> None:
        try:
            while True:
                match codec.decode(self._pipe.recv_bytes()):
                    case SetCoreCount(core_count=core_count):
                        os.environ["LOKY_MAX_CPU_COUNT"] = str(core_count)  # joblib's n_jobs=-1
                    case RunAnalysis():
                        self._run_requested.set()
        except EOFError, OSError:  # the pool process has exited
            kill_process_group(os.getpid())
