"""Conversion of template values to text and placeholders, on every path to the output.

Only `Markup` is interpreted as Markdown. It is template text, from a macro or a `set` block, in
which values have already been replaced by placeholders.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sized
from itertools import islice
from typing import Any

from jinja2 import StrictUndefined, Undefined
from markupsafe import Markup

from report.api.math import Math
from report.api.table import Table
from report.diagnostics import ContentError
from report.document.placeholders import InsertedValue, PlaceholderTable
from report.formatting.locale import Language
from report.formatting.native_values import to_native
from report.formatting.number_format import FormattedText, Number
from report.formatting.sentinels import PLACEHOLDER
from report.model.figures import Drawing, Picture
from report.model.results import Record

from . import limits
from .value_checks import UNCALLED_FUNCTION_HINT, is_nan, reject_value, to_native_scalar


class ValueConverter:
    """A converter from one report's values to text, and from that text to placeholders."""

    def __init__(self, placeholders: PlaceholderTable, language: Language) -> None:
        self.language = language
        self.usage = limits.UsageTracker()
        self._placeholders = placeholders

    def to_output(self, value: Any) -> Markup:
        """Return `value` as it is inserted in the Markdown, and count it against the limits."""
        text = self.to_text(value)
        self.usage.add_output(len(text), text.count("\n"))
        if not isinstance(text, Markup):
            limits.VALUE_LENGTH.check_amount(len(text))
        return self._to_markup(text)

    def add_placeholder(self, inserted: InsertedValue) -> Markup:
        """Register `inserted`, and return the placeholder that represents it in the Markdown."""
        self.usage.add_usage(limits.PRINTED_VALUES)
        return Markup(self._placeholders.add_value(inserted))

    def to_text(self, value: Any) -> str:
        """Return `value` as a plain string, or as Markup if it has a formula or template text."""
        match value := to_native_scalar(value):
            case str():
                return value
            case _ if value is None or isinstance(value, Number):
                return self.language.format_value(value)
            case Math():
                return self.add_placeholder(value)
            case Undefined():
                return str(value)  # raises, unless it is from an `if` with no `else`
            case Table() | Drawing() | Picture():
                raise ContentError("a table or figure goes in {% show %}, or is named by ref().")
            case _ if type(value).__name__ == "DataFrame":
                raise ContentError("a DataFrame cannot be printed. Pass its Table to {% show %}.")
            case Record():
                fields = ", ".join(value._fields)
                raise ContentError(f"{value._name} has several values. Print one of: {fields}.")
            case _ if callable(value):
                raise ContentError(f"this is a function. {UNCALLED_FUNCTION_HINT}")
            case Mapping():
                pairs = [self.to_texts(pair) for pair in self._to_printable_list(value.items())]
                separator = self.language.get_list_separator(
                    [text for pair in pairs for text in pair]
                )
                return self.join_values([self.join_values(pair, ": ") for pair in pairs], separator)
            case Iterable():
                texts = self.to_texts(sorted(value, key=str) if isinstance(value, set) else value)
                return self.join_values(texts, self.language.get_list_separator(texts))
            case _ if not _has_custom_str(value):
                raise ContentError(
                    f"a {type(value).__name__} cannot be printed. Print a part of it."
                )
        return self.language.format_value(to_native(value))

    def to_texts(self, items: Iterable[Any]) -> list[str]:
        """Return the text of each of `items`, subject to the limit on printed items."""
        return [self.to_text(item) for item in self._to_printable_list(items)]

    def join_values(self, parts: Iterable[Any], separator: Any = "") -> str:
        """Join `parts` as text. A nan gets a separate placeholder, so that it can be reported."""
        separator_text, texts = self.to_text(separator), self.to_texts(parts)
        length = sum(map(len, texts)) + len(separator_text) * len(texts)
        if any(isinstance(text, Markup) or is_nan(text) for text in (separator_text, *texts)):
            limits.CHARACTERS.check_amount(length)
            return self._to_markup(separator_text).join(map(self._to_markup, texts))
        limits.VALUE_LENGTH.check_amount(length)
        return separator_text.join(texts)

    def unwrap_value(self, value: Any) -> Any:
        """Return `value` to compare or count: Markup as plain text, a scalar as a built-in."""
        if not isinstance(value, Markup):
            return to_native_scalar(value)
        if placeholder := PLACEHOLDER.fullmatch(value.strip()):
            inserted = self._placeholders.values[int(placeholder[1])]
            if isinstance(inserted, FormattedText):
                return inserted
        return self._placeholders.to_plain_text(value)

    def unwrap_for_editing(self, value: Any) -> Any:
        """Return `unwrap_value(value)` for text that is sliced or rearranged before it is printed.

        Raise ContentError if `value` contains a nan, a reference, a formula or a figure.
        """
        if isinstance(value, Markup):
            if not all(isinstance(fragment, str) for fragment in self._iter_fragments(value)):
                raise ContentError(
                    "text with a reference, formula or figure in it cannot be sliced."
                )
            for fragment in self._iter_fragments(value):
                _check_not_nan(fragment)
        else:
            _check_not_nan(value)
        return self.unwrap_value(value)

    def transform_text(self, value: Any, transform: Callable[[str, str], str]) -> str:
        """Return the text of `value` with `transform(fragment, previous_character)` applied.

        Fragments of template text remain Markdown, and inserted values remain placeholders.
        """
        text = self.to_text(value)
        if not isinstance(text, Markup):
            _check_not_nan(text)
            return transform(text, "")
        transformed, previous = [], ""
        for fragment in self._iter_fragments(text):
            if isinstance(fragment, Markup):
                transformed.append(Markup(transform(fragment, previous)))
            elif isinstance(fragment, str):
                _check_not_nan(fragment)
                new_fragment = transform(fragment, previous)
                transformed.append(
                    self._to_markup(fragment if new_fragment == fragment else new_fragment)
                )
            else:
                transformed.append(self.add_placeholder(fragment))
            previous = fragment[-1:] or previous if isinstance(fragment, str) else "x"
        return Markup().join(transformed)

    def to_collection(self, value: Any, caller_name: str) -> Any:
        """Return `value` as a sized iterable, or reject it with a message naming `caller_name`."""
        value = self.unwrap_value(value)
        if isinstance(value, StrictUndefined | FormattedText) or not isinstance(value, Iterable):
            reject_value(value, f"{caller_name} takes a list")
        value = value if isinstance(value, Sized) else list(value)
        self.usage.add_usage(limits.FILTERED_ITEMS, len(value))
        return value

    def _to_markup(self, text: str) -> Markup:
        if isinstance(text, Markup):
            return text
        return self.add_placeholder(text) if text else Markup()

    def _iter_fragments(self, markup: Markup) -> Iterator[InsertedValue]:
        """Yield the template text of `markup`, as Markup, alternating with its inserted values."""
        position = 0
        for placeholder in PLACEHOLDER.finditer(markup):
            yield markup[position : placeholder.start()]
            yield self._placeholders.values[int(placeholder[1])]
            position = placeholder.end()
        yield markup[position:]

    def _to_printable_list(self, items: Iterable[Any]) -> list[Any]:
        item_list = list(islice(items, limits.PRINTED_ITEMS.maximum + 1))
        limits.PRINTED_ITEMS.check_amount(len(item_list))
        return item_list


def _has_custom_str(value: object) -> bool:
    """Return whether the class of `value` overrides `object.__str__`."""
    return any("__str__" in vars(cls) for cls in type(value).__mro__ if cls is not object)


def _check_not_nan(value: object) -> None:
    if is_nan(value):
        reject_value(value, "only text can be changed")
