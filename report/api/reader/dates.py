"""Parsing of a date, with an optional time, in common written formats."""

import re
from dataclasses import dataclass

_MONTH_NAMES = (
    "january february march april may june july august september october november december"
).split()
_MONTH_NUMBERS = {
    name[:length]: number for number, name in enumerate(_MONTH_NAMES, 1) for length in (3, 4, 9)
}

_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?"
_MONTH = rf"(?P<month>{'|'.join(_MONTH_NUMBERS)})\.?"
_TIME = (
    r"(?:(?:T|,? +| at )(?P<hour>\d\d?)(?P<minutes>:\d\d(?::\d\d(?:[.,]\d+)?)?)"
    r"(?:\s?(?P<meridiem>[AP])\.?M\.?)?"
    r"(?P<zone> ?(?:Z|UTC|GMT)? ?(?:(?P<zone_hours>[-+]\d\d?):?(?P<zone_minutes>\d\d)?)?))?"
)
_DATE_PREFIX = re.compile(rf"{_WEEKDAY}(?:\d|{_MONTH})", re.IGNORECASE)  # a fast prefilter
_TWO_DIGIT_DAY = r"(?:0[1-9]|[12]\d|3[01])"
_DATE_PATTERNS = [
    re.compile(_WEEKDAY + pattern + _TIME, re.IGNORECASE)
    for pattern in (
        r"(?P<year>\d{4})(?P<separator>[-/])(?P<month>\d\d)(?P=separator)(?P<day>\d\d)",
        r"(?P<year>(?:19|20)\d\d)(?P<separator>[-/])(?P<month>\d\d?)(?P=separator)(?P<day>\d\d?)",
        r"(?P<year>(?:19|20)\d\d)\.(?P<month>[01]\d)\.(?P<day>[0-3]\d)",
        # In the next three formats, `day` and `month` may be swapped.
        r"(?P<day>\d\d?)(?P<ambiguous>[-/.]) ?(?P<month>\d\d?)(?P=ambiguous) ?(?P<year>\d{4})",
        r"(?P<day>\d\d?)(?P<ambiguous>/)(?P<month>\d\d?)/(?P<year>\d\d)",
        # Leading zeros are required here, because 1.2.10 is more likely a version number.
        rf"(?P<day>{_TWO_DIGIT_DAY})(?P<ambiguous>[-.])(?P<month>{_TWO_DIGIT_DAY})(?P=ambiguous)"
        r"(?P<year>\d\d)",
        rf"{_DAY}[-/ ]?{_MONTH},?[-/ ]?(?P<year>\d{{4}}|(?<=[-/ ])\d\d)",
        rf"{_MONTH}[- ]{_DAY},?[- ](?P<year>\d{{4}})",
        rf"(?P<year>\d{{4}})[- ]{_MONTH}[- ]{_DAY}",
    )
]

# Dates that `parse_date` does not support, such as "15. März 2024" or one in the time zone "CST".
_TIME_OF_DAY = r"\d\d?[:.]\d\d(?::\d\d)?"
_UNSUPPORTED_DATE = re.compile(
    rf"\d{{1,4}}[-/.]\w{{1,3}}[-/.]\d{{1,4}}[T,: ]+{_TIME_OF_DAY}\S*(?: \S+){{0,3}}"
    r"|(?:\w+,? )?\d\d?\.? (?:de )?[^\W\d]{3,10}\.? (?:de )?(?:19|20)\d\d"
    rf"(?:,? {_TIME_OF_DAY}(?: \S+){{0,3}})?"
    rf"|(?i:{_WEEKDAY}{_MONTH}) +\d\d?,? (?:\d{{4}},? )?{_TIME_OF_DAY}(?: \S+){{0,5}}"
)


@dataclass(frozen=True, slots=True)
class ParsedDate:
    """The components of a date. If `has_ambiguous_order`, `day` is simply the first number."""

    year: int
    month: int
    day: int
    time: str  # such as "T21:54:18", or empty
    zone: str  # such as "+05:30", or empty
    has_ambiguous_order: bool
    is_dotted: bool  # as in 01.02.2024, a format that puts the day first
    may_start_with_year: bool  # as in 24-01-15

    def to_iso(self, day_first: bool) -> str:
        """Return the date in ISO 8601 format. `day_first` resolves an ambiguous order."""
        month, day = self.month, self.day
        if self.has_ambiguous_order and not day_first:
            month, day = day, month
        return f"{self.year:04}-{month:02}-{day:02}{self.time}{self.zone}"


def parse_date(text: str) -> ParsedDate | None:
    """Return the components of the date in `text`, or None if its format is not supported."""
    if not _DATE_PREFIX.match(text):
        return None
    match = next(filter(None, (pattern.fullmatch(text) for pattern in _DATE_PATTERNS)), None)
    if match is None:
        return None
    year, month = int(match["year"]), match["month"]
    ambiguous_separator = match.groupdict().get("ambiguous")
    has_short_year = len(match["year"]) == 2
    if has_short_year:
        year += 1900 if year >= 69 else 2000  # as `strptime` does
    return ParsedDate(
        year=year,
        month=int(month) if month.isdecimal() else _MONTH_NUMBERS[month.casefold()],
        day=int(match["day"]),
        time=_format_time(match),
        zone=_format_utc_offset(match),
        has_ambiguous_order=ambiguous_separator is not None,
        is_dotted=ambiguous_separator == ".",
        may_start_with_year=has_short_year and ambiguous_separator in ("-", "."),
    )


def is_date_like(text: str) -> bool:
    """Return whether `text` is a date, including one in an unsupported format."""
    return parse_date(text) is not None or _UNSUPPORTED_DATE.fullmatch(text) is not None


def _format_time(match: re.Match[str]) -> str:
    if not match["hour"]:
        return ""
    hour = int(match["hour"])
    if match["meridiem"] and hour <= 12:
        hour = hour % 12 + (12 if match["meridiem"] in "Pp" else 0)
    return f"T{hour:02}{match['minutes'].replace(',', '.')}"


def _format_utc_offset(match: re.Match[str]) -> str:
    if hours := match["zone_hours"]:
        return f"{hours[0]}{hours[1:]:0>2}:{match['zone_minutes'] or '00'}"
    return "+00:00" if (match["zone"] or "").strip() else ""
