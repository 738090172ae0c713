"""The entry point of the PDF renderer process."""

import contextlib
import functools
import gc
import io
import queue
import traceback

from report.diagnostics import SourceLocation
from report.system.processes import ParentConnection

from .messages import RenderFailure, RenderJob
lazy from .renderer import WeasyPrintRenderer

# WeasyPrint initializes lazily. Rendering this triggers that while the parent is still busy.
_WARM_UP_HTML = '<html lang="en"><title>a</title><h1 id="a">a</h1><p><i>a</i> <code>a</code>'


def main() -> None:
    """Render each job from the parent, until the parent terminates this process."""
    parent = ParentConnection()
    jobs: queue.Queue[RenderJob] = queue.Queue()
    parent.listen(jobs.put)
    with contextlib.suppress(Exception):  # the first job raises the same error, and reports it
        renderer = _load_renderer()
        if jobs.empty():
            renderer.render_pdf(RenderJob(_WARM_UP_HTML, (), (SourceLocation("report"),), {}))
    gc.freeze()  # exclude the loaded libraries from garbage collection
    while True:
        job = jobs.get()
        try:
            parent.send(_load_renderer().render_pdf(job))
        except ImportError as error:
            parent.send(RenderFailure(str(error), is_pango_missing=error.name == "pango"))
        except OSError as error:
            parent.send(RenderFailure(str(error)))
        except Exception:
            parent.send(RenderFailure(traceback.format_exc()))
        gc.collect()


@functools.cache
def _load_renderer() -> WeasyPrintRenderer:
    try:
        with contextlib.redirect_stdout(io.StringIO()):  # WeasyPrint prints installation hints
            renderer_class = WeasyPrintRenderer  # resolves the lazy import
    except OSError as error:
        raise ImportError(str(error).partition(".  ")[0], name="pango") from None
    return renderer_class()
