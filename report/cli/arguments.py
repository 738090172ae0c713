"""Command-line argument parsing."""

import argparse
import os
import sys
from pathlib import Path
from typing import NoReturn

from report.model.request import BuildRequest
from report.system.secrets import mask_override

_STARTER_HELP = {
    "paper": "start a paper",
    "company": "start a company's report",
    "example": "copy the machine-learning writeup",
}


class _MaskingParser(argparse.ArgumentParser):
    """An argument parser that masks secret overrides in its error messages."""

    def error(self, message: str) -> NoReturn:
        for argument in sys.argv[1:]:
            message = message.replace(argument, mask_override(argument))
        super().error(message)


def create_parser() -> argparse.ArgumentParser:
    """Return the parser for `report` and its subcommands."""
    parser = _MaskingParser("report", description="Build a PDF from typed results.")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def add_command(name: str, summary: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=summary, description=summary)

    build = add_command("build", "write build/writeup.pdf, writeup.html and results.json")
    check = add_command("check", "check parameters and templates, and run no analysis")
    watch = add_command("watch", "serve a live preview, and rebuild on each save")
    submit = add_command("submit", "build, then pack the submission archive")
    export = add_command("export", "build, then write a Word file and the figures in build/export")
    new = add_command("new", "start a project")
    for command in (build, check, watch, submit, export):
        _add_project_arguments(command)
        if command is not check:
            command.add_argument(
                "--jobs", type=_parse_positive_int, metavar="N", help="cores to use (default: all)"
            )
    _add_build_arguments(build)
    watch.add_argument("--port", type=int, help="default: 8000, or any free one; 0 for any")
    _add_new_arguments(new)
    return parser


def to_build_request(arguments: argparse.Namespace) -> BuildRequest:
    """Convert parsed `arguments`, with defaults for the options that their command lacks."""
    options = vars(arguments)
    return BuildRequest(
        root=options.get("root", Path()).resolve(),
        jobs=options.get("jobs") or os.process_cpu_count() or 1,
        overrides=tuple(options.get("set", ())),
        force=options.get("force", False),
        output=options.get("output") and options["output"].resolve(),
        html_only=options.get("format") == "html",
        only=tuple(options.get("only", ())),
        draft=options.get("draft", False),
        cluster=options.get("cluster"),
    )


def _add_project_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("-C", dest="root", type=Path, default=Path(), metavar="DIR", help="the project directory")
    add("--set", action="append", default=[], metavar="TABLE.NAME=VALUE", help="override a value")


def _add_build_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--force", action="store_true", help="ignore the cache")
    add("--output", type=Path, metavar="DIR", help="the output directory; the cache is shared")
    add("--format", choices=("pdf", "html"), default="pdf", help="html: a draft with no PDF")
    add("--only", action="append", default=[], metavar="SECTION", help="a draft of some sections")
    add("--draft", action="store_true", help="highlight errors in the document instead of failing")
    add(
        "--each",
        action="append",
        metavar="LIST|FILE",
        help="one report for each value of 'table.name=[...]', or for each row of a table",
    )
    add("--cluster", metavar="ADDRESS", help="run joblib's tasks on this Dask scheduler")


def _add_new_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("directory", type=Path, metavar="DIR")
    kinds = parser.add_mutually_exclusive_group()
    for kind, summary in _STARTER_HELP.items():
        kinds.add_argument(f"--{kind}", dest="kind", action="store_const", const=kind, help=summary)
    parser.set_defaults(kind="starter")


def _parse_positive_int(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected a positive integer, got {text!r}")
    return int(text)
