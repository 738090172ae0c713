"""The build function returns its results, and leaves all output to the caller."""

import json

import pytest

from report.build import build
from report.cache.builds import open_cache
from report.diagnostics import BuildError
from report.execution.monitor import Monitor
from report.model.request import BuildRequest


def build_project(project, **options):
    request = BuildRequest(project.root, jobs=1, **options)
    with open_cache(request) as cache:
        return build(request, cache, Monitor(), skip_if_up_to_date=True)


def test_build_returns_its_results_and_prints_nothing(project, capfd):
    project.write_analysis("sum(progress(range(params.n)))", params="n: int = 3")
    project.write_template("The sum is {{ a.value }}.")
    first = build_project(project)
    assert not first.is_up_to_date and first.diagnostics == [] and first.change_summary == []
    assert first.results == {"a": {"params": {"n": 3}, "results": {"value": 3}}}
    assert json.loads(first.results_path.read_bytes()) == first.results
    assert first.pdf_path.read_bytes() == first.pdf_content
    assert "The sum is 3." in first.html_path.read_text("utf-8")

    unchanged = build_project(project)
    assert unchanged.is_up_to_date
    assert (unchanged.pdf_path, unchanged.results) == (first.pdf_path, first.results)

    project.write_template("{{ a.value }}\n\n{{ a.valeu }}")
    draft = build_project(project, overrides=("a.n=4",), draft=True, html_only=True)
    assert draft.pdf_path is None and "  a.value: 3 → 6" in draft.change_summary
    assert [str(item.location) for item in draft.diagnostics] == ["templates/main.md.j2:3"]

    with pytest.raises(BuildError, match="valeu"):
        build_project(project)
    assert capfd.readouterr() == ("", "")


def test_up_to_date_build_imports_no_stage(project):
    project.build()
    project.env["PYTHONPROFILEIMPORTTIME"] = "1"
    run = project.run_command("build")
    assert "Nothing changed" in run.stdout and "report.cache.builds" in run.stderr
    for name in ("model.tree", "config", "template", "document", "writers", "execution.pool"):
        assert f"report.{name}" not in run.stderr
