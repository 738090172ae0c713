"""Reading, seeding and restoring the global generators of `random` and `numpy.random`."""

import importlib
import pickle
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from types import CodeType, FrameType
from typing import Any

from report.system.paths import compute_digest
from report.tracking.source_analysis import get_source_info
from report.tracking.stack_inspection import is_project_file

from . import bytecode

GENERATOR_MODULES = ("random", "numpy.random")
MAX_CALLS_BEFORE_SEEDING = 2000  # function calls to trace before giving up on seeing a seed


def get_state(module: str) -> Any:
    """Return the state of the global generator of `module`, one of `GENERATOR_MODULES`."""
    generator = importlib.import_module(module)
    return generator.getstate() if module == "random" else generator.get_state(legacy=False)


def digest_state(module: str) -> str:
    """Return a digest of the state of `module`'s generator that is the same in every process."""
    return compute_digest(pickle.dumps(get_state(module)))


def get_portable_numpy_state() -> tuple[str, list[int] | None]:
    """Return NumPy's state as JSON values, which unlike a pickle are the same in every version."""
    state = get_state("numpy.random")
    key = state["state"].pop("key", None)  # an array, whose `repr` may be abbreviated
    return repr(state), None if key is None else key.tolist()


def seed_generator(module: str, value: int) -> None:
    """Seed the generator of `module`, one of `GENERATOR_MODULES`, with `value`."""
    importlib.import_module(module).seed(value)


def restore_states(states: Mapping[str, Any]) -> None:
    """Set each module's generator to its state in `states`, as returned by `get_state`."""
    for module, state in states.items():
        generator = importlib.import_module(module)
        set_state = generator.setstate if module == "random" else generator.set_state
        set_state(state)


@contextmanager
def watch_seeding(
    code_objects: Iterable[CodeType],
    initial_digests: Mapping[str, str],
    max_calls: int = MAX_CALLS_BEFORE_SEEDING,
) -> Iterator[set[str]]:
    """Yield a set that collects the generators which `code_objects` seed before any draw.

    The initial state of such a generator does not affect the result. `initial_digests` has the
    state digest of each generator. `seed` cannot be wrapped, because numba recognizes it by
    identity, so the code is traced until it reaches each seeding line or exceeds `max_calls`.
    """
    seed_lines = {
        (code.co_filename, line): module
        for code in code_objects
        if is_project_file(code.co_filename)
        for line, module in get_source_info(code.co_filename).seed_lines.items()
        if line in bytecode.analyze_bytecode(code).line_numbers
    }
    files, pending_modules = {file for file, _ in seed_lines}, set(seed_lines.values())
    seeded_modules: set[str] = set()
    call_count = 0
    previous_trace = sys.gettrace()

    def trace_frame(frame: FrameType, event: str, _: object) -> Any:
        nonlocal call_count
        call_count += event == "call"
        module = seed_lines.get((frame.f_code.co_filename, frame.f_lineno))
        if event == "line" and module in pending_modules:
            pending_modules.remove(module)
            if digest_state(module) == initial_digests[module]:
                seeded_modules.add(module)
        if not pending_modules or call_count > max_calls:
            sys.settrace(previous_trace)
            return None
        return trace_frame if frame.f_code.co_filename in files else None

    if seed_lines:
        sys.settrace(trace_frame)
    try:
        yield seeded_modules
    finally:
        if seed_lines:
            sys.settrace(previous_trace)
