"""Format diagnostics for the terminal and the preview."""

from contextlib import suppress
from pathlib import Path

from report.diagnostics import Diagnostic
from report.system.secrets import mask_source_line


def format_diagnostic(diagnostic: Diagnostic, root: Path) -> str:
    """Return the location, the message, the source line with secrets masked, and the detail."""
    location = diagnostic.location
    lines = [f"{location}: {diagnostic.message}"]
    if location.line:
        with suppress(OSError, IndexError):
            text = (root / location.file).read_text("utf-8-sig", "replace")
            source_line = mask_source_line(text.split("\n")[location.line - 1], location.file, text)
            if source_line.expandtabs().isprintable():
                lines.append(f"{location.line:5} | {source_line[:160]}")
    return "\n".join([*lines, *(f"  {line}" for line in diagnostic.detail.splitlines())])
