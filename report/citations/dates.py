"""Parses BibTeX and biblatex dates into CSL dates."""

import re

from citeproc.source import Date, DateBase, DateRange, LiteralDate
lazy from babel.dates import get_month_names

from report.formatting.languages import TRANSLATED_LANGUAGES

from .bibtex import MONTHS

# A year with an optional month, day and time. A trailing ~, ? or % means that it is uncertain.
_ISO_DATE = re.compile(r"(-?\d{4}|\d{1,3})(?:-(\d\d?)(?:-(\d\d?)(?:T[\d:.+Z-]+)?)?)?([~?%]?)")
_SEASONS = ("spring", "summer", "autumn", "winter")
_FIRST_SEASON_MONTH = 21  # biblatex encodes the seasons as months 21 to 24


def parse_date(text: str) -> DateBase:
    """Parse a date such as 2020-05-23 or 2019/2021. Other text, such as "in press", is literal."""
    endpoints = [
        _parse_iso_date(end.strip()) for end in re.split(r"/|(?<=\d{4})[–-](?=\d{4})", text)
    ]
    match endpoints:
        case [Date() as date]:
            return date
        case [Date() as begin, Date() as end]:
            return DateRange(begin=begin, end=end)
    return LiteralDate(text.replace("/", "–") if re.fullmatch(r"\d{4}/", text) else text)


def parse_date_fields(year: str, month: str, day: str) -> DateBase:
    """Parse the fields `year`, `month` and `day`. An unrecognized month is kept verbatim."""
    if not month or not _ISO_DATE.fullmatch(year) or not year.isdecimal():
        return parse_date(year)
    month_names = re.findall(r"[^\W\d_]{3,}", month.lower())
    numbers = re.findall(r"\d+", month)
    months = [_parse_month_name(name) for name in month_names] or numbers
    days = numbers if month_names else []  # as in month = "May 3"
    if day:
        days = [day]
    dates = [_parse_iso_date("-".join([year, str(number), *days])) for number in months]
    match dates:
        case [Date() as date]:
            return date
        case [Date() as begin, Date() as end] if not days:
            return DateRange(begin=begin, end=end)
    date = Date(year=year)
    date.season = f"{day} {month}".strip()
    return date


def _parse_iso_date(text: str) -> Date | None:
    if not (match := _ISO_DATE.fullmatch(text)):
        return None
    year, month, day, uncertainty = match.groups()
    parts = {"year": int(year), "circa": bool(uncertainty)}
    if month and _FIRST_SEASON_MONTH <= int(month) < _FIRST_SEASON_MONTH + len(_SEASONS):
        return Date(**parts, season=int(month) - _FIRST_SEASON_MONTH + 1)
    if month and int(month):
        parts["month"] = int(month)
        if day and int(day):
            parts["day"] = int(day)
    return Date(**parts) if parts.get("month", 1) <= 12 and parts.get("day", 1) <= 31 else None


def _parse_month_name(name: str) -> int | None:
    """Return the number of the season or month `name` in any supported language, or None."""
    name = name.replace("fall", "autumn")
    if name in _SEASONS:
        return _FIRST_SEASON_MONTH + _SEASONS.index(name)
    if name[:3] in MONTHS:
        return MONTHS.index(name[:3]) + 1

    for language in TRANSLATED_LANGUAGES:
        for number, month in get_month_names(locale=language).items():
            if month.lower().startswith(name):
                return int(number)
    return None
