"""The results of problem 2."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from report import Figure, Math, Table

from ..arrays import Floats
from ..inputs.dataset_info import DatasetInfo
from ..inputs.datasets import Dataset
from ..plots import digits as plots
from ..significance import AccuracyDifference, compare_accuracies
from .trials import TEST_FRACTION, EnsembleSummary, TrialScore, summarize_trials

IMPORTANCE_TREES = 500
MAX_TOP_FEATURES = 5

# The shape of the curve of accuracy against m, the number of features per split.
type SweepShape = Literal["peaks", "rises", "falls", "flat", "uneven", "one tree"]
type Winner = Literal["forest", "bagging", "unclear", "identical"]


@dataclass(frozen=True)
class Results:
    """The values available to templates/digits.md.j2."""

    about: DatasetInfo
    n_examples: int
    n_test: int
    n_features: int

    bagging_accuracy: list[float]  # in each trial
    forest_accuracy: list[float]
    bagging: EnsembleSummary
    forest: EnsembleSummary
    first: EnsembleSummary  # the first point of the sweep
    last: EnsembleSummary  # the last point of the sweep
    peak: EnsembleSummary  # the most accurate of the sweep's points and `forest`
    gain: AccuracyDifference  # the forest's accuracy minus bagging's
    sweep: Table
    ensembles: Table
    sweep_plot: Figure
    histograms: Figure

    importance: list[float]
    importance_trees: int
    leaders: list[str]  # the most important features
    leaders_share: float
    column_shares: list[float]  # the importance of each image column; empty for custom data
    importance_plot: Figure

    shape: SweepShape
    winner: Winner

    @property
    def bagging_mean(self) -> float:
        """Bagging's mean accuracy."""
        return self.bagging.mean

    @property
    def forest_mean(self) -> float:
        """The forest's mean accuracy."""
        return self.forest.mean

    @property
    def forest_is_more_varied(self) -> bool:
        """Whether the forest's error correlation is below bagging's at the printed precision."""
        forest, bagging = self.forest.correlation, self.bagging.correlation
        return forest is not None and bagging is not None and forest < bagging - 0.01


def build_results(
    data: Dataset,
    trials: list[dict[int, TrialScore]],
    sweep_counts: list[int],
    m: int,
    trees: int,
    importance: Floats,
) -> Results:
    """Compare bagging with the forests of the sweep, and with the one of `m` features per split."""
    about, (n_examples, n_features) = data.about, data.train.X.shape
    n_test = math.ceil(TEST_FRACTION * n_examples)
    summaries = {
        count: summarize_trials(count, [trial[count] for trial in trials]) for count in trials[0]
    }
    points = [summaries[count] for count in sweep_counts]
    peak = max([*points, summaries[m]], key=lambda point: point.mean)
    bagging = np.array([trial[n_features].accuracy for trial in trials])
    forest = np.array([trial[m].accuracy for trial in trials])
    gain = compare_accuracies(forest, bagging, n_test / (n_examples - n_test))

    n_top_features = min(MAX_TOP_FEATURES, math.ceil(n_features / 3))
    top_features = np.argsort(-importance, kind="stable")[:n_top_features]
    if about.shipped:
        image = importance.reshape(8, 8)
        column_shares = image.sum(axis=0).tolist()
        importance_plot = plots.plot_importance_map(image)
    else:
        column_shares = []
        importance_plot = plots.plot_importance_bars(about.features, importance)

    return Results(
        about=about,
        n_examples=n_examples,
        n_test=n_test,
        n_features=n_features,
        bagging_accuracy=bagging.tolist(),
        forest_accuracy=forest.tolist(),
        bagging=summaries[n_features],
        forest=summaries[m],
        first=points[0],
        last=points[-1],
        peak=peak,
        gain=gain,
        sweep=tabulate_sweep(points),
        ensembles=tabulate_ensembles(
            [summaries[count] for count in sorted({1, m, n_features})], n_features
        ),
        sweep_plot=plots.plot_sweep(points, summaries[n_features]),
        histograms=plots.plot_accuracy_histograms(bagging, forest, m, n_test),
        importance=importance.tolist(),
        importance_trees=IMPORTANCE_TREES,
        leaders=[about.features[j] for j in top_features],
        leaders_share=importance[top_features].sum(),
        column_shares=column_shares,
        importance_plot=importance_plot,
        shape=classify_sweep_shape(points[0], peak, points[-1], trees),
        winner="identical" if m == n_features else choose_winner(gain),
    )


def classify_sweep_shape(
    first: EnsembleSummary, peak: EnsembleSummary, last: EnsembleSummary, trees: int
) -> SweepShape:
    """Classify the sweep by which ends are over half a standard deviation below `peak`."""
    if trees == 1:
        return "one tree"
    threshold = peak.mean - peak.deviation / 2
    rises, falls = first.mean < threshold, last.mean < threshold
    if rises and falls:
        has_weaker_first_trees = first.tree_mean < peak.tree_mean
        has_more_correlated_last_trees = (last.correlation or 0) > (first.correlation or 0)
        return "peaks" if has_weaker_first_trees and has_more_correlated_last_trees else "uneven"
    if rises:
        return "rises"
    return "falls" if falls else "flat"


def choose_winner(gain: AccuracyDifference) -> Winner:
    """Return the significantly more accurate ensemble, given the forest's `gain` over bagging."""
    if gain.low > 0:
        return "forest"
    return "bagging" if gain.high < 0 else "unclear"


def tabulate_sweep(points: list[EnsembleSummary]) -> Table:
    """Return a table of accuracy against features per split."""
    frame = pd.DataFrame(
        [(point.mean, point.deviation) for point in points],
        pd.Index([point.features for point in points], name="features"),
        ["accuracy", "deviation"],
    )
    return Table(frame, formats=".2%")


def tabulate_ensembles(summaries: list[EnsembleSummary], n_features: int) -> Table:
    """Return a table of each ensemble's accuracy, single-tree accuracy and error correlation."""
    percent_columns = ["accuracy", "deviation", "one tree’s accuracy"]
    frame = pd.DataFrame(
        [
            (row.features, row.mean, row.deviation, row.tree_mean, row.correlation)
            for row in summaries
        ],
        pd.Index(
            ["bagging" if row.features == n_features else "forest" for row in summaries],
            name="ensemble",
        ),
        [Math("m"), *percent_columns, Math("r")],
    )
    return Table(
        frame, dict.fromkeys(percent_columns, ".2%") | {Math("r"): "z.2f"}, best={"accuracy": "max"}
    )
