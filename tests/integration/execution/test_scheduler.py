"""Scheduling, cancellation and worker isolation in a pool that serves several builds."""

import threading
from contextlib import suppress

import psutil
import pytest

from report.build import prepare_report
from report.cache.store import Cache
from report.diagnostics import BuildError
from report.execution.monitor import CancelledError, Monitor
from report.execution.pool import Pool
from report.model.request import BuildRequest
from tests.support.harness import wait_until


class RecordingMonitor(Monitor):
    def __init__(self):
        super().__init__()
        self.calls = []

    def on_cache_hits(self, names):
        self.calls.append(("cached", *names))

    def on_analysis_start(self, name, reason):
        self.calls.append((name, reason))

    def on_progress(self, name, done, total):
        self.calls.append((name, done, total))


@pytest.fixture
def rebuild(project):
    """Yield a function that builds the project and reuses one pool, as `report watch` does."""
    project.write_template("{{ a.value }}")
    with Pool(project.root, 1, keep_warm=True) as pool:

        def build_project(monitor, *overrides):
            cache = Cache(project.root)
            pool.discard_stale_state(cache.toolchain)
            return prepare_report(
                BuildRequest(project.root, 1, overrides), cache, pool, monitor
            ).analysis_results

        yield build_project


def test_each_job_gets_a_new_worker_from_the_same_pool_process(project, rebuild):
    body = "json.runs = getattr(json, 'runs', 0) + sum(progress([1]))\nreturn Results((json.runs, os.getppid()))"
    project.write_analysis(body, preamble="import json")
    monitor = RecordingMonitor()
    first, second, _ = (rebuild(monitor, f"a.n={n}")["a"].results.value for n in (1, 2, 1))
    assert first == second and first[0] == 1
    run_calls = [("a", "first run"), ("a", 1, 1), ("a", "n 1 → 2"), ("a", 1, 1)]
    assert monitor.calls == [*run_calls, ("cached", "a")]

    psutil.Process(first[1]).kill()
    with suppress(BuildError):  # raised if the pool has not yet detected the process's exit
        rebuild(monitor, "a.n=3")
    assert rebuild(monitor, "a.n=3")["a"].results.value[1] != first[1]


def test_cancel_kills_a_nonterminating_analysis_and_its_children(project, rebuild, tmp_path):
    pid_file, monitor = tmp_path / "pids", Monitor()
    body = f"""
        child = subprocess.Popen([sys.executable, "-S", "-c", "import time; time.sleep(99)"])
        Path({str(pid_file)!r}).write_text(f"{{os.getpid()}} {{child.pid}}")
        return Results(sum(itertools.count()))
    """
    project.write_analysis(body, preamble="import itertools, subprocess, sys")

    def cancel_when_running():
        wait_until(lambda: pid_file.exists() and pid_file.read_text())
        monitor.cancel()

    threading.Thread(target=cancel_when_running, daemon=True).start()
    with pytest.raises(CancelledError):
        rebuild(monitor)

    def is_alive(pid):
        with suppress(psutil.NoSuchProcess):
            return psutil.Process(int(pid)).status() != psutil.STATUS_ZOMBIE

    wait_until(lambda: not any(map(is_alive, pid_file.read_text().split())), timeout=10)
    project.write_analysis("7")
    assert rebuild(Monitor())["a"].results.value == 7


def test_the_slowest_analysis_starts_first(project, rebuild):
    project.write_analysis("1")
    project.write_analysis("time.sleep(0.5)", name="b", preamble="import time")
    project.write_template("{{ a.value }} {{ b.params.n }}")
    monitor = RecordingMonitor()
    rebuild(monitor)
    rebuild(monitor, "a.n=2", "b.n=2")
    assert [name for name, _ in monitor.calls] == ["a", "b", "b", "a"]
