"""The example writeup's benchmarks in Quarto, with its fastest setting for each scenario.

It needs `quarto` on the PATH, and for its Python (QUARTO_PYTHON) jupyter, jupyter-cache, pandas,
scikit-learn and matplotlib.
"""

import shutil
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from .measure import append_sentence, edit_axis_label, replace_in_file

SOURCE = Path(__file__).with_name("writeup.qmd")
WARM_KERNEL_FLAGS = ("--execute-daemon", "15")


def time_scenarios(directory: Path, data_directory: Path) -> Iterator[tuple[str, float]]:
    """Yield each scenario's name and seconds, or nothing if Quarto is not installed."""
    if not shutil.which("quarto"):
        return
    document = directory / SOURCE.name
    shutil.copytree(data_directory, directory / "data")

    def render(*flags: str) -> float:
        start = time.perf_counter()
        command = ["quarto", "render", document.name, "--quiet", *(flags or WARM_KERNEL_FLAGS)]
        subprocess.run(command, cwd=document.parent, check=True)
        return time.perf_counter() - start

    shutil.copy(SOURCE, document)
    yield "cold", render("--no-execute-daemon")

    # Quarto's cache runs every cell again if one changes, so the slow functions are memoized.
    replace_in_file(document, "Memory(None", 'Memory("memo"')
    render()
    yield (
        "a parameter",
        _time_rebuilds(lambda _: replace_in_file(document, "PENALTY = ", "PENALTY = 1 + "), render),
    )
    yield "a label", _time_rebuilds(lambda _: edit_axis_label(document), render)

    replace_in_file(document, "execute:", "execute:\n  cache: true")
    render()
    yield "a sentence", _time_rebuilds(lambda n: append_sentence(document, n), render)


def _time_rebuilds(apply_edit: Callable[[int], object], build: Callable[[], float]) -> float:
    """Return the median seconds of three calls of `build`, each after a call of `apply_edit`."""
    durations = []
    for edit_index in range(3):
        apply_edit(edit_index)
        durations.append(build())
    return statistics.median(durations)
