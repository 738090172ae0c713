"""The series color palette, shared by all plotting libraries."""

import math

from report.formatting.colors import from_hex

# The Okabe-Ito palette, as in the theme's figures.mplstyle.
_COLORS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999")


def build_palette(accent: str) -> list[str]:
    """Return `accent`, followed by the theme's colors except the one nearest to `accent`."""
    nearest = min(_COLORS, key=lambda color: math.dist(from_hex(color), from_hex(accent)))
    return [accent, *(color for color in _COLORS if color != nearest)]
