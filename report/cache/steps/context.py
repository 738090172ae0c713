"""The settings, tracker and store that the steps of one process share."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from report.system import codec
from report.system.codec import serializable
from report.tracking.tracker import Tracker
lazy from report.cache.disk_store import DiskStore
lazy from report.cache.store import GIGABYTE, Cache
lazy from report.system.files import write_atomically

lazy from .signing_key import load_signing_key

_SETTINGS_FILE = "steps.json"


@serializable
@dataclass(frozen=True)
class StepSettings:
    """The cache settings that the command passes to every process of an analysis."""

    cache_directory: Path
    max_bytes: int
    force: bool
    build_id: str
    toolchain: dict[str, str]
    fallback_key: bytes  # signs this build's entries if the user's key cannot be saved


def write_step_settings(log_directory: Path, cache: Cache, cache_gb: float) -> None:
    """Write the settings that `StepContext` reads to an analysis's `log_directory`."""
    settings = StepSettings(
        cache_directory=cache.directory,
        max_bytes=int(cache_gb * GIGABYTE),
        force=cache.force,
        build_id=cache.build_id,
        toolchain=cache.toolchain,
        fallback_key=cache.fallback_key,
    )
    write_atomically({log_directory / _SETTINGS_FILE: codec.encode(settings)})


class StepContext:
    """The tracker, settings and store of one process. Create it before installing the hooks."""

    def __init__(self, tracker: Tracker) -> None:
        self.tracker = tracker
        self.settings: StepSettings = codec.decode(
            (tracker.log_directory / _SETTINGS_FILE).read_bytes()
        )

    @cached_property
    def store(self) -> DiskStore:
        """The store for pickles, signed with a secret key. Use it while tracking is paused."""
        settings = self.settings
        signing_key = load_signing_key() or settings.fallback_key
        directory = settings.cache_directory / "steps"
        return DiskStore(directory, settings.build_id, settings.force, signing_key)
