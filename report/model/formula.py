"""A typeset formula."""

import re
from dataclasses import dataclass

from report.system.codec import serializable

# The x, y and scale in the `transform` attribute of a glyph in `Formula.svg`.
GLYPH_TRANSFORM_PATTERN = re.compile(r"translate\((\S+) (\S+)\) scale\((\S+)\)")


@serializable
@dataclass(frozen=True)
class Formula:
    """A formula as SVG outlines, with text forms for search, copying and screen readers."""

    tex: str  # with macros expanded and values substituted
    svg: str
    width: float  # in em
    height: float
    depth: float  # the extent below the baseline
    speech: str
    text: str
    portable_tex: str = ""  # equivalent TeX that uses only commands that pandoc supports
