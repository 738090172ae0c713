"""The cache of results. Values are stored as JSON, so loading one executes no code."""

import os
import secrets
import shutil
import uuid
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeGuard

from report.model.inputs import Input, InputDigests
from report.system import codec, paths
from report.tracking import checksums, input_digests

from .disk_store import DiskStore

GIGABYTE = 10**9
LOCKS_DIRECTORY = "locks"  # the subdirectory for the lock files of running steps


@dataclass(frozen=True)
class Entry[T]:
    """A cached value, and the digests of the inputs that it was computed from."""

    inputs: InputDigests
    value: T


class Cache:
    """A project's cache, opened for one command. It is thread-safe.

    A key consists of bytes and JSON values. Each key has a directory, with one entry file for each
    combination of input digests.
    """

    def __init__(
        self,
        root: Path,
        force: bool = False,
        toolchain: dict[str, str] | None = None,
        directory: Path | None = None,
    ) -> None:
        self.root, self.force = root, force
        self.directory = directory or root / "build" / "cache"
        self.toolchain = toolchain or input_digests.digest_toolchain()
        self.build_id = uuid.uuid4().hex
        self.fallback_key = secrets.token_bytes(32)
        self._store = DiskStore(self.directory, self.build_id, force)
        self._unforced_store = DiskStore(self.directory, self.build_id)
        checksums.clear_checksums()

    def find_entry[T](self, value_type: type[T], *key: object) -> Entry[T] | None:
        """Return an entry for `key` with unchanged inputs and a value of `value_type`, if any."""
        current_digests: InputDigests = {}

        def is_unchanged(name: Input, recorded_digest: str) -> bool:
            if name not in current_digests:
                current_digests[name] = input_digests.get_digest(self.root, name)
            return current_digests[name] == recorded_digest

        def is_current(inputs: object) -> bool:
            return _is_input_digests(inputs) and all(is_unchanged(*item) for item in inputs.items())

        for stored in self._store.find(self._get_result_key(key), is_current):
            if entry := _decode_entry(stored, value_type):
                return entry
        return None

    def put_entry(self, *key: object, entry: Entry[Any]) -> None:
        """Store `entry` under `key`, keeping any entries for `key` that have other inputs."""
        inputs_digest = paths.compute_digest(sorted(entry.inputs.items()))
        self._write(f"{self._get_result_key(key)}/{inputs_digest}", entry)

    def memoize[T](self, *key: object, compute: Callable[[], T]) -> T:
        """Return the value cached under `key`, calling `compute` on a cache miss.

        The result of `compute` must be serializable and depend only on `key`.
        """
        name = f"memos/{paths.compute_digest(self.toolchain, key)}"
        entry: Entry[Any] | None = _decode_entry(self._store.read(name, _is_input_digests), object)
        if entry is None:
            entry = Entry({}, compute())
            self._write(name, entry)
        value: T = entry.value
        return value

    def get_latest[T](self, value_type: type[T], name: str) -> Entry[T] | None:
        """Return the entry that `set_latest` stored under `name`, even if it is stale."""
        stored = self._unforced_store.read(
            f"latest/{paths.compute_digest(name)}", _is_input_digests
        )
        return _decode_entry(stored, value_type)

    def set_latest(self, name: str, entry: Entry[Any]) -> None:
        """Store `entry` under `name`, replacing the previous one."""
        if self.get_latest(object, name) != entry:
            self._write(f"latest/{paths.compute_digest(name)}", entry)

    def prune(self, max_gigabytes: float) -> None:
        """Evict the least recently used entries until the cache fits in `max_gigabytes`."""
        max_bytes = max_gigabytes * GIGABYTE
        steps_directory = self.directory / "steps"
        # Step entries can be numerous, so their size is recomputed only if a step has run.
        cached_steps_size = self.get_latest(int, "size of the steps")
        if cached_steps_size and not (self.directory / LOCKS_DIRECTORY).exists():
            other_files = _list_files_by_last_use(self.directory, excluded=steps_directory)
            if cached_steps_size.value + sum(size for _, size in other_files) <= max_bytes:
                return
        shutil.rmtree(self.directory / LOCKS_DIRECTORY, ignore_errors=True)
        total_size = steps_size = 0
        for path, size in _list_files_by_last_use(self.directory):
            if total_size + size > max_bytes or path.endswith(".partial"):
                with suppress(OSError):
                    os.remove(path)
                    os.rmdir(os.path.dirname(path))
            else:
                total_size += size
                steps_size += size if path.startswith(str(steps_directory)) else 0
        self.set_latest("size of the steps", Entry({}, steps_size))

    def _get_result_key(self, key: tuple[object, ...]) -> str:
        return f"results/{paths.compute_digest(self.toolchain, key)}"

    def _write(self, name: str, entry: Entry[Any]) -> None:
        self._store.write(name, entry.inputs, codec.encode(entry.value))


def _decode_entry[T](
    stored: tuple[InputDigests, bytes] | None, value_type: type[T]
) -> Entry[T] | None:
    """Convert a result of `DiskStore.read` to an entry, if its value is a `value_type`."""
    if stored:
        inputs, payload = stored
        with suppress(ValueError):
            if isinstance(value := codec.decode(payload), value_type):
                return Entry(inputs, value)
    return None


def _is_input_digests(value: object) -> TypeGuard[InputDigests]:
    return isinstance(value, dict) and all(isinstance(key, Input) for key in value)


def _list_files_by_last_use(directory: Path, excluded: Path | None = None) -> list[tuple[str, int]]:
    """Return the path and size of each file under `directory`, most recently used first."""
    stat_results = {}
    for parent, subdirectories, names in os.walk(directory):
        if excluded and parent == str(excluded.parent) and excluded.name in subdirectories:
            subdirectories.remove(excluded.name)
        for name in names:
            path = os.path.join(parent, name)
            with suppress(OSError):  # another command may be replacing an entry
                stat_results[path] = os.stat(path)
    sorted_paths = sorted(
        stat_results, key=lambda path: stat_results[path].st_mtime_ns, reverse=True
    )
    return [(path, stat_results[path].st_size) for path in sorted_paths]
