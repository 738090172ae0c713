"""Benchmark of `report watch` on the example: the latency from a save to Chromium's repaint."""

import re
import shutil
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

lazy from playwright.sync_api import sync_playwright

from .measure import (
    REPORT_EXECUTABLE,
    Measurements,
    append_sentence,
    create_example_project,
    edit_axis_label,
    format_median,
    replace_in_file,
    time_build,
)

REPETITIONS = 5
IDLE_SECONDS = 1  # simulates an author's pause between edits, so the processes become idle

type EditFunction = Callable[[int], object]  # applies the edit with the given index

# window.seen resolves to the time, in seconds, of the first frame after the text or a plot changes.
_OBSERVE_NEXT_CHANGE_JS = """() => { window.seen = new Promise(resolve => {
    const main = document.querySelector("main");
    const observer = new MutationObserver(async () => {
        observer.disconnect();
        await Promise.all([...main.querySelectorAll("img")]
            .filter(image => !image.complete)
            .map(image => new Promise(loaded => image.addEventListener("load", loaded))));
        requestAnimationFrame(() => resolve(Date.now() / 1000));
    });
    observer.observe(main, {subtree: true, childList: true, attributes: true});
}) }"""


def benchmark_preview(directory: Path) -> Measurements:
    """Measure the preview latency of a sentence, a parameter and an axis label edit."""
    project = create_example_project(directory)
    edits: dict[str, EditFunction] = {
        "a sentence": partial(append_sentence, project / "templates/soybean.md.j2"),
        "a soybean parameter": partial(_increment_soybean_C, project / "report.toml"),
        "a digits axis label": lambda _: edit_axis_label(project / "analyses/plots/digits.py"),
    }
    with open_preview(project) as measure_latency:
        for name, apply_edit in edits.items():
            latencies = [
                measure_latency(partial(apply_edit, edit_index))
                for edit_index in range(REPETITIONS)
            ]
            yield f"from saving {name} to seeing it", format_median(latencies)


@contextmanager
def open_preview(project: Path) -> Iterator[Callable[[Callable[[], object]], float]]:
    """Open the preview of `project`, and yield a function that times an edit's effect on it."""
    time_build(project)
    command = [REPORT_EXECUTABLE, "watch", "--port", "0"]
    with (
        subprocess.Popen(command, cwd=project, stdout=subprocess.PIPE, text=True) as watcher,
        sync_playwright() as playwright,
    ):

        def measure_latency(apply_edit: Callable[[], object]) -> float:
            next(line for line in watcher.stdout if line.startswith("Wrote"))
            page.evaluate(_OBSERVE_NEXT_CHANGE_JS)
            time.sleep(IDLE_SECONDS)
            start = time.time()
            apply_edit()
            return page.evaluate("window.seen") - start

        try:
            page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            page.goto(re.findall(r"http\S+", watcher.stdout.readline())[0])
            page.wait_for_selector("main")
            yield measure_latency
        finally:
            watcher.terminate()


def _increment_soybean_C(configuration: Path, edit_index: int) -> None:
    replace_in_file(configuration, f"\nC = {10 + edit_index}\n", f"\nC = {11 + edit_index}\n")
