"""Allocation of CPU cores to workers."""

from collections.abc import Hashable


class CoreAllocator:
    """Admits workers in FIFO order, one per core.

    Two workers with the same work key are never admitted together, so that the second gets a cache
    hit on the result of the first. The core of a blocked worker is available to other workers.
    """

    def __init__(self, core_count: int) -> None:
        self._core_count = core_count
        self._queued: dict[int, Hashable] = {}  # the work key of each worker
        self._admitted: dict[int, Hashable] = {}
        self._blocked: set[int] = set()

    def enqueue_worker(self, worker: int, work_key: Hashable) -> None:
        """Add `worker` to the end of the queue."""
        self._queued[worker] = work_key

    def release_worker(self, worker: int) -> None:
        """Remove `worker`, whether it is admitted or still queued."""
        self._queued.pop(worker, None)
        self._admitted.pop(worker, None)
        self._blocked.discard(worker)

    def set_blocked(self, worker: int, is_blocked: bool) -> None:
        if is_blocked and worker in self._admitted:
            self._blocked.add(worker)
        else:
            self._blocked.discard(worker)

    def admit_workers(self) -> list[int]:
        """Admit queued workers while cores are free, and return the newly admitted ones."""
        admitted = []
        for worker, work_key in list(self._queued.items()):
            has_free_core = len(self._admitted) - len(self._blocked) < self._core_count
            if has_free_core and work_key not in self._admitted.values():
                self._admitted[worker] = self._queued.pop(worker)
                admitted.append(worker)
        return admitted

    def compute_core_counts(self) -> dict[int, int]:
        """Return the core count of each active worker. The earliest admitted get the remainder."""
        active_workers = [worker for worker in self._admitted if worker not in self._blocked]
        quotient, remainder = divmod(self._core_count, len(active_workers) or 1)
        return {
            worker: max(1, quotient + (rank < remainder))
            for rank, worker in enumerate(active_workers)
        }
