"""Validation of results and parameters against their type hints."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Generic, NotRequired, Protocol, TypedDict, TypeVar

import numpy as np
import pytest
from numpy.typing import NDArray

from report.model.project import CellValue
from report.validation.toml_tables import validate_fields
from report.validation.values import describe_mismatch

T = TypeVar("T")


class Score(TypedDict):
    mean: float
    parts: NotRequired[list[Score]]


class Boxed(TypedDict, Generic[T]):  # noqa: UP046 (the older spelling must work too)
    item: T


class Model(Protocol):
    def predict(self): ...


@pytest.mark.parametrize(
    ("hint", "valid", "invalid"),
    [
        (Score, {"mean": np.float64(1)}, {"mean": "1"}),
        (Score, {"mean": 1, "parts": [{"mean": 2}]}, {"mean": 1, "parts": [{}]}),
        (dict[str, Score | None], {"a": None}, {"a": {"maen": 1}}),
        (Boxed[int], {"item": 1}, {"item": "1"}),
        (Iterable[int], range(2), ["1"]),
        (list[Collection[float]], [np.zeros(2)], [("1",)]),
        (NDArray[np.float64], np.arange(2), np.array(["1"])),
    ],
)
def test_result_is_validated_against_its_type(hint, valid, invalid):
    assert describe_mismatch(hint, valid) is None
    assert describe_mismatch(hint, invalid)


def test_uncheckable_type_is_reported():
    assert "is declared as Model, which cannot be checked" in describe_mismatch(Model, 1)


@dataclass
class Nested:
    code: str
    score: Score


@dataclass
class Params:
    nested: Nested


def test_cell_in_nested_parameter_is_converted_to_the_field_type():
    raw_values = {"nested": {"code": CellValue("1.10", 1.1), "score": {"mean": CellValue("2", 2)}}}
    assert validate_fields(Params, raw_values, "parameter") == (
        {"nested": Nested("1.10", {"mean": 2})},
        {},
    )
