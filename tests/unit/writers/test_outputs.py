"""Distinguishing generated outputs from the user's files with the same names."""

import json

import pikepdf
import pytest

from report.diagnostics import BuildError
from report.model.request import BuildRequest
from report.writers.outputs import check_outputs


def write_existing_outputs(request, pdf_creator, html, analysis_json):
    with pikepdf.new() as pdf:
        pdf.docinfo["/Producer"] = "WeasyPrint 70.0"
        pdf.docinfo["/Creator"] = pdf_creator
        pdf.save(request.pdf_path)
    request.html_path.write_text(html)
    request.results_path.write_text(json.dumps({"a": analysis_json}, indent=1) + "\n")


def test_only_generated_files_may_be_overwritten(tmp_path):
    request = BuildRequest(tmp_path / "project", 1, output=tmp_path)
    generator_tag = '<meta name="generator" content="typed-report">'
    write_existing_outputs(request, "typed-report", generator_tag, {"params": {}, "results": {}})
    check_outputs(request, ())

    write_existing_outputs(request, "Writer", "<p>Made with typed-report</p>", {"accuracy": 1})
    with pytest.raises(BuildError) as error:
        check_outputs(request, ())
    assert len(error.value.diagnostics) == 3
