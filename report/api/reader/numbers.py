"""Parsing of a number in common written formats: 1,234.5, 1.234,5, $5, (3) or 12%."""

import re
from collections.abc import Iterable, Sequence

CURRENCY = "[$€£¥₹₩₽₺₪]"
DECIMAL_SEPARATORS = (".", ",")

_MAX_INTEGER_DIGITS = 99  # a longer integer is parsed as a float
_PLAIN_NUMBER = re.compile(r"-?\d+(?:\.\d+)?|[-+]?(?:[iI]nf|Infinity)", re.ASCII)
_ACCOUNTING_ZERO = re.compile(rf"{CURRENCY}\s*-|-\s*{CURRENCY}")
_CURRENCY_BEFORE_PARENTHESIS = re.compile(rf"{CURRENCY}\s*(?=\()")


def _compile_number_pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}(?:[{thousands}'’\ \xa0\u2009\u202f]\d{{3}})+"
    lakhs = rf"[1-9]\d?(?:[{thousands}]\d\d)+[{thousands}]\d{{3}}" if decimal == "." else grouped
    return re.compile(
        rf"""
        (?P<parenthesis>\()?
        (?P<sign>[-−–+]?) (?:{CURRENCY}\s*)? (?P<sign_after_currency>[-−]?)
        (?P<digits> (?:{grouped}|{lakhs}|\d+) (?:[{decimal}]\d*)? | [{decimal}]\d+ )
        (?:[eE](?P<exponent>[-+]?\d{{1,3}}))?
        \s? (?P<unit>%|{CURRENCY})?
        (?(parenthesis)\))
        """,
        re.VERBOSE,
    )


_PATTERN_BY_DECIMAL_SEPARATOR = {
    ".": _compile_number_pattern(".", ","),
    ",": _compile_number_pattern(",", "."),
}


def parse_number(text: str, decimal: str) -> int | float | None:
    """Parse `text` with the decimal separator `decimal`. Return None if it is not a number."""
    if decimal == "." and _PLAIN_NUMBER.fullmatch(text):
        return (
            int(text)
            if text.lstrip("-").isdigit() and len(text) < _MAX_INTEGER_DIGITS
            else float(text)
        )
    if _ACCOUNTING_ZERO.fullmatch(text):
        return 0
    if currency := _CURRENCY_BEFORE_PARENTHESIS.match(text):
        text = text[currency.end() :]
    if text.endswith("-") and text[0].isdigit() and has_point_or_comma([text]):
        text = "-" + text[:-1]  # a trailing minus, as in ledgers; a bare 2- may be a school grade
    if not (match := _PATTERN_BY_DECIMAL_SEPARATOR[decimal].fullmatch(text)):
        return None
    digits = re.sub(rf"[^\d{decimal}]", "", match["digits"]).replace(decimal, ".")
    exponent = int(match["exponent"] or 0)
    if match["unit"] == "%":
        exponent -= 2
    is_integer = digits.isdecimal() and not match["exponent"] and exponent == 0
    value = (
        int(digits)
        if is_integer and len(digits) < _MAX_INTEGER_DIGITS
        else float(f"{digits}e{exponent}")
    )
    is_negative = match["parenthesis"] or match["sign_after_currency"] or match["sign"] not in "+"
    return -value if is_negative else value


def is_number(text: str) -> bool:
    """Return whether `text` is a number with either decimal separator."""
    return any(parse_number(text, separator) is not None for separator in DECIMAL_SEPARATORS)


def has_point_or_comma(cells: Iterable[str]) -> bool:
    """Return whether any of `cells` contains a point or a comma."""
    return any("." in cell or "," in cell for cell in cells)


def list_decimal_separators(cells: Iterable[str], decimal: str | None) -> Sequence[str]:
    """Return the possible decimal separators of `cells`. `decimal` is the user's option, if set."""
    if not has_point_or_comma(cells):
        return ["."]  # both separators give the same result
    return [decimal] if decimal else DECIMAL_SEPARATORS
