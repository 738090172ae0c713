"""Terminal output that the commands share: progress, build results and errors."""

import io
import sys
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, override

lazy from tqdm import tqdm

from report.build import BuildResult
from report.diagnostics import BuildError
from report.execution.monitor import Monitor
from report.formatting.diagnostics import format_diagnostic

LOG_INTERVAL_SECONDS = 5  # between progress lines, when stderr is not a terminal


class TerminalMonitor(Monitor):
    """Shows a progress bar for each running analysis on a terminal, or periodic lines in a log."""

    def __init__(self) -> None:
        super().__init__()
        self._bars: dict[str, Any] = {}
        self._last_log_times: dict[str, float] = {}

    @override
    def on_notice(self, notice: str) -> None:
        self._print_line(notice)

    @override
    def on_lock_wait(self, message: str) -> None:
        self._print_line(message)

    @override
    def on_cache_hits(self, names: list[str]) -> None:
        self._print_line(f"{', '.join(names)}: cached")

    @override
    def on_analysis_start(self, name: str, reason: str) -> None:
        self._print_line(f"{name}: {reason}")
        self._last_log_times[name] = time.monotonic()
        if sys.stderr.isatty():
            self._bars[name] = tqdm(desc=name, leave=False, bar_format="{desc}: running")

    @override
    def on_progress(self, name: str, done: int, total: int | None) -> None:
        if (bar := self._bars.get(name)) is not None:
            bar.bar_format, bar.total, bar.n = None, total, done
            bar.refresh()
        elif time.monotonic() - self._last_log_times[name] > LOG_INTERVAL_SECONDS:
            self._last_log_times[name] = time.monotonic()
            self._print_line(f"{name}: {done} of {total or '?'}")

    @override
    def on_analysis_end(self, name: str, notes: list[str]) -> None:
        if name in self._bars:
            self._bars.pop(name).close()
        for note in notes:
            self._print_line(note)

    def _print_line(self, line: str) -> None:
        if self._bars:
            next(iter(self._bars.values())).write(line)  # above the bars
        else:
            print(line, flush=True)


def configure_streams() -> None:
    """Make stdout and stderr replace the characters that their encoding cannot represent."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")


def print_build_result(result: BuildResult) -> None:
    """Print a draft's diagnostics, the changed results and the path of the main output."""
    request = result.request
    path = request.to_display_path(result.pdf_path or result.html_path)
    if result.is_up_to_date:
        print(f"Nothing changed: {path} is up to date.")
        return
    for diagnostic in result.diagnostics:
        print(format_diagnostic(diagnostic, request.root), file=sys.stderr)
    error_count = len(result.diagnostics)
    noun = "error" if error_count == 1 else "errors"
    suffix = f", with {error_count} {noun} highlighted" if error_count else ""
    print(*result.change_summary, f"Wrote {path}{suffix}.", sep="\n", flush=True)


def format_error(error: BuildError | OSError, root: Path) -> str:
    """Return the message for `error`. Source lines are quoted from the project in `root`."""
    if isinstance(error, OSError):
        return f"{error.filename or 'report'}: {error.strerror or error}."
    return "\n".join(format_diagnostic(diagnostic, root) for diagnostic in error.diagnostics)


def show_report_progress[T](reports: Iterable[T], total: int) -> Iterator[T]:
    """Yield `reports`, with a progress bar on a terminal, or periodic lines in a log."""
    if sys.stderr.isatty():
        yield from tqdm(reports, total=total, unit="report", leave=False)
        return
    last_log_time = time.monotonic()
    for done, report in enumerate(reports, 1):
        yield report
        if time.monotonic() - last_log_time > LOG_INTERVAL_SECONDS:
            last_log_time = time.monotonic()
            print(f"reports: {done} of {total}", flush=True)
