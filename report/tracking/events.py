"""The events that the processes of an analysis log, and the settings that they receive."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from report.model.inputs import Input
from report.system.codec import serializable

type UsageKind = Literal[
    "read",  # opened for reading, or passed to a reader function
    "passed",  # passed to a library, which may read or write it
    "parameter",  # the value of a Path parameter
    "mentioned",  # occurs in a string, and native code may read it
    "queried",  # only its existence, size or value was requested
    "import",  # importing a module depends on it
]
type ChangeKind = Literal[
    "created",  # any previous content is discarded
    "appended",
    "removed",
    "mkdir",  # an empty directory is created
]


class Event:
    """The base class of log events. Other packages may define serializable subclasses."""


@serializable
@dataclass(frozen=True)
class InputUsed(Event):
    """The result depends on `input`, which had `digest` just before it was used."""

    input: Input
    digest: str
    usage: UsageKind


@serializable
@dataclass(frozen=True)
class PathChanged(Event):
    """A file or directory is about to change."""

    path: str
    change: ChangeKind


@serializable
@dataclass(frozen=True)
class StringsFound(Event):
    """Source code, parameters or a command line contain strings that may be paths or URLs."""

    strings: tuple[str, ...]
    are_command_arguments: bool = False


@serializable
@dataclass(frozen=True)
class UntrackedAccess(Event):
    """Code is about to run whose file accesses cannot be tracked."""

    cause: str
    is_persistent: bool  # a library stays loaded, whereas a subprocess exits
    checksums: dict[str, str]  # of the project's files, before the code runs


@serializable
@dataclass(frozen=True)
class PackagesImported(Event):
    """A project module imports `packages`."""

    packages: tuple[str, ...]
    writes_sql: bool = False  # whether the module may modify a database


@serializable
@dataclass(frozen=True)
class ProcessStateChanged(Event):
    """Project code has changed process-wide state, such as an environment variable."""

    description: str


@serializable
@dataclass(frozen=True)
class ChecksumComputed(Event):
    """A large file has been hashed, so the parent process need not hash it again."""

    file_version: str
    checksum: str


@serializable
@dataclass(frozen=True)
class Scope:
    """A label for the events that a thread logs during one function call."""

    name: str  # of the function
    id: str  # unique to the call


@serializable
@dataclass(frozen=True)
class LogRecord:
    """An event, with the time, process and thread in which it occurred."""

    event: Event
    time_ns: int  # orders the records of different processes
    process_id: str  # starts with the parent's `process_id`
    is_main_thread: bool
    scope: Scope | None  # the thread's outermost scope
    project_functions: tuple[str, ...]  # the project's functions on the thread's stack


@serializable
@dataclass(frozen=True)
class TrackingSettings:
    """What a process needs in order to track an analysis."""

    root: Path
    code_directory: str
    checksums: dict[str, str]  # of the large files that the parent process has already hashed
