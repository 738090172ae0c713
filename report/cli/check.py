"""`report check`: type-check the parameters and templates, without running any analysis."""

from report.cache.store import Cache
from report.config.loading import load_project, select_sections
from report.diagnostics import BuildError
from report.execution.jobs import make_jobs
from report.execution.monitor import Monitor
from report.execution.pool import Pool
from report.execution.scheduler import Scheduler
from report.formatting.languages import load_language
from report.model.request import BuildRequest
from report.template import check as templates
from report.tracking.project_files import TrackedFiles


def run_check(request: BuildRequest) -> None:
    """Raise `BuildError` if a parameter or a template does not match the analyses' types."""
    cache = Cache(request.root)
    project = load_project(
        request.root, TrackedFiles(request.root), cache.memoize, request.overrides
    )
    sections = select_sections(project)
    configured_names = [name for name in project.analyses if name in project.configuration.tables]
    used_names, _ = templates.find_used_analyses(project, sections)
    language = load_language(project, cache.memoize)
    if language.notice:
        print(language.notice)
    jobs = make_jobs(project, dict.fromkeys(configured_names + used_names), language)
    with (
        Pool(request.root, request.jobs) as pool,
        Scheduler(project, cache, pool, Monitor()) as schedule,
    ):
        schedule.load_jobs(jobs, needs_results=False)
        diagnostics = templates.check_templates(project, sections, schedule.wait_for_types())
    if schedule.diagnostics or diagnostics:
        raise BuildError(*schedule.diagnostics, *diagnostics)
    print("The parameters and templates match the analyses' types.")
