"""Compares the formatted bibliography with the output of pandoc."""

import re
import subprocess

import pytest

from report.model.tree import to_plain_text
from tests.support.citations import PAPERS, STYLES_DIRECTORY, format_bibtex
from tests.support.harness import require_program


@pytest.mark.parametrize("style", ["apa", "ieee"])
def test_bibliography_matches_pandoc(tmp_path, style):
    (tmp_path / "refs.bib").write_text(PAPERS)
    options = [
        "--citeproc",
        "--bibliography",
        "refs.bib",
        "--csl",
        STYLES_DIRECTORY / f"{style}.csl",
    ]
    expected = subprocess.check_output(
        [require_program("pandoc"), *options, "-t", "plain", "--wrap=none"],
        input="---\nnocite: '@*'\n---",
        cwd=tmp_path,
        encoding="utf-8",
    )
    actual = " ".join(
        f"{entry.label} {to_plain_text(entry.children)}"
        for entry in format_bibtex(PAPERS, style).entries
    )
    assert re.findall(r"\w+", actual.lower()) == re.findall(r"\w+", expected.lower())
