"""Resource limits for a report's templates, so that a runaway loop cannot exhaust memory."""

from collections import Counter
from typing import NamedTuple

from report.diagnostics import ContentError


class LimitError(ContentError):
    """Raised when the templates exceed a limit. It aborts rendering."""


class Limit(NamedTuple):
    """An upper bound, with the unit and the hint for its error message."""

    maximum: int
    unit: str
    hint: str

    def check_amount(self, amount: float) -> None:
        """Raise LimitError if `amount` exceeds the maximum."""
        if amount > self.maximum:
            raise LimitError(f"this exceeds the limit of {self.maximum:,} {self.unit}. {self.hint}")


_COMPUTATION_HINT = "Do the work in an analysis."
_OUTPUT_HINT = "Print a part or a summary, and keep the rest in a data file."

# Totals over all templates.
LOOP_ITERATIONS = Limit(2_000_000, "loop iterations in a report", _COMPUTATION_HINT)
CALLS = Limit(500_000, "macro calls and includes in a report", _COMPUTATION_HINT)
FILTERED_ITEMS = Limit(30_000_000, "items processed by filters in a report", _COMPUTATION_HINT)
PRINTED_VALUES = Limit(300_000, "printed values in a report", _OUTPUT_HINT)
CHARACTERS = Limit(4_000_000, "characters in a report", _OUTPUT_HINT)
LINES = Limit(200_000, "lines in a report", _OUTPUT_HINT)

# Limits on a single value.
LIST_ITEMS = Limit(1_000_000, "items in a list that a template makes", _COMPUTATION_HINT)
PRINTED_ITEMS = Limit(20_000, "items in a printed list", _OUTPUT_HINT)
VALUE_LENGTH = Limit(1_000_000, "characters in one value", _OUTPUT_HINT)
DIGITS = Limit(4_000, "digits in a number", _COMPUTATION_HINT)


class UsageTracker:
    """One report's cumulative usage of each limit."""

    def __init__(self) -> None:
        self._usage: Counter[Limit] = Counter()

    def add_usage(self, limit: Limit, amount: int = 1) -> None:
        """Add `amount` to the usage of `limit`. Raise LimitError if the total exceeds it."""
        self._usage[limit] += amount
        limit.check_amount(self._usage[limit])

    def add_output(self, character_count: int, newline_count: int) -> None:
        """Count output text against the limits on characters and lines."""
        self.add_usage(CHARACTERS, character_count)
        if newline_count:
            self.add_usage(LINES, newline_count)
