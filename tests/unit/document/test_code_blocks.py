"""Syntax highlighting of code blocks."""

import pytest

from report.diagnostics import SourceLocation
from report.document.markdown.code import build_code_block


@pytest.mark.parametrize(
    ("language", "code"),
    [("python", "def area(): return size()"), ("a.js", "function area() { return size(); }")],
)
def test_code_highlights_a_function_definition_but_not_a_call(language, code):
    block = build_code_block(code, language, SourceLocation("a"), lambda *key, compute: compute())
    assert "".join(text for _, text in block.runs) == code
    assert [text for kind, text in block.runs if kind == "name"] == ["area"]
