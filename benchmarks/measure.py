"""Helpers that edit a project and measure the time and memory of `report build`."""

import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import psutil

type Measurements = Iterator[tuple[str, str]]  # (label, formatted value)

REPORT_EXECUTABLE = shutil.which("report", path=Path(sys.executable).parent) or "report"


def create_example_project(directory: Path) -> Path:
    subprocess.run(
        [REPORT_EXECUTABLE, "new", directory, "--example"], check=True, stdout=subprocess.DEVNULL
    )
    return directory


def time_build(project: Path, *arguments: str) -> float:
    """Run `report build` with `arguments` in `project`, and return the elapsed seconds."""
    start = time.perf_counter()
    subprocess.run(
        [REPORT_EXECUTABLE, "build", *arguments], cwd=project, check=True, stdout=subprocess.DEVNULL
    )
    return time.perf_counter() - start


def format_median(durations: Iterable[float]) -> str:
    return f"{statistics.median(durations):7.2f} s"


def measure_time_and_memory(project: Path, *arguments: str) -> str:
    """Run `report build`, and return its elapsed time and peak memory as text.

    Memory is the peak sum of resident set sizes, which counts shared pages once per process.
    """
    start, peak_bytes = time.perf_counter(), 0
    build = psutil.Popen(
        [REPORT_EXECUTABLE, "build", *arguments], cwd=project, stdout=subprocess.DEVNULL
    )
    while build.poll() is None:
        with suppress(psutil.Error):
            processes = [build, *build.children(recursive=True)]
            peak_bytes = max(peak_bytes, sum(process.memory_info().rss for process in processes))
        time.sleep(0.05)
    if build.returncode:
        sys.exit(f"The build failed: {' '.join(arguments)}")
    return f"{time.perf_counter() - start:7.2f} s {peak_bytes / 1e6:6.0f} MB"


def time_sentence_edits(project: Path, template: str, repetitions: int = 5) -> Iterator[float]:
    """Append a sentence to `template` `repetitions` times, and yield each rebuild's seconds."""
    for edit_index in range(repetitions):
        append_sentence(project / "templates" / template, edit_index)
        yield time_build(project)


def append_sentence(template: Path, edit_index: int) -> str:
    sentence = f"This is added sentence {edit_index}."
    template.write_text(f"{template.read_text('utf-8')}\n{sentence}\n", "utf-8")
    return sentence


def replace_in_file(file: Path, old: str, new: str) -> None:
    """Replace `old` with `new` in `file`. Exit if `file` does not contain `old`."""
    text = file.read_text("utf-8")
    if old not in text:
        raise SystemExit(f"{file} does not contain {old.strip()}, which this benchmark edits.")
    file.write_text(text.replace(old, new), "utf-8")


def edit_axis_label(file: Path) -> None:
    """Append a period to the "test accuracy" axis label in `file`."""
    replace_in_file(file, '"test accuracy', '"test accuracy.')
