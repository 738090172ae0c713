"""Atomic file writes and directory locks."""

import errno
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from functools import partial
from pathlib import Path

lazy from filelock import FileLock, Timeout

from report.diagnostics import BuildError, Diagnostic, SourceLocation


class WriteError(BuildError):
    """A file could not be written. `reason` is the operating system's description of the error."""

    def __init__(self, path: Path, error: OSError) -> None:
        super().__init__(diagnose_write_error(path, error))
        self.reason = error.strerror


def write_atomically(
    files: Mapping[Path, bytes | Sequence[bytes]], *, mode: int = 0o666, overwrite: bool = True
) -> None:
    """Write `files`, each given as bytes or as chunks of bytes, or raise WriteError.

    All are written to temporary files before any is renamed, so a full disk replaces none.
    `mode` is as for `os.open`. Unless `overwrite` is true, an existing file is left unchanged.
    """
    writer_id = f"{os.getpid()}-{threading.get_ident()}"
    partial_paths = {path: path.with_name(f".{path.name}.{writer_id}.partial") for path in files}
    with ExitStack() as cleanup:
        try:
            for path, content in files.items():
                path.parent.mkdir(parents=True, exist_ok=True)
                if path.is_dir():
                    raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR))
                cleanup.callback(_remove_if_present, partial_paths[path])
                with open(partial_paths[path], "wb", opener=partial(os.open, mode=mode)) as file:
                    file.writelines([content] if isinstance(content, bytes) else content)
            with _defer_signals() if len(files) > 1 else nullcontext():
                for path in files:
                    if overwrite:
                        partial_paths[path].replace(path)
                    else:
                        with suppress(FileExistsError):
                            path.hardlink_to(partial_paths[path])
        except OSError as error:
            raise WriteError(path, error) from error


def diagnose_write_error(path: Path, error: OSError) -> Diagnostic:
    """Return the diagnostic for a failed write to `path`, with a hint that depends on `error`."""
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        hint = " Free some space, and build again."
    elif error.errno in (errno.EISDIR, errno.ENOTDIR, errno.EEXIST):
        hint = " Expected a directory and found a file, or the reverse. Move it."
    elif error.errno in (errno.EACCES, errno.EPERM, errno.EROFS):
        hint = " Get permission to write there, or build elsewhere with --output DIR."
        if sys.platform == "win32" and path.exists():
            hint = " Close the program that has it open, and build again."
    else:
        hint = ""
    return Diagnostic(SourceLocation(str(path)), f"cannot be written: {error.strerror}.{hint}")


def remove_partial_files(paths: Iterable[Path]) -> None:
    """Remove the temporary files that a killed `write_atomically` left for `paths`."""
    targets = set(paths)
    for directory in {path.parent for path in targets}:
        for partial_path in directory.glob(".*.*-*.partial"):
            if directory / partial_path.name[1:].rsplit(".", 2)[0] in targets:
                _remove_if_present(partial_path)


def is_writable(directory: Path) -> bool:
    """Return whether files can be created in `directory`, creating it if necessary."""
    probe = directory / f".{os.getpid()}.partial"
    try:
        directory.mkdir(parents=True, exist_ok=True)
        probe.touch()
        probe.unlink()
    except OSError:
        return False
    return True


@contextmanager
def lock_directory(directory: Path, on_wait: Callable[[str], None]) -> Iterator[None]:
    """Hold an exclusive lock on `directory`, which is released if the process dies.

    If another process holds the lock, call `on_wait` with a progress message, then block.
    """
    lock = FileLock(directory / ".lock", thread_local=False)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        on_wait("Waiting for another build of this project.")
        lock.acquire()
    except OSError as error:
        raise WriteError(directory, error) from error
    try:
        yield
    finally:
        lock.release()


def _remove_if_present(path: Path) -> None:
    with suppress(OSError):  # it was renamed, or was never created
        path.unlink()


@contextmanager
def _defer_signals() -> Iterator[None]:
    """Delay the handling of SIGINT and SIGTERM until the block ends."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    pending_signals: list[int] = []
    signums = (signal.SIGINT, signal.SIGTERM)
    previous_handlers = {
        signum: signal.signal(signum, lambda received, _: pending_signals.append(received))
        for signum in signums
    }
    try:
        yield
    finally:
        for signum, handler in previous_handlers.items():
            signal.signal(signum, handler)
        for pending_signal in pending_signals:
            signal.raise_signal(pending_signal)
