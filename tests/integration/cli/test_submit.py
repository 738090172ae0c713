"""`report submit` packs exactly the files that a build needs, and lists them."""

import shutil
import subprocess
import sys
import zipfile

import pytest

from tests.support.harness import Project

SUBMISSION = "[submission]\nusernames = ['x']\nsuffix = 'a'\n"


@pytest.fixture
def project(project):
    project.write_config(SUBMISSION)
    project.write_template("{{ a.value }}")
    project.write_file(".env", "KEY=opensesame")
    project.write_file("private/grades.csv", "ada,100")
    return project


def run_submit(project, *arguments):
    """Run `report submit`, and return its result and the extracted archive as a project."""
    run = project.run_command("submit", *arguments)
    assert run.exit_code == 0, run.stderr
    shutil.unpack_archive(project.root / "build/x_a.zip", project.root.parent)
    return run, Project(project.root.parent / "x_a")


def list_extra_files(extracted):
    files = (
        path.relative_to(extracted.root) for path in extracted.root.rglob("*") if path.is_file()
    )
    standard_files = (
        "report.toml",
        "requirements.txt",
        "writeup.pdf",
        "a.pdf",
        "templates/main.md.j2",
    )
    return {f.as_posix() for f in files if f.parts[0] != "report"} - {
        *standard_files,
        "source/a.py",
    }


def test_archive_contains_the_required_files_and_builds_the_same_results(writeup, tmp_path):
    error = writeup.expect_failure(command="submit")
    assert 'report.toml:4: document.authors is still the placeholder "Your Name"' in error
    assert "submission.usernames" in error
    writeup.edit_file("report.toml", '["you"]', '["bo", "ada"]')
    writeup.edit_file("report.toml", '["Your Name"]', '["Ada", "Bo"]')
    writeup.edit_file("report.toml", '"digits", "boosting", "lab"]', '"boosting"]')
    writeup.write_file("data/private.txt", "not for the marker")
    outside = shutil.copy(writeup.root / "data/tumours_train.csv", tmp_path)
    settings = ["--set", "soybean.alpha=1", "--set", f"boosting.train={outside}"]
    writeup.build(*settings)
    assert "the last build had --set soybean.alpha=1" in writeup.expect_failure(command="submit")
    assert not list(writeup.root.glob("build/*.zip"))
    run = writeup.run_command("submit", *settings)
    assert (run.exit_code, run.stderr) == (0, "")
    assert "  data/soybean_train.csv\n" in run.stdout and "Test-building" not in run.stdout

    with zipfile.ZipFile(writeup.root / "build/ada_bo_ps7.zip") as archive:
        archive.extractall(tmp_path / "marker")
    [directory] = (tmp_path / "marker").iterdir()
    assert directory.name == "ada_bo_ps7"
    assert sorted(path.name for path in directory.iterdir()) == [
        *("boosting.pdf", "data", "report", "report.toml", "requirements.txt"),
        *("source", "soybean.pdf", "templates", "writeup.pdf"),
    ]
    names = {path.name for path in directory.rglob("*")}
    assert not names & {"private.txt", "digits.py", "lab.md.j2", "plane.csv", "__pycache__"}
    for file in directory.glob("source/**/*.py"):
        assert file.read_text().startswith("# Ada, Bo\n# Problem Set 7\n")
    pins = (directory / "requirements.txt").read_text()
    assert all(f"{name}==" in pins for name in ("weasyprint", "scikit-learn", "piqp", "pydantic"))
    assert "altair" not in pins and "plotly" not in pins
    assert str(tmp_path) not in (directory / "report.toml").read_text()
    assert (directory / "writeup.pdf").read_bytes() == writeup.read_outputs()["writeup.pdf"]
    printout = writeup.read_pdf_text("build/soybean.pdf")
    assert printout.startswith("Ada, Bo Problem Set 7") and "class MulticlassSVM" in printout

    (directory / "report/theme/layout.html.j2").write_text("<body>Own engine {{ body }}")
    subprocess.run(
        [sys.executable, "-m", "report", "build", "--format", "html"], cwd=directory, check=True
    )
    assert Project(directory).read_results() == writeup.read_results("build")
    assert "Own engine" in Project(directory).read_html()


