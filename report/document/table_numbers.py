"""Detect numbers in the text of table cells, and locate their decimal points."""

import re
from collections.abc import Sequence

from report.formatting.locale import Language

_SPACE = r"[ \xa0\u2009\u202f]?"
_GROUP_SEPARATORS = "'’_ \xa0\u2009\u202f"  # and "." or ",", whichever is not the decimal one
_DIGITS = rf"(?:\d+(?:[.,{_GROUP_SEPARATORS}]\d{{3}})*(?:[.,]\d+)?|[.,]\d+)(?:e[-+]?\d+)?"
_NUMBER = rf"[-−+]?(?:[$€£¥]{_SPACE}[-−]?)?(?:{_DIGITS}|∞)(?:{_SPACE}[%$€£¥])?"
_STARS = rf"(?:{_SPACE}[*∗†‡]{{1,4}}|\+)?"
_PAIR = rf"{_NUMBER}{_STARS}(?:{_SPACE}[,;±–]{_SPACE}{_NUMBER})?"
_BRACKETED = rf"[(\[]{_PAIR}[)\]]"
# As in "<0.001", "1.23***", "(0.45)", "[0.1, 0.3]", "1.2 ± 0.3" and "1.23** (0.45)".
_ESTIMATE = re.compile(
    rf"(?:[<>≤≥≈~±]{_SPACE})?(?:{_PAIR}|{_BRACKETED})(?:{_SPACE}{_BRACKETED})?{_STARS}"
)
_MAX_ESTIMATE_LENGTH = 80  # characters
_MISSING_TEXTS = ("", "-", "–", "—")
_TEX_SYMBOLS = {r"\ast": "*", r"\star": "*", r"\dagger": "†", r"\pm": "±", r"\%": "%", r"\,": " "}


def is_estimate(text: str) -> bool:
    """Return True if `text` is a number, with optional stars, brackets or an error term."""
    return len(text) <= _MAX_ESTIMATE_LENGTH and bool(_ESTIMATE.fullmatch(text))


def is_missing_text(text: str) -> bool:
    """Return True if `text` is empty or is a dash that denotes a missing number."""
    return text in _MISSING_TEXTS


def strip_tex(text: str) -> str:
    """Convert a formula such as "1.23^{**}" to plain text such as "1.23**"."""
    for command, symbol in _TEX_SYMBOLS.items():
        text = text.replace(command, symbol)
    return re.sub(r"[{}^]", "", text)


def find_decimal_indices(texts: Sequence[str], language: Language) -> list[int | None]:
    """Return the index at which the integer part of each text ends, or None if it has none."""
    decimal_separator = _detect_decimal_separator(" ".join(texts), language)
    group_separators = _GROUP_SEPARATORS + ("." if decimal_separator == "," else ",")
    integer_part = re.compile(rf"\d+(?:[{group_separators}]\d{{3}}(?!\d))*|(?=[.,]\d)")
    return [match.end() if (match := integer_part.search(text)) else None for text in texts]


def _detect_decimal_separator(text: str, language: Language) -> str:
    """Return the decimal separator of `language`, unless `text` uses only the other one."""

    def is_used_as_decimal(separator: str) -> bool:
        """Return True if `separator` occurs where it cannot group digits, as in 1.5 or 0.125."""
        escaped = re.escape(separator)
        return bool(re.search(rf"\d{escaped}(?!\d{{3}}(?!\d))\d|(?<![\d.,])0{escaped}\d", text))

    default, other = (",", ".") if language.decimal_separator == "," else (".", ",")
    return other if is_used_as_decimal(other) and not is_used_as_decimal(default) else default
