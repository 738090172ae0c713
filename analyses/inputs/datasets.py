"""Conversion of labeled tables to feature matrices and class indices."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from report import ParameterError

from ..arrays import Bools, Examples, Ints
from . import columns
from .dataset_info import DatasetInfo
from .tables import TableParams, read_labeled_table

MIN_COMPLETE_ROWS = 6
MAX_UNKNOWN_CLASS_FRACTION = 0.1  # of test rows, with a class that is not in the training set


@dataclass(frozen=True)
class Dataset:
    """One or more sets of examples, whose `y` values are indices into `about.classes`."""

    sets: list[Examples]  # training, then optionally validation, then optionally test
    about: DatasetInfo

    @classmethod
    def from_set_indices(cls, examples: Examples, set_indices: Ints, about: DatasetInfo) -> Self:
        """Create a dataset in which example `i` belongs to the set with index `set_indices[i]`."""
        return cls(
            [examples.select_rows(set_indices == index) for index in np.unique(set_indices)], about
        )

    @property
    def train(self) -> Examples:
        """The training set."""
        return self.sets[0]

    def validate_class_count(self, max_classes: int) -> None:
        """Raise `ParameterError` unless there are from 2 to `max_classes` classes to train on."""
        classes, label = self.about.classes, self.about.label
        if len(classes) > max_classes:
            raise ParameterError(
                "label",
                f'column "{label}" has {len(classes)} classes; expected at most {max_classes}. '
                "Choose another column, or remove classes from the file.",
            )
        if len(train_classes := np.unique(self.train.y)) < 2:
            raise ParameterError(
                "label",
                f'column "{label}" has a single class in the training set, '
                f'"{classes[train_classes[0]]}". Choose a column with at least two classes.',
            )


def load_dataset(
    paths: Sequence[Path],
    params: TableParams,
    is_bundled: bool = False,
    set_names: Sequence[str] = (),
) -> Dataset:
    """Load one set of examples from each of `paths`.

    If `set_names` is not empty, a column named "split" may assign each row to one of those sets.
    """
    train_table, dropped = read_labeled_table(paths[0], params)
    names = list(train_table.columns)
    candidates = [name for name in names if name not in dropped]
    split_columns = [name for name in candidates if set_names and name.casefold() == "split"]
    empty = [name for name in candidates if train_table[name].isna().all()]
    candidates = [name for name in candidates if name not in empty + split_columns]
    if params.label is not None:
        label_column = columns.resolve_column("label", params.label, names, paths[0])
    else:
        label_column = candidates[-1] if candidates else names[-1]
    identifiers = [
        name
        for name in candidates
        if name != label_column and columns.is_identifier_column(train_table, name)
    ]
    feature_columns = [name for name in candidates if name not in (label_column, *identifiers)]
    if not feature_columns or label_column in dropped:
        message = f"{paths[0].name} must keep its label and at least one feature."
        raise ParameterError("drop", message)

    required_columns = [*feature_columns, label_column, *split_columns]
    tables = [train_table[required_columns]]
    for path in paths[1:]:
        test_table, _ = read_labeled_table(path, params, is_test=True)
        tables.append(columns.align_test_columns(test_table, train_table, required_columns, path))
    combined = pd.concat(tables, ignore_index=True).replace([np.inf, -np.inf], np.nan)
    set_indices = np.repeat(np.arange(len(tables)), [len(table) for table in tables])
    is_complete = _find_complete_rows(combined, set_indices)
    table = combined[is_complete].apply(columns.normalize_case)
    set_indices = set_indices[is_complete]
    n_unknown = _count_unknown_class_rows(table[label_column], set_indices)
    if split_columns:
        set_indices = columns.parse_split_column(table[split_columns[0]], set_names)

    features, encoded = columns.encode_features(table[feature_columns])
    classes, y = columns.encode_labels(table[label_column])
    about = DatasetInfo(
        files=[path.name for path in paths],
        shipped=is_bundled,
        classes=classes,
        features=list(features.columns),
        label=label_column,
        incomplete=len(combined) - len(table),
        unseen=n_unknown,
        dropped=dropped,
        identifiers=identifiers,
        empty=empty,
        encoded=encoded,
    )
    return Dataset.from_set_indices(
        Examples(np.ascontiguousarray(features, dtype=float), y), set_indices, about
    )


def _find_complete_rows(table: pd.DataFrame, set_indices: Ints) -> Bools:
    """Return a mask of the rows without missing values.

    Raise `ParameterError` if too few rows are complete, or if a column is mostly missing.
    """
    is_complete = table.notna().all(axis=1).to_numpy()
    missing_counts = table.isna().sum()
    detail = ""
    if missing_counts.any():
        detail = f' Column "{missing_counts.idxmax()}" has {missing_counts.max():,} missing values.'
    has_empty_set = set(set_indices[is_complete]) != set(set_indices)
    has_too_few = is_complete.sum() < MIN_COMPLETE_ROWS or has_empty_set
    if has_too_few or 2 * missing_counts.max() > len(table):
        problem = f"only {is_complete.sum():,} of {len(table):,} rows are complete"
        raise ParameterError("drop", f"{problem}, which is too few.{detail}")
    return is_complete


def _count_unknown_class_rows(labels: pd.Series[Any], set_indices: Ints) -> int:
    """Count the test rows whose class is not in the training set.

    Raise `ParameterError` if there are many, which suggests a misspelled class.
    """
    train_classes = labels[set_indices == 0].unique()
    unknown_labels = labels[~labels.isin(train_classes)]
    if len(unknown_labels) > MAX_UNKNOWN_CLASS_FRACTION * (set_indices > 0).sum():
        raise ParameterError(
            "test",
            f'{len(unknown_labels):,} test rows have a class, such as "{unknown_labels.iloc[0]}", '
            "that is not in the training file. "
            f"The training classes include {', '.join(map(str, train_classes[:20]))}.",
        )
    return len(unknown_labels)
