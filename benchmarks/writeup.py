"""Benchmarks of cold builds and rebuilds of the example writeup."""

import statistics
import time
from pathlib import Path

lazy from sklearn.datasets import load_digits
lazy from sklearn.ensemble import BaggingClassifier
lazy from sklearn.model_selection import train_test_split
lazy from sklearn.tree import DecisionTreeClassifier

from . import quarto
from .measure import (
    Measurements,
    create_example_project,
    edit_axis_label,
    format_median,
    measure_time_and_memory,
    time_build,
    time_sentence_edits,
)


def benchmark_rebuilds(directory: Path) -> Measurements:
    """Time each rebuild scenario, and compare it with Quarto if that is installed."""
    project = create_example_project(directory / "report")
    report_times = {"cold": time_build(project)}
    report_times["nothing changed"] = statistics.median(time_build(project) for _ in range(5))
    report_times["a sentence"] = statistics.median(time_sentence_edits(project, "soybean.md.j2"))
    report_times["a label"] = statistics.median(time_label_edit(project) for _ in range(3))
    parameter_times = (time_build(project, f"--set=soybean.C={C}") for C in (11, 12, 13))
    report_times["a parameter"] = statistics.median(parameter_times)
    yield (
        "cold, with its memory",
        measure_time_and_memory(create_example_project(directory / "again")),
    )
    # Quarto runs last, because its kernel daemon keeps running afterward.
    quarto_times = dict(quarto.time_scenarios(directory / "quarto", project / "data"))
    for scenario, report_seconds in report_times.items():
        comparison = ""
        if scenario in quarto_times:
            quarto_seconds = quarto_times[scenario]
            comparison = f"; Quarto {quarto_seconds:.2f} s, {quarto_seconds / report_seconds:.1f}×"
        yield scenario, format_median([report_seconds]) + comparison


def time_label_edit(project: Path) -> float:
    """Edit an axis label of the digits figures, and return the rebuild's seconds."""
    edit_axis_label(project / "analyses/plots/digits.py")
    return time_build(project)


def benchmark_digits(directory: Path) -> Measurements:
    """Compare the digits experiment with the same loop on scikit-learn's `BaggingClassifier`.

    The build's time includes startup and compilation. scikit-learn's time covers only the loop.
    """
    report_seconds = time_build(
        create_example_project(directory), "--only=digits", "--format=html", "--jobs=1"
    )
    X, y = load_digits(n_class=4, return_X_y=True)
    start = time.perf_counter()
    for seed in range(100):
        X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.2, random_state=seed)
        for max_features in [None, 8, *range(1, 64, 2)]:
            tree = DecisionTreeClassifier(criterion="entropy", max_features=max_features)
            BaggingClassifier(tree, 10, random_state=seed).fit(X_train, y_train).score(
                X_test, y_test
            )
    sklearn_seconds = time.perf_counter() - start
    yield "the digits experiment on one core", format_median([report_seconds])
    ratio = sklearn_seconds / report_seconds
    yield (
        "the same on BaggingClassifier",
        f"{format_median([sklearn_seconds])}, {ratio:.1f} times as long",
    )
