"""Typed results from Python, a narrative in templates, and a PDF that is built from both."""

# Lazy, because the `report` command imports this package and uses none of these names.
lazy from .api.figure import Figure
lazy from .api.math import Math
lazy from .api.progress import progress
lazy from .api.reader import read_table
lazy from .api.table import Table
lazy from .cache.steps import step
lazy from .diagnostics import DataError, ParameterError

__all__ = [
    "DataError",
    "Figure",
    "Math",
    "ParameterError",
    "Table",
    "progress",
    "read_table",
    "step",
]
