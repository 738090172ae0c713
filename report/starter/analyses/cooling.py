"""Fit Newton's law of cooling to synthetic temperature readings from a cup of tea."""

from dataclasses import dataclass
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

from report import Figure, ParameterError, Table, read_table


@dataclass(frozen=True)
class Params:
    data: Path = Path("data/tea.csv")
    room: float = 21


@dataclass(frozen=True)
class Results:
    readings: Table
    curve: Figure
    half_life: float
    worst_miss: float


def run(params: Params) -> Results:
    tea = read_table(params.data)
    excess = tea["celsius"] - params.room
    if (excess <= 0).any():
        raise ParameterError(
            "room", f"expected a temperature below every reading, got {params.room:g}."
        )
    slope, intercept = np.polyfit(tea["minutes"], np.log(excess), 1)
    tea["fitted"] = params.room + np.exp(intercept + slope * tea["minutes"])

    figure, axes = plt.subplots()
    axes.plot(tea["minutes"], tea["fitted"], label="fitted")
    axes.plot(tea["minutes"], tea["celsius"], "o", label="measured")
    axes.set(xlabel="time (minutes)", ylabel="temperature (°C)")
    axes.legend()

    return Results(
        readings=Table(tea, formats={"fitted": ".1f"}),
        curve=Figure(figure, alt="The temperature falls ever more slowly."),
        half_life=np.log(2) / -slope,
        worst_miss=(tea["celsius"] - tea["fitted"]).abs().max(),
    )
