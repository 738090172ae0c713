"""Application of a table's `formats`. A format that applies to no cell is an error."""

import contextlib
import datetime
import re
import string
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from report.api.math import Math
from report.formatting import number_format
from report.formatting.locale import Language

from .entries import is_date, make_custom_entries, make_default_entries, make_default_entry
from .frames import Frame, is_missing, is_number, is_pandas_instance, to_plain_value
from .sheets import BLANK_ENTRY, Entry, Sheet

type Format = str | Callable[[Any], Any]
type Formats = Format | Mapping[Any, Format] | None

_ENGLISH = Language("en", {})
_SAMPLE_DATE = datetime.datetime(2000, 1, 1)
_PRINTF_NUMBER_CONVERSIONS = "difeg"  # %d, %f, %e and %g are also strftime directives
_FIELD_WITH_SPEC = re.compile(r"\{[^{}]*:[^{}]+\}")
_PERIOD_DIRECTIVE = re.compile(r"%[%Ffq]")  # fiscal years and quarters


@dataclass
class Vector:
    """The values of one column or one axis level, and their current entries."""

    values: Sequence[Any]
    entries: list[Entry]


def format_sheet(frame: Frame, formats: Formats, show_index: bool) -> Sheet:
    """Format `frame` as a sheet, including its row labels if `show_index` is true."""
    cells = [Vector(values, make_default_entries(values)) for values in frame.cells]
    by_level = map(frame.get_index_level, range(len(frame.index_names)))
    labels = [Vector(values, make_default_entries(values)) for values in by_level]
    by_level = map(frame.get_column_level, range(len(frame.column_names)))
    headers = [Vector(values, list(map(_format_header, values))) for values in by_level]
    names = [*frame.index_names, *frame.column_names]
    apply_formats(formats, frame, cells, list(zip(names, [*labels, *headers], strict=True)))
    return Sheet(
        [vector.entries for vector in cells],
        [vector.entries for vector in labels] if show_index else [],
        [vector.entries for vector in headers],
        list(map(_format_header, frame.index_names)) if show_index else [],
        list(map(_format_header, frame.column_names)),
    )


def reformat_sheet(sheet: Sheet, frame: Frame, formats: Formats) -> Sheet:
    """Return `sheet` with `formats` overriding the existing text of the cells they apply to."""
    cells = [Vector(*pair) for pair in zip(frame.cells, map(list, sheet.cells), strict=True)]
    apply_formats(formats, frame, cells, [])
    return replace(sheet, cells=[vector.entries for vector in cells])


def apply_formats(
    formats: Formats, frame: Frame, cells: list[Vector], axes: list[tuple[Any, Vector]]
) -> None:
    """Reformat `cells` and `axes` in place. `axes` has a (name, vector) pair for each level."""
    if not isinstance(formats, Mapping):
        if formats is not None:
            _apply_to_table(formats, cells, [vector for _, vector in axes])
        return
    keys = frame.match_column_keys("formats", formats, [name for name, _ in axes])
    vectors_by_key: dict[Any, list[Vector]] = {to_plain_value(key): [] for key in formats}
    for name, vector in [*zip(keys, cells, strict=True), *axes]:
        vectors_by_key.get(to_plain_value(name), []).append(vector)
    for key, cell_format in formats.items():
        if cell_format is not None:
            _apply_to_named(cell_format, vectors_by_key[to_plain_value(key)], key)


def _apply_to_table(cell_format: Format, cells: list[Vector], axes: list[Vector]) -> None:
    """Apply one format to every number or date. If no cell is a date, use it for date labels."""
    if callable(cell_format):
        has_numbers = _has_any_value(cells, is_number)
        _apply_function(
            cell_format, cells, may_skip=lambda value: has_numbers and not is_number(value)
        )
        return
    pattern = _Pattern(cell_format)
    if pattern.accepts_numbers and _has_any_value(cells, is_number):
        _replace_entries(pattern.format_number, cells, is_number)
    elif pattern.date_pattern and _has_any_value([*cells, *axes], is_date):
        _replace_entries(
            pattern.format_date, cells if _has_any_value(cells, is_date) else axes, is_date
        )
    elif _has_any_value(cells, _is_present):
        raise ValueError(
            f"the format {cell_format!r} is for {pattern.value_kind}, but the table has none."
        )


def _apply_to_named(cell_format: Format, vectors: list[Vector], name: Any) -> None:
    """Apply a format to the dates or numbers of the column or axis `name`, or else to all cells."""
    if callable(cell_format):
        _apply_function(cell_format, vectors, may_skip=lambda value: False)
        return
    pattern = _Pattern(cell_format)
    if pattern.date_pattern and _has_any_value(vectors, is_date):
        _replace_entries(pattern.format_date, vectors, is_date)
    elif pattern.accepts_numbers and _has_any_value(vectors, is_number):
        _replace_entries(pattern.format_number, vectors, is_number)
    else:
        _replace_entries(lambda value: pattern.format_other(value, name), vectors, _is_present)


