"""The package works when installed outside the checkout, from a wheel or a git URL."""

import shutil
import subprocess
import sys
import zipfile

from tests.support.harness import CHECKOUT, Project


def run_process(*command, cwd):
    process = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert process.returncode == 0, process.stderr


def test_installation_from_wheel_and_git_builds_projects(tmp_path):
    source, bin_directory = (
        tmp_path / "source",
        tmp_path / "venv" / ("Scripts" if sys.platform == "win32" else "bin"),
    )
    shutil.copytree(
        CHECKOUT, source, ignore=shutil.ignore_patterns(".*", "build", "dist", "__pycache__")
    )
    run_process(
        sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, cwd=source
    )
    [wheel] = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        top_level_names = {name.partition("/")[0] for name in archive.namelist()}
    assert {name for name in top_level_names if not name.endswith(".dist-info")} == {"report"}

    run_process(sys.executable, "-m", "venv", "venv", cwd=tmp_path)
    run_process(
        bin_directory / "pip",
        "install",
        "--no-compile",
        wheel,
        "-c",
        source / "requirements.txt",
        cwd=tmp_path,
    )
    run_process(bin_directory / "report", "new", "example", "--example", cwd=tmp_path)
    run_process(
        bin_directory / "report",
        "build",
        "-C",
        "example",
        "--set=digits.trials=2",
        "--set=lab.folds=2",
        cwd=tmp_path,
    )
    assert "one-versus-all 54 46 46" in Project(tmp_path / "example").read_pdf_text()

    run_process("git", "init", cwd=source)
    run_process("git", "add", ".", cwd=source)
    run_process(
        "git",
        "-c",
        "user.name=Test",
        "-c",
        "user.email=test@example.org",
        "commit",
        "-m",
        "Test",
        cwd=source,
    )
    run_process(bin_directory / "pip", "uninstall", "--yes", "typed-report", cwd=tmp_path)
    run_process(bin_directory / "pip", "install", f"git+{source.as_uri()}", cwd=tmp_path)
    run_process(bin_directory / "report", "new", "starter", cwd=tmp_path)
    run_process(bin_directory / "report", "build", "-C", "starter", cwd=tmp_path)
    assert "How fast does tea cool?" in Project(tmp_path / "starter").read_pdf_text()
