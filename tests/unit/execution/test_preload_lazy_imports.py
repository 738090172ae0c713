"""Preloading does not resolve lazy imports."""

from report.execution.preload import find_imported_libraries


def test_lazy_libraries_are_not_preloaded(tmp_path):
    (tmp_path / "a.py").write_text(
        "__lazy_modules__ = ['scipy']\nimport json, scipy\nfrom scipy import stats\n"
        "lazy import numpy\nlazy from pandas import Series\n"
    )
    assert find_imported_libraries(tmp_path, "a") == {"json"}
