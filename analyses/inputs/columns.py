"""Column lookup, identifier detection, and numeric encoding of features and labels."""

import difflib
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_datetime64_any_dtype, is_numeric_dtype, is_string_dtype

from report import ParameterError

from ..arrays import Ints

type ColumnKey = int | str  # a case-insensitive name, or a one-based index

MAX_NUMERIC_CLASSES = 20
MAX_CATEGORIES = 500

_ID_NAME_PATTERN = re.compile(
    r"(?i:(.*[ _.])?(id|idx)|index|#|row|rownames|unnamed: 0)|.*[a-z]I[dD]"
)
_SERIAL_NAME_PATTERN = re.compile(
    r"(?i)(.*[ _.])?(no|nr|number|index)\.?|patient|sample|subject|case|obs"
)


def resolve_column(parameter: str, column: ColumnKey, names: list[str], path: Path) -> str:
    """Return the entry of `names` that `column` refers to, or raise an error for `parameter`."""
    requested = str(column).strip()
    matches = []
    if isinstance(column, str):
        if requested in names:
            return requested
        matches = [name for name in names if name.casefold() == requested.casefold()]
    if len(matches) == 1:
        return matches[0]
    if not matches and requested.isdecimal() and 1 <= int(requested) <= len(names):
        return names[int(requested) - 1]
    names_by_casefold = {name.casefold(): name for name in names}
    close_matches = difflib.get_close_matches(requested.casefold(), names_by_casefold, n=1)
    if suggestions := matches or [names_by_casefold[name] for name in close_matches]:
        hint = f'Did you mean "{suggestions[0]}"?'
    else:
        hint = f"Its columns include {', '.join(names[:20])}."
    raise ParameterError(
        parameter, f'{path.name} has no column "{column}" among its {len(names)} columns. {hint}'
    )


def _is_headerless(table: pd.DataFrame) -> bool:
    """Return True if `table` was read from a file without a header row."""
    return list(table.columns) == [f"column {j + 1}" for j in range(table.shape[1])]


def align_test_columns(
    test_table: pd.DataFrame, train_table: pd.DataFrame, required_columns: list[str], path: Path
) -> pd.DataFrame:
    """Return the `required_columns` of `test_table`, named as they are in `train_table`."""
    if _is_headerless(test_table) or _is_headerless(train_table):
        if test_table.shape[1] != train_table.shape[1]:
            mismatch = (
                f"{test_table.shape[1]} columns, but the training file has {train_table.shape[1]}"
            )
            raise ParameterError("test", f"{path.name} has {mismatch}.")
        test_table = test_table.set_axis(train_table.columns, axis=1)
    test_table = test_table[
        [resolve_column("test", name, list(test_table.columns), path) for name in required_columns]
    ]
    test_table = test_table.set_axis(required_columns, axis=1)
    for name in required_columns:
        if test_table[name].isna().all():
            raise ParameterError("test", f'column "{name}" is empty in {path.name}.')
        if is_string_dtype(test_table[name]) != is_string_dtype(train_table[name]):
            raise ParameterError(
                "test", f'column "{name}" is numeric in one file and text in the other.'
            )
    return test_table


def is_identifier_column(table: pd.DataFrame, name: str) -> bool:
    """Return True if column `name` only identifies the rows, and so would leak their order."""
    values = table[name].dropna()
    unique_ratio = values.nunique() / len(values)
    if is_string_dtype(values):
        return len(values) > 20 and unique_ratio > 0.9
    if not (is_numeric_dtype(values) and (values % 1 == 0).all()):
        return False
    span = np.ptp(values) + 1
    has_few_gaps = len(values) > 20 and span < 1.5 * len(values)
    is_permutation = unique_ratio == 1 and span == len(values) and values.min() in (0, 1)
    is_increasing = unique_ratio == 1 and values.is_monotonic_increasing
    is_serial_number = is_increasing and (_SERIAL_NAME_PATTERN.fullmatch(name) or has_few_gaps)
    is_saved_index = name == "column 1" and not _is_headerless(table)  # from pandas or R
    has_identifier_name = unique_ratio > 0.5 and (
        is_saved_index or _ID_NAME_PATTERN.fullmatch(name)
    )
    is_restarting_index = is_saved_index and (values.diff() == 1).mean() > 0.8
    return bool(is_permutation or is_serial_number or has_identifier_name or is_restarting_index)


def parse_split_column(column: pd.Series[str], set_names: Sequence[str]) -> Ints:
    """Return each row's index in `set_names`, matching `column` by its first three letters."""
    index_by_prefix = {set_name[:3]: index for index, set_name in enumerate(set_names)}
    set_indices = column.astype(str).str.casefold().str[:3].map(index_by_prefix)
    if set_indices.isna().any() or set_indices.nunique() < len(set_names):
        problem = f'column "{column.name}" contains {", ".join(map(str, column.unique()[:6]))}'
        hint = f"Use exactly the values {', '.join(set_names)}, or add the column to drop."
        raise ParameterError("data", f"{problem}. {hint}")
    return np.asarray(set_indices, dtype=np.int64)


def normalize_case(values: pd.Series[Any]) -> pd.Series[Any]:
    """Replace strings that differ only in case with their most frequent spelling."""
    if not is_string_dtype(values):
        return values
    canonical_spellings: dict[str, str] = {}
    spellings = {}
    for word in values.value_counts().index:  # most frequent first
        is_single_letter = len(word) == 1  # "a" and "A" may be different grades
        spellings[word] = (
            word if is_single_letter else canonical_spellings.setdefault(word.casefold(), word)
        )
    return values.map(spellings)


def encode_features(table: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """Return `table` with every column converted to numbers, and the names of its text columns.

    Text is one-hot encoded, with a single 0/1 column if it has two values. Dates become days.
    """
    columns, text_columns = {}, []
    for name, values in table.items():
        if is_numeric_dtype(values):
            columns[name] = values
        elif is_datetime64_any_dtype(values):
            columns[name] = (values - values.min()) / pd.Timedelta(days=1)
        elif len(categories := sorted(values.unique())) > MAX_CATEGORIES:
            raise ParameterError(
                "drop",
                f'column "{name}" has {len(categories):,} distinct text values, and the limit is '
                f"{MAX_CATEGORIES}. Add it to drop.",
            )
        else:
            for category in categories[1:] if len(categories) == 2 else categories:
                columns[f"{name} = {category}"] = values == category
            text_columns.append(str(name))
    return pd.DataFrame(columns), text_columns


def encode_labels(labels: pd.Series[Any]) -> tuple[list[str], Ints]:
    """Return the sorted class names, and each row's index in that list."""
    y, values = pd.factorize(labels, sort=True)
    is_integer = is_numeric_dtype(labels) and bool((labels % 1 == 0).all())
    is_consecutive = is_integer and values[0] in (0, 1) and np.ptp(values) == len(values) - 1
    max_classes = len(labels) // 2
    if not (is_consecutive or is_string_dtype(labels)):
        max_classes = min(
            max_classes, MAX_NUMERIC_CLASSES if is_integer else MAX_NUMERIC_CLASSES // 2
        )
    if len(values) > max(2, max_classes):
        raise ParameterError(
            "label",
            f'column "{labels.name}" has {len(values)} distinct values in {len(labels)} rows, so '
            "it is a measurement or an identifier, not a class. Set label to the class column.",
        )
    return [str(int(value) if is_integer else value) for value in values], y.astype(np.int64)
