"""Seeding of the global random generators, so that an unseeded analysis is reproducible."""

import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import CodeType

from report.cache.steps import random_state
from report.system.paths import compute_digest

from .figures.import_hook import call_after_import

MAX_TRACED_IMPORT_CALLS = 100_000  # function calls traced in an import to find a `seed` call


class GlobalGenerators:
    """The generators of `random` and `numpy.random`, seeded in this process and its forks."""

    def __init__(self, seed: str, module_file: Path) -> None:
        self._seeding_code = _compile_if_seeding(module_file)
        self._seed = seed
        self._fork_count = 0
        self._initial_digests: dict[str, str] = {}  # the state after seeding, by module
        self._reseeded_modules: set[str] = set()  # modules that the analysis seeded before any draw
        self._seed_generator("random")
        # NumPy loads its `random` only on first use.
        call_after_import("numpy", lambda: call_after_import("numpy.random", self._seed_numpy))
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(before=self._count_fork, after_in_child=self._seed_child)

    @property
    def is_seed_used(self) -> bool:
        """True if the job's seed may have been used. A fork counts, as its draws are untracked."""
        job_seeded_modules = [
            module for module in self._initial_digests if module not in self._reseeded_modules
        ]
        return self._fork_count > 0 or any(map(self._has_state_changed, job_seeded_modules))

    @contextmanager
    def detect_reseeding(self, is_importing: bool = False) -> Iterator[None]:
        """Record the generators that the analysis seeds in this block before it draws from them.

        Their output does not depend on the job's seed. Pass `is_importing` for the module's import.
        """
        if self._seeding_code is None or (
            is_importing and "seed" not in self._seeding_code.co_names
        ):
            yield
            return
        digests_before = dict.fromkeys(random_state.GENERATOR_MODULES, "")
        for module in random_state.GENERATOR_MODULES:
            if module.partition(".")[0] in sys.modules:
                digest = random_state.digest_state(module)  # imports the module, which seeds it
                digests_before[module] = "" if self._has_state_changed(module) else digest
        max_calls = (
            MAX_TRACED_IMPORT_CALLS if is_importing else random_state.MAX_CALLS_BEFORE_SEEDING
        )
        with random_state.watch_seeding(
            [self._seeding_code], digests_before, max_calls
        ) as seeded_modules:
            yield
        self._reseeded_modules |= seeded_modules

    def _has_state_changed(self, module: str) -> bool:
        return random_state.digest_state(module) != self._initial_digests[module]

    def _seed_numpy(self) -> None:
        self._seed_generator("numpy.random")

    def _seed_generator(self, module: str) -> None:
        random_state.seed_generator(module, int(compute_digest(self._seed, module)[:8], 16))
        self._initial_digests[module] = random_state.digest_state(module)

    def _count_fork(self) -> None:
        self._fork_count += 1

    def _seed_child(self) -> None:
        """Reseed a forked process, which would otherwise draw the same numbers as its siblings."""
        numpy_state = (
            random_state.get_portable_numpy_state()
            if "numpy.random" in self._initial_digests
            else None
        )
        self._seed = compute_digest(self._seed, self._fork_count, numpy_state)
        for module in self._initial_digests:
            self._seed_generator(module)


def _compile_if_seeding(file: Path) -> CodeType | None:
    """Return the compiled code of `file` if it may seed a generator, otherwise None."""
    with suppress(OSError, SyntaxError, ValueError), warnings.catch_warnings(action="ignore"):
        if b"seed(" in (source := file.read_bytes()):
            return compile(source, file, "exec", dont_inherit=True)
    return None  # the import reports any error
