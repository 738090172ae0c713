"""The metadata that is stored for a step call, besides its return value."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from report.model.inputs import InputDigests
from report.system.codec import serializable
from report.system.paths import compute_digest
from report.tracking.events import InputUsed, PackagesImported


@serializable
class KeyPart(NamedTuple):
    """One component of a step's cache key."""

    kind: Literal["argument", "definition", "global", "setting"]
    name: str
    digest: str


@serializable
@dataclass(frozen=True)
class Dependencies:
    """The dependencies that were recorded while a call ran, and so are not part of its key."""

    inputs: InputDigests
    events: list[InputUsed | PackagesImported]  # replayed on a cache hit, for the caller
    untracked: dict[str, bool]  # maps each cause of untracked access to `is_persistent`
    plot_style: str | None  # a digest of matplotlib's settings, if the call may have plotted

    @property
    def digest(self) -> str:
        """The file name that distinguishes this entry from others with the same key."""
        return compute_digest(sorted(self.inputs.items()), self.plot_style)


@serializable
@dataclass(frozen=True)
class HistoryRecord:
    """A record in a step's key history: the key parts that no earlier call had."""

    build_id: str
    parts: list[KeyPart]
