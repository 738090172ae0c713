"""Problem 1: multiclass classification with binary SVMs, under several output codes and losses."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from report import ParameterError, progress, step

from .arrays import Examples, Floats, Ints
from .inputs.splits import TrainTestFiles, load_train_test, standardize_features
from .inputs.tables import TableParams
from .learners.codes import MAX_CLASSES, generate_output_codes, generate_random_codes, load_code
from .learners.multiclass import MulticlassSVM
from .parameter_types import PositiveFloat, PositiveInt, Seed
from .results.decoding import evaluate_code
from .results.soybean import OVA, OVO, Results, build_results
from .svm.polynomial import NotConvergedError

BUNDLED_FILES = TrainTestFiles(Path("data/soybean_train.csv"), Path("data/soybean_test.csv"))


@dataclass(frozen=True)
class Params(TableParams):
    """The experiment's parameters.

    If `test` is unset, a custom `train` file is split. If `codes` is empty, two random codes are
    generated.
    """

    train: Path = BUNDLED_FILES.train
    test: Path | None = None
    C: PositiveFloat = 10
    degree: PositiveInt = 4
    alpha: PositiveFloat = 2
    standardize: bool = False
    seed: Seed = 0
    codes: tuple[Path, ...] = ()


def run(params: Params) -> Results:
    """Fit each code's SVMs once, then decode their scores under each loss.

    `evaluate_code` decodes like `MulticlassSVM.predict`, but keeps the per-class losses for 1(c).
    """
    data = load_train_test(params.train, params.test, params, params.seed, BUNDLED_FILES)
    data.validate_class_count(MAX_CLASSES)
    if params.standardize:
        data = standardize_features(data)
    train, test = data.sets

    evaluations = []
    for name, R in progress(choose_codes(len(np.unique(train.y)), params).items()):
        try:
            scores = fit_and_score(R, train, test.X, params.C, params.degree)
        except NotConvergedError as error:
            raise to_parameter_error(error, params) from None
        except ValueError as error:
            raise ParameterError("codes", f"in {name}, {error}") from None
        evaluations.append(evaluate_code(name, R, scores, data, params.alpha))

    return build_results(data, evaluations, has_random_codes=not params.codes)


@step
def fit_and_score(R: Ints, train: Examples, X_test: Floats, C: float, degree: int) -> Floats:
    """Fit the SVMs of code `R`, and return each SVM's score for each row of `X_test`."""
    return MulticlassSVM(R, C, degree).fit(train.X, train.y).compute_scores(X_test)


def choose_codes(n_classes: int, params: Params) -> dict[str, Ints]:
    """Return one-versus-all, one-versus-one, and either `params.codes` or two random codes."""
    codes = {
        OVA: generate_output_codes(n_classes, "ova"),
        OVO: generate_output_codes(n_classes, "ovo"),
    }
    if not params.codes:
        codes["R1"], codes["R2"] = generate_random_codes(n_classes, params.seed)
    for path in params.codes:
        if path.stem in codes:
            raise ParameterError("codes", f'two codes are named "{path.stem}". Rename a file.')
        codes[path.stem] = load_code(path)
    return codes


def to_parameter_error(error: NotConvergedError, params: Params) -> ParameterError:
    """Convert a convergence failure to an error that names the parameter to change."""
    if params.standardize:
        return ParameterError("C", f"{error}. Lower C or degree.")
    hint = "Set standardize = true, or lower degree or C."
    return ParameterError("standardize", f"{error} on unscaled features. {hint}")
