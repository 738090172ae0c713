"""Render formatted numbers as HTML."""

from html import escape

from report.formatting.table_layout import split_number_runs


def render_number(text: str) -> str:
    """Return the number `text` as HTML, with a Unicode minus sign and a superscript exponent."""
    runs = split_number_runs(text)
    return "".join(f"<sup>{run}</sup>" if is_raised else escape(run) for run, is_raised in runs)
