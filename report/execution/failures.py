"""Conversion of an analysis's exception to diagnostics that show only the project's frames."""

import inspect
import re
import traceback
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from report.diagnostics import BuildError, Diagnostic, SourceLocation, suggest_file_name
from report.system import paths
from report.system.libraries import is_library_path

from .results import ResultError

MAX_CALLERS = 12


class _Frame(NamedTuple):
    file: str
    line: int
    function: str


def diagnose_exception(
    error: BaseException, root: Path, default_location: SourceLocation
) -> list[Diagnostic]:
    """Return the diagnostics for `error`, at `default_location` if no frame is in the project."""
    project_frames = [
        frame._replace(file=paths.to_project_path(root, frame.file))
        for frame in reversed(_extract_frames(error))
        if not is_library_path(frame.file) and (root / frame.file).is_file()
    ]
    locations = [SourceLocation(frame.file, frame.line) for frame in project_frames]
    calls = [
        f"called from {SourceLocation(file, line)}, in {function}"
        for file, line, function in project_frames
    ]
    if isinstance(error, BuildError):
        detail = "\n".join([*getattr(error, "__notes__", ()), *calls])
        return [
            Diagnostic(
                SourceLocation(paths.to_project_path(root, location.file), location.line),
                message,
                detail,
            )
            for location, message, _ in error.diagnostics
        ]
    if isinstance(error, ResultError):
        return [Diagnostic(_locate_declaration(error, root) or default_location, str(error))]
    callers = list(dict.fromkeys(calls[1:]))[:MAX_CALLERS]
    return [
        Diagnostic(
            locations[0] if locations else default_location,
            _format_exception(error, root),
            "\n".join(callers),
        )
    ]


def _extract_frames(error: BaseException) -> list[_Frame]:
    """Return the stack frames of `error`, innermost last."""
    summaries = traceback.extract_tb(error.__traceback__)
    frames = [_Frame(frame.filename, frame.lineno or 0, frame.name) for frame in summaries]
    if "Remote" in type(error.__cause__).__name__:  # joblib stores remote frames as text
        remote_frames = re.findall(r'File "(.*)", line (\d+), in (.*)', str(error.__cause__))
        frames += [_Frame(file, int(line), function) for file, line, function in remote_frames]
    if isinstance(error, SyntaxError) and error.filename:
        frames.append(_Frame(error.filename, error.lineno or 0, "<module>"))
    return frames


def _format_exception(error: BaseException, root: Path) -> str:
    if isinstance(error, FileNotFoundError) and error.filename:
        name = paths.to_project_path(root, error.filename)
        return f'FileNotFoundError: there is no file "{name}".{suggest_file_name(root / name)}'
    if isinstance(error, ModuleNotFoundError):
        return f"ModuleNotFoundError: {error}. Check its spelling, or install it with pip."
    if isinstance(error, SyntaxError) and error.filename:
        return f"{type(error).__name__}: {error.msg}"
    if isinstance(error, SystemExit):
        return f"the analysis called exit({error.code!r}). Return its Results instead."
    return f"{type(error).__name__}: {str(error).strip()}".removesuffix(": ")


def _locate_declaration(error: ResultError, root: Path) -> SourceLocation | None:
    """Return the location of the declaration that `error` refers to, or None if it is unknown."""
    if error.owner is not None:
        with suppress(OSError, TypeError):
            lines, first_line = inspect.getsourcelines(error.owner)
            match_declaration = re.compile(rf"\s*(def )?{error.field}\b").match
            offset = next((i for i, line in enumerate(lines) if match_declaration(line)), 0)
            return SourceLocation(
                paths.to_project_path(root, inspect.getfile(error.owner)), first_line + offset
            )
    return None
