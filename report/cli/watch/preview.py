"""The state that the browser shows: the last successfully built page, and the build status."""

import sys
import threading
import traceback
from dataclasses import dataclass, field, replace

from report.cli.terminal import format_error
from report.diagnostics import BuildError
from report.model.request import BuildRequest

_BLANK_HTML = """<!DOCTYPE html><html><head><meta charset="utf-8"><title>Building…</title>
<meta name="viewport" content="width=device-width, initial-scale=1"></head><body></body></html>"""


@dataclass(frozen=True)
class Asset:
    """An image or a font that a page refers to."""

    content: bytes
    media_type: str


@dataclass(frozen=True)
class Page:
    """A report's HTML. Until the first build succeeds it is blank, and has no version."""

    version: str = ""
    html: str = _BLANK_HTML
    assets: dict[str, Asset] = field(default_factory=dict)  # by URL


@dataclass(frozen=True)
class AnalysisProgress:
    """The progress of a running analysis. The fields are None unless it reports them."""

    done: int | None = None
    total: int | None = None


@dataclass(frozen=True)
class Status:
    """The build status, which is sent to every tab as JSON after each change."""

    version: str = ""  # of the page
    building: bool = True
    running: dict[str, AnalysisProgress] = field(default_factory=dict)
    error: str = ""


class Preview:
    """The current page and status. Any thread may read them, or wait for a change."""

    def __init__(self, request: BuildRequest) -> None:
        self.page, self.status = Page(), Status()
        self._request = request
        self._status_changed = threading.Condition()

    def show_building(self) -> None:
        """Mark the page as out of date, and clear the last error, which may have been fixed."""
        self._set_status(Status(self.page.version))

    def show_progress(self, name: str, progress: AnalysisProgress | None) -> None:
        """Show the `progress` of the analysis `name`. None means that it has finished."""
        updated = {**self.status.running, name: progress}
        running = {name: progress for name, progress in updated.items() if progress}
        self._set_status(replace(self.status, running=running))

    def show_page(self, page: Page) -> None:
        """Replace the current page with `page`."""
        self.page = page
        self._set_status(Status(page.version, building=False))

    def show_error(self, error: Exception) -> None:
        """Show `error` over the page, and print it in the terminal."""
        pdf_path = self._request.to_display_path(self._request.pdf_path)
        message = f"{self.describe_error(error)}\n{pdf_path} was not updated."
        print(message, file=sys.stderr, flush=True)
        self._set_status(Status(self.page.version, building=False, error=message))

    def describe_error(self, error: Exception) -> str:
        """Return the message for `error`, or its traceback if it is unexpected."""
        if isinstance(error, BuildError | OSError):
            return format_error(error, self._request.root)
        return "".join(traceback.format_exception(error))

    def wait_for_status(self, previous: Status | None, timeout: float) -> Status:
        """Return the status once it is no longer `previous`, or after `timeout` seconds."""
        with self._status_changed:
            self._status_changed.wait_for(lambda: self.status is not previous, timeout)
            return self.status

    def _set_status(self, status: Status) -> None:
        with self._status_changed:
            self.status = status
            self._status_changed.notify_all()
