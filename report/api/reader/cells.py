"""Classification of a cell's text: a value (number or date), a word or a missing-value marker."""

import functools
import re
from collections.abc import Iterable

from .dates import parse_date
from .numbers import is_number

_SPREADSHEET_ERRORS = "#N/A #DIV/0! #VALUE! #REF! #NUM! #NAME? #NULL!".split()
MISSING_MARKERS = frozenset(
    ["", "?", "NA", "N/A", "n/a", "NaN", "nan", "<NA>", "NULL", *_SPREADSHEET_ERRORS]
)
# The extra markers mean missing only in a column of values. In a text column they may be data.
MISSING_VALUE_MARKERS = MISSING_MARKERS | {
    "na",
    "NAN",
    "NaT",
    "null",
    "None",
    "none",
    "-",
    "–",
    "—",
    ".",
}

BOOLEANS = {"true": True, "false": False}
COMMENT_PREFIX = re.compile(r"#|%|//|;;+ ")
YEAR = re.compile(r"(19|20)\d\d")

# Free-text placeholders for a value. The reason may matter, so they are not treated as missing.
PLACEHOLDER = re.compile(
    r"\W+|[<>≤≥].*|n[./]?[acdmrs]\.?|tb[acd]|bdl|lo[dq]|k\. ?a\.|unknown|missing|absent|refused"
    r"|pending|error|skipped|don.?t know|(no|not|prefer not) .*",
    re.IGNORECASE,
)


def is_majority(conditions: Iterable[object]) -> bool:
    """Return whether more than half of `conditions` are truthy."""
    return sum(1 if condition else -1 for condition in conditions) > 0


@functools.lru_cache(maxsize=4096)
def is_value(text: str) -> bool:
    """Return whether `text` is a number or a date, and so unlikely to be a column name."""
    return is_number(text) or parse_date(text) is not None


def is_word(text: str) -> bool:
    """Return whether `text` is neither a value nor a missing-value marker."""
    return text not in MISSING_VALUE_MARKERS and not is_value(text)
