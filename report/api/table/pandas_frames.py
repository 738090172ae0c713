"""The adapter for a pandas DataFrame or Series."""

from typing import Any

import pandas as pd

from .frames import Frame, check_size, to_formattable_values


def from_pandas(frame: pd.DataFrame | pd.Series[Any]) -> Frame:
    """Convert `frame` to a `Frame`. A Series becomes one column."""
    is_value_counts = False
    if isinstance(frame, pd.Series):
        is_value_counts = frame.name in ("count", "proportion")  # the names that value_counts uses
        frame = frame.to_frame("value" if frame.name is None else frame.name)
    check_size(*frame.shape)
    index, columns = (
        to_formattable_values(frame.index.tolist()),
        to_formattable_values(frame.columns.tolist()),
    )
    has_default_index = list(frame.index.names) == [None] and index == list(range(len(frame)))
    is_matrix = len(frame) > 1 and columns == index  # such as a confusion matrix
    by_column = frame.astype(object).to_numpy().T.tolist()
    return Frame(
        _unwrap_labels(index, frame.index),
        _unwrap_labels(columns, frame.columns),
        to_formattable_values(frame.index.names),
        to_formattable_values(frame.columns.names),
        list(map(to_formattable_values, by_column)),
        has_meaningful_index=is_value_counts or is_matrix or not has_default_index,
    )


def _unwrap_labels(labels: list[Any], axis: pd.Index[Any]) -> list[Any]:
    """Unwrap the one-item tuples that a single-level MultiIndex has as its `labels`."""
    is_wrapped = isinstance(axis, pd.MultiIndex) and axis.nlevels == 1
    return [label for (label,) in labels] if is_wrapped else labels
