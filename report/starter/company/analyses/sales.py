"""Summarize one region's sales by month and product, from synthetic data."""

from dataclasses import dataclass
from datetime import date
from pathlib import Path

import matplotlib.pyplot as plt

from report import Figure, ParameterError, Table, read_table


@dataclass(frozen=True)
class Params:
    data: Path = Path("data/sales.csv")
    region: str = "North"
    target: float = 150_000


@dataclass(frozen=True)
class Results:
    total: float
    products: list[str]  # in descending order of sales
    best_month: date
    trend: Figure
    by_month: Table


def run(params: Params) -> Results:
    sales = read_table(params.data)
    sales = sales[sales["region"] == params.region]
    if sales.empty:
        raise ParameterError("region", f'{params.data.name} has no rows for "{params.region}".')
    amounts = sales.pivot_table("amount", "month", "product", aggfunc="sum")
    amounts = amounts[amounts.sum().sort_values(ascending=False).index]

    figure, axes = plt.subplots(figsize=(6, 2.6))
    for product in amounts:
        axes.plot(amounts.index, amounts[product], "o-", label=product)
    axes.set(ylabel="sales (€)", ylim=0)
    axes.legend(ncols=len(amounts.columns), loc="lower right")

    formats = {"month": "%B", **dict.fromkeys(amounts.columns, ",.0f")}
    return Results(
        total=amounts.sum().sum(),
        products=list(amounts.columns),
        best_month=amounts.sum(axis=1).idxmax().date(),
        trend=Figure(figure, alt="Each product's sales, month by month."),
        by_month=Table(amounts, formats, best="max", per="column"),
    )
