"""The results of problem 1."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from report import Figure, Math, Table, step

from ..inputs.dataset_info import DatasetInfo
from ..inputs.datasets import Dataset
from ..significance import McNemarResult, run_mcnemar_test
from .decoding import CodeEvaluation, CodeSummary, TieExample, find_simplest_tie
lazy from ..plots.soybean import plot_losses

OVA, OVO = "one-versus-all", "one-versus-one"

# The source of the codes other than one-versus-all (OVA) and one-versus-one (OVO).
type CodeOrigin = Literal["drawn in place of the course's", "drawn", "files"]
# Which of OVA and OVO makes fewer errors with its best loss.
type BetterCode = Literal["one-versus-one", "one-versus-all", "neither", "same task"]
# How sensitive the other codes are to the loss, compared with OVA and OVO.
type LossSensitivity = Literal["less", "no less"]
# The main advantage of the best code.
type CodeAdvantage = Literal["redundancy", "simple tasks", "economy"]
# Over which other codes the best code's lead is statistically significant.
type SignificantLead = Literal["over all", "over some", "over none"]


@dataclass(frozen=True)
class Results:
    """The values available to templates/soybean.md.j2."""

    about: DatasetInfo
    n_train: int
    n_test: int
    n_classes: int
    n_features: int
    scale: Literal["standardised", "unscaled"]

    losses: Figure
    errors: Table
    properties: Table
    claims: Table
    comparisons: Table

    ova: CodeSummary
    ovo: CodeSummary
    others: list[CodeSummary]  # the random codes, or those from files
    other_names: list[str]
    others_spread: int  # the maximum `spread` of `others`
    classic_spread: int  # the maximum `spread` of `ova` and `ovo`
    tie: TieExample | None  # a one-versus-all error that logistic loss corrects, if there is one
    least_errors: list[int]  # of each code, with its best loss
    best: CodeSummary  # the code with the fewest errors; on a tie, with the fewest SVMs
    beaten: list[str]  # the codes that are significantly worse than `best`
    close: list[str]  # the codes that are not significantly worse

    origin: CodeOrigin
    better: BetterCode
    sensitivity: LossSensitivity
    merit: CodeAdvantage
    lead: SignificantLead


@step
def build_loss_figure() -> Figure:
    """Return the figure for 1(a).

    It has no parameters, so caching it as a step lets a rebuild skip importing matplotlib.
    """
    return plot_losses()


def build_results(
    data: Dataset, evaluations: list[CodeEvaluation], has_random_codes: bool
) -> Results:
    """Compare the codes, of which the first two are one-versus-all and one-versus-one."""
    train, test_set = data.sets
    ova, ovo, *others = codes = [evaluation.code for evaluation in evaluations]
    best = min(evaluations, key=lambda evaluation: (evaluation.code.least, evaluation.code.svms))
    competitors = [evaluation for evaluation in evaluations if evaluation is not best]
    mcnemar_results = {
        competitor.code.name: run_mcnemar_test(
            best.correct_with_best_loss, competitor.correct_with_best_loss
        )
        for competitor in competitors
    }
    others_spread = max(code.spread for code in others)
    classic_spread = max(ova.spread, ovo.spread)
    return Results(
        about=data.about,
        n_train=len(train),
        n_test=len(test_set),
        n_classes=len(np.unique(train.y)),
        n_features=train.X.shape[1],
        scale="standardised" if data.about.standardized else "unscaled",
        losses=build_loss_figure(),
        errors=tabulate_errors(codes),
        properties=tabulate_properties(codes),
        claims=tabulate_errors_by_positive_svms(evaluations[0]),
        comparisons=tabulate_comparisons(
            best.code, [competitor.code for competitor in competitors], mcnemar_results
        ),
        ova=ova,
        ovo=ovo,
        others=others,
        other_names=[code.name for code in others],
        others_spread=others_spread,
        classic_spread=classic_spread,
        tie=find_simplest_tie(evaluations[0], data),
        least_errors=[code.least for code in codes],
        best=best.code,
        beaten=[name for name, result in mcnemar_results.items() if result.significant],
        close=[name for name, result in mcnemar_results.items() if not result.significant],
        origin=classify_code_origin(has_random_codes, data.about),
        better=compare_ova_with_ovo(ova, ovo),
        sensitivity="less" if others_spread < classic_spread else "no less",
        merit=classify_advantage(best.code, ova, ovo),
        lead=classify_lead(list(mcnemar_results.values())),
    )


def classify_code_origin(has_random_codes: bool, about: DatasetInfo) -> CodeOrigin:
    """Return the source of the other codes. The course has codes only for the bundled data."""
    if not has_random_codes:
        return "files"
    return "drawn in place of the course's" if about.shipped else "drawn"


def compare_ova_with_ovo(ova: CodeSummary, ovo: CodeSummary) -> BetterCode:
    """Return which of `ova` and `ovo` makes fewer errors."""
    if ovo.svms == 1:  # there are two classes
        return "same task"
    if ovo.least == ova.least:
        return "neither"
    return "one-versus-one" if ovo.least < ova.least else "one-versus-all"


def classify_advantage(best: CodeSummary, ova: CodeSummary, ovo: CodeSummary) -> CodeAdvantage:
    """Return the advantage of `best` over one-versus-all, or "economy" if it has no other."""
    if best is ovo:
        return "simple tasks" if ovo.rows_per_svm < ova.rows_per_svm else "economy"
    return "redundancy" if best.distance > ova.distance else "economy"


def classify_lead(mcnemar_results: list[McNemarResult]) -> SignificantLead:
    """Return whether all, some or none of the best code's `mcnemar_results` are significant."""
    if all(result.significant for result in mcnemar_results):
        return "over all"
    return "over some" if any(result.significant for result in mcnemar_results) else "over none"


