"""`report build --each`: many reports from one project, with one pool and one cache."""

import sys
from dataclasses import replace

from report.cache.builds import get_last_output_checksums, get_staleness, open_cache
from report.cli.terminal import TerminalMonitor
from report.config.overrides import parse_override
from report.diagnostics import BuildError, Diagnostic, SourceLocation
from report.formatting.diagnostics import format_diagnostic
from report.model.request import BuildRequest
from report.system.files import lock_directory, remove_partial_files
from report.writers.outputs import check_outputs

from .batch import ReportStatus, build_reports
from .variants import read_variants

_MAX_NAMES_PER_DIAGNOSTIC = 5


def run_each(request: BuildRequest, each_arguments: list[str]) -> None:
    """Build the reports that are out of date. Exit with status 1 if any of them fails.

    `each_arguments` holds the value of every `--each` option on the command line.
    """
    if len(each_arguments) > 1:
        message = f"was specified {len(each_arguments)} times; expected at most 1."
        hint = "To vary several values, pass a table with a column for each."
        raise BuildError(Diagnostic(SourceLocation("--each"), f"{message} {hint}"))
    requests = [replace(request, variant=variant) for variant in read_variants(each_arguments[0])]
    _reject_conflicting_overrides(requests[0])
    with (
        open_cache(request) as cache,
        lock_directory(cache.directory.parent, on_wait=TerminalMonitor().on_lock_wait),
    ):
        stale_requests = [item for item in requests if get_staleness(item, cache) != "nothing"]
        for stale_request in stale_requests:
            check_outputs(stale_request, get_last_output_checksums(stale_request, cache))
        statuses = build_reports(stale_requests, cache) if stale_requests else []
        remove_partial_files(path for item in stale_requests for path in item.output_paths)
    _print_diagnostics(request, statuses)
    _print_summary(requests, statuses)
    if not all(status.is_written for status in statuses):
        sys.exit(1)


def _reject_conflicting_overrides(request: BuildRequest) -> None:
    """Raise `BuildError` if `--each` and `--set` override the same value."""
    assert request.variant
    varied_paths = {override.path for override in request.variant.overrides}
    for override in map(parse_override, request.overrides):
        if override.path in varied_paths:
            message = "--each also sets this value. Remove it from --set or from --each."
            raise BuildError(Diagnostic(override.location, message))


def _print_diagnostics(request: BuildRequest, statuses: list[ReportStatus]) -> None:
    """Print each distinct diagnostic once, with the names of the reports that it affects."""
    names_by_diagnostic: dict[Diagnostic, list[str]] = {}
    for status in statuses:
        for diagnostic in status.diagnostics:
            names_by_diagnostic.setdefault(diagnostic, []).append(status.name)
    for diagnostic, names in names_by_diagnostic.items():
        omitted_count = len(names) - _MAX_NAMES_PER_DIAGNOSTIC
        suffix = f" and {omitted_count} more" if omitted_count > 0 else ""
        print(format_diagnostic(diagnostic, request.root), file=sys.stderr)
        print(f"  in {', '.join(names[:_MAX_NAMES_PER_DIAGNOSTIC])}{suffix}", file=sys.stderr)


def _print_summary(requests: list[BuildRequest], statuses: list[ReportStatus]) -> None:
    """Print how many of `requests` were written, were up to date, or failed."""
    failed_names = [status.name for status in statuses if not status.is_written]
    written_count = len(statuses) - len(failed_names)
    unchanged_count = len(requests) - len(statuses)
    directory = requests[0].to_display_path(requests[0].output_directory)
    if not statuses:
        print(f"Nothing changed: {directory} is up to date.")
    elif written_count:
        noun = "report" if written_count == 1 else "reports"
        suffix = f", and left {unchanged_count} that had not changed" if unchanged_count else ""
        print(f"Wrote {written_count} {noun} in {directory}{suffix}.")
    if failed_names:
        fraction = f"{len(failed_names)} of {len(requests)}"
        print(f"{fraction} failed. Not updated: {', '.join(failed_names)}.", file=sys.stderr)