class _Pattern:
    """A format string: a format spec, or a `str.format`, printf or `strftime` pattern."""

    def __init__(self, text: str) -> None:
        if not isinstance(text, str):
            type_name = type(text).__name__
            raise TypeError(
                f'a format must be a string, such as ",.2f", or a function, not {type_name}.'
            )
        self._text = text

    @cached_property
    def date_pattern(self) -> str:
        """The equivalent `strftime` pattern, or "" if this is not a date format."""
        try:
            pattern = _to_strftime_pattern(self._text) if "{" in self._text else self._text
            _ENGLISH.format_date(_SAMPLE_DATE, pattern)
        except ValueError:
            return ""
        return pattern if "%" in pattern.replace("%%", "") else ""

    @property
    def accepts_numbers(self) -> bool:
        """Whether this may be a number format. "%d days" may be; "%d %b" is only for dates."""
        directives = re.findall("%-?(.)", self.date_pattern.replace("%%", ""))
        if len(directives) == 1 and "{" not in self._text:
            return directives[0] in _PRINTF_NUMBER_CONVERSIONS
        return not directives

    @property
    def value_kind(self) -> str:
        return "numbers" if self.accepts_numbers else "dates"

    def format_number(self, value: Any) -> Entry:
        if not number_format.is_finite(value):
            return make_default_entry(value)
        try:
            return Entry(str(number_format.format_with_pattern(self._text, value)), "number")
        except ValueError as error:
            expected = 'expected one such as ",.2f" or "${:,.2f}"'
            raise ValueError(f"invalid format {self._text!r}; {expected}: {error}") from None

    def format_date(self, value: Any) -> Entry:
        pattern = self.date_pattern
        if is_pandas_instance(value, "Period"):

            def expand_directive(directive: re.Match[str]) -> str:
                return "%%" if directive[0] == "%%" else str(value.strftime(directive[0]))

            pattern = _PERIOD_DIRECTIVE.sub(expand_directive, pattern)
            timestamp = datetime.datetime.fromisoformat(value.strftime("%Y-%m-%d %H:%M:%S"))
        else:
            timestamp = to_plain_value(value)
        return Entry(_ENGLISH.format_date(timestamp, pattern), "date", timestamp, pattern)

    def format_other(self, value: Any, name: Any) -> Entry:
        """Format a value of any other type, such as a string with "{} kg", in column `name`."""
        if is_date(value):  # a date would treat ".2f" as a strftime pattern and print it
            is_applicable = "{" in self._text and not _FIELD_WITH_SPEC.search(self._text)
        else:
            is_applicable = not self.date_pattern or "%s" in self._text
        display_value = (
            make_default_entry(value).text if isinstance(value, datetime.timedelta) else value
        )
        if is_applicable:
            with contextlib.suppress(ValueError):
                return Entry(str(number_format.format_with_pattern(self._text, display_value)))
        raise ValueError(
            f'the format {self._text!r} does not apply to "{name}", which contains the '
            f"{type(value).__name__} {str(value)[:40]!r}. Convert the value, or pass a function."
        )


def _to_strftime_pattern(pattern: str) -> str:
    """Convert a `str.format` pattern such as "in {:%B}" to the `strftime` pattern "in %B"."""
    parts = []
    for literal, field, specification, _ in string.Formatter().parse(pattern):
        if field not in (None, "", "0"):
            raise ValueError("only the whole date can be formatted")
        parts += [literal.replace("%", "%%"), specification or ""]
    return "".join(parts)


def _format_header(value: Any) -> Entry:
    return BLANK_ENTRY if value is None else make_default_entry(value)


def _is_present(value: Any) -> bool:
    return not is_missing(value) and not isinstance(value, Math)


def _has_any_value(vectors: list[Vector], predicate: Callable[[Any], bool]) -> bool:
    return any(predicate(value) for vector in vectors for value in vector.values)


def _replace_entries(
    format_value: Callable[[Any], Entry], vectors: list[Vector], predicate: Callable[[Any], bool]
) -> None:
    for vector in vectors:
        for row, value in enumerate(vector.values):
            if predicate(value):
                _set_entry(vector, row, format_value(value))


def _apply_function(
    function: Callable[[Any], Any], vectors: list[Vector], may_skip: Callable[[Any], bool]
) -> None:
    """Reformat `vectors` with `function`. Ignore its error for a value that `may_skip` accepts."""
    for vector in vectors:
        texts = {}
        for row, value in enumerate(vector.values):
            if not _is_present(value) or (is_number(value) and not number_format.is_finite(value)):
                continue
            try:
                formatted = function(value)
            except TypeError, ValueError:
                if may_skip(value):
                    continue
                raise
            if formatted is None:
                raise ValueError(
                    f"a format function returned None for {value!r}; expected a string."
                )
            if isinstance(formatted, Math):
                _set_entry(vector, row, make_default_entry(formatted))
            else:
                texts[row] = str(formatted)
        entries = make_custom_entries([vector.values[row] for row in texts], list(texts.values()))
        for row, entry in zip(texts, entries, strict=True):
            _set_entry(vector, row, entry)


def _set_entry(vector: Vector, row: int, entry: Entry) -> None:
    """Replace the entry at `row`, preserving its style."""
    style = vector.entries[row].style
    vector.entries[row] = entry._replace(style=style) if style else entry
