"""Concurrent callers share a step, and no interruption or corruption produces a wrong value."""

import pickle
import signal

import pytest

from tests.support.harness import wait_until
from tests.support.steps import STEP_MODULE_HEADER, run_build, write_step_project

WAIT_FOR_FILE_SOURCE = """
import time
def wait_for_file(name):
    # Calls through the `posix` module are not tracked, so the file is not a dependency.
    import posix
    while not posix.access(name, os.F_OK):
        time.sleep(0.01)
"""


def test_threads_processes_variants_and_reports_compute_a_step_once(project):
    steps = """
import time
from joblib import Parallel, delayed
@step
def slow(n):
    ran("slow")
    time.sleep(0.3)
    return n
def call_in_parallel():
    threads = Parallel(2, prefer="threads")(delayed(slow)(1) for _ in range(2))
    return threads + Parallel(2)(delayed(slow)(n) for n in (2, 2, 1))
"""
    write_step_project(project, steps, "[params.n, *call_in_parallel()]")
    project.write_config("[b]\nanalysis = 'a'\nn = 5")
    project.write_template("{{ a.value | sum }} {{ b.value | sum }}")
    assert run_build(project, "--jobs", 2, "--each", "a.n=[10, 20]").run_counts == {"slow": 2}
    assert run_build(project).run_counts == {}
    assert project.read_prose() == "8 12"


def test_analysis_waiting_for_step_releases_its_core(project, tmp_path):
    """With two cores, the step can return only after a third analysis has run."""
    steps = f"@step\ndef slow():\n    ran('slow')\n    wait_for_file({str(tmp_path / 'go')!r})\n    return 1"
    project.write_file("analyses/work.py", STEP_MODULE_HEADER + WAIT_FOR_FILE_SOURCE + steps)
    for name in "ab":
        project.write_analysis("slow()", name, preamble="from .work import slow")
    project.write_analysis(f"Path({str(tmp_path / 'go')!r}).write_text('')", "c")
    project.write_template("{{ a.value }} {{ b.value }} {{ c.value }}")
    run = run_build(project, "--jobs", 2)
    assert (list(run.run_reasons), run.run_counts) == (["a", "b", "c"], {"slow": 1})


@pytest.mark.parametrize("interruption", ["Ctrl-C", "killed"])
def test_interrupted_build_caches_only_completed_steps(project, tmp_path, interruption):
    steps = f"""
@step
def first():
    ran("first")
    return 1
@step
def second():
    ran("second")
    os.write(2, f"pid {{os.getpid()}}\\n".encode())
    wait_for_file({str(tmp_path / "go")!r})
    return 2
"""
    write_step_project(project, WAIT_FOR_FILE_SOURCE + steps, "[first(), second()]")
    with project.start_command("build", "--format", "html") as command:
        pid = next(int(line.split()[1]) for line in command.stderr if line.startswith("pid"))
        if interruption == "Ctrl-C":
            command.send_signal(signal.SIGINT)
        else:
            next(process for process in project.list_processes() if process.pid == pid).kill()
        command.communicate(timeout=60)
    assert command.returncode != 0
    wait_until(lambda: not project.list_processes())
    (tmp_path / "go").touch()
    assert run_build(project).run_counts == {"second": 1}
    assert project.read_value() == [1, 2]


def test_step_succeeds_uncached_when_disk_is_full(project):
    """A file size limit makes the write fail halfway, as a full disk does."""
    steps = """
import resource
def limit_file_size(): resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, 500_000))
@step
def big():
    ran("big")
    return "x" * 10**6
"""
    write_step_project(
        project, steps, "if params.n == 1: limit_file_size()\nreturn Results([len(big())])"
    )
    assert run_build(project).step_outcomes == {
        "big": "ran (it could not be stored: File too large)"
    }
    assert not list(project.root.glob("build/cache/steps/*/.*"))
    assert run_build(project, "--set", "a.n=2").run_counts == {"big": 1}
    assert run_build(project, "--set", "a.n=3").run_counts == {}
    assert project.read_value() == [10**6]


class CreatesFileOnUnpickle:
    """An object that creates the file `path` when it is unpickled."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return open, (str(self.path), "w")


def test_entry_that_is_corrupt_or_signed_with_another_key_is_never_loaded(project, tmp_path):
    steps = "@step\ndef f(n):\n    ran('f')\n    return f'value {n}'"
    write_step_project(project, steps, "[f(n) for n in range(6)]")
    project.env["XDG_CONFIG_HOME"] = str(tmp_path / "user")
    run_build(project)
    assert (tmp_path / "user/typed-report/steps.key").stat().st_mode & 0o077 == 0
    entries = [e for e in project.root.glob("build/cache/steps/*/*") if b"value " in e.read_bytes()]
    contents = [entry.read_bytes() for entry in entries]
    signature_line, header, _ = contents[3].split(b"\n", 2)
    corrupt_contents = [
        contents[0][:-3],
        contents[1].replace(b"value", b"wrong"),
        b"",
        b"\n".join(
            [signature_line, header, pickle.dumps(CreatesFileOnUnpickle(tmp_path / "loaded"))]
        ),
        contents[5],  # intact, but signed for another call
    ]
    for entry, content in zip(entries, corrupt_contents, strict=False):
        entry.write_bytes(content)
    assert run_build(project, "--set", "a.n=2").run_counts == {"f": 5}
    assert project.read_value() == [f"value {n}" for n in range(6)]
    assert not (tmp_path / "loaded").exists()

    project.env["XDG_CONFIG_HOME"] = str(tmp_path / "another user's")
    assert run_build(project, "--set", "a.n=3").run_counts == {"f": 6}
    project.env["XDG_CONFIG_HOME"] = str(project.root / "report.toml/unwritable")
    assert "cached for this build only" in run_build(project, "--set", "a.n=4").step_outcomes["f"]


def test_least_recently_used_steps_are_evicted_first(project):
    steps = "@step\ndef f(n):\n    ran('f')\n    return bytes(400_000)"
    write_step_project(
        project, steps, "[len(f(n)) for n in params.arguments]", params="arguments: list[int]"
    )

    def count_runs(arguments):
        limit = "document.cache_gb=0.001"
        result = run_build(project, "--set", f"a.arguments={arguments}", "--set", limit)
        return result.run_counts["f"]

    assert count_runs([1, 2]) == 2
    assert count_runs([1, 3]) == 1
    assert count_runs([3, 1]) == 0
    assert count_runs([2]) == 1
