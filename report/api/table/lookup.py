"""Lookup of a table's rows and columns by label."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any

from report.diagnostics import ContentError, suggest_name
from report.formatting import number_format


class Axis:
    """The row labels or the column labels of a table."""

    def __init__(self, kind: str, labels: Sequence[Any]) -> None:
        self._kind, self._labels = kind, labels
        self._indexes_by_label = _group_indexes(labels)

    def find_index(self, label: object, table_name: str) -> int:
        """Return the index of `label`. Raise `ContentError` if it is unknown or ambiguous."""
        label = tuple(label) if isinstance(label, list) else label
        indexes = None
        if isinstance(label, Hashable):
            indexes = self._indexes_by_label.get(label) or self._indexes_by_text.get(label)
        if not indexes:
            hint = suggest_name(label, self._labels)
            raise ContentError(f'{table_name} has no {self._kind} "{label}".{hint}')
        if len(indexes) > 1:
            raise ContentError(f'{table_name} has {len(indexes)} {self._kind}s called "{label}".')
        return indexes[0]

    @cached_property
    def _indexes_by_text(self) -> dict[Any, list[int]]:
        """The indexes by formatted label, so that a string can select a date or a formula."""
        return _group_indexes(str(number_format.format_value(label)) for label in self._labels)


class Cells(dict[Any, Any]):
    """One row or column, keyed by label. As with a Series, iteration yields the values."""

    def __init__(self, labels: Sequence[Any], values: Sequence[Any]) -> None:
        super().__init__(zip(labels, values, strict=True))
        self._labels, self._values = labels, values  # labels may contain duplicates

    def __getitem__(self, label: Any) -> Any:
        if (count := self._label_counts[label]) > 1:
            raise ContentError(f'the label "{label}" is ambiguous: {count} cells have it.')
        return super().__getitem__(label)

    def __iter__(self) -> Iterator[Any]:
        return iter(self._values)

    def __reversed__(self) -> Iterator[Any]:
        return iter(self._values[::-1])

    def __len__(self) -> int:
        return len(self._values)

    def __reduce__(self) -> tuple[Any, ...]:
        return Cells, (self._labels, self._values)

    def keys(self) -> Any:
        return list(self._labels)

    def values(self) -> Any:
        return list(self._values)

    def items(self) -> Any:
        return list(zip(self._labels, self._values, strict=True))

    @cached_property
    def _label_counts(self) -> Counter[Any]:
        return Counter(self._labels)


def _group_indexes(labels: Iterable[Any]) -> dict[Any, list[int]]:
    indexes_by_label: dict[Any, list[int]] = {}
    for index, label in enumerate(labels):
        indexes_by_label.setdefault(label, []).append(index)
    return indexes_by_label
