"""The build pipeline, from `report.toml` to the output files. Nothing here prints.

`run_stages` defines the order of the stages. `build` runs it for one report, with the processes
and the lock that it needs. Progress goes to the caller's `Monitor`.

The stages are imported lazily: an up-to-date build needs none of them, and otherwise they load
while the child processes start.
"""

import importlib
import json
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
lazy import queue

from .cache.builds import get_last_output_checksums, get_staleness, record_build
from .cache.store import Cache, Entry
from .diagnostics import BuildError, Diagnostic
from .execution.monitor import Monitor
from .model.inputs import Input
from .model.project import CONFIG_FILE, Project
from .model.request import BuildRequest
from .system.files import lock_directory, remove_partial_files
from .system.paths import RESULTS_NAME, to_project_path
lazy from .config.loading import get_templated_titles, load_project, select_sections
lazy from .document.assemble import assemble_document
lazy from .execution.changes import diff_results
lazy from .execution.jobs import make_jobs
lazy from .execution.pending_workers import PendingWorkers
lazy from .execution.pool import Pool
lazy from .execution.scheduler import Scheduler
lazy from .formatting.languages import load_language
lazy from .template.check import check_templates, find_used_analyses
lazy from .template.loading import precompile_sections
lazy from .template.render import render_templates
lazy from .template.titles import check_titles, find_analyses_in_titles, render_titles
lazy from .tracking.project_files import TrackedFiles
lazy from .writers.html.page import build_render_job
lazy from .writers.outputs import check_outputs, encode_results, to_results_json, write_outputs
lazy from .writers.pdf.client import PangoMissingError, PdfRenderer
lazy from .writers.pdf.messages import RenderedPdf
lazy from .writers.report import Report

# A `type` alias is evaluated on demand. In a dataclass field, `Report` would be imported at once.
type _OptionalReport = Report | None


@dataclass(frozen=True)
class BuildResult:
    """The result of a successful build. A failed build raises `BuildError` instead."""

    request: BuildRequest
    report: _OptionalReport = None  # None if the outputs were up to date, so no stage ran
    pdf_content: bytes | None = None  # None if no PDF was rendered
    change_summary: list[str] = field(default_factory=list)  # lines that list the changed results

    @property
    def is_up_to_date(self) -> bool:
        return self.report is None

    @property
    def pdf_path(self) -> Path | None:
        return None if self.request.html_only else self.request.pdf_path

    @property
    def html_path(self) -> Path:
        return self.request.html_path

    @property
    def results_path(self) -> Path | None:
        return self.request.results_path

    @property
    def diagnostics(self) -> list[Diagnostic]:
        """The errors that a draft highlights instead of failing."""
        return self.report.diagnostics if self.report else []

    @cached_property
    def results(self) -> dict[str, object] | None:
        """The data of `results.json`, or None for an up-to-date report without that file."""
        if self.report:
            return to_results_json(self.report.analysis_results)
        return json.loads(self.results_path.read_bytes()) if self.results_path else None


class RendererPool:
    """PDF renderers that concurrent builds share. The caller owns and closes them."""

    def __init__(self, renderers: Sequence[PdfRenderer]) -> None:
        self._unstarted = list(renderers)
        self._idle: queue.SimpleQueue[PdfRenderer] = queue.SimpleQueue()
        for renderer in renderers:
            self._idle.put(renderer)

    def start_processes(self) -> None:
        """Start loading the renderers' processes. Later calls have no effect."""
        while self._unstarted:
            self._unstarted.pop().start()

    @contextmanager
    def acquire_renderer(self) -> Iterator[PdfRenderer]:
        """Wait for an idle renderer, and reserve it for the duration of the block."""
        renderer = self._idle.get()
        try:
            yield renderer
        finally:
            self._idle.put(renderer)


