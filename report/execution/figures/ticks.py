"""Localize matplotlib's tick labels to the document's language."""

import math
import re
from collections.abc import Sequence

from matplotlib import dates, ticker
from matplotlib.axis import Axis, XAxis
from matplotlib.figure import Figure
from matplotlib.projections.polar import ThetaFormatter

from report.formatting.locale import ENGLISH_NUMBER_PATTERN, Language
from report.formatting.math_delimiters import split_formulas

from . import artists, overlaps
from .escaping import escape_prices

_NUMBER_FORMATTERS = (
    ticker.ScalarFormatter,
    ticker.LogFormatter,
    ticker.LogitFormatter,
    ticker.PercentFormatter,
    ticker.StrMethodFormatter,
    ticker.FormatStrFormatter,
    ThetaFormatter,
)
_DATE_FORMATTERS = (dates.DateFormatter, dates.AutoDateFormatter, dates.ConciseDateFormatter)
_DECIMAL_POINT = re.compile(r"(?<=\d)\.(?=\d)")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
# Matches 1,500 and 1.500, whose separator is for thousands or decimals depending on the language.
_AMBIGUOUS_NUMBER = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_UNIT_SCALES = (1, 0.01, 1e3, 1e6, 1e9, 1e12)  # for labels such as 2.5% and 2.5M


def localize_ticks(figure: Figure, language: Language) -> None:
    """Wrap each tick formatter of `figure` so that it localizes to `language` and escapes prices.

    Date labels that overlap after localization are rotated.
    """
    x_axes = artists.iter_artists(figure, XAxis)
    date_axes = [axis for axis in x_axes if _is_date_formatter(axis.get_major_formatter())]
    for axis in artists.iter_artists(figure, Axis):
        major, minor = axis.get_major_formatter(), axis.get_minor_formatter()
        if not isinstance(major, LocalizingFormatter):  # shared axes share a formatter
            axis.set_major_formatter(LocalizingFormatter(major, axis, language))
            axis.set_minor_formatter(LocalizingFormatter(minor, axis, language))
    if date_axes and not language.is_english:  # localized month and day names may be longer
        severities = overlaps.find_overlaps(figure)
        for axis in date_axes:
            is_horizontal = axis.majorTicks[0].label1.get_rotation() == 0
            if is_horizontal and severities.get(frozenset([axis]), 0) > overlaps.MIN_LABEL_GAP:
                axis.set_tick_params(which="both", labelrotation=45)


def _is_date_formatter(formatter: ticker.Formatter) -> bool:
    is_from_pandas = type(formatter).__name__ == "TimeSeries_DateFormatter"
    return is_from_pandas or isinstance(formatter, _DATE_FORMATTERS)


class LocalizingFormatter(ticker.Formatter):
    """A tick formatter that localizes the labels of another, which are regenerated on each draw."""

    def __init__(self, inner: ticker.Formatter, axis: Axis, language: Language) -> None:
        self._inner, self._language = inner, language
        label = axis.majorTicks[0].label1
        self._parses_math = label.get_parse_math() and not label.get_usetex()

    def __call__(self, x: float, pos: int | None = None) -> str:
        return self._localize_labels([self._inner(x, pos)], [x])[0]

    def format_ticks(self, values: list[float]) -> list[str]:
        return self._localize_labels(self._inner.format_ticks(values), values)

    def set_locs(self, locs: list[float]) -> None:
        self._inner.set_locs(locs)

    def get_offset(self) -> str:
        return self._localize_labels([self._inner.get_offset()], [math.nan])[0]

    def _localize_labels(self, raw_labels: Sequence[object], values: Sequence[float]) -> list[str]:
        labels = ["" if label is None else str(label) for label in raw_labels]
        inner, language = self._inner, self._language
        if _is_date_formatter(inner):
            # Localize the labels together: "May" alone may be a full or an abbreviated name.
            labels = language.localize_date_names("\0".join(labels)).split("\0")
        elif isinstance(inner, _NUMBER_FORMATTERS) or all(
            map(_is_english_value_label, labels, values, strict=True)
        ):
            labels = [_localize_separators(language, label) for label in labels]
        return [escape_prices(label) for label in labels] if self._parses_math else labels


def _is_english_value_label(label: str, value: float) -> bool:
    """Return True if a custom `label` has no number, or shows `value` in English number format.

    Any other label may be a name such as "Python 3.10", or may already be localized.
    """
    numbers = _NUMBER.findall(label)
    if not numbers:
        return True
    if len(numbers) > 1 or not ENGLISH_NUMBER_PATTERN.fullmatch(numbers[0]):
        return False
    label_value = float(numbers[0].replace(",", ""))
    tolerance = 0.501 * 10.0 ** -len(numbers[0].partition(".")[2])
    scales = (1,) if _AMBIGUOUS_NUMBER.fullmatch(numbers[0]) else _UNIT_SCALES
    is_power = label_value > 0 and math.isclose(
        math.log10(label_value), value
    )  # plotnine's log scales
    return is_power or any(abs(abs(value) / scale - label_value) <= tolerance for scale in scales)


def _localize_separators(language: Language, label: str) -> str:
    if language.is_english:
        return label
    parts = split_formulas(label)
    parts[::2] = map(language.localize_number, parts[::2])
    if (
        language.decimal_separator != "."
    ):  # braces suppress the space that math mode adds after a comma
        parts[1::2] = [
            _DECIMAL_POINT.sub(f"{{{language.decimal_separator}}}", tex) for tex in parts[1::2]
        ]
    return "$".join(parts)
