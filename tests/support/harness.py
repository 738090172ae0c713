"""Helpers that create a project, run the `report` command on it and read its outputs."""

import html
import json
import os
import re
import shutil
import subprocess
import sys
import textwrap
import time
import uuid
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil
import pypdfium2
import pytest

CHECKOUT = Path(__file__).parents[2]
TEST_DATA = Path(__file__).with_name("data")
OUTPUT_FILE_NAMES = ("writeup.pdf", "writeup.html", "results.json")

ANALYSIS_TEMPLATE = """\
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from report import Figure, Math, Table, progress
{preamble}

@dataclass(frozen=True)
class Params:
    {params}

@dataclass(frozen=True)
class Results:
    {results}

def run(params: Params) -> Results:
{body}
"""


def get_external_file(path):
    """Return `path` under the directory REPORT_TEST_DATA, or skip the test if it is missing."""
    directory = os.environ.get("REPORT_TEST_DATA")
    if not directory or not Path(directory, path).exists():
        pytest.skip(f"needs {path} in REPORT_TEST_DATA")
    return Path(directory, path).resolve()


def require_program(name):
    """Return the path of the program `name`. If it is missing, fail in CI and skip elsewhere."""
    path = shutil.which(name)
    if not path and not os.environ.get("CI"):
        pytest.skip(f"needs {name}")
    assert path, f"{name} is not installed"
    return path


def assert_conforms_to_pdf_ua(path):
    """Assert that veraPDF validates the PDF at `path` as PDF/UA-1."""
    command = [require_program("verapdf"), "--flavour", "ua1", "--format", "text", "-v", path]
    output = subprocess.run(command, capture_output=True, text=True).stdout
    assert output.startswith("PASS"), output


def wait_until(condition, timeout=60):
    """Poll `condition` and return its first true result, or fail after `timeout` seconds."""
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        assert time.monotonic() < deadline, f"timed out after {timeout} s"
        time.sleep(0.02)
    return result


def collapse_whitespace(text):
    return " ".join(text.split())


@dataclass
class CommandResult:
    exit_code: int
    stdout: str
    stderr: str

    @property
    def run_reasons(self):
        """The reason printed for each analysis that ran, by analysis name."""
        lines = re.findall(r"^(\w+): (.*)", self.stdout, re.MULTILINE)
        return {
            name: reason for name, reason in lines if not re.fullmatch(r"cached|\d+ of .*", reason)
        }


