"""`--output` harms no file that is not ours."""

import errno
import json
import shutil
from pathlib import Path

import pikepdf
import pytest

from report.diagnostics import BuildError
from report.model.request import BuildRequest
from report.system.files import diagnose_write_error
from report.writers.outputs import check_outputs


def test_only_our_own_outputs_are_replaced_or_removed(project):
    project.write_analysis("params.n")
    project.write_template("{{ a.value }}")
    mine = project.write_file("results.json", '{"run": {"params": {}, "results": {}}}')
    error = project.expect_failure("--output", ".")
    assert "results.json: is already there, and report did not make it" in error
    assert mine.read_text().startswith('{"run"') and list(project.read_outputs(".")) == [
        "results.json"
    ]

    notes = project.write_file("out/draft/writeup.pdf", "my notes")
    partial = project.write_file("out/.notes.txt.1-2.partial", "mine too")
    project.build_html("--output", "out")
    project.build("--output", "out")
    assert notes.read_text() == "my notes" and partial.exists()

    shutil.rmtree(project.root / "build")  # so only their content shows that they are ours
    project.build("--output", "out", "--set", "a.n=2")
    before = project.read_outputs("out")
    project.write_analysis("len(Path('out/results.json').read_text())")
    assert "out/results.json: is read by this build" in project.expect_failure("--output", "out")
    assert project.read_outputs("out") == before


def pdf_with(path, producer, font):
    with pikepdf.new() as pdf:
        pdf.docinfo["/Producer"] = producer
        pdf.Root.Font = pdf.make_indirect(pikepdf.Dictionary(FontName=pikepdf.Name(font)))
        pdf.save(path)


def test_the_first_versions_outputs_are_known_and_their_likes_are_not(tmp_path):
    request = BuildRequest(tmp_path / "project", 1, output=tmp_path)
    pdf_with(request.pdf_path, "WeasyPrint 70.0", "/ABCDEF+Report-Serif")
    request.html_path.write_text(
        "<style>\n/* For both screen and print. Sizes are in rem, of 11pt in print. */"
    )
    request.results_path.write_text(
        json.dumps({"a": {"params": {}, "results": {}}}, indent=1) + "\n"
    )
    check_outputs(request, ())

    pdf_with(request.pdf_path, "WeasyPrint 70.0", "/ABCDEF+DejaVu-Serif")
    request.html_path.write_text("<p>Made with typed-report</p>")
    request.results_path.write_text(json.dumps({"a": {"accuracy": 1}}, indent=1) + "\n")
    with pytest.raises(BuildError) as error:
        check_outputs(request, ())
    assert len(error.value.diagnostics) == 3


def test_a_project_that_cannot_be_written_to_builds_elsewhere(project, tmp_path):
    project.write_analysis("params.n")
    project.write_template("{{ a.value }}")
    project.write_file("build", "")  # no folder can be made here, not even by the superuser
    project.env["XDG_CACHE_HOME"] = str(tmp_path / "cache")
    error = project.expect_failure()
    assert "build: cannot be written" in error and "space" not in error
    assert list(project.build_html("--output", tmp_path / "out").run_reasons) == ["a"]
    assert project.build_html("--output", tmp_path / "out").run_reasons == {}


@pytest.mark.parametrize(
    ("number", "advice"),
    [(errno.ENOSPC, "Free some space"), (errno.EROFS, "--output"), (errno.EACCES, "permission")],
)
def test_the_advice_fits_the_error(number, advice):
    assert advice in diagnose_write_error(Path("absent"), OSError(number, "Refused")).message
