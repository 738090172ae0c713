"""The order in which workers are admitted, and how many cores each one gets."""

import random

import pytest

from report.execution.core_allocation import CoreAllocator


def make_allocator(core_count, *work_keys):
    """Return an allocator with workers 0, 1, ... queued, one for each of `work_keys`."""
    allocator = CoreAllocator(core_count)
    for worker, work_key in enumerate(work_keys):
        allocator.enqueue_worker(worker, work_key)
    return allocator


def test_workers_start_in_order_and_the_last_gets_every_core():
    allocator = make_allocator(2, "a", "b", "c")
    assert allocator.admit_workers() == [0, 1] and allocator.compute_core_counts() == {0: 1, 1: 1}
    allocator.release_worker(0)
    assert allocator.admit_workers() == [2]
    allocator.release_worker(2)
    assert allocator.admit_workers() == [] and allocator.compute_core_counts() == {1: 2}


def test_duplicate_work_key_waits_without_delaying_other_workers():
    allocator = make_allocator(3, "a", "a", "b")
    assert allocator.admit_workers() == [0, 2] and allocator.compute_core_counts() == {0: 2, 2: 1}
    allocator.release_worker(0)
    assert allocator.admit_workers() == [1]


def test_core_of_blocked_worker_goes_to_next_worker():
    allocator = make_allocator(2, "a", "b", "c")
    allocator.admit_workers()
    allocator.set_blocked(1, True)
    assert allocator.admit_workers() == [2] and allocator.compute_core_counts() == {0: 1, 2: 1}


@pytest.mark.parametrize("seed", range(30))
def test_every_worker_runs_once_and_no_core_is_idle_or_oversubscribed(seed):
    rng = random.Random(seed)
    core_count, work_keys = rng.randint(1, 5), rng.choices("abcdef", k=12)
    allocator, running, finished = make_allocator(core_count, *work_keys), [], []
    while len(finished) < len(work_keys):
        running += allocator.admit_workers()
        remaining_keys = {
            work_keys[worker] for worker in range(len(work_keys)) if worker not in finished
        }
        assert (
            len(running)
            == len({work_keys[worker] for worker in running})
            == min(core_count, len(remaining_keys))
        )
        assert sum(allocator.compute_core_counts().values()) == core_count
        finished.append(running.pop(rng.randrange(len(running))))
        allocator.release_worker(finished[-1])
    assert sorted(finished) == list(range(len(work_keys)))
