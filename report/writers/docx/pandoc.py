"""A wrapper around the pandoc executable."""

import json
import os
import shutil
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from report.diagnostics import BuildError, Diagnostic, SourceLocation
from report.system.install_commands import get_pandoc_install_command

from .elements import Block, to_json

_MIN_API_VERSION = [1, 22]  # the API version of pandoc 2.11


@dataclass(frozen=True)
class ConversionResult:
    """A Word file, and the formulas that pandoc could not convert and left in it as TeX."""

    docx: bytes
    unsupported_formulas: frozenset[str]


class Pandoc:
    """The pandoc on the PATH. The constructor raises `BuildError` if it is missing or too old."""

    def __init__(self) -> None:
        executable = shutil.which("pandoc")
        if executable is None:
            hint = f"To install it: {get_pandoc_install_command()}"
            raise _make_error(f"pandoc, which writes the Word file, is missing. {hint}")
        self._executable = os.path.abspath(executable)
        # Pandoc accepts only JSON that declares its own API version. The elements in
        # `elements.py` are identical in all supported versions.
        self._api_version = json.loads(self._run_command("--from=markdown", "--to=json"))[
            "pandoc-api-version"
        ]
        if self._api_version < _MIN_API_VERSION:
            raise _make_error(
                f"{executable} is too old. Get a newer one from pandoc.org/installing.html."
            )

    def read_default_reference_document(self) -> bytes:
        """Return the bytes of pandoc's built-in reference.docx."""
        return self._run_command("--print-default-data-file=reference.docx")

    def convert(
        self, blocks: Sequence[Block], reference_document: bytes, pictures: Mapping[str, bytes]
    ) -> ConversionResult:
        """Convert `blocks` to a Word file with the styles of `reference_document`.

        `pictures` maps each filename in `blocks` to its content, so pandoc fetches nothing.
        """
        document = {"pandoc-api-version": self._api_version, "meta": {}, "blocks": blocks}
        files = {
            **pictures,
            "reference.docx": reference_document,
            "in.json": to_json(document).encode(),
        }
        with tempfile.TemporaryDirectory(prefix="report-") as temporary_directory:
            for name, content in files.items():
                Path(temporary_directory, name).write_bytes(content)
            # --data-dir makes pandoc ignore the configuration in the user's home directory.
            options = "--data-dir=. --reference-doc=reference.docx --log=log.json --output=out.docx"
            self._run_command("in.json", *options.split(), working_directory=temporary_directory)
            log = json.loads(Path(temporary_directory, "log.json").read_bytes())
            docx = Path(temporary_directory, "out.docx").read_bytes()
        unsupported = (
            entry["contents"] for entry in log if entry["type"] == "CouldNotConvertTeXMath"
        )
        return ConversionResult(docx, frozenset(unsupported))

    def _run_command(self, *arguments: str, working_directory: str | None = None) -> bytes:
        process = subprocess.run(
            [self._executable, *arguments],
            cwd=working_directory,
            env={**os.environ, "SOURCE_DATE_EPOCH": "0"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
        )
        if process.returncode:
            raise _make_error(
                f"{self._executable} failed.", process.stderr.decode(errors="replace")
            )
        return process.stdout


def _make_error(message: str, detail: str = "") -> BuildError:
    return BuildError(Diagnostic(SourceLocation("report"), message, detail))
