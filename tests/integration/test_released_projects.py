"""Projects written from a release's manual build unchanged. They are read from git history."""

import functools
import io
import json
import os
import shutil
import subprocess
import tarfile

import pytest

from tests.support.harness import CHECKOUT, Project, create_manual_project, extract_quotation

VERSION_1, VERSION_2 = "b5c1826", "a996c55"
PAGES_WITH_EXAMPLES = {
    VERSION_1: ["README.md", "docs/analyses.md", "docs/templates.md"],
    VERSION_2: [
        "README.md",
        "docs/analyses.md",
        "docs/languages.md",
        "docs/notebooks.md",
        "docs/paper.md",
        "docs/steps.md",
        "docs/templates.md",
    ],
}


@pytest.fixture(scope="module")
def extract_release(tmp_path_factory):
    """A function that returns a directory with the files of a commit."""

    @functools.cache
    def extract_commit(commit):
        archive = subprocess.run(["git", "archive", commit], cwd=CHECKOUT, capture_output=True)
        if archive.returncode and not os.environ.get("CI"):
            pytest.skip("requires the repository's history")
        archive.check_returncode()
        directory = tmp_path_factory.mktemp(commit)
        with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
            files.extractall(directory)
        (directory / "report").rename(directory / "engine")  # so that nothing can import it
        return directory

    return extract_commit


@pytest.mark.parametrize(
    ("commit", "page_path"),
    [(commit, path) for commit, paths in PAGES_WITH_EXAMPLES.items() for path in paths],
)
def test_manual_example_builds(extract_release, commit, page_path, tmp_path):
    page = (extract_release(commit) / page_path).read_text("utf-8")
    project = create_manual_project(page, tmp_path)
    project.build()
    assert extract_quotation(page) in project.read_pdf_text()


@pytest.mark.parametrize(
    ("commit", "starter", "expected_text"),
    [
        (VERSION_1, "", "loses half of its excess heat every 16.8 minutes"),
        (VERSION_2, "", "loses half of its excess heat every 16.8 minutes"),
        (VERSION_2, "paper", "cover it 76.0% of the time"),
        (VERSION_2, "company", "Sales in the North came to €162,840"),
    ],
)
def test_starter_builds_with_copy_of_released_layout(
    extract_release, commit, starter, expected_text, tmp_path
):
    engine = extract_release(commit) / "engine"
    project = Project(shutil.copytree(engine / "starter" / starter, tmp_path / "project"))
    shutil.copy(engine / "theme/layout.html.j2", project.root / "templates")
    project.edit_file("report.toml", "[document]", '[document]\ncollaborators = ["Bo"]')
    project.build()
    assert "Collaborators: Bo" in project.read_pdf_text()
    assert expected_text in project.read_pdf_text()


@pytest.mark.parametrize("commit", [VERSION_1, VERSION_2])
def test_example_builds_and_reads_stored_results(extract_release, commit):
    project = Project(extract_release(commit))
    stored_results = {"soybean": {"params": {"C": 10.0}, "results": {"n_train": 1}}}
    project.write_file("build/results.json", json.dumps(stored_results))
    result = project.build("--set", "digits.trials=2", "--set", "lab.folds=2")
    assert "one-versus-all 54 46 46" in project.read_pdf_text()
    assert "soybean.n_train: 1 → 262" in result.stdout
