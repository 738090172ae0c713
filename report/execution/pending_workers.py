"""Transfer of workers from an unfinished build to the next build, so that no work is lost."""

import queue
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from report.system import codec

from .messages import AnalysisProgressed, Event, Job, WorkerAdmitted
from .pool import Pool
from .task import Task


@dataclass
class PendingWorker:
    """A worker whose build has ended, with its events that no build has handled yet."""

    worker: int
    task: Task
    events: list[Event] = field(default_factory=list)


class PendingWorkers:
    """The workers and event queue shared by builds that run sequentially on one thread.

    Workers are matched by job only. The caller must stop a worker whose inputs have changed.
    """

    def __init__(self, pool: Pool) -> None:
        self.events: queue.SimpleQueue[Event] = (
            queue.SimpleQueue()
        )  # from the workers of all builds
        self.tasks: list[Task] = []  # the tasks of the latest build
        self.by_id: dict[int, PendingWorker] = {}
        self._pool = pool

    def add_workers(self, workers: Mapping[int, Task]) -> None:
        """Add the `workers` of a build that is ending. Dequeue those that are not running yet."""
        for worker, task in workers.items():
            self.by_id[worker] = PendingWorker(worker, task)
            if task.start_time is None:
                self._pool.release_core(worker)
        while not self.events.empty():
            self.buffer_event(self.events.get())

    def buffer_event(self, event: Event) -> None:
        """Store `event` for the build that will adopt its worker."""
        if event.worker in self.by_id and not isinstance(
            event, WorkerAdmitted | AnalysisProgressed
        ):
            self.by_id[event.worker].events.append(event)

    def pop_worker(self, job: Job) -> PendingWorker | None:
        """Remove and return the pending worker whose job is identical to `job`, or return None."""
        for worker, pending in self.by_id.items():
            # Compare the encodings, because `==` treats the parameters True and 1 as equal.
            if codec.encode(pending.task.job) == codec.encode(job):
                return self.by_id.pop(worker)
        return None

    def stop_workers(self, workers: Iterable[int]) -> None:
        """Kill the pending `workers`."""
        self._pool.stop_workers([self.by_id.pop(worker).worker for worker in list(workers)])
