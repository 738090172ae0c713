"""The inputs that a cached result can depend on."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from report.system.codec import serializable

type InputKind = Literal[
    "file",  # a file's content
    "code",  # the content of a module or a style
    "exists",  # whether a path is a file, a directory or missing
    "listing",  # the names in a directory
    "glob",  # the names that match a pattern
    "tree",  # the content of a file, or of every file under a directory
    "journal",  # the rows that are still in the journal file of an SQLite database
    "env",  # an environment variable, or all of them if the name is empty
    "clock",  # "the date" or "the time zone"
    "project",  # every file in the project, except the patterns in the name (a JSON list)
]


@serializable
class Input(NamedTuple):
    """One dependency of a result, such as a file or an environment variable.

    The name of a project file is its relative path, so the cache stays valid if the project moves.
    """

    kind: InputKind
    name: str

    def __str__(self) -> str:
        """Return the name of the input for use in messages."""
        if self.kind == "env":
            return f"${self.name}" if self.name else "the environment"
        return "a file that it may read untracked" if self.kind == "project" else self.name


type InputDigests = dict[Input, str]  # the digest of each input's state when it was accessed

DATE = Input("clock", "the date")
TIME_ZONE = Input("clock", "the time zone")
ENVIRONMENT = Input("env", "")


@serializable
@dataclass(frozen=True)
class Trace:
    """The dependencies of an analysis, and the files that it wrote.

    `inputs` determines whether the analysis reruns. It is conservative and may cover a whole
    directory or project, so it must not be used to decide which files may be distributed.

    `code` and `data` are the only files that a submission archive may contain or a report may
    list: the files that were read, and those that the code or a parameter names. A file is never
    included only because it shares a directory with one that was read, or because native code
    might have read it.
    """

    inputs: InputDigests
    code: list[str]  # the project modules that it imported
    data: list[str]  # its other input files, excluding dotfiles and system files
    withheld: list[str]  # the dotfiles and the files in dot directories that `data` excludes
    packages: list[str]  # the packages that its modules import directly
    read_files: list[str]  # the files opened for reading, including missing ones and those it wrote
    written_files: list[str]  # the files that it wrote and did not delete
