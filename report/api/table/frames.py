"""A library-independent representation of a table's values, and its size limits."""

import datetime
import enum
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from types import NoneType
from typing import Any

from report.api.math import Math
from report.diagnostics import suggest_name
from report.formatting import number_format
from report.formatting.native_values import DateOrTime, to_builtin_datetime, to_native

MAX_CELLS = 30_000  # rendered cells; PDF rendering needs about 25 kB for each
MAX_ROWS = 10_000  # rendered rows; each needs about another 25 kB
MAX_STORED_CELLS = 1_000_000  # stored cells, for templates and results.json

NO_KEY = sentinel("NO_KEY")  # distinct from None, which is the name of an unnamed axis

_PLAIN_TYPES = frozenset({NoneType, bool, int, float, str, Decimal, Math, datetime.timedelta})


@dataclass(frozen=True)
class Frame:
    """A table's labels and cell values. A multi-level label is a tuple."""

    index: list[Any]
    columns: list[Any]
    index_names: list[Any]
    column_names: list[Any]
    cells: list[list[Any]]  # by column
    has_meaningful_index: bool = False  # whether the row labels are shown by default

    @property
    def row_count(self) -> int:
        """The number of rows."""
        return len(self.index)

    def get_index_level(self, level: int) -> list[Any]:
        """Return each row's label at `level`."""
        return [split_label(label, self.index_names)[level] for label in self.index]

    def get_column_level(self, level: int) -> list[Any]:
        """Return each column's label at `level`."""
        return [split_label(label, self.column_names)[level] for label in self.columns]

    def match_column_keys(
        self, option: str, mapping: Mapping[Any, Any], extra_names: Sequence[Any] = ()
    ) -> list[Any]:
        """Return, for each column, the key of `mapping` that matches its label at any level.

        A column without a matching key gets `NO_KEY`. Raise `ValueError`, naming `option`, for a
        key that matches no column and is not in `extra_names`.
        """
        keys = {to_plain_value(key): key for key in mapping}
        names = [
            [label, *reversed(label)] if isinstance(label, tuple) else [label]
            for label in to_plain_value(self.columns)
        ]
        known_names = dict.fromkeys(
            [*(name for column in names for name in column), *to_plain_value(list(extra_names))]
        )
        for key in keys:
            if key not in known_names:
                raise ValueError(
                    f'{option}: unknown column "{key}".{suggest_name(key, known_names)}'
                )
        return [next((keys[name] for name in column if name in keys), NO_KEY) for column in names]


def check_size(row_count: int, column_count: int) -> None:
    """Raise `ValueError` if a frame exceeds `MAX_STORED_CELLS`. Call this before copying it."""
    if max(row_count, 1) * max(column_count, 1) > MAX_STORED_CELLS:
        raise ValueError(
            f"a Table holds at most {MAX_STORED_CELLS:,} cells, but this one has more. "
            "Summarize it, or select the rows that the report needs."
        )


def describe_exceeded_limit(row_count: int, column_count: int) -> str:
    """Describe the rendering limit that a table exceeds, to follow its name, or return ""."""
    if row_count * column_count > MAX_CELLS:
        return f"has {row_count * column_count:,} cells; at most {MAX_CELLS:,} can be shown."
    if row_count > MAX_ROWS:
        return f"has {row_count:,} rows; at most {MAX_ROWS:,} can be shown."
    return ""


def split_label(label: Any, names: Sequence[Any]) -> tuple[Any, ...]:
    """Return `label` as a tuple with one part for each of the axis's level `names`."""
    return tuple(label) if len(names) > 1 else (label,)


def is_missing(value: object) -> bool:
    """Return whether `value` is None or NaN."""
    if isinstance(value, Decimal):
        return value.is_nan()
    return value is None or (isinstance(value, float) and math.isnan(value))


def is_number(value: object) -> bool:
    """Return whether `value` is a number other than NaN or a boolean."""
    return number_format.is_number(value) and not is_missing(value)


def is_pandas_instance(value: object, class_name: str) -> bool:
    """Return whether `value` is of the pandas class `class_name`, without importing pandas."""
    return type(value).__name__ == class_name and type(value).__module__.startswith("pandas")


def to_formattable_values(values: Iterable[Any]) -> list[Any]:
    """Convert `values` to built-in types, but keep periods and intervals for formatting."""

    def convert_value(value: Any) -> Any:
        if type(value) is tuple:
            return tuple(map(convert_value, value))
        is_kept = is_pandas_instance(value, "Period") or is_pandas_instance(value, "Interval")
        return value if is_kept else to_native(value)

    return [value if type(value) in _PLAIN_TYPES else convert_value(value) for value in values]


def to_plain_value(value: Any) -> Any:
    """Convert `value` to a type that templates accept. Others, such as dtypes, become strings."""
    if type(value) in _PLAIN_TYPES:
        return value
    if isinstance(value, enum.Enum):
        return to_plain_value(value.value)
    if isinstance(value, list | tuple):
        items = [item if type(item) in _PLAIN_TYPES else to_plain_value(item) for item in value]
        return items if isinstance(value, list) else tuple(items)
    value = to_native(value)
    if isinstance(value, dict):
        return {to_plain_value(key): to_plain_value(item) for key, item in value.items()}
    if isinstance(value, DateOrTime):
        return to_builtin_datetime(value)
    is_kept = type(value) in _PLAIN_TYPES or isinstance(value, int | float | list)
    return value if is_kept else str(value)
