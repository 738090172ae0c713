"""`--cluster`, against a scheduler and workers on loopback."""

import json
import socket
import subprocess
import sys

import psutil
import pytest
from distributed import Client

from tests.support.harness import wait_until


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """Yield the address of a Dask scheduler with two workers."""
    directory = tmp_path_factory.mktemp("cluster")

    def start_dask(role, *options):
        command = [sys.executable, "-m", "dask", role, "--host", "127.0.0.1", "--no-dashboard"]
        command += [
            "--dashboard-address",
            "127.0.0.1:0",
            "--scheduler-file",
            "scheduler.json",
            *options,
        ]
        return psutil.Popen(command, cwd=directory, stderr=subprocess.DEVNULL)

    processes = [start_dask("scheduler", "--port", "0")]
    processes += [start_dask("worker", "--nthreads", "1") for _ in range(2)]
    scheduler_file = directory / "scheduler.json"
    yield json.loads(wait_until(lambda: scheduler_file.exists() and scheduler_file.read_text()))[
        "address"
    ]
    for process in processes:
        for member in (*process.children(recursive=True), process):
            member.kill()
        process.wait()


def count_executed_tasks(address):
    with Client(address, set_as_default=False) as client:
        counts = client.run(lambda dask_worker: dask_worker.state.executed_count)
    return sum(counts.values())


def test_result_is_correct_after_worker_is_killed_and_code_is_edited(project, cluster, tmp_path):
    helper_source = f"""
        import os, signal, time
        def square(n):
            time.sleep(0.05)
            if n == 9 and not os.path.exists(marker_file := {str(tmp_path / "killed")!r}):
                open(marker_file, "w").close()
                os.kill(os.getpid(), signal.SIGKILL)
            return n ** 2
    """
    project.write_file("analyses/work.py", helper_source)
    imports = "from joblib import Parallel, delayed\nfrom .work import square"
    project.write_analysis(
        "sum(Parallel(n_jobs=-1)(delayed(square)(n) for n in range(20)))", preamble=imports
    )
    project.write_template("{{ a.value }}")
    for script in ("make_data.py", "analyses/unused.py"):
        project.write_file(script, f"open({str(tmp_path / 'ran')!r}, 'w').close()")
    project.build_html("--cluster", cluster)
    assert not (tmp_path / "ran").exists()
    assert (tmp_path / "killed").exists() and project.read_value() == 2470
    project.edit_file("analyses/work.py", "** 2", "** 3")
    project.build_html("--cluster", cluster)
    assert project.read_value() == 36100


def test_writeup_outputs_are_identical_to_a_local_build(writeup, cluster):
    writeup.edit_file("report.toml", '"boosting", "lab"]', '"lab"]')
    settings = ["--set", "digits.trials=4", "--set", "lab.folds=2"]
    initial_task_count = count_executed_tasks(cluster)
    writeup.build("--cluster", cluster, *settings)
    assert count_executed_tasks(cluster) > initial_task_count
    cluster_outputs = writeup.read_outputs()
    writeup.build("--force", *settings)
    assert writeup.read_outputs() == cluster_outputs


def test_unreachable_scheduler_is_reported(project):
    project.write_analysis("1")
    project.write_template("{{ a.value }}")
    with socket.socket() as unused_socket:
        unused_socket.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused_socket.getsockname()[1]}"
        assert "cannot connect to the Dask scheduler" in project.expect_failure(
            "--cluster", address
        )
