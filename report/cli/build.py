"""`report build`: write the PDF, the HTML and `results.json`."""

import gc

from report.build import build
from report.cache.builds import open_cache
from report.model.request import BuildRequest

from .terminal import TerminalMonitor, print_build_result


def run_build(request: BuildRequest) -> None:
    """Build the report unless it is up to date, and print the result."""
    gc.disable()  # this process is short-lived and creates few reference cycles
    with open_cache(request) as cache:
        print_build_result(build(request, cache, TerminalMonitor(), skip_if_up_to_date=True))
