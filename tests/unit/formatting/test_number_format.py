"""Every number format uses the same rounding rule."""

import datetime
import math
from decimal import ROUND_HALF_UP, Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from report.formatting import number_format


@pytest.mark.parametrize(
    ("pattern", "value", "text"),
    [
        (".2f", 0.125, "0.13"),
        (".2f", -0.001, "0.00"),
        ("+.1f", -0.0, "+0.0"),
        (".5f", 0.000015, "0.00002"),
        (".1%", 0.26125 * 1.2, "31.4%"),
        (".0%", 0.005, "1%"),
        (",d", 1234.5, "1,235"),
        (",", 10**20, "100,000,000,000,000,000,000"),
        (".2e", 1.125e-9, "1.13e-09"),
        (".2g", 0.125, "0.13"),
        (".2", 0.125, "0.13"),
        ("${:,.2f}", 1002.675, "$1,002.68"),
        ("{:.0f} %RH", 44.5, "45 %RH"),
        ("{0:.1f} ({0:.0%})", 0.25, "0.3 (25%)"),
        ("%.1f %%", -0.04, "0.0 %"),
        ("%d items", 2.5, "3 items"),
        ("%06.2f", Decimal("2.665"), "002.67"),
        (".2f", Decimal("2.665"), "2.67"),
        (".2f", 123456789012.125, "123456789012.13"),
        (".1f", -math.inf, "-∞"),
        ("{:%b %Y}", datetime.date(2027, 3, 1), "Mar 2027"),
    ],
)
def test_pattern_rounds_ties_up_and_never_produces_negative_zero(pattern, value, text):
    assert number_format.format_with_pattern(pattern, value) == text


@pytest.mark.parametrize("pattern", ["two decimals", "%d of %d", "{0} {1}", "{x}", ".2q", "%x"])
def test_invalid_pattern_is_rejected(pattern):
    with pytest.raises(ValueError, match=r"\w"):
        number_format.format_with_pattern(pattern, 1.5)


@given(st.integers(-(10**12), 10**12), st.integers(0, 8), st.integers(0, 8))
def test_all_formats_round_like_the_decimal_literal(digits, shift, decimals):
    literal = Decimal(digits).scaleb(-shift)
    if literal.adjusted() + decimals < 15:  # the precision of a float
        expected = f"{literal.quantize(Decimal(10) ** -decimals, ROUND_HALF_UP):zf}"
        assert number_format.format_fixed(float(literal), decimals) == expected
        assert number_format.format_with_pattern(f".{decimals}f", float(literal)) == expected
        assert number_format.format_with_pattern(f"%.{decimals}f", float(literal)) == expected


@given(st.floats(allow_nan=False, allow_infinity=False, min_value=-1e300, max_value=1e300))
def test_default_float_format_is_short_and_accurate(value):
    text = number_format.format_value(value)
    assert math.isclose(float(text), value, rel_tol=5.1e-4)
    assert len(text) <= 17


def test_a_negative_duration_has_its_sign_in_front():
    assert number_format.format_value(datetime.timedelta(minutes=-90)) == "−1:30:00"
    assert number_format.format_value(datetime.timedelta(hours=-25)) == "−1 day, 1:00:00"
