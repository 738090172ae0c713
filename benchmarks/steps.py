"""Benchmark of the cost of a step's cache hit, by data size and number of calls."""

import json
from pathlib import Path

from .measure import Measurements, measure_time_and_memory, time_build

CONFIGURATION = '[document]\ntitle = "Steps"\nsections = ["main"]\n'
ANALYSIS = """\
import statistics, time
from dataclasses import dataclass
import numpy as np
from report import step

@dataclass
class Params:
    calls: int = 5
    megabytes: int = 0
    as_value: bool = False
    label: str = ""

@dataclass
class Results:
    seconds: float

@step
def length(array, number):
    return len(array) + number

@step
def ones(count, number):
    return np.ones(count)

def run(params: Params) -> Results:
    count = params.megabytes * 10**6 // 8 or 10
    function, argument = (ones, count) if params.as_value else (length, np.ones(count))
    times = []
    for number in range(params.calls):
        start = time.perf_counter()
        function(argument, 0 if params.megabytes else number)
        times.append(time.perf_counter() - start)
    return Results(statistics.median(times))
"""


def benchmark_steps(project: Path) -> Measurements:
    """Measure full builds, and the median time per step call as the analysis records it."""
    for path, text in {
        "report.toml": CONFIGURATION,
        "analyses/a.py": ANALYSIS,
        "templates/main.md.j2": "{{ a.seconds }}",
    }.items():
        (project / path).parent.mkdir(exist_ok=True)
        (project / path).write_text(text, "utf-8")

    sweep_flags = ["--format=html", "--set=a.calls=10000"]
    yield "10,000 small steps, cold", measure_time_and_memory(project, *sweep_flags)
    yield "  each of those calls", _read_call_time(project)
    yield (
        "10,000 small steps, reused",
        measure_time_and_memory(project, *sweep_flags, "--set=a.label=again"),
    )
    yield "  each of those calls", _read_call_time(project)
    for role, as_value in (("argument", "false"), ("value", "true")):
        for megabytes in (1, 10, 100, 1000):
            flags = [f"--set=a.megabytes={megabytes}", f"--set=a.as_value={as_value}"]
            time_build(project, "--format=html", *flags)  # the first of five calls is a cache miss
            yield f"a hit whose {role} is an array of {megabytes:,} MB", _read_call_time(project)


def _read_call_time(project: Path) -> str:
    """Return the last build's median time per step call, formatted in milliseconds."""
    results = json.loads((project / "build/draft/results.json").read_bytes())
    return f"{results['a']['results']['seconds'] * 1000:7.2f} ms"
