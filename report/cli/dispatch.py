"""The entry point: runs the requested command, and turns its failure into an exit status."""

import argparse
import gc
import signal
import sys

from report.diagnostics import BuildError, Diagnostic, SourceLocation
from report.model.project import CONFIG_FILE
from report.model.request import BuildRequest
from report.system.paths import PDF_NAME

from .arguments import create_parser, to_build_request
from .terminal import configure_streams, format_error
lazy from .build import run_build
lazy from .check import run_check
lazy from .each import run_each
lazy from .export import run_export
lazy from .new import run_new
lazy from .submit import run_submit
lazy from .watch import run_watch


def main() -> None:
    """Run the command in `sys.argv`. Exit with status 1 on an error, and 130 on an interrupt."""
    arguments = create_parser().parse_args()
    configure_streams()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    request = to_build_request(arguments)
    try:
        _run_command(arguments, request)
        gc.freeze()  # skips the full garbage collection at interpreter shutdown
        return
    except (BuildError, OSError) as error:
        exit_code, message = 1, format_error(error, request.root)
    except KeyboardInterrupt:
        exit_code, message = 130, "Interrupted."
    print(message, file=sys.stderr)
    if consequence := _describe_consequence(arguments, request, is_interrupted=exit_code == 130):
        print(consequence, file=sys.stderr)
    sys.exit(exit_code)


def _run_command(arguments: argparse.Namespace, request: BuildRequest) -> None:
    if arguments.command != "new":
        _require_config_file(request)
    match arguments.command:
        case "build" if arguments.each:
            run_each(request, arguments.each)
        case "build":
            run_build(request)
        case "check":
            run_check(request)
        case "watch":
            run_watch(request, arguments.port)
        case "submit":
            run_submit(request)
        case "export":
            run_export(request)
        case "new":
            run_new(arguments.directory, arguments.kind)


def _require_config_file(request: BuildRequest) -> None:
    if not (path := request.root / CONFIG_FILE).is_file():
        hint = "Pass the project directory with -C, or create a project with `report new DIR`."
        location = SourceLocation(request.to_display_path(path))
        raise BuildError(Diagnostic(location, f"there is no such file. {hint}"))


def _describe_consequence(
    arguments: argparse.Namespace, request: BuildRequest, is_interrupted: bool
) -> str | None:
    """Return the sentence that says which outputs a failed command did not write, if any."""
    match arguments.command:
        case "build" if arguments.each:
            return "Build again for the rest." if is_interrupted else "No report was updated."
        case "build":
            return f"{request.to_display_path(request.final_directory / PDF_NAME)} was not updated."
        case "submit":
            return "Nothing was packed."
        case "export":
            return "Nothing was exported."
    return None
