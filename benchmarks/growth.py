"""Benchmarks of how time and memory scale with the size of the data and the document."""

from pathlib import Path

import numpy as np
import pandas as pd
import pikepdf
from sklearn.datasets import load_digits, make_classification, make_moons

from .measure import (
    Measurements,
    create_example_project,
    format_median,
    measure_time_and_memory,
    time_sentence_edits,
)

DATA_PARAMETERS = {"soybean": "train", "digits": "data", "boosting": "train", "lab": "data"}
OVERRIDES = {
    "soybean": ["standardize=true", "degree=2"],
    "digits": ["trials=10"],
    "lab": ["svm_grid={start=-3,stop=2,count=6}"],  # see docs/speed.md for the full grid
}


def _make_jittered_digits(n_copies: int) -> tuple[np.ndarray, np.ndarray]:
    X, y = load_digits(n_class=4, return_X_y=True)
    noise = np.random.default_rng(0).integers(-2, 3, (n_copies * len(X), X.shape[1]))
    return np.clip(np.tile(X, (n_copies, 1)) + noise, 0, 16), np.tile(y, n_copies)


def _make_continuous_data(
    n_rows: int, n_features: int, n_classes: int
) -> tuple[np.ndarray, np.ndarray]:
    return make_classification(
        n_rows, n_features, n_informative=12, n_classes=n_classes, random_state=0
    )


def benchmark_tables(directory: Path) -> Measurements:
    """Time a cold HTML build of one section on each generated dataset."""
    project = create_example_project(directory)
    multiclass_sections, binary_sections = ("digits", "soybean"), ("boosting", "lab")
    cases = {
        "720 × 64 small integers": (_make_jittered_digits(1), multiclass_sections),
        "7,200 × 64 small integers": (_make_jittered_digits(10), multiclass_sections),
        "720 × 64 continuous": (_make_continuous_data(720, 64, 4), multiclass_sections),
        "7,200 × 64 continuous": (_make_continuous_data(7200, 64, 4), ["digits"]),
        "720 × 64 continuous, 10 classes": (
            _make_continuous_data(720, 64, 10),
            multiclass_sections,
        ),
        "50 × 5,000 continuous": (
            _make_continuous_data(50, 5000, 2),
            [*multiclass_sections, "boosting"],
        ),
        "1,200 × 2 continuous": (make_moons(1200, noise=0.3, random_state=0), binary_sections),
        "12,000 × 2 continuous": (make_moons(12_000, noise=0.3, random_state=0), binary_sections),
    }
    for label, ((X, y), sections) in cases.items():
        pd.DataFrame(X).add_prefix("x").assign(label=y).to_csv(project / "t.csv", index=False)
        for section in sections:
            overrides = [f"{DATA_PARAMETERS[section]}=t.csv", *OVERRIDES.get(section, [])]
            flags = [
                f"--only={section}",
                *(f"--set={section}.{override}" for override in overrides),
            ]
            yield f"{section}, {label}", measure_time_and_memory(project, "--format=html", *flags)


ANALYSIS = """
from dataclasses import dataclass
import matplotlib.pyplot as plt, numpy as np, pandas as pd
from report import Figure, Table

@dataclass
class Params:
    figures: int
    seed: int

@dataclass
class Results:
    plots: list[Figure]
    table: Table

def run(params: Params) -> Results:
    rng, plots = np.random.default_rng(params.seed), []
    for _ in range(params.figures):
        figure, axes = plt.subplots()
        axes.plot(rng.normal(size=(200, 3)).cumsum(axis=0))
        plots.append(Figure(figure, "Three random walks"))
    return Results(plots, Table(pd.DataFrame(rng.normal(size=(12, 5)))))
"""
TEMPLATE = """
# Part {name}
{{% show {name}.table %}}Some numbers.{{% endshow %}}
{{% for plot in {name}.plots %}}
## Walk {{{{ loop.index }}}}

{{{{ ref(plot) }}}} has $x_{{{{ loop.index }}}} = \\sum_i z_i$.
{{% for paragraph in vars.{name}[loop.index0] %}}
{{{{ paragraph }}}}

{{% endfor %}}
{{% show plot %}}A walk.{{% endshow %}}
{{% endfor %}}
"""


