"""Escape the dollar signs in plot labels that do not delimit math, by the same rule as in prose."""

import re

from report.formatting.math_delimiters import split_formulas

_UNESCAPED_DOLLAR = re.compile(r"(?<!\\)\$")


def escape_prices(label: str) -> str:
    """Return `label` with a backslash before each dollar sign that is not a math delimiter."""
    if "$" not in label:
        return label
    lines = []
    for line in label.split("\n"):  # matplotlib parses each line separately
        parts = split_formulas(line)
        parts[::2] = [_UNESCAPED_DOLLAR.sub(r"\\$", text) for text in parts[::2]]
        lines.append("$".join(parts))
    return "\n".join(lines)
