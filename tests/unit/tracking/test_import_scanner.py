"""Finding the import statements in source code."""

import ast

from report.tracking.import_scanner import find_eager_imports, scan_imports

SOURCE = b"""
__lazy_modules__ = ["sympy"]
import os.path, numpy as np, sympy
lazy from scipy import stats
from ..shared import load
def run():
    import json
"""


def test_scan_reports_each_bound_variable_and_its_scope():
    bindings = scan_imports(ast.parse(SOURCE))
    assert [(binding.variable, binding.dotted_name, binding.is_global) for binding in bindings] == [
        ("os", "os.path", True),
        ("np", "numpy", True),
        ("sympy", "sympy", True),
        ("stats", "scipy.stats", True),
        ("load", "shared.load", True),
        ("json", "json", False),
    ]


def test_eager_imports_are_absolute_and_exclude_lazy_imports():
    expected = ["os.path", "numpy", "analyses.shared.load", "json"]
    assert find_eager_imports(SOURCE, "analyses.models") == expected
