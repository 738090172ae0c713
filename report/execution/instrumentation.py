"""Enabling input tracking and step caching in every process of an analysis."""

import functools
import os
import sys
from collections.abc import Callable
from pathlib import Path

from report.cache import steps, waiting
from report.cache.steps.context import StepContext
from report.system import paths
from report.tracking.hooks import install_hooks
from report.tracking.imports import install_import_hooks
from report.tracking.source_analysis import SourceInfo
from report.tracking.tracker import PROCESS_VARIABLE, Tracker
lazy from report.cache import joblib_memory
lazy from report.cache.steps.calls import call_step


def instrument_worker(log_directory: Path, on_waiting: Callable[[bool], None]) -> Tracker:
    """Instrument this process and, through `sitecustomize`, any Python process that it starts.

    `on_waiting` is called when part of the analysis starts or stops waiting for a step.
    """
    site_directory = str(Path(__file__).with_name("site"))
    os.environ.update(
        PYTHONPATH=os.pathsep.join(filter(None, [site_directory, os.environ.get("PYTHONPATH")])),
        REPORT_PREFIX=sys.prefix,
        REPORT_ENGINE=str(paths.ENGINE_DIRECTORY.parent),
        REPORT_LOG=str(log_directory),
    )
    os.environ[PROCESS_VARIABLE] = ""
    tracker = instrument_process()
    waiting.watch_waiting_threads(tracker, on_waiting)
    return tracker


@functools.cache
def instrument_process() -> Tracker:
    """Instrument this process, once, as part of the analysis that its environment identifies."""
    tracker = Tracker(Path(os.environ["REPORT_LOG"]), os.environ[PROCESS_VARIABLE])
    context = StepContext(tracker)

    def redirect_joblib_memory(source_info: SourceInfo) -> None:
        mentions_memory = source_info.names & {"Memory", "memory"}
        if mentions_memory and source_info.packages & {"joblib", "sklearn"}:
            joblib_memory.patch_memory(tracker.log_directory)

    # The lambda defers the import of `call_step` until a step is called.
    steps.set_call_handler(lambda *call: call_step(context, *call))
    tracker.module_listeners.append(redirect_joblib_memory)
    install_import_hooks(tracker)
    install_hooks(tracker)
    return tracker