def tabulate_errors(codes: list[CodeSummary]) -> Table:
    """Return a table of test errors, with a row per code and a column per loss."""
    names = pd.Index([code.name for code in codes], name="code")
    return Table(pd.DataFrame([code.errors for code in codes], names), best="min")


def tabulate_properties(codes: list[CodeSummary]) -> Table:
    """Return a table of each code's size, binary error rate, row distance and ties."""
    frame = pd.DataFrame(
        [
            (code.svms, code.rows_per_svm, code.binary_error, code.distance, code.ties)
            for code in codes
        ],
        pd.Index([code.name for code in codes], name="code"),
        ["SVMs", "examples each", "binary error", "least row distance", "Hamming ties"],
    )
    return Table(frame, formats={"examples each": ",.0f", "binary error": ".1%"})


def tabulate_errors_by_positive_svms(ova: CodeEvaluation) -> Table:
    """Return a table of one-versus-all's errors, by the number of SVMs with a positive score."""
    n_positive = np.minimum((ova.scores > 0).sum(axis=1), 2)
    counts = {("", "examples"): np.bincount(n_positive, minlength=3)}
    for loss, is_correct in ova.correct.items():
        counts["errors", loss] = np.bincount(n_positive[~is_correct], minlength=3)
    return Table(pd.DataFrame(counts, pd.Index(["none", "one", "several"], name="positive SVMs")))


def tabulate_comparisons(
    best: CodeSummary, competitors: list[CodeSummary], mcnemar_results: dict[str, McNemarResult]
) -> Table:
    """Return a table of McNemar's tests of `best` against each of `competitors`."""
    frame = pd.DataFrame(
        [
            (
                competitor.best_loss,
                competitor.least,
                result.only_first,
                result.only_second,
                result.p,
            )
            for competitor, result in zip(competitors, mcnemar_results.values(), strict=True)
        ],
        pd.Index(list(mcnemar_results), name="rival"),
        ["its best loss", "errors", f"only {best.name} right", "only rival right", Math("p")],
    )
    return Table(frame, formats={Math("p"): lambda p: f"{p:.3f}" if p >= 0.001 else "< 0.001"})