def build(
    request: BuildRequest,
    cache: Cache,
    monitor: Monitor,
    renderer: PdfRenderer | None = None,
    *,
    skip_if_up_to_date: bool = False,
) -> BuildResult:
    """Build one report, and write its outputs.

    Pass `renderer` to keep using its process after the build. With `skip_if_up_to_date`, return
    a result with no `report` if the existing outputs are current.
    """
    staleness = get_staleness(request, cache) if skip_if_up_to_date else None
    if staleness == "nothing":
        return BuildResult(request)
    with ExitStack() as cleanup:
        renderers = RendererPool(
            [] if request.html_only else [renderer or cleanup.enter_context(PdfRenderer())]
        )
        # Start the process that the build will wait for first, so it loads alongside the stages.
        if staleness == "templates":
            renderers.start_processes()
        pool = cleanup.enter_context(Pool(request.root, request.jobs, request.cluster))
        if staleness == "anything":
            pool.start_early()
        with lock_directory(cache.directory.parent, on_wait=monitor.on_lock_wait):
            check_outputs(request, get_last_output_checksums(request, cache))
            result = run_stages(request, cache, pool, monitor, renderers)
            clean_up(result, cache)
    return result


def run_stages(
    request: BuildRequest,
    cache: Cache,
    pool: Pool,
    monitor: Monitor,
    renderers: RendererPool,
    *,
    project_lock: AbstractContextManager[object] | None = None,
) -> BuildResult:
    """Run every stage in order. The caller must hold the lock on the build directory.

    `project_lock` is held during the stages that read or write files in the project.
    """
    with project_lock or nullcontext():
        report = prepare_report(request, cache, pool, monitor, renderers)
    pdf = None
    if not request.html_only:
        with renderers.acquire_renderer() as renderer:
            monitor.raise_if_cancelled()
            report, pdf = render_report_pdf(request, cache, monitor, report, renderer)
    monitor.raise_if_cancelled()
    return write_report(request, cache, report, pdf)


def prepare_report(
    request: BuildRequest,
    cache: Cache,
    pool: Pool,
    monitor: Monitor,
    renderers: RendererPool | None = None,
    *,
    files: TrackedFiles | None = None,
    pending_workers: PendingWorkers | None = None,
) -> Report:
    """Load the project, check the templates, run the analyses and assemble the document tree.

    `renderers` are started while the analyses load. `files` records the project files that are
    read. `pending_workers` carries running analyses over from the previous build.
    """
    files = files or TrackedFiles(request.root)
    project = load_project(request.root, files, cache.memoize, request.overrides, request.variant)
    sections = select_sections(project, request.only)
    titles = get_templated_titles(project, request.variant)
    language = load_language(project, cache.memoize)
    analysis_names = _find_used_analyses(project, files, cache, sections, titles)
    with Scheduler(project, cache, pool, monitor, pending_workers) as schedule:
        schedule.load_jobs(make_jobs(project, analysis_names, language, request.variant))
        _preload_later_stages(project, sections, renderers, are_workers_loading=schedule.has_work)
        types = schedule.wait_for_types()
        diagnostics = check_templates(project, sections, types) + check_titles(
            project, titles, types
        )
        if schedule.diagnostics or (diagnostics and not request.draft):
            raise BuildError(*schedule.diagnostics, *diagnostics)
        results = schedule.run_analyses()
    project = render_titles(project, titles, results, language)
    manuscript = render_templates(project, sections, results, language)
    monitor.raise_if_cancelled()
    document, tree_diagnostics = assemble_document(
        manuscript, project, results, language, cache.memoize
    )
    reported_locations = {diagnostic.location for diagnostic in diagnostics}
    diagnostics += [item for item in tree_diagnostics if item.location not in reported_locations]
    if diagnostics and not request.draft:
        raise BuildError(*diagnostics)
    if language.notice:
        monitor.on_notice(language.notice)
    return Report(project, files, results, language, document, diagnostics)


