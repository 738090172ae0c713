"""Reading project files in the command's process, and recording each access as an input."""

import hashlib
import os
import re
from pathlib import Path

from report.diagnostics import ContentError, suggest_file_name
from report.model.inputs import Input, InputDigests, InputKind
from report.system import paths

from . import input_digests


class TrackedFiles:
    """Implements `ProjectFiles`. `inputs` has each input's digest at its first access."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.inputs: InputDigests = {}

    def exists(self, path: str) -> bool:
        return self._record_input("exists", path) == "file"

    def list_directory(self, directory: str) -> list[str]:
        self._record_input("listing", directory)
        return sorted(os.listdir(self.root / directory)) if (self.root / directory).is_dir() else []

    def list_files(self, directory: str) -> list[str]:
        self._record_input("tree", directory)
        return [
            paths.to_project_path(self.root, path)
            for path in paths.walk_files(self.root / directory)
        ]

    def read_bytes(self, path: str) -> bytes:
        absolute_path = self.root / path
        try:
            content = absolute_path.read_bytes()
        except FileNotFoundError:
            raise ContentError(
                f'there is no file "{path}".{suggest_file_name(absolute_path)}'
            ) from None
        except OSError as error:
            raise ContentError(f'"{path}" cannot be read: {error.strerror}.') from None
        key = Input("file", paths.to_project_path(self.root, path))
        self.inputs.setdefault(key, hashlib.sha256(content).hexdigest())
        return content

    def read_text(self, path: str) -> str:
        try:
            return re.sub(r"\r\n?", "\n", self.read_bytes(path).decode("utf-8-sig"))
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start) + 1
            raise ContentError(f'line {line} of "{path}" is not UTF-8. Save it as UTF-8.') from None

    def _record_input(self, kind: InputKind, path: str) -> str:
        """Record an input, unless it is already recorded, and return its recorded digest."""
        key = Input(kind, paths.to_project_path(self.root, path))
        return self.inputs.setdefault(key, input_digests.get_digest(self.root, key))
