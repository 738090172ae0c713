"""The command's options, and the outputs that they produce."""

import hashlib
import os
import sys
from importlib.metadata import version

import pytest

from tests.support.harness import Project


@pytest.fixture
def project(project):
    project.write_analysis("params.n")
    project.write_analysis("params.n + 10", name="b")
    project.write_config("[vars]\nsolutions = false\n[a]\nn = 2", sections=["main", "more"])
    project.write_template(
        "A is {{ a.value }}, see {{ ref('more') }}. {% if vars.solutions %}Answer.{% endif %}"
    )
    project.write_template("# More {#more}\nB is {{ b.value }}.", "more")
    return project


def test_only_builds_a_draft_of_some_sections(project):
    assert list(project.build("--only", "main").run_reasons) == ["a"]
    assert "A is 2, see [in another section]." in project.read_pdf_text("build/draft/writeup.pdf")
    assert project.read_outputs() == {}
    assert 'Did you mean "more"?' in project.expect_failure("--only", "mor")


def test_html_draft_deletes_the_outdated_pdf(project):
    project.build("--draft")
    project.build_html()
    assert set(project.read_outputs("build/draft")) == {"writeup.html", "results.json"}


def test_analysis_of_an_omitted_section_does_not_run(project):
    project.write_config("[a]\nn = 2", sections=["more"])
    assert list(project.build_html().run_reasons) == list(project.read_results()) == ["b"]


def test_variant_build_shares_the_cache(project):
    project.build()
    before = project.read_outputs()
    assert project.build("--set", "vars.solutions=true", "--output", "answers").run_reasons == {}
    assert (
        "Answer." in project.read_pdf_text("answers/writeup.pdf")
        and "Answer." not in project.read_pdf_text()
    )
    assert project.read_outputs() == before
    assert 'Did you mean "solutions"?' in project.expect_failure("--set", "vars.solution=true")
    assert "expected true or false" in project.expect_failure("--set", "vars.solutions=False")


def test_one_module_runs_again_under_another_name(project):
    project.write_config("[a]\nn = 2\n[again]\nanalysis = 'a'\nn = 5")
    project.write_template("{{ a.value }} against {{ again.value }}")
    project.build_html("--set", "again.n=7")
    assert project.read_prose() == "2 against 7"


def test_code_directory_is_configurable(project):
    project.write_file("analyses/helper.py", "X = 4")
    project.write_analysis("X", preamble="from analyses.helper import X")
    (project.root / "analyses").rename(project.root / "src")
    project.build_html("--set", "document.code=src")
    assert project.read_value() == 4


def test_override_paths_are_relative_to_the_working_directory_and_not_published(project, tmp_path):
    project.write_analysis(
        "[path.read_text() for path in (params.own, *params.more)]",
        params="own: Path = Path('data/own.txt'); more: tuple[Path, ...] = (); note: str = ''",
    )
    project.write_file("data/own.txt", "inside")
    (tmp_path / "secret").mkdir()
    (tmp_path / "secret/far.txt").write_text("outside")
    project.write_config(sections=["main", "more"])
    project.write_template("{{ a.value }} {{ a.params.note }}")
    project.build(
        "-C",
        "project",
        "--set",
        "a.more=secret/far.txt",
        "--set",
        "a.note=plain text",
        cwd=tmp_path,
    )
    text = project.read_pdf_text()
    assert "inside, outside plain text" in text
    assert "data/own.txt" in text and hashlib.sha256(b"inside").hexdigest() in text
    assert "far.txt (outside the project)" in text and f"weasyprint {version('weasyprint')}" in text
    assert "secret" not in text + project.read_html("build")


def test_the_appendix_can_be_turned_off(project):
    project.build_html("--set", "document.appendix=false")
    assert "How this was made" not in project.read_html()


def test_project_layout_and_style_override_the_defaults(project):
    project.write_file("templates/style.css", "p { text-transform: uppercase }")
    project.write_file(
        "templates/layout.html.j2", '<html lang="en"><head>{{ style }}</head><body>Mine {{ body }}'
    )
    project.build()
    assert project.read_pdf_text().startswith("Mine A IS 2")
    project.write_file("templates/layout.html.j2", "\n\n{{ bdy }}")
    assert "templates/layout.html.j2:2: 'bdy' is undefined" in project.expect_failure()


def test_change_summary_names_cells_and_is_truncated(project):
    frame = "pd.DataFrame({'x': [1, params.n]}, ['p', 'q'])"
    project.write_analysis(
        f"Table({frame}), {{i: i * params.n for i in range(99)}}",
        results="t: Table; value: Any",
        preamble="import pandas as pd",
    )
    project.write_template("{{ a.value[1] }}")
    project.build_html()
    stdout = project.build_html("--set", "a.n=3").stdout
    assert "a.t[q, x]: 2 → 3" in stdout and "a.t[p" not in stdout and "a.value.2: 4 → 6" in stdout
    assert len(stdout.splitlines()) < 30


def test_joblib_gets_the_cores_that_are_free(project):
    project.write_analysis("joblib.effective_n_jobs(-1)", preamble="import joblib")
    for arguments, expected_cores in [
        (["--jobs", 1], 1),
        (["--jobs", 2], 1),
        (["--jobs", 2, "--only", "main"], 2),
    ]:
        project.edit_file("analyses/b.py", "params.n", "__import__('time').sleep(0.3) or params.n")
        project.build_html("--force", *arguments)
        assert project.read_value() == min(expected_cores, os.cpu_count())


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_progress_is_a_bar_on_a_terminal_and_plain_in_a_log(project):
    import pty
    import termios

    project.write_analysis("sum(progress(range(7)))")
    assert "\r" not in project.build_html().stdout
    controller, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    project.run_command("build", "--format", "html", "--force", stderr=terminal)
    output = os.read(controller, 1 << 16).decode()
    os.close(controller), os.close(terminal)
    assert "7/7" in output and "█" in output


def test_new_starts_a_project_and_overwrites_nothing(tmp_path):
    project = Project(tmp_path)
    project.write_file("templates/cooling.md.j2", "mine")
    assert "already exists" in project.expect_failure(".", command="new")
    assert [path.name for path in tmp_path.rglob("*.*")] == ["cooling.md.j2"]
    assert project.run_command("new", "fresh").exit_code == 0
    project.build("-C", "fresh")
    assert "loses half of its excess heat every 16.8 minutes" in project.read_pdf_text(
        "fresh/build/writeup.pdf"
    )


def test_directory_without_a_project_is_not_modified(tmp_path):
    assert "report new" in Project(tmp_path).expect_failure()
    assert list(tmp_path.iterdir()) == []
