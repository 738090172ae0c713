"""`report submit`: pack an archive that builds the same results wherever it is extracted."""

import io
import re
import sys
import zipfile

from report.build import build
from report.cache.builds import get_last_settings
from report.cache.store import Cache
from report.cli.terminal import TerminalMonitor, print_build_result
from report.config.loading import load_project
from report.config.settings import load_settings
from report.diagnostics import BuildError, Diagnostic, SourceLocation
from report.model.project import Project
from report.model.request import BuildRequest
from report.model.settings import Submission
from report.system.files import write_atomically
from report.system.paths import PDF_NAME
from report.tracking.project_files import TrackedFiles
from report.writers.pdf.client import PdfRenderer

from .contents import ArchiveContents, collect_contents
from .engine import collect_engine_files
from .listings import render_code_listings
from .masking import list_secret_settings, mask_secrets_in_files
from .verification import verify_contents

_PLACEHOLDER_AUTHOR, _PLACEHOLDER_USERNAME = "your name", "you"  # as in the starter projects
_MAX_LINES_LISTED = 200


def run_submit(request: BuildRequest) -> None:
    """Build the report, write the submission archive, and print what it includes and omits."""
    cache = Cache(request.root)
    project = load_project(
        request.root, TrackedFiles(request.root), cache.memoize, request.overrides
    )
    submission = load_settings(project.configuration, "submission", Submission, cache.memoize)
    _validate_names(project, submission)
    _require_same_overrides_as_last_build(request, cache)
    with PdfRenderer() as renderer:
        result = build(request, cache, TerminalMonitor(), renderer)
        print_build_result(result)
        report = result.report
        assert report and result.pdf_content
        contents = collect_contents(report, submission.include)
        project_files = mask_secrets_in_files(contents.files, report)
        listings = render_code_listings(report, project_files, renderer, cache.memoize)
    generated_files = {PDF_NAME: result.pdf_content, **listings, **collect_engine_files(report)}
    if conflicts := sorted(generated_files.keys() & project_files.keys()):
        message = "conflicts with a generated file in the submission archive. Rename or omit it."
        raise BuildError(*(Diagnostic(SourceLocation(path), message) for path in conflicts))
    warning = verify_contents(report, contents, request.jobs)

    name = "_".join([*sorted(submission.usernames), submission.suffix])
    archive = _create_zip(name, {**generated_files, **project_files}, contents)
    outputs = {f"{name}.zip": archive, **listings}
    write_atomically({request.final_directory / path: content for path, content in outputs.items()})
    print(f"Packed {request.to_display_path(request.final_directory / name)}.zip, which contains:")
    _print_list(
        [PDF_NAME, *listings, *sorted(project_files), "requirements.txt", "report/ (the engine)"]
    )
    if contents.withheld_files:
        print("The build read these hidden files. They are omitted, so a rebuild must supply them:")
        _print_list(contents.withheld_files)
    if secret_settings := list_secret_settings(report):
        print("Secrets are masked, so a rebuild needs:")
        _print_list([f"--set {setting}=…" for setting in secret_settings])
    print(
        f"In the same directory, to upload separately: {', '.join([PDF_NAME, *listings])}.",
        flush=True,
    )
    if warning:
        print(warning, file=sys.stderr)


def _validate_names(project: Project, submission: Submission) -> None:
    """Raise `BuildError` if a name is still a placeholder, or is not valid in a file name."""
    diagnostics = []
    if any(str(author).lower() == _PLACEHOLDER_AUTHOR for author in project.document.authors):
        message = 'document.authors is still the placeholder "Your Name". Enter your name.'
        diagnostics.append(Diagnostic(project.get_location("document", "authors"), message))
    if submission.usernames == [_PLACEHOLDER_USERNAME]:
        message = 'submission.usernames is still the placeholder "you". Enter your username.'
        diagnostics.append(Diagnostic(project.get_location("submission", "usernames"), message))
    for key, parts in (("usernames", submission.usernames), ("suffix", [submission.suffix])):
        if not parts or not all(re.fullmatch(r"\w[\w.@-]*", part) for part in parts):
            message = (
                f"submission.{key} is part of a file name: expected letters, digits, _, -, . "
                f"and @, got {getattr(submission, key)!r}."
            )
            diagnostics.append(Diagnostic(project.get_location("submission", key), message))
    if diagnostics:
        raise BuildError(*diagnostics)


def _require_same_overrides_as_last_build(request: BuildRequest, cache: Cache) -> None:
    """Raise `BuildError` if the archive would have other results than the PDF last built."""
    previous = get_last_settings(request, cache)
    if previous and previous.overrides_digest != request.overrides_digest:
        options = " ".join(f"--set {override}" for override in previous.overrides) or "no --set"
        message = f"the last build had {options}, so its PDF differs from the one to be submitted."
        hint = "Pass the same --set to submit, or build with these settings and read the PDF first."
        raise BuildError(Diagnostic(SourceLocation("report submit"), message, hint))


def _create_zip(top_directory: str, files: dict[str, bytes], contents: ArchiveContents) -> bytes:
    """Return a zip archive of `files`. Its entries have a fixed date, so it is reproducible."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for directory in contents.empty_directories:
            archive.mkdir(f"{top_directory}/{directory}", mode=0o755)
        for path, content in sorted(files.items()):
            entry = zipfile.ZipInfo(f"{top_directory}/{path}")
            entry.external_attr = (0o100755 if path in contents.executables else 0o100644) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def _print_list(lines: list[str]) -> None:
    for line in lines[:_MAX_LINES_LISTED]:
        print(f"  {line}")
    if omitted_lines := lines[_MAX_LINES_LISTED:]:
        print(f"  … and {len(omitted_lines):,} more")
