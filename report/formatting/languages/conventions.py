"""Read the number, date and list formats of a language from Babel."""

import datetime
import re
from contextlib import suppress

from babel import Locale, UnknownLocaleError, localedata
from babel.dates import format_date, tokenize_pattern
from babel.numbers import NumberPattern, get_decimal_symbol, get_group_symbol

from report.formatting.locale import Calendar, Language

_LANGUAGE_CODE = re.compile(
    r"(?P<language>[a-z]{2,3})(-(?P<script>[a-z]{4}))?(-(?P<region>[a-z]{2}|\d{3}))?"
    r"(-(?:[a-z0-9]{5,8}|\d[a-z0-9]{3}))*",  # variants, as in de-CH-1996
    re.IGNORECASE,
)
# The `strftime` directive for each field of a Unicode date pattern.
_DIRECTIVES = {
    "d": "%-d",
    "dd": "%d",
    "M": "%-m",
    "MM": "%m",
    "MMM": "%b",
    "MMMM": "%B",
    "y": "%Y",
    "yy": "%y",
    "EEEE": "%A",
}
_WEEKDAY_INDICES = (6, 0, 1, 2, 3, 4, 5)  # Babel's weekday indices, starting with Sunday


def load_conventions(code: str) -> Language:
    """Return a language whose only words are conjunctions. Raise ValueError for a bad `code`."""
    locale = _find_locale(code)
    if locale is None:
        return Language(code, {})
    conjunctions = {
        "and": locale.list_patterns["standard"]["end"].format("", ""),
        "or": locale.list_patterns["or"]["end"].format("", ""),
    }
    money, negative_money = _to_format_strings(locale.currency_formats["standard"])
    return Language(
        code,
        words={key: word.strip() for key, word in conjunctions.items()},
        decimal_separator=get_decimal_symbol(locale),
        group_separator=get_group_symbol(locale),
        percent_format=_to_format_strings(locale.percent_formats[None])[0],
        money_format=money,
        negative_money_format=negative_money,
        calendar=_build_calendar(locale),
        list_separator=locale.list_patterns["standard"]["middle"].format("", ""),
        conjunctions=conjunctions,
        is_singular_below_two=locale.plural_form(0) == "one",
    )


def _find_locale(code: str) -> Locale | None:
    """Return the most specific Babel locale for `code`, or None if Babel has no data for it."""
    english = Locale("en")
    parts = _LANGUAGE_CODE.fullmatch(code)
    language = parts["language"].lower() if parts else code
    if parts is None or not (language in english.languages or localedata.exists(language)):
        raise ValueError(
            f'"{code}" is not a language code such as "de" or "pt-BR".{_suggest_code(code)}'
        )
    if parts["region"] and parts["region"].upper() not in english.territories:
        raise ValueError(f'"{code}" ends in "{parts["region"]}", which is not a region code.')
    subtags = [tag for tag in parts.group("language", "script", "region") if tag]
    for length in range(len(subtags), 0, -1):
        with suppress(UnknownLocaleError):
            return Locale.parse("_".join(subtags[:length]))
    return None


def _suggest_code(code: str) -> str:
    """Return a hint with the probable code if `code` has an underscore or is a language name."""
    if "_" in code:
        return f' Did you mean "{code.partition(".")[0].replace("_", "-")}"?'
    for known_code, name in Locale("en").languages.items():
        if len(known_code) == 2 and name.casefold() == code.casefold():
            return f' Did you mean "{known_code}"?'
    return ""


def _to_format_strings(pattern: NumberPattern) -> list[str]:
    """Return the positive and negative format strings, with fields `number` and `symbol`."""
    forms = zip(pattern.prefix, pattern.suffix, strict=True)
    return [f"{before}{{number}}{after}".replace("¤", "{symbol}") for before, after in forms]


def _build_calendar(locale: Locale) -> Calendar:
    def get_month_names(context: str, width: str) -> tuple[str, ...]:
        return tuple(locale.months[context][width][number] for number in range(1, 13))

    def get_day_names(width: str) -> tuple[str, ...]:
        return tuple(locale.days["format"][width][number] for number in _WEEKDAY_INDICES)

    return Calendar(
        long_date=_to_strftime_pattern(locale, "long"),
        short_date=_to_strftime_pattern(locale, "short"),
        months=get_month_names("stand-alone", "wide"),
        months_after_a_day=get_month_names("format", "wide"),
        short_months=get_month_names("format", "abbreviated"),
        days=get_day_names("wide"),
        short_days=get_day_names("abbreviated"),
    )


def _to_strftime_pattern(locale: Locale, length: str) -> str:
    fragments = []
    for _, token in tokenize_pattern(locale.date_formats[length].pattern):
        if isinstance(token, str):
            fragments.append(token.replace("%", "%%"))
        else:
            letter, count = token
            field = letter * count
            # The only other field is the era, which is the same for every date.
            fragments.append(
                _DIRECTIVES.get(field) or format_date(datetime.date.max, field, locale)
            )
    return "".join(fragments)
