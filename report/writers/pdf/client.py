"""The parent process's interface to the PDF renderer process."""

import shutil
import sys
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Self

from report.diagnostics import BuildError, Diagnostic, SourceLocation
from report.system.install_commands import get_pango_install_command
from report.system.processes import ChildProcess

from .messages import RenderedPdf, RenderFailure, RenderJob


class PangoMissingError(BuildError):
    """WeasyPrint cannot be imported because Pango is missing."""


class PdfRenderer:
    """Renders any number of jobs in a child process that starts on first use."""

    def __init__(self) -> None:
        self._child: ChildProcess | None = None
        self._cleanup = ExitStack()

    def start(self) -> ChildProcess:
        """Start the child process if it is not running, and return it."""
        if self._child is None:
            temporary_directory = tempfile.mkdtemp(prefix="report-")
            self._cleanup.callback(shutil.rmtree, temporary_directory, ignore_errors=True)
            # Without SOURCE_DATE_EPOCH, each embedded font would contain the current date.
            environment = {"SOURCE_DATE_EPOCH": "0", "TMPDIR": temporary_directory}
            if sys.platform == "linux":
                # WeasyPrint tries other platforms' library names first. For each name, Python
                # runs the compiler and the linker if they are on PATH, which is slow.
                environment["PATH"] = ""
            self._child = ChildProcess(
                "report.writers.pdf.process", Path(temporary_directory), environment
            )
            self._cleanup.enter_context(self._child)
        return self._child

    def render_pdf(
        self, job: RenderJob, while_waiting: Callable[[], object] = lambda: None
    ) -> RenderedPdf:
        """Return the PDF and diagnostics for `job`. Call `while_waiting` during rendering."""
        child = self.start()
        child.send(job)
        try:
            while_waiting()
        except BaseException:
            self._cleanup.close()  # otherwise the next job would receive this job's reply
            self._child = None
            raise
        reply: RenderedPdf | RenderFailure | None = child.receive()
        if reply is None:
            self._child, reply = None, RenderFailure("the renderer process was killed")
        match reply:
            case RenderedPdf():
                return reply
            case RenderFailure(is_pango_missing=True):
                hint = f"To install it: {get_pango_install_command()}"
                message = f"Pango, which lays out the PDF's text, is not installed. {hint}"
                raise PangoMissingError(Diagnostic(SourceLocation("report"), message, reply.detail))
        raise BuildError(
            Diagnostic(SourceLocation("report"), "PDF rendering failed.", reply.detail)
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()