def test_submission_that_would_not_build_is_rejected(project, tmp_path):
    (tmp_path / "far.txt").write_text("1")
    project.write_analysis(f"open({str(tmp_path / 'far.txt')!r}).read()")
    project.write_config()
    assert 'submission needs a value for "usernames"' in project.expect_failure(command="submit")
    project.write_config(SUBMISSION.replace("'x'", "'../x'"))
    assert "report.toml:5: submission.usernames is part of a file name" in project.expect_failure(
        command="submit"
    )
    project.write_config(SUBMISSION)
    project.build()
    assert "far.txt: is outside the project" in project.expect_failure(command="submit")


def test_archive_keeps_data_in_the_code_directory_and_original_parameters(project):
    project.write_config(f"{SUBMISSION}[a]\nn = 2")
    project.write_file("analyses/k.txt", "k")
    params = "n: int = 1; gaps: tuple[int | None, ...] = (1, None)"
    params += "\n    def __post_init__(self): object.__setattr__(self, 'n', 10 * self.n)"
    project.write_analysis("[params.n, open('analyses/k.txt').read()]", params=params)
    _, extracted = run_submit(project)
    extracted.build_html()
    assert extracted.read_value() == [20, "k"]


def test_only_files_that_were_read_are_packed(project, tmp_path):
    import pandas as pd

    (tmp_path / "elsewhere.csv").write_text("far")
    project.write_file("data/run1.csv", "1")
    project.write_file("data/unread.csv", "2")
    project.write_file("data/for_cat.txt", "3")
    (project.root / "data/link.csv").symlink_to(tmp_path / "elsewhere.csv")
    pd.DataFrame({"x": [4]}).to_parquet(project.root / "data/x.parquet")
    body = """
        runs = [path.read_text() for path in Path("data").glob("run*.csv")]
        other = subprocess.check_output(["cat", "data/for_cat.txt"], text=True)
        return Results([runs, other, pd.read_parquet("data/x.parquet").x[0], len(open(".env").read())])
    """
    project.write_analysis(body, preamble="import subprocess\nimport pandas as pd")
    run, extracted = run_submit(project)
    assert list_extra_files(extracted) == {"data/run1.csv", "data/for_cat.txt", "data/x.parquet"}
    assert run.stderr == "" and "must supply them:\n  .env\n" in run.stdout
    assert ".env" not in project.read_pdf_text()
    assert "pyarrow==" in (extracted.root / "requirements.txt").read_text()


def test_warning_names_an_omitted_file_until_it_is_included(project):
    project.write_file("data/part7.txt", "7")
    project.write_file("notes/read me.md", "")
    project.write_file("notes/.hidden", "")
    command = "subprocess.check_output('cat $(echo qngn/cneg7.gkg | tr a-z n-za-m)', shell=True)"
    project.write_analysis(f"int({command})", preamble="import subprocess")
    run, extracted = run_submit(project)
    assert list_extra_files(extracted) == set()
    assert "does not build" in run.stderr and "data/part7.txt" in run.stderr
    project.write_config(f"{SUBMISSION}include = ['data/*.txt', 'notes']")
    run, extracted = run_submit(project)
    assert run.stderr == "" and list_extra_files(extracted) == {
        "data/part7.txt",
        "notes/read me.md",
    }
    project.write_config(f"{SUBMISSION}include = ['date/*']")
    assert 'report.toml:7: no file matches "date/*"' in project.expect_failure(command="submit")


def test_warning_names_a_file_that_was_only_listed(project):
    project.write_file("data/scan.png", "")
    project.write_analysis("len(os.listdir('data'))")
    run, extracted = run_submit(project)
    assert list_extra_files(extracted) == set()
    assert "Test-building" in run.stdout
    assert "different results for a" in run.stderr and "omits data/scan.png" in run.stderr


def test_secrets_are_masked_wherever_they_were_written(project):
    project.write_config(f"{SUBMISSION}[a]\nurl = 'postgres://ada:swordfish@db/x'")
    params = "url: str = ''; password: str = ''; api_key: str = KEY; n: int = 3"
    project.write_analysis("len(params.password)", params=params, preamble="KEY = 'k-12345'")
    run, extracted = run_submit(project, "--set", "a.password=hunter22")
    packed = b"".join(f.read_bytes() for f in extracted.root.rglob("*") if f.is_file())
    printed = (
        extracted.read_pdf_text("writeup.pdf")
        + extracted.read_pdf_text("a.pdf")
        + run.stdout
        + run.stderr
    )
    for secret in ("swordfish", "hunter22", "k-12345"):
        assert secret.encode() not in packed and secret not in printed
    assert all(f"--set a.{name}=…" in run.stdout for name in ("url", "password", "api_key"))
    extracted.build_html("--set", "a.password=hunter2")
    assert extracted.read_value() == 7
