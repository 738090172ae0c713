"""The results of problem 3."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from report import Figure, Math, Table

from ..arrays import Bools, Floats
from ..inputs.dataset_info import DatasetInfo
from ..plots import boosting as plots
from ..significance import McNemarResult, run_mcnemar_test

RHO = 0.1

type OverfittingVerdict = Literal["overfits", "unclear", "does not overfit", "one round"]
# How the training margins change from the first round to the last.
type MarginTrend = Literal["draw together", "other"]
# Whether the margin bound changes in the same direction as the test errors.
type BoundTrend = Literal["loosens", "tightens", "says little"]


@dataclass(frozen=True)
class Stage:
    """The errors and margins of the ensemble of the first `m` stumps."""

    m: int
    train_errors: int
    test_errors: int
    margin_errors: int  # the number of training margins <= RHO
    least_margin: float
    median_margin: float


@dataclass(frozen=True)
class Results:
    """The values available to templates/boosting.md.j2."""

    about: DatasetInfo
    n_train: int
    n_test: int
    rho: float

    train_errors: list[int]  # after each round
    test_errors: list[int]
    margin_errors: list[int]
    first: Stage
    fitted: Stage  # the first stage with the minimum training errors
    best: Stage  # the first stage with the minimum test errors
    final: Stage
    best_against_final: McNemarResult

    stages: Table
    error_plot: Figure
    margin_plot: Figure

    verdict: OverfittingVerdict
    movement: MarginTrend
    bound: BoundTrend


def build_results(
    about: DatasetInfo, train_misclassified: Bools, test_misclassified: Bools, margins: Floats
) -> Results:
    """Summarize each boosting round. Each array has a row per round and a column per example."""
    train_errors = train_misclassified.sum(axis=1).tolist()
    test_errors = test_misclassified.sum(axis=1).tolist()
    margin_errors = (margins <= RHO).sum(axis=1).tolist()
    stages = [
        Stage(i + 1, train_errors[i], test_errors[i], margin_errors[i], row.min(), np.median(row))
        for i, row in enumerate(margins)
    ]
    first, final = stages[0], stages[-1]
    fitted = min(stages, key=lambda stage: stage.train_errors)
    best = min(stages, key=lambda stage: stage.test_errors)
    mcnemar_result = run_mcnemar_test(~test_misclassified[best.m - 1], ~test_misclassified[-1])
    plotted_rounds = sorted({1, *(max(1, final.m // divisor) for divisor in (20, 5, 1))})
    tabulated_rounds = sorted({*plotted_rounds, fitted.m, best.m, max(1, final.m // 2)})
    return Results(
        about=about,
        n_train=train_misclassified.shape[1],
        n_test=test_misclassified.shape[1],
        rho=RHO,
        train_errors=train_errors,
        test_errors=test_errors,
        margin_errors=margin_errors,
        first=first,
        fitted=fitted,
        best=best,
        final=final,
        best_against_final=mcnemar_result,
        stages=tabulate_stages([stages[m - 1] for m in tabulated_rounds]),
        error_plot=plots.plot_errors(train_errors, test_errors),
        margin_plot=plots.plot_margins({m: margins[m - 1] for m in plotted_rounds}, RHO),
        verdict=classify_overfitting(best, final, mcnemar_result),
        movement=classify_margin_trend(first, final),
        bound=classify_bound_trend(first, best, final),
    )


def classify_overfitting(
    best: Stage, final: Stage, mcnemar_result: McNemarResult
) -> OverfittingVerdict:
    """Return whether the test errors increase after the `best` round, and if significantly."""
    if final.m == 1:
        return "one round"
    if final.test_errors == best.test_errors:
        return "does not overfit"
    return "overfits" if mcnemar_result.significant else "unclear"


def classify_margin_trend(first: Stage, final: Stage) -> MarginTrend:
    """Return "draw together" if the minimum margin increases while the median decreases."""
    if final.least_margin > first.least_margin and final.median_margin < first.median_margin:
        return "draw together"
    return "other"


def classify_bound_trend(first: Stage, best: Stage, final: Stage) -> BoundTrend:
    """Return whether the margin errors increase or decrease together with the test errors."""
    if final.test_errors > best.test_errors and final.margin_errors > best.margin_errors:
        return "loosens"
    if final.test_errors <= first.test_errors and final.margin_errors < first.margin_errors:
        return "tightens"
    return "says little"


def tabulate_stages(stages: list[Stage]) -> Table:
    """Return a table of the errors and margins at each of `stages`."""
    columns = {
        ("errors", "training"): [stage.train_errors for stage in stages],
        ("errors", "test"): [stage.test_errors for stage in stages],
        ("training margins", f"at most {RHO}"): [stage.margin_errors for stage in stages],
        ("training margins", "least"): [stage.least_margin for stage in stages],
        ("training margins", "median"): [stage.median_margin for stage in stages],
    }
    frame = pd.DataFrame(columns, pd.Index([stage.m for stage in stages], name=Math("m")))
    return Table(frame, formats={"least": "z.3f", "median": "z.3f"})