def benchmark_pages(directory: Path) -> Measurements:
    """Time documents whose sections have 15 floats and about 20 pages of unique paragraphs."""
    rng = np.random.default_rng(0)
    words = "the of a model error sample training test we that is in larger variance and".split()
    for section_count in (1, 10):
        project, names = directory / str(section_count), [f"part{n}" for n in range(section_count)]
        for subdirectory in ("analyses", "templates"):
            (project / subdirectory).mkdir(parents=True)
        (project / "analyses/walks.py").write_text(ANALYSIS)
        toml, prose = f'[document]\ntitle = "Long"\nsections = {names}\n', "[vars]\n"
        for seed, name in enumerate(names):
            (project / f"templates/{name}.md.j2").write_text(TEMPLATE.format(name=name))
            toml += f'[{name}]\nanalysis = "walks"\nfigures = 15\nseed = {seed}\n'
            text = [[" ".join(rng.choice(words, 105)) for _ in range(7)] for _ in range(15)]
            prose += f"{name} = {text}\n"
        (project / "report.toml").write_text(toml + prose)
        cold_measurement = measure_time_and_memory(project)
        with pikepdf.open(project / "build/writeup.pdf") as pdf:
            size = f"{len(pdf.pages)} pages, {15 * section_count} figures"
        yield f"{size}: cold", cold_measurement
        yield (
            f"{size}: one sentence changed",
            format_median(time_sentence_edits(project, "part0.md.j2", 3)),
        )


TABLE_ANALYSIS = """
from dataclasses import dataclass
import numpy as np, pandas as pd
from report import Table

@dataclass
class Results:
    table: Table

def run() -> Results:
    return Results(Table(pd.DataFrame(np.random.default_rng(0).normal(size=(1000, 10)))))
"""
FORMULAS = (
    r"$x_{{{0}}}^2 + \alpha_{{{0}}}$",
    r"$\frac{{{0}}}{{n + 1}} \le \sqrt{{y_{{{0}}}}}$",
    r"$\mathbb{{E}}[\theta \mid z = {0}]$",
    "\n$$\\sum_{{i=1}}^{{{0}}} \\int_0^1 f_i(t) \\, dt$$\n",
)
BIB_ENTRY = """@article{{key{0}, author = {{Writer{0}, Ann and M{{\\"u}}ller, Bo}}, year = {{{1}}},
  title = {{On the {0}th question}}, journal = {{Journal of Trials}}, pages = {{1--{0}}}}}
"""


def benchmark_features(directory: Path) -> Measurements:
    """Time documents with thousands of formulas, citations or table cells."""
    formulas = [f"We have {FORMULAS[n % 4].format(n)} in this case." for n in range(2000)]
    citations = [f"Others have found this too [@key{n}]." for n in range(1000)]
    entries = "".join(BIB_ENTRY.format(n, 1950 + n % 70) for n in range(1000))
    cases = {
        "2,000 formulas": (_join_into_paragraphs(formulas), {}),
        "1,000 citations": (_join_into_paragraphs(citations), {"templates/works.bib": entries}),
        "A table of 10,000 cells": (
            "{% show many.table %}Many numbers.{% endshow %}\n",
            {"analyses/many.py": TABLE_ANALYSIS},
        ),
    }
    for index, (label, (text, files)) in enumerate(cases.items()):
        project = directory / str(index)
        toml = '[document]\ntitle = "Large"\nsections = ["main"]\n'
        if "templates/works.bib" in files:
            toml += 'bibliography = "templates/works.bib"\n'
        for path, content in {"report.toml": toml, "templates/main.md.j2": text, **files}.items():
            (project / path).parent.mkdir(parents=True, exist_ok=True)
            (project / path).write_text(content, "utf-8")
        yield f"{label}: cold", measure_time_and_memory(project)
        yield (
            f"{label}: one sentence changed",
            format_median(time_sentence_edits(project, "main.md.j2", 3)),
        )


def _join_into_paragraphs(sentences: list[str]) -> str:
    """Join `sentences` into paragraphs of eight."""
    starts = range(0, len(sentences), 8)
    return "\n\n".join(" ".join(sentences[start : start + 8]) for start in starts) + "\n"
