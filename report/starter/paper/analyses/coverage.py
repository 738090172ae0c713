"""Estimate the coverage of percentile bootstrap intervals for a skewed distribution's mean."""

from dataclasses import dataclass

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from report import Figure, Math, Table, step

CONFIDENCE_LEVEL = 0.95


@dataclass(frozen=True)
class Params:
    sizes: tuple[int, ...] = (5, 10, 20)
    samples: int = 400
    resamples: int = 200


@dataclass(frozen=True)
class Results:
    level: float
    smallest: float  # the coverage at the smallest sample size
    largest: float
    curve: Figure
    table: Table


def run(params: Params) -> Results:
    sizes = sorted(params.sizes)
    rows = [simulate_coverage(n, params.samples, params.resamples) for n in sizes]
    summary = pd.DataFrame(rows, pd.Index(sizes, name=Math("n")), ["coverage", "mean width"])

    figure, axes = plt.subplots()
    axes.plot(sizes, summary["coverage"], "o-", label="simulated")
    axes.axhline(CONFIDENCE_LEVEL, color="grey", linestyle="--", label="promised")
    axes.set(xlabel="sample size, $n$", ylabel="coverage")
    axes.legend()

    return Results(
        level=CONFIDENCE_LEVEL,
        smallest=summary["coverage"].iloc[0],
        largest=summary["coverage"].iloc[-1],
        curve=Figure(figure, alt="Coverage against sample size."),
        table=Table(summary, formats={"coverage": ".1%", "mean width": ".2f"}),
    )


@step  # cached, so changing a label or adding a size does not rerun the other simulations
def simulate_coverage(n: int, samples: int, resamples: int) -> tuple[float, float]:
    """Return the fraction of intervals that contain the true mean, 1, and their mean width."""
    rng = np.random.default_rng(n)
    data = rng.exponential(size=(samples, n))
    means = [rng.choice(sample, (resamples, n)).mean(axis=1) for sample in data]
    low, high = np.quantile(means, [(1 - CONFIDENCE_LEVEL) / 2, (1 + CONFIDENCE_LEVEL) / 2], axis=1)
    return np.mean((low <= 1) & (high >= 1)), np.mean(high - low)
