"""Child processes that exchange encoded messages with their parent and never outlive it."""

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from . import codec
from .paths import ENGINE_DIRECTORY


class ChildProcess:
    """The parent's handle on a process that runs `module.main()` in a new process group."""

    def __init__(self, module: str, cwd: Path, env: Mapping[str, str]) -> None:
        # `sys.path[0]` depends on how the command was started, which must not affect results.
        first, *rest = (os.path.abspath(entry) for entry in sys.path)
        keeps_first = sys.flags.safe_path or Path(first) == ENGINE_DIRECTORY.parent
        path = [first, *rest] if keeps_first else rest
        # Garbage collection only slows down imports. Workers re-enable it.
        setup = f"import gc, sys; gc.disable(); sys.path[:] = {path!a}; import {module} as m"
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", f"{setup}; m.main()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=cwd,
            env={**os.environ, "PYTHONHASHSEED": "0", **env},
            # A separate process group receives no Ctrl-C, so only the parent terminates it.
            start_new_session=sys.platform != "win32",
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        assert self._process.stdin and self._process.stdout
        self._writer, self._reader = self._process.stdin, self._process.stdout

    def send(self, message: object) -> None:
        with suppress(OSError):  # if the child has exited, `receive` returns None
            self._writer.write(codec.encode(message) + b"\n")
            self._writer.flush()

    def receive(self) -> Any:
        """Return the next message, or None if the child has exited."""
        line = self._reader.readline()
        return codec.decode(line) if line.endswith(b"\n") else None

    def lower_priority(self) -> None:
        """Lower the child's CPU scheduling priority."""
        if sys.platform != "win32":
            with suppress(OSError):  # the child has exited
                os.setpriority(os.PRIO_PROCESS, self._process.pid, 5)

    def kill(self) -> None:
        """Kill the child and its descendants, without waiting for them to exit."""
        if self._process.returncode is None:
            kill_process_group(self._process.pid)

    def close(self) -> None:
        """Kill the child and wait for it to exit."""
        self.kill()
        with suppress(OSError), self._process:
            pass  # closes the pipes and waits

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class ParentConnection:
    """The child's connection to its parent, over the original stdin and stdout.

    It redirects stdout to stderr, so that `print` cannot corrupt a message. If the parent exits,
    even by SIGKILL, the child calls `before_exit` and kills its own process group.
    """

    def __init__(self, before_exit: Callable[[], None] = lambda: None) -> None:
        self._reader, self._writer = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        self._before_exit = before_exit
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)

    def send(self, message: object) -> None:
        self.relay(codec.encode(message))

    def relay(self, encoded: bytes) -> None:
        """Send a message that is already encoded."""
        try:
            self._writer.write(encoded + b"\n")
            self._writer.flush()
        except OSError:
            self._exit()

    def receive(self) -> Any:
        """Return the next message. Exit if the parent has closed the pipe."""
        line = self._reader.readline()
        if not line.endswith(b"\n"):
            self._exit()
        return codec.decode(line)

    def listen(self, handle_message: Callable[[Any], None]) -> None:
        """Call `handle_message` for each message, on a thread. Exit the process if it raises."""

        def receive_loop() -> None:
            try:
                while True:
                    handle_message(self.receive())
            finally:
                self._exit()  # otherwise the parent would wait for a reply indefinitely

        threading.Thread(target=receive_loop, daemon=True).start()

    def close(self) -> None:
        """Release the pipes in a forked process, which would otherwise keep them open."""
        for stream in (self._reader, self._writer):
            os.dup2(0, stream.fileno())  # closing would need a lock that `listen` holds

    def _exit(self) -> None:
        self._before_exit()
        kill_process_group(os.getpid())


def create_process_group() -> None:
    """Make this process the leader of a new process group, for `kill_process_group`."""
    if sys.platform != "win32":
        os.setpgid(0, 0)


def kill_process_group(leader_pid: int) -> None:
    """Kill the process group leader `leader_pid` and its descendants."""
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(leader_pid)], capture_output=True)
    else:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(leader_pid, signal.SIGKILL)
