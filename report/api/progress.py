"""Progress reporting for loops in an analysis."""

import time
from collections.abc import Callable, Iterable, Iterator, Sized

REPORT_INTERVAL_SECONDS = 0.1

listeners: list[Callable[[int, int | None], None]] = []  # registered by the worker process


def progress[T](items: Iterable[T], total: int | None = None) -> Iterator[T]:
    """Yield `items`, advancing the current analysis's progress bar after each one."""
    if total is None and isinstance(items, Sized):
        total = len(items)
    last_report_time = 0.0
    for completed_count, item in enumerate(items, 1):
        yield item
        if (
            completed_count == total
            or time.monotonic() - last_report_time > REPORT_INTERVAL_SECONDS
        ):
            last_report_time = time.monotonic()
            for listener in listeners:
                listener(completed_count, total)
