"""Benchmark of `--each`: time should be linear in the number of reports, and memory constant."""

import json
import random
from pathlib import Path

from .measure import Measurements, measure_time_and_memory, time_build

REPORT_COUNTS = (20, 50, 500)

CONFIGURATION = """\
[document]
title = "Sales in {{ sales.params.region }}"
sections = ["sales"]
"""
TEMPLATE = """\
{% show sales.totals %}Totals.{% endshow %}

{% show sales.trend %}By month.{% endshow %}
"""
ANALYSIS = """\
from dataclasses import dataclass

import matplotlib.pyplot as plt
import pandas as pd

from report import Figure, Table


@dataclass
class Params:
    region: str = ""


@dataclass
class Results:
    totals: Table
    trend: Figure


def run(params: Params) -> Results:
    rows = pd.read_csv(f"data/{params.region}.csv")
    totals = rows.pivot_table("amount", "month", "product", aggfunc="sum")
    figure, axes = plt.subplots(figsize=(5, 2.6))
    totals.plot(ax=axes, ylabel="amount")
    return Results(Table(totals), Figure(figure, "Sales by month."))
"""


def benchmark_each(directory: Path) -> Measurements:
    """Time cold builds of one report per region, each with a table and a plot."""
    for count in REPORT_COUNTS:
        regions = [f"Region{index:03}" for index in range(count)]
        project = _create_project(directory / str(count), regions)
        each_option = "--each", f"sales.region={json.dumps(regions)}"
        yield f"{count} reports", measure_time_and_memory(project, *each_option)
    _write_sales(project, regions[0], seed="new figures")
    yield (
        f"{count} reports, of which one has changed",
        f"{time_build(project, *each_option):7.2f} s",
    )


def _create_project(directory: Path, regions: list[str]) -> Path:
    for name in ("analyses", "templates", "data"):
        (directory / name).mkdir(parents=True)
    (directory / "report.toml").write_text(CONFIGURATION)
    (directory / "templates/sales.md.j2").write_text(TEMPLATE)
    (directory / "analyses/sales.py").write_text(ANALYSIS)
    for region in regions:
        _write_sales(directory, region, seed=region)
    return directory


def _write_sales(project: Path, region: str, seed: str) -> None:
    rng = random.Random(seed)
    products = ["tea", "jam", "oats"]
    rows = [f"{n % 12 + 1},{rng.choice(products)},{rng.uniform(1, 99):.2f}" for n in range(500)]
    (project / "data" / f"{region}.csv").write_text("\n".join(["month,product,amount", *rows]))
