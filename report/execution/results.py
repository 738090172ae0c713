"""Conversion of an analysis's parameters and results to the values that templates use."""

import dataclasses
import datetime
import enum
import functools
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from decimal import Decimal
from pathlib import PurePath, PurePosixPath
from typing import Any

from report.api.figure import Figure
from report.api.math import Math
from report.api.table import Table
from report.formatting.native_values import DateOrTime, to_builtin_datetime, to_native
from report.model.figures import Drawing
from report.model.results import Record
from report.validation.type_hints import AnnotationError, get_field_names, get_member_hints
from report.validation.values import describe_mismatch

from . import figures
from .plot_style import PlotStyle

type DrawFunction = Callable[[Figure, str], Drawing]

# A result may contain thousands of instances of one class.
_get_cached_member_hints: Callable[[type], dict[str, Any]] = functools.cache(get_member_hints)


class ResultError(Exception):
    """A result does not match its declared type, or has an unsupported type.

    `owner` is the class or function that declares `field`, and gives the error its location.
    """

    def __init__(self, message: str, owner: Any = None, field: str = "") -> None:
        super().__init__(message)
        self.owner, self.field = owner, field


@contextmanager
def translate_annotation_errors() -> Iterator[None]:
    """Raise an AnnotationError as a ResultError, which is reported at the annotation's line."""
    try:
        yield
    except AnnotationError as error:
        # For a function, the location is its `def` line.
        field = error.name if isinstance(error.owner, type) else error.owner.__name__
        raise ResultError(str(error), error.owner, field) from None


def convert_value(value: Any, name: str, draw: DrawFunction | None = None) -> Any:
    """Return `value` converted for templates. `name` is its dotted path, used in errors.

    Pass `draw` for results: it renders their figures and enables type checking of their fields.
    """
    if isinstance(value, enum.Enum):
        value = value.value
    if type(value) not in (list, tuple, dict):
        value = to_native(value)
    if value is None or isinstance(value, int | float | str | Math | Decimal | datetime.timedelta):
        return value
    if isinstance(value, DateOrTime):
        return to_builtin_datetime(value)
    match value:
        case Figure() if draw:
            try:
                return draw(value, name)
            except ValueError as error:  # such as invalid TeX in a label
                raise ResultError(f"{name} cannot be drawn: {str(error).strip()}") from None
        case Table():
            return value.copy_with_name(name)
        case PurePath():
            return PurePosixPath(value.as_posix())
        case _ if dataclasses.is_dataclass(type(value)) or get_field_names(type(value)):
            return _convert_record(value, name, draw)
        case Mapping():
            return {
                convert_value(k, name): convert_value(v, f"{name}[{k!r}]", draw)
                for k, v in value.items()
            }
        case list() | tuple() | range() | set() | frozenset():
            ordered = sorted(value, key=str) if isinstance(value, set | frozenset) else value
            items = [convert_value(item, f"{name}[{i}]", draw) for i, item in enumerate(ordered)]
            return tuple(items) if isinstance(value, tuple) else items
    type_name = type(value).__name__
    hints = {"DataFrame": "Wrap it in report.Table(…).", "Figure": "Wrap it in report.Figure(…)."}
    default_hint = "Return numbers, text, dates, lists, dicts, dataclasses, a Table or a Figure."
    raise ResultError(
        f"{name} has unsupported type {type_name}. {hints.get(type_name, default_hint)}"
    )


@translate_annotation_errors()
def _convert_record(value: Any, name: str, draw: DrawFunction | None) -> Record:
    values = {}
    for field, hint in _get_cached_member_hints(type(value)).items():
        item = getattr(value, field)
        try:
            values[field] = convert_value(item, f"{name}.{field}", draw)
        except ResultError as error:
            if error.owner is None:
                error.owner, error.field = type(value), field
            raise
        if draw and (mismatch := describe_mismatch(hint, item)):
            raise ResultError(f"{name}.{field} {mismatch}", type(value), field)
    return Record(name, values, get_field_names(type(value)))


def make_draw_function(style: PlotStyle) -> DrawFunction:
    """Return a function that draws figures in `style`.

    It is memoized because drawing mutates a figure, and an analysis may return one figure twice.
    """
    drawings: dict[Figure, Drawing] = {}

    def draw_figure(figure: Figure, name: str) -> Drawing:
        if figure not in drawings:
            drawings[figure] = figures.draw_figure(figure, name, style)
        return dataclasses.replace(drawings[figure], name=name)

    return draw_figure
