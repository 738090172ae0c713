"""The results of an analysis, in the form that templates and `results.json` use."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from report.system.codec import serializable

from .inputs import Trace


@serializable
@dataclass(frozen=True, eq=False)
class Record:
    """A copy of a dataclass or named tuple. The _ prefix keeps attributes from hiding fields."""

    _name: str
    _values: dict[str, Any]  # its fields and its properties
    _fields: list[str]

    def __getattr__(self, name: str) -> Any:
        try:
            return vars(self)["_values"][name]
        except KeyError:
            raise AttributeError(name) from None

    def __iter__(self) -> Iterator[Any]:
        return (getattr(self, field) for field in self._fields)

    def __getitem__(self, index: int) -> Any:
        return list(self)[index]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Record) and list(self) == list(other)

    def __hash__(self) -> int:
        return hash(tuple(self._fields))


def get_record_fields(record: Record) -> dict[str, Any]:
    """Return the fields of `record` by name, excluding its properties."""
    return dict(zip(record._fields, record, strict=True))


@serializable
@dataclass(frozen=True)
class AnalysisResult:
    """The parameters, results and trace of a completed analysis. Secret parameters are masked."""

    params: Record
    results: Record
    trace: Trace
