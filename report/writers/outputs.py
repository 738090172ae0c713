"""Writing a build's outputs, without harm to any file that is not ours."""

import json
import os
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from pathlib import Path

lazy import pikepdf

from report.diagnostics import BuildError, Diagnostic, SourceLocation
from report.formatting.json_values import to_json
from report.model.inputs import InputDigests
from report.model.request import BuildRequest
from report.model.results import AnalysisResult
from report.system import paths
from report.system.files import write_atomically


def results_of(outcomes: Mapping[str, AnalysisResult]) -> dict[str, object]:
    """What `results.json` holds."""
    return {
        name: {"params": to_json(outcome.params), "results": to_json(outcome.results)}
        for name, outcome in outcomes.items()
    }


def results_file(results: object) -> bytes:
    return f"{json.dumps(results, allow_nan=False, indent=1)}\n".encode()


def write_outputs(
    request: BuildRequest,
    files: Mapping[Path, bytes],
    inputs: InputDigests,
    known: Collection[str] = (),
) -> None:
    """Replace these files, which were made from those inputs. An older PDF does not stay beside.

    `known` holds the checksums of files that we are known to have written.
    """
    check_outputs(request, known, files)
    read = [path for path in {*files, request.pdf_path} if _is_input(request, path, inputs)]
    if both := sorted(files.keys() & read):
        message = "is read by this build, so it cannot be written too. Choose another --output."
        raise BuildError(
            *(Diagnostic(SourceLocation(request.to_display_path(path)), message) for path in both)
        )
    write_atomically(files)
    is_outdated = request.html_path in files and request.pdf_path not in (*files, *read)
    if is_outdated and _may_replace(request, known, request.pdf_path):
        request.pdf_path.unlink(missing_ok=True)


def check_outputs(
    request: BuildRequest, known: Collection[str], files: Iterable[Path] = ()
) -> None:
    """Fail if writing these, or else the request's outputs, would replace someone else's file."""
    wanted = [
        path for path in request.output_paths if path != request.pdf_path or not request.html_only
    ]
    message = "is already there, and report did not make it. Move it, or choose another --output."
    if taken := [path for path in files or wanted if not _may_replace(request, known, path)]:
        raise BuildError(
            *(Diagnostic(SourceLocation(request.to_display_path(path)), message) for path in taken)
        )


def _may_replace(request: BuildRequest, known: Collection[str], path: Path) -> bool:
    if not os.path.lexists(path) or _is_in_build(request, path):
        return True
    if paths.compute_checksum(path) in known:
        return True
    with suppress(OSError):
        if path.suffix == ".pdf":
            return _is_our_pdf(path)
        content = path.read_bytes()
        if path.suffix == ".json":
            return _is_our_json(content)
        return paths.is_generated_html(content)
    return False


def _is_in_build(request: BuildRequest, path: Path) -> bool:
    return path.parent.resolve().is_relative_to((request.root / "build").resolve())


def _is_input(request: BuildRequest, path: Path, inputs: InputDigests) -> bool:
    """Whether a file outside `build/` is one of the inputs, by whatever name."""
    if not path.exists() or _is_in_build(request, path):
        return False
    read = (request.root / used.name for used in inputs if used.kind in ("file", "code", "tree"))
    return any(os.path.exists(file) and path.samefile(file) for file in read)


def _is_our_json(content: bytes) -> bool:
    """Whether it has our structure, and is laid out just as we would write it."""
    with suppress(ValueError, AttributeError, RecursionError):
        results = json.loads(content)
        has_structure = all(
            list(parts.keys()) == ["params", "results"] for parts in results.values()
        )
        return has_structure and results_file(results) == content
    return False


def _is_our_pdf(path: Path) -> bool:
    with suppress(pikepdf.PdfError, pikepdf.PasswordError), pikepdf.open(path) as pdf:
        if pdf.docinfo.get("/Creator") == paths.GENERATOR:
            return True
        # Version 0.1 left no name, but only our theme has these fonts.
        fonts = (
            str(item.get("/FontName"))
            for item in pdf.objects
            if isinstance(item, pikepdf.Dictionary)
        )
        is_weasyprint = str(pdf.docinfo.get("/Producer")).startswith("WeasyPrint")
        return is_weasyprint and any("+Report-" in name for name in fonts)
    return False
