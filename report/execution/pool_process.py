"""The pool process, which preloads libraries, forks a worker for each job and relays messages.

No project code runs in this process, so each worker starts from the same clean state.
"""

import multiprocessing
import queue
import sys
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import Any

from report.system import codec
from report.system.processes import ParentConnection, kill_process_group

from .messages import (
    ImportModules,
    PreloadLibraries,
    Request,
    RunAnalysis,
    SetCoreCount,
    StartWorker,
    StopWorker,
    WorkerExited,
    WorkerStarted,
)
from .preload import import_modules, preload_libraries
from .worker import run_worker

# On other platforms, fork is unsafe or unavailable, so each worker imports its own libraries.
CAN_FORK = sys.platform == "linux"
# The children of a dead worker may keep its pipe open, so its exit is detected by polling.
POLL_INTERVAL_SECONDS = 0.2


@dataclass(frozen=True)
class _WorkerHandle:
    process: BaseProcess
    pipe: Connection

    def kill(self) -> None:
        assert self.process.pid
        kill_process_group(self.process.pid)
        self.process.kill()  # it may not have created its process group yet


def main() -> None:
    _ForkServer().serve_forever()


class _ForkServer:
    def __init__(self) -> None:
        self._workers: dict[int, _WorkerHandle] = {}
        self._parent = ParentConnection(before_exit=self._kill_workers)
        self._requests: queue.SimpleQueue[Request] = queue.SimpleQueue()
        # `wait` accepts pipes but not queues, so each request also writes to a wakeup pipe.
        self._wakeup_reader, self._wakeup_writer = multiprocessing.Pipe(duplex=False)
        self._parent.listen(self._enqueue_request)

    def serve_forever(self) -> None:
        while True:
            pipes = [worker.pipe for worker in self._workers.values()]
            if self._wakeup_reader in wait(
                [self._wakeup_reader, *pipes], POLL_INTERVAL_SECONDS if pipes else None
            ):
                self._wakeup_reader.recv_bytes()
                self._handle_request(self._requests.get())
            for worker_id in list(self._workers):
                self._relay_events(worker_id)

    def _enqueue_request(self, request: Request) -> None:
        self._requests.put(request)
        self._wakeup_writer.send_bytes(b"!")

    def _handle_request(self, request: Request) -> None:
        match request:
            case PreloadLibraries() if CAN_FORK:
                preload_libraries(request)
            case ImportModules() if CAN_FORK:
                import_modules(request.modules)
            case StartWorker():
                self._start_worker(request)
            case StopWorker() if request.worker in self._workers:
                self._workers[request.worker].kill()
            case SetCoreCount() | RunAnalysis() if request.worker in self._workers:
                with suppress(OSError):  # the worker has just exited
                    self._workers[request.worker].pipe.send_bytes(codec.encode(request))

    def _start_worker(self, request: StartWorker) -> None:
        parent_pipe, child_pipe = multiprocessing.Pipe()
        # The child must close the connections that it inherits. Otherwise their peers would not
        # receive EOF when this process exits.
        worker_pipes = [worker.pipe for worker in self._workers.values()]
        inherited = (
            [self._parent, self._wakeup_reader, self._wakeup_writer, parent_pipe, *worker_pipes]
            if CAN_FORK
            else []
        )
        context: Any = multiprocessing.get_context("fork" if CAN_FORK else "spawn")
        process = context.Process(target=_bootstrap_worker, args=(request, child_pipe, inherited))
        process.start()
        child_pipe.close()
        self._workers[request.worker] = _WorkerHandle(process, parent_pipe)
        self._parent.send(WorkerStarted(request.worker, process.pid))

    def _relay_events(self, worker_id: int) -> None:
        """Relay the events of `worker_id`. If it exited, kill its children and report the exit."""
        worker = self._workers[worker_id]
        has_exited = not worker.process.is_alive()
        try:
            while worker.pipe.poll():
                self._parent.relay(worker.pipe.recv_bytes())
        except EOFError, OSError:
            has_exited = True
        if has_exited:
            worker.process.join(timeout=1)  # its pipe closes just before its exit status is set
            worker.kill()
            worker.process.join()
            worker.pipe.close()
            del self._workers[worker_id]
            self._parent.send(WorkerExited(worker_id, worker.process.exitcode))

    def _kill_workers(self) -> None:
        for worker in list(self._workers.values()):
            worker.kill()


def _bootstrap_worker(
    request: StartWorker, pipe: Connection, inherited: list[ParentConnection | Connection]
) -> None:
    for connection in inherited:
        connection.close()
    run_worker(request, pipe)
