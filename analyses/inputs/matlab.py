"""Loading of a MATLAB file with training, validation and test sets."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
lazy from scipy.io.matlab import MatReadError, loadmat

from report import ParameterError

from ..arrays import Examples
from . import columns
from .dataset_info import DatasetInfo
from .datasets import Dataset

SET_SUFFIXES = ("Train", "Val", "Test")


def load_matlab(path: Path, drop: Sequence[columns.ColumnKey]) -> Dataset:
    """Load the variables xTrain, yTrain, xVal, yVal, xTest and yTest from a MATLAB file."""
    try:
        with path.open("rb") as file:
            variables = loadmat(file)
        Xs = [np.asarray(variables[f"x{suffix}"], dtype=float) for suffix in SET_SUFFIXES]
        ys = [np.asarray(variables[f"y{suffix}"], dtype=float).ravel() for suffix in SET_SUFFIXES]
        table = np.vstack([np.column_stack(pair) for pair in zip(Xs, ys, strict=True)])
    except KeyError as error:
        raise ParameterError("data", f"{path.name} has no variable {error}.") from None
    except (MatReadError, NotImplementedError, TypeError, ValueError) as error:
        hint = "Expected one row of x and one value of y per example, saved with -v7."
        raise ParameterError("data", f"{path.name} cannot be read: {error}. {hint}") from None
    set_indices = np.repeat(range(len(SET_SUFFIXES)), [len(y) for y in ys])
    is_complete = np.isfinite(table).all(axis=1)
    if len(np.unique(set_indices[is_complete])) < len(SET_SUFFIXES):
        raise ParameterError("data", f"one of the three sets in {path.name} has no complete row.")
    names = [f"x{j + 1}" for j in range(table.shape[1] - 1)]
    dropped = [columns.resolve_column("drop", column, names, path) for column in drop]
    if not (feature_columns := [name for name in names if name not in dropped]):
        raise ParameterError("drop", f"{path.name} must keep at least one feature.")
    classes, y = columns.encode_labels(pd.Series(table[is_complete, -1], name="y"))
    about = DatasetInfo(
        [path.name],
        False,
        classes,
        feature_columns,
        "y",
        int((~is_complete).sum()),
        dropped=dropped,
    )
    X = table[is_complete][:, [names.index(name) for name in feature_columns]]
    return Dataset.from_set_indices(Examples(X, y), set_indices[is_complete], about)
