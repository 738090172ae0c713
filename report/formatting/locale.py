"""Language-specific formatting of numbers, dates and lists. The defaults are English."""

import datetime
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Protocol

from report.system.codec import serializable

from . import number_format
from .number_format import FormattedText

_MONTHS = tuple(
    "January February March April May June July August September October November December".split()
)
_DAYS = tuple("Sunday Monday Tuesday Wednesday Thursday Friday Saturday".split())

# An unsigned number with a decimal point and optional thousands commas, such as 1,234.5.
ENGLISH_NUMBER_PATTERN = re.compile(r"(?:\d+|[1-9]\d{0,2}(?:,\d{3})+)(?:\.\d+)?")
# A decimal point, or a comma before a group of three digits.
_NUMBER_SEPARATOR = re.compile(r"(?<=\d)\.(?=\d)|(?<=\d),(?=\d{3}(?!\d))")
_PERCENTAGE = re.compile(r"(?<![\d.,])([\d.,]*\d)%")
_DIRECTIVE = re.compile(r"%(?P<unpadded>-?)(?P<letter>.?)")
_DAY_OF_THE_MONTH = re.compile(r"%-?[de]")
_STRFTIME_LETTERS = frozenset("CdDeFfGgHIjklmMnpPrRsStTuUVwWXyYzZ%")
_WORD = re.compile(r"[A-Za-z]+")


class SupportsStrftime(Protocol):
    """A date, a time or a pandas period."""

    def strftime(self, pattern: str, /) -> str:
        """Format the value with a `pattern` such as "%Y-%m-%d"."""


@serializable
@dataclass(frozen=True)
class Calendar:
    """The date patterns and the month and day names of a language. Days start with Sunday."""

    long_date: str = "%-d %B %Y"
    short_date: str = "%m/%d/%y"
    months: tuple[str, ...] = _MONTHS
    months_after_a_day: tuple[str, ...] = _MONTHS  # Polish has "marzec", but "3 marca"
    short_months: tuple[str, ...] = tuple(month[:3] for month in _MONTHS)
    days: tuple[str, ...] = _DAYS
    short_days: tuple[str, ...] = tuple(day[:3] for day in _DAYS)


@serializable
@dataclass(frozen=True)
class Language:
    """The translated words of a language and its formats for numbers, dates, lists and quotes."""

    code: str  # such as "de-CH"
    words: Mapping[str, str]
    decimal_separator: str = "."
    group_separator: str = ","
    quotes: tuple[str, str, str, str] = ("“", "”", "‘", "’")
    percent_format: str = "{number}%"
    money_format: str = "{symbol}{number}"
    negative_money_format: str = "-{symbol}{number}"
    calendar: Calendar = field(default_factory=Calendar)
    list_separator: str = ", "  # between the items of a list
    conjunctions: Mapping[str, str] = field(default_factory=lambda: {"and": " and ", "or": " or "})
    is_singular_below_two: bool = False  # French has "0 erreur" and "1,5 erreur"
    plural_s_pattern: str = ""  # matches the nouns whose plural adds an s
    notice: str = ""  # printed by the build if some words have no translation

    @property
    def is_english(self) -> bool:
        """Whether the language is any regional variant of English."""
        return self.code.lower().partition("-")[0] == "en"

    def localize_number(self, text: str) -> str:
        """Convert the English-formatted numbers in `text` to the separators of this language.

        Points and commas change only inside numbers. A `FormattedText` keeps its type.
        """
        if self.is_english:
            return text
        separators = {".": self.decimal_separator, ",": self.group_separator}
        localized = _PERCENTAGE.sub(lambda match: self.percent_format.format(number=match[1]), text)
        localized = _NUMBER_SEPARATOR.sub(lambda match: separators[match[0]], localized)
        return type(text)(localized, text.english) if isinstance(text, FormattedText) else localized

    def format_value(self, value: object) -> str:
        """Return the default text for `value` in this language."""
        if isinstance(value, list | tuple):
            texts = [self.format_value(item) for item in value]
            return self.get_list_separator(texts).join(texts)
        english = number_format.format_value(value)
        if isinstance(value, datetime.timedelta):
            return _WORD.sub(
                lambda word: self.words.get(word[0], word[0]), self.localize_number(english)
            )
        return self.localize_number(english) if isinstance(value, number_format.Number) else english

    def get_list_separator(self, texts: list[str]) -> str:
        """Return the separator for `texts`: a comma, or a semicolon if one has a decimal comma."""
        if self.decimal_separator == "," and any(
            isinstance(text, FormattedText) and "," in text for text in texts
        ):
            return "; "
        return self.list_separator

    def format_date(self, value: SupportsStrftime, pattern: str | None = None) -> str:
        """Format `value` with the `strftime` `pattern`, or by default as a long date.

        Raise ValueError if `pattern` has an unknown directive.
        """
        calendar = self.calendar
        date_pattern = pattern or calendar.long_date
        months = (
            calendar.months_after_a_day
            if _DAY_OF_THE_MONTH.search(date_pattern)
            else calendar.months
        )

        def expand_directive(directive: re.Match[str]) -> str:
            match directive["letter"]:
                case "B":
                    return months[int(value.strftime("%m")) - 1]
                case "b" | "h":
                    return calendar.short_months[int(value.strftime("%m")) - 1]
                case "A":
                    return calendar.days[int(value.strftime("%w"))]
                case "a":
                    return calendar.short_days[int(value.strftime("%w"))]
                case "x":
                    return self.format_date(value, calendar.short_date)
                case "c" if self.is_english:
                    return value.strftime("%c")
                case "c":
                    return self.format_date(value, f"%a {calendar.long_date} %X")
                case "q":
                    return str((int(value.strftime("%m")) + 2) // 3)
                case letter if letter in _STRFTIME_LETTERS:
                    digits = value.strftime(f"%{letter}")
                    return (digits.lstrip("0 ") or "0") if directive["unpadded"] else digits
            raise ValueError(f'"{directive[0]}" is not a valid date format directive.')

        return _DIRECTIVE.sub(expand_directive, date_pattern)

    def format_title_date(self, text: str) -> str:
        """Return `text` as a long date if it is an ISO date and the language is not English."""
        if not self.is_english:
            with suppress(ValueError):
                return self.format_date(datetime.datetime.strptime(text, "%Y-%m-%d"))
        return text

    def localize_date_names(self, text: str) -> str:
        """Translate the English month and day names in the formatted date `text`."""
        localized, english = self.calendar, Calendar()
        names = dict(
            zip(english.months + english.days, localized.months + localized.days, strict=True)
        )
        if any(word in names for word in _WORD.findall(text) if word != "May"):
            return _WORD.sub(lambda word: names.get(word[0], word[0]), text)
        short_names = localized.short_months + localized.short_days
        names = dict(zip(english.short_months + english.short_days, short_names, strict=True))
        return _WORD.sub(lambda word: names.get(word[0], word[0]), text)