class Project:
    """A project directory, and the commands that run in it."""

    def __init__(self, root):
        self.root = Path(root)
        self.env = {"PROJECT_UNDER_TEST": uuid.uuid4().hex}

    @classmethod
    def create_minimal(cls, root):
        project = cls(root)
        project.write_config()
        project.write_template("")
        return project

    def write_file(self, path, text):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(textwrap.dedent(text).removeprefix("\n"), "utf-8")
        return file

    def edit_file(self, path, old, new):
        """Replace `old` with `new` in `path`, preserving the modification time."""
        file = self.root / path
        before, text = file.stat(), file.read_text("utf-8")
        assert old in text
        file.write_text(text.replace(old, new), "utf-8")
        os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))

    def write_config(self, extra_toml="", sections=("main",)):
        header = f'[document]\ntitle = "Trial"\nsections = {json.dumps(sections)}\n'
        self.write_file("report.toml", header + textwrap.dedent(extra_toml).removeprefix("\n"))

    def write_template(self, text, name="main"):
        self.write_file(f"templates/{name}.md.j2", text)

    def write_analysis(
        self, body, name="a", results="value: Any", params="n: int = 1", preamble=""
    ):
        """Write the analysis `name`. A `body` without `return` is the arguments of `Results`."""
        body = textwrap.dedent(body).strip()
        body = body if "return " in body else f"return Results({body})"
        parts = {"preamble": textwrap.dedent(preamble), "body": textwrap.indent(body, "    ")}
        self.write_file(
            f"analyses/{name}.py", ANALYSIS_TEMPLATE.format(params=params, results=results, **parts)
        )

    def collect_diagnostics(self, *arguments):
        """Run a build that must fail, and return the main template's messages by line number."""
        error = self.expect_failure("--format", "html", *arguments)
        matches = re.findall(r"^templates/main\.md\.j2:(\d+): (.*)", error, re.MULTILINE)
        return {int(line): message for line, message in reversed(matches)}

    def find_line(self, path, text):
        """Return the "path:line:" prefix of the first line of `path` that contains `text`."""
        lines = (self.root / path).read_text("utf-8").split("\n")
        return f"{path}:{next(n for n, line in enumerate(lines, 1) if text in line)}:"

    def start_command(self, *arguments, **options):
        options = {
            "cwd": self.root,
            "stdout": subprocess.PIPE,
            "stderr": subprocess.PIPE,
            **options,
        }
        command = [sys.executable, "-P", "-m", "report", *map(str, arguments)]
        return subprocess.Popen(
            command, env={**os.environ, **self.env}, encoding="utf-8", **options
        )

    def run_command(self, *arguments, **options):
        with self.start_command(*arguments, **options) as process:
            stdout, stderr = process.communicate(timeout=300)
        return CommandResult(process.returncode, stdout, stderr)

    def build(self, *arguments, **options):
        """Run `report build`, and assert that it succeeds with empty standard error."""
        result = self.run_command("build", *arguments, **options)
        assert (result.exit_code, result.stderr) == (0, ""), result.stderr
        return result

    def build_html(self, *arguments):
        """Call `build` without rendering the PDF, which is faster."""
        return self.build("--format", "html", *arguments)

    def expect_failure(self, *arguments, command="build", **options):
        """Return the stderr of a command that must fail with no traceback or changed output."""
        before = self.read_outputs()
        result = self.run_command(command, *arguments, **options)
        assert result.exit_code != 0, result.stdout
        assert "Traceback" not in result.stderr and str(CHECKOUT / "report") not in result.stderr, (
            result.stderr
        )
        assert command != "build" or result.stderr.endswith("writeup.pdf was not updated.\n"), (
            result.stderr
        )
        assert self.read_outputs() == before
        return result.stderr

    def read_outputs(self, directory="build"):
        paths = (self.root / directory / name for name in OUTPUT_FILE_NAMES)
        return {path.name: path.read_bytes() for path in paths if path.exists()}

    def read_results(self, directory="build/draft"):
        analyses = json.loads((self.root / directory / "results.json").read_text("utf-8"))
        return {name: analysis["results"] for name, analysis in analyses.items()}

    def read_value(self, name="a"):
        return self.read_results()[name]["value"]

    def read_html(self, directory="build/draft"):
        return (self.root / directory / "writeup.html").read_text("utf-8")

    def read_prose(self, directory="build/draft"):
        """Return the HTML's text before the appendix, with each formula's aria-label in ‹›."""
        body = (
            self.read_html(directory).split("</header>")[1].split('<section class="appendix">')[0]
        )
        body = re.sub(
            r'(?s)<span class="math"[^>]* aria-label="([^"]*)">.*?</svg></span>', r"‹\1›", body
        )
        return collapse_whitespace(
            html.unescape(re.sub(r"<[^>]*>", "", re.sub(r"</t[dh]>", " ", body)))
        )

    def read_pdf_pages(self, path="build/writeup.pdf"):
        with pypdfium2.PdfDocument(self.root / path) as pdf:
            return [collapse_whitespace(page.get_textpage().get_text_bounded()) for page in pdf]

    def read_pdf_text(self, path="build/writeup.pdf"):
        return " ".join(self.read_pdf_pages(path))

    def iter_pdf_characters(self):
        """Yield each visible character with its page index, bounding box and page size."""
        with pypdfium2.PdfDocument(self.root / "build/writeup.pdf") as pdf:
            for page_index, page in enumerate(pdf):
                text = page.get_textpage()
                for i in range(text.count_chars()):
                    if (character := text.get_text_range(i, 1)).strip():
                        yield character, page_index, text.get_charbox(i), page.get_size()

    def list_processes(self):
        """Return the running processes that this project's commands started."""
        processes = []
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if process.environ().get("PROJECT_UNDER_TEST") == self.env["PROJECT_UNDER_TEST"]:
                    processes.append(process)
        return processes


def create_manual_project(page, root):
    """Write the files that the manual `page` lists, each as a path above a code block."""
    project = Project(root)
    for path, text in re.findall(r"^`(\S+)`\n\n```\w+\n(.*?)^```", page, re.MULTILINE | re.DOTALL):
        project.write_file(path, text)
    return project


def extract_quotation(page):
    """Return the text that the manual `page` quotes after "The PDF says:"."""
    return re.search(r"The PDF says:\n\n> (.*)", page)[1]
