"""Parallel execution of an experiment's model fits."""

from collections.abc import Callable, Iterator, Sequence

from joblib import Parallel, delayed

from report import progress

BATCH_SIZE = 10  # each batch uses the cores that the other analyses have released so far


def run_in_parallel[T](calls: Sequence[Callable[[], T]]) -> list[T]:
    """Run `calls` in a thread pool, report progress, and return their results in order."""

    def iter_results() -> Iterator[T]:
        """Yield each call's result, in order, as soon as it is available."""
        for start in range(0, len(calls), BATCH_SIZE):
            pool = Parallel(n_jobs=-1, prefer="threads", return_as="generator")
            yield from pool(delayed(call)() for call in calls[start : start + BATCH_SIZE])

    return list(progress(iter_results(), total=len(calls)))
