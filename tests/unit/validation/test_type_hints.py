"""Aliases, generics and deferred annotations in the types of parameters and results."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, make_dataclass
from pathlib import Path
from types import MappingProxyType
from typing import Annotated, Any, Literal, NamedTuple, NotRequired, ReadOnly, TypedDict
lazy from fractions import Fraction

import numpy as np
import pytest
from annotated_types import Ge, Le, MinLen
from numpy.typing import NDArray

from report.model.project import CellValue
from report.model.type_info import ANY, ListType, ScalarType, UnionType
from report.validation.toml_tables import validate_fields
from report.validation.type_hints import AnnotationError, get_member_hints, normalize_hint
from report.validation.type_inspection import describe_annotation
from report.validation.values import describe_mismatch

pytestmark = pytest.mark.filterwarnings("error")

type Count = Annotated[int, Ge(1)]
type Scheme = Literal["shamir", "blakley"]
type File = Path
type Text = str
type Vector = Iterable[float]
type Array = NDArray[np.float64]
type Many[T] = list[T]
type Same[T] = T
type Lookup[V, K = str] = dict[K, V]
type Row[T, *Rest] = tuple[T, *Rest]
type Counts = Many[Count]
type Quoted = list["Count"]
type Tree[T] = T | Iterable[Tree[T]]
type Files = Path | list[Files]


@dataclass
class Box[T = int]:
    item: T


@dataclass
class Labeled[T](Box[list[T]]):
    label: str = ""


class Series[T](NamedTuple):
    values: Iterable[T]


class Scores[T](TypedDict, extra_items=T):
    name: ReadOnly[Text]


class WeightedScores(Scores[float]):
    weights: NotRequired[Vector]


ALIASES = [
    (Count, Annotated[int, Ge(1)]),
    (Annotated[Count, Le(3)], Annotated[int, Ge(1), Le(3)]),
    (Count | None, Annotated[int, Ge(1)] | None),
    (Scheme, Literal["shamir", "blakley"]),
    (Literal[Scheme, "none"], Literal["shamir", "blakley", "none"]),
    (File | Count, Path | Annotated[int, Ge(1)]),
    (Text, str),
    (Counts, list[Annotated[int, Ge(1)]]),
    (Quoted, list[Annotated[int, Ge(1)]]),
    (Many[Many[File]], list[list[Path]]),
    (Same[float], float),
    (Lookup[int], dict[str, int]),
    (Box[Text], Box[str]),
]


@pytest.mark.parametrize(("alias", "value"), ALIASES)
def test_alias_has_the_type_info_and_validation_of_its_value(alias, value):
    assert normalize_hint(alias) == value
    assert describe_annotation(alias) == describe_annotation(value)
    actual, expected = (make_dataclass("Params", [("x", hint)]) for hint in (alias, value))
    for raw_value in (0, 2, "shamir", [1, 0], {"item": 1}, CellValue("1.10", 1.1)):
        arguments = {"x": raw_value}
        assert validate_fields(actual, arguments, "parameter") == validate_fields(
            expected, arguments, "parameter"
        )
        assert describe_mismatch(alias, raw_value) == describe_mismatch(value, raw_value)


@pytest.mark.parametrize(("alias", "value"), ALIASES)
def test_alias_in_a_nested_parameter_has_the_messages_of_its_value(alias, value):
    def get_errors(hint, raw_value):
        params = make_dataclass("Params", [("inner", make_dataclass("Inner", [("x", hint)]))])
        return validate_fields(params, {"inner": {"x": raw_value}}, "parameter")[1]

    for raw_value in (0, 2, "shamir", [1, 0], {"item": 1}, CellValue("1.10", 1.1)):
        assert get_errors(alias, raw_value) == get_errors(value, raw_value)


def test_variadic_alias_is_expanded_but_uncheckable_in_a_nested_dataclass():
    assert normalize_hint(Row[int, str, File]) == tuple[int, str, Path]
    inner = make_dataclass("Inner", [("x", Row[int, str, File])])
    assert "is declared as Inner, which cannot be checked" in describe_mismatch(inner, inner((1,)))


def test_recursive_alias_is_a_valid_parameter_type():
    params = make_dataclass("Params", [("x", Files)])
    assert validate_fields(params, {"x": ["a", [["b"]]]}, "parameter") == (
        {"x": [Path("a"), [[Path("b")]]]},
        {},
    )
    assert "x" in validate_fields(params, {"x": ["a", [[1]]]}, "parameter")[1]
    assert describe_annotation(Files) == UnionType((ScalarType("Path"), ListType(ANY)))


@pytest.mark.parametrize(
    ("hint", "valid", "invalid"),
    [
        (Array | None, np.zeros(2), np.array(["1"])),
        (NDArray[np.floating[Any]], np.zeros(2), np.array(["1"])),
        (NDArray[np.float32 | np.float64], np.zeros(2), np.array(["1"])),
        (Row[int, str, File], (1, "a", Path()), (1, "a", 2)),
        (Vector, np.zeros(2), ["1"]),
        (Tree[float], [1.0, [[[2.0]]]], [1.0, [[["2"]]]]),
        (Box[float], Box(np.float32(1)), Box("1")),
        (list[Box[Array]], [Box(np.zeros(1))], [Box(np.array(["1"]))]),
        (Box[Box[float]], Box(Box(1.0)), Box(Box("1"))),
        (Box[float] | Box[str], Box("1"), Box(None)),
        (Labeled[float], Labeled([1.0]), Labeled(["1"])),
        (Series[float], Series([1.0]), Series(["1"])),
        (Mapping[str, int], frozendict(a=np.int64(1)), frozendict(a="1")),
        (Mapping[str, Array], MappingProxyType({"a": np.zeros(1)}), {"a": np.array(["1"])}),
        (frozendict[str, Vector], frozendict(a=np.zeros(1)), frozendict(a=["1"])),
        (Annotated[Mapping[str, int], MinLen(1)], frozendict(a=1), frozendict()),
        (Iterable[str], frozendict(a=1), frozendict({1: 1})),
        (Scores[int], {"name": "a", "extra": 1}, {"name": "a", "extra": "1"}),
        (WeightedScores, {"name": "a", "extra": 1.5}, {"extra": 1.5}),
        (WeightedScores, {"name": "a", "weights": [1.0]}, {"name": "a", "weights": ["1"]}),
    ],
)
def test_result_is_validated_at_every_depth(hint, valid, invalid):
    assert describe_mismatch(hint, valid) is None
    message = describe_mismatch(hint, invalid)
    assert message and "cannot be checked" not in message and "function-" not in message


def test_lazily_imported_name_is_resolved():
    @dataclass
    class Ratio:
        value: Fraction

    assert get_member_hints(Ratio)["value"].__name__ == "Fraction"


def test_unresolved_annotation_names_the_class_and_field_that_declare_it():
    type Broken = list[Undefined]  # noqa: F821

    @dataclass
    class Misspelled:
        valid: int
        invalid: np.flaot64

    @dataclass
    class Derived(Misspelled):
        other: int

    @dataclass
    class Aliased:
        invalid: Broken

    for cls, owner, cause in (Derived, Misspelled, "flaot64"), (Aliased, Aliased, "Undefined"):
        with pytest.raises(AnnotationError, match=cause) as error:
            get_member_hints(cls)
        assert (error.value.owner, error.value.name) == (owner, "invalid")