def render_report_pdf(
    request: BuildRequest, cache: Cache, monitor: Monitor, report: Report, renderer: PdfRenderer
) -> tuple[Report, bytes]:
    """Return `report`, with any diagnostics from page layout added, and its PDF.

    A draft is rendered a second time to highlight those diagnostics. If Pango is missing, write
    the HTML as a draft before raising `PangoMissingError`.
    """
    try:
        rendered = _render_with_layout_cache(request, cache, report, renderer)
    except PangoMissingError:
        draft = replace(request, html_only=True)
        write_outputs(draft, {draft.html_path: report.html.encode()}, report.inputs)
        monitor.on_notice(f"Wrote {request.to_display_path(draft.html_path)}, as a draft.")
        raise
    layout_diagnostics = [item for item in rendered.diagnostics if item not in report.diagnostics]
    if not layout_diagnostics:
        return report, rendered.pdf
    if not request.draft:
        raise BuildError(*layout_diagnostics)
    report = replace(report, diagnostics=report.diagnostics + layout_diagnostics)
    return report, _render_with_layout_cache(request, cache, report, renderer).pdf


def write_report(
    request: BuildRequest, cache: Cache, report: Report, pdf: bytes | None
) -> BuildResult:
    """Replace the output files, and record their inputs for the next up-to-date check."""
    files = {request.pdf_path: pdf} if pdf else {}
    files[request.html_path] = report.html.encode()
    change_summary = []
    if request.results_path:
        results = to_results_json(report.analysis_results)
        files[request.results_path] = encode_results(results)
        candidates = request.results_path, request.final_directory / RESULTS_NAME
        change_summary = diff_results(next(filter(Path.exists, candidates), None), results)
    write_outputs(request, files, report.inputs, get_last_output_checksums(request, cache))
    if request.is_final:
        record_build(request, cache, report.inputs)
    return BuildResult(request, report, pdf, change_summary)


def clean_up(result: BuildResult, cache: Cache) -> None:
    """Remove the partial outputs of killed builds, and prune `cache` to its size limit."""
    assert result.report
    remove_partial_files(result.request.output_paths)
    cache.prune(result.report.project.document.cache_gb)


def _preload_later_stages(
    project: Project, sections: list[str], renderers: RendererPool | None, are_workers_loading: bool
) -> None:
    """Start `renderers` and compile the templates. Workers that are loading get a core first."""
    if renderers and not are_workers_loading:
        renderers.start_processes()
    precompile_sections(project, sections)
    if renderers:
        renderers.start_processes()
    # Their first use comes after the wait for the workers, so a lazy import would not overlap it.
    for module in (".document.assemble", ".template.render", ".template.titles"):
        importlib.import_module(module, __package__)


def _render_with_layout_cache(
    request: BuildRequest, cache: Cache, report: Report, renderer: PdfRenderer
) -> RenderedPdf:
    """Render the PDF with the previous build's layout cache, and generate the HTML meanwhile."""
    job = build_render_job(report.document, report.project, report.language, report.diagnostics)
    entry_name = f"layout cache for {to_project_path(request.root, request.pdf_path)}"
    if entry := cache.get_latest(bytes, entry_name):
        job = replace(job, layout_cache=entry.value)
    rendered = renderer.render_pdf(job, while_waiting=lambda: report.html)
    if rendered.layout_cache:
        cache.set_latest(entry_name, Entry({}, rendered.layout_cache))
    return rendered


def _find_used_analyses(
    project: Project, files: TrackedFiles, cache: Cache, sections: list[str], titles: list[str]
) -> list[str]:
    """Return the names of the analyses that the templates and `titles` refer to.

    The list is cached, so unchanged templates are not parsed for it.
    """
    title_templates = [getattr(project.document, title) for title in titles]
    table_names = list(project.configuration.tables)
    key = "analyses used", sections, title_templates, table_names, list(project.analyses)
    if entry := cache.find_entry(list, *key):
        return entry.value
    names, has_errors = find_used_analyses(project, sections)
    names = list(dict.fromkeys(names + find_analyses_in_titles(project, titles)))
    if not has_errors:  # a missing template is not an input, so its creation would go undetected
        template_inputs = dict(files.inputs)
        template_inputs.pop(Input("file", CONFIG_FILE), None)
        cache.put_entry(*key, entry=Entry(template_inputs, names))
    return names
