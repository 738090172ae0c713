"""After a signal or a system failure, the previous outputs are intact and the next build works."""

import random
import shutil
import signal
import sys
from pathlib import Path

import psutil
import pytest
from PIL import Image

from tests.support.harness import Project, wait_until

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="uses POSIX signals and limits")

HANGING_BODY = """
    if params.n == 2 and not os.path.exists("build/go"):
        from joblib import Parallel, delayed
        Parallel(2)(delayed(hang)() for _ in range(2))
    return Results(params.n)
"""
HANGING_PREAMBLE = """
    import time
    def hang():
        Path("build/hanging").write_text(str(os.getppid()))
        time.sleep(120)
"""


@pytest.fixture
def project(project):
    project.write_analysis(HANGING_BODY, preamble=HANGING_PREAMBLE)
    project.write_template("The value is {{ a.value }}.")
    project.build()
    return project


@pytest.mark.parametrize(
    ("target_name", "signal_name", "message"),
    [
        ("command", "SIGINT", "Interrupted"),
        ("command", "SIGTERM", "Interrupted"),
        ("command", "SIGKILL", ""),
        ("worker", "SIGKILL", "analyses/a.py: a was killed by signal 9"),
        ("runner", "SIGKILL", "was killed"),
    ],
)
def test_killed_build_leaves_no_process_and_keeps_previous_outputs(
    project, target_name, signal_name, message
):
    previous_outputs, hanging = project.read_outputs(), project.root / "build/hanging"
    with project.start_command("build", "--set", "a.n=2") as process:
        worker = psutil.Process(int(wait_until(lambda: hanging.exists() and hanging.read_text())))
        target = {"command": process, "worker": worker, "runner": worker.parent()}[target_name]
        target.send_signal(getattr(signal, signal_name))
        _, error = process.communicate(timeout=30)
    assert process.returncode != 0 and message in error
    assert not message or "writeup.pdf was not updated" in error
    wait_until(lambda: not project.list_processes(), timeout=5)
    assert project.read_outputs() == previous_outputs
    project.write_file("build/go", "")
    project.build("--set", "a.n=2")
    assert "The value is 2." in project.read_pdf_text()


def test_successful_build_leaves_no_process(project):
    project.write_analysis(
        "sum(Parallel(2)(delayed(abs)(i) for i in range(4)))", preamble="from joblib import *"
    )
    project.build()
    assert project.list_processes() == []


@pytest.mark.parametrize("max_file_bytes", [200, 60_000, 1_200_000])
def test_full_disk_keeps_previous_outputs(project, max_file_bytes):
    import resource

    Image.frombytes("L", (1000, 1000), random.Random(0).randbytes(10**6)).save(
        project.root / "n.png"
    )
    project.write_template("The value is {{ a.value }}. ![Noise](n.png)")

    def limit_file_size():  # the largest limit is enough for the PDF, but not for the HTML
        resource.setrlimit(resource.RLIMIT_FSIZE, (max_file_bytes, max_file_bytes))

    error = project.expect_failure("--set", "a.n=3", preexec_fn=limit_file_size)
    assert "File too large" in error
    assert not list(project.root.rglob("*.partial"))
    project.build("--set", "a.n=3")
    assert "The value is 3." in project.read_pdf_text()


@pytest.mark.parametrize("corruption", ["truncated", "modified", "random"])
def test_corrupt_cache_entry_is_a_miss(project, corruption):
    previous_outputs, rng = project.read_outputs(), random.Random(0)
    for entry in filter(Path.is_file, project.root.glob("build/cache/**/*")):
        content = entry.read_bytes()
        signature, header, body = content.split(b"\n", 2)
        changed = b"\n".join([signature, header, body.replace(b"1", b"7") + b" "])
        corrupted = {"truncated": content[:-3], "modified": changed, "random": rng.randbytes(99)}
        entry.write_bytes(corrupted[corruption])
    assert list(project.build().run_reasons) == ["a"]
    assert project.read_outputs() == previous_outputs


def test_concurrent_builds_produce_consistent_outputs(project):
    builds = [project.start_command("build", "--set", f"a.n={n}") for n in (3, 4)]
    for build in builds:
        with build:
            assert build.communicate(timeout=60)[1] == "" and build.returncode == 0
    sentence = f"The value is {project.read_results('build')['a']['value']}."
    assert sentence in project.read_pdf_text() and sentence in project.read_prose("build")


def test_missing_pango_writes_html_and_reports_the_install_command(project, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(
        "import cffi\n"
        "dlopen = cffi.FFI.dlopen\n"
        "cffi.FFI.dlopen = lambda ffi, name, *a: dlopen(ffi, name.replace('pango', 'absent'), *a)\n"
    )
    project.env["PYTHONPATH"] = str(tmp_path)
    error = project.expect_failure("--set", "a.n=5")
    assert "Pango, which lays out the PDF's text, is not installed" in error and "pango" in error
    assert "The value is 5." in project.read_prose()


def test_outputs_are_reproducible_across_paths_dates_and_locales(project, tmp_path):
    body = """
        fig, ax = plt.subplots()
        ax.scatter(range(3000), range(3000))
        ax.set_title("$x^2$")
        return Results([Figure(fig, "x"), list({"p", "q", "r", "s"}), Path("analyses/a.py")])
    """
    project.write_analysis(body, preamble="import matplotlib.pyplot as plt")
    project.write_template("{% show a.value[0] %}$y$ {{ a.value[1:] }}{% endshow %}")
    project.build("--jobs", 1)
    relocated = Project(tmp_path / "else where/é")
    shutil.copytree(project.root, relocated.root, ignore=shutil.ignore_patterns("build"))
    relocated.env.update(
        SOURCE_DATE_EPOCH="2000000000", TZ="Asia/Tokyo", PYTHONHASHSEED="9", LC_ALL="C"
    )
    relocated.build("-C", relocated.root, "--jobs", 2, cwd=tmp_path)
    assert relocated.read_outputs() == project.read_outputs()
    assert b"CreationDate" not in project.read_outputs()["writeup.pdf"]


def test_cache_is_pruned_to_its_size_limit(project):
    with (large_entry := project.root / "build/cache/old").open("wb") as file:
        file.truncate(10**7)
    project.write_template("Again {{ a.value }}.")
    project.build("--set", "document.cache_gb=0.01")
    assert not large_entry.exists()
    assert project.build_html().run_reasons == {}


def test_unseeded_random_numbers_are_reproducible_and_differ_between_workers(project):
    preamble = """
        import multiprocessing, random
        def draw_numbers():
            import numpy as np
            return [random.random(), np.random.rand()]
    """
    body = """
        in_parent, context = draw_numbers(), multiprocessing.get_context("fork")
        forked = context.SimpleQueue()
        for _ in range(2):
            child = context.Process(target=lambda: forked.put(draw_numbers()))
            child.start()
            child.join()
        return Results([in_parent, forked.get(), forked.get()])
    """
    project.write_analysis(body, preamble=preamble)
    project.write_config("[again]\nanalysis = 'a'")
    project.write_template("{{ a.value | length }} {{ again.value | length }}")
    project.build_html()
    first_results = project.read_results()
    numbers = [
        number for result in first_results.values() for pair in result["value"] for number in pair
    ]
    assert len(set(numbers)) == 12
    project.build_html("--force", "--only", "main", "--jobs", 1)
    assert project.read_results() == first_results
