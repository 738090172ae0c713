"""A cached step call: look up its key and, on a cache miss, acquire its lock, run and store it."""

import inspect
import pickle
from annotationlib import Format
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations, zip_longest
from types import FunctionType
from typing import Any, Literal

from report.api.figure import Figure
from report.system import paths
from report.system.files import WriteError
from report.tracking import input_digests

from . import global_state, nested_imports, random_state
from .context import StepContext
from .entries import Dependencies, KeyPart
from .fingerprint import Fingerprint, FingerprintError, get_qualified_name
from .miss_reasons import load_history, shorten_name
from .outcomes import CalledStep
from .recording import NotCacheableError, Recording, replay_dependencies
from .signing_key import get_key_path, load_signing_key
lazy from .locks import StepLock  # slow to import, and not needed on a hit


@dataclass(frozen=True)
class StepResult[T]:
    """The pickled payload of a step's cache entry."""

    value: T
    random_states: dict[str, Any]  # the final state of each global generator that it used


def call_step[T](
    context: StepContext,
    function: Callable[..., T],
    arguments: tuple[Any, ...],
    keywords: Mapping[str, Any],
) -> T:
    """Return `function(*arguments, **keywords)`, from the cache if it has a valid entry."""

    def compute() -> T:
        return function(*arguments, **keywords)

    bound_arguments = _bind_arguments(function, arguments, keywords)
    try:
        call = _StepCall(context, function, bound_arguments)
        cached = call.load_before_importing()
    except FingerprintError as error:
        context.tracker.write_event(
            CalledStep(shorten_name(get_qualified_name(function)), "not stored", str(error))
        )
    else:
        return cached.value if cached else call.load_or_compute(compute)
    return compute()


class _StepCall[T]:
    """One call of a step. The constructor computes its fingerprint."""

    def __init__(
        self, context: StepContext, function: Callable[..., T], arguments: dict[str, Any]
    ) -> None:
        self._context, self._tracker = context, context.tracker
        self._function, self._arguments = function, arguments
        self._name = get_qualified_name(function)
        self._fingerprint = Fingerprint(function, arguments)
        with self._tracker.pause():
            process_settings = global_state.get_process_settings(self._tracker.root)
            self._settings = context.settings.toolchain | process_settings
        self._parts: list[KeyPart] = []
        self._key = ""
        self._changed_dependencies: list[str] = []  # why each entry for the key was invalid
        self._write_error = ""

    def load_before_importing(self) -> StepResult[T] | None:
        """Try for a cache hit without executing the step's nested imports.

        On a cache miss, execute them, complete the key and return None.
        """
        if parts := nested_imports.load_cached_parts(self._context, self._fingerprint):
            self._set_key(self._fingerprint.parts + parts)
            if cached := self._load_cached():
                return cached
        nested_imports.add_import_parts(self._context, self._name, self._fingerprint)
        self._set_key(self._fingerprint.parts)
        return None

    def load_or_compute(self, compute: Callable[[], T]) -> T:
        """Return the cached value or, on a cache miss, call `compute` while holding the lock."""
        if cached := self._load_cached():
            return cached.value
        with self._tracker.pause():
            lock = StepLock(self._context, self._key)
        with lock:
            if cached := self._load_cached():  # stored by the previous lock holder
                return cached.value
            return self._compute_and_store(compute, lock.disable_locking)

    def _set_key(self, parts: list[KeyPart]) -> None:
        self._parts = parts + [KeyPart("setting", *setting) for setting in self._settings.items()]
        self._key = paths.compute_digest(self._parts)

    def _load_cached(self) -> StepResult[T] | None:
        """Load a valid entry and replay its dependencies and random state, or return None."""
        with self._tracker.pause():
            entries = (
                entry
                for key in self._iter_candidate_keys()
                for entry in self._context.store.find(key, self._is_current)
            )
            stored = next(entries, None)
        if stored is None:
            return None
        dependencies, pickled = stored
        try:
            result: StepResult[T] = pickle.loads(pickled)
        except Exception:  # for example, its class cannot be imported in this process
            return None
        replay_dependencies(self._tracker, dependencies)
        random_state.restore_states(result.random_states)
        self._log_outcome("reused")
        return result

    def _iter_candidate_keys(self) -> Iterator[str]:
        """Yield the call's key for each subset of the global generators that it may draw from."""
        for count in range(len(random_state.GENERATOR_MODULES) + 1):
            for modules in combinations(random_state.GENERATOR_MODULES, count):
                yield self._extend_key(
                    {module: random_state.digest_state(module) for module in modules}
                )

    def _extend_key(self, random_digests: dict[str, str]) -> str:
        """Return the key extended with the state digests of the generators that were drawn from."""
        return paths.compute_digest(self._key, random_digests) if random_digests else self._key

    def _is_current(self, dependencies: Dependencies) -> bool:
        if changed_input := next(
            input_digests.iter_changed_inputs(self._tracker.root, dependencies.inputs), None
        ):
            self._changed_dependencies.append(str(changed_input))
            return False
        if dependencies.plot_style and dependencies.plot_style != global_state.digest_plot_style():
            self._changed_dependencies.append("the plot style")
            return False
        return True

    def _compute_and_store(self, compute: Callable[[], T], disable_lock: Callable[[], None]) -> T:
        """Call `compute`, cache its value if possible, and log the outcome."""
        recording = Recording(self._tracker, self._name, self._fingerprint)
        with self._tracker.pause():
            initial_digests = {
                module: random_state.digest_state(module)
                for module in random_state.GENERATOR_MODULES
            }
            plot_snapshot = global_state.PlotSnapshot()
        seeding_watcher = random_state.watch_seeding(
            self._fingerprint.code_objects, initial_digests
        )
        with recording.record_events(), seeding_watcher as seeded_modules:
            value: T = _render_if_figure(compute())

        used_modules = [
            module
            for module in initial_digests
            if module in seeded_modules
            or random_state.digest_state(module) != initial_digests[module]
        ]
        random_digests = {
            module: initial_digests[module]
            for module in used_modules
            if module not in seeded_modules
        }
        try:
            self._reject_mutations(plot_snapshot)
            result = StepResult(
                value, {module: random_state.get_state(module) for module in used_modules}
            )
            value = self._store_result(
                result, self._extend_key(random_digests), recording, plot_snapshot
            )
        except NotCacheableError as error:
            self._log_outcome("not stored", str(error))
            disable_lock()
            return value
        self._log_outcome("ran", self._explain_cache_miss(bool(random_digests)))
        if random_digests:  # other callers have a different random state, and so a different key
            disable_lock()
        return value

    def _reject_mutations(self, plot_snapshot: global_state.PlotSnapshot) -> None:
        """Raise NotCacheableError if the call changed state that its caller can observe."""
        if change := plot_snapshot.find_side_effect(self._fingerprint.libraries):
            raise NotCacheableError(change)
        numba_random_calls = self._fingerprint.numba_random_calls
        if numba_random_calls and "seed" not in numba_random_calls:
            raise NotCacheableError("it uses numba's random generator without seeding it")
        try:
            new_fingerprint = Fingerprint(self._function, self._arguments)
            new_fingerprint.follow_imports()
        except FingerprintError as error:
            raise NotCacheableError(str(error)) from None
        for old, new in zip_longest(self._fingerprint.parts, new_fingerprint.parts):
            if old != new:
                kind, name, _ = new or old
                subject = f"its argument {name}" if kind == "argument" else shorten_name(name)
                raise NotCacheableError(f"it changes {subject}")

    def _store_result(
        self,
        result: StepResult[T],
        key: str,
        recording: Recording,
        plot_snapshot: global_state.PlotSnapshot,
    ) -> T:
        """Store `result` under `key`, and return a copy of its value, as a cache hit would."""
        try:
            pickled = pickle.dumps(result, pickle.HIGHEST_PROTOCOL)
        except Exception as error:
            raise NotCacheableError(f"its return value cannot be pickled: {error}") from None
        if len(pickled) > self._context.settings.max_bytes:
            raise NotCacheableError("its return value is larger than document.cache_gb")
        with self._tracker.pause():
            may_plot = global_state.may_use_plot_style(
                self._fingerprint.libraries, self._fingerprint.names, pickled
            )
            style = (plot_snapshot.style or global_state.digest_plot_style()) if may_plot else None
            dependencies = recording.get_dependencies(style)
        copy: StepResult[T] = _unpickle_copy(pickled, plot_snapshot)
        try:
            with self._tracker.pause():
                self._context.store.write(f"{key}/{dependencies.digest}", dependencies, pickled)
        except WriteError as error:
            self._write_error = f"it could not be stored: {error.reason}"
        replay_dependencies(self._tracker, dependencies)
        return copy.value

    def _explain_cache_miss(self, uses_random_state: bool) -> str:
        """Add the call to the key history, and return why it ran or why its value will not last."""
        with self._tracker.pause():
            history = load_history(self._context, self._name)
            key_changes = history.describe_changes(self._parts)
            history.add_parts(self._parts)
            if load_signing_key() is None:
                key_path = get_key_path() or "the signing key"
                return f"cached for this build only, because {key_path} cannot be written"
        if self._write_error:
            return self._write_error
        if self._context.settings.force:
            return "forced"
        if self._changed_dependencies:
            return f"{self._changed_dependencies[0]} changed"
        if key_changes:
            return key_changes
        return "the global random state changed" if uses_random_state else "not in the cache"

    def _log_outcome(
        self, outcome: Literal["reused", "ran", "not stored"], reason: str = ""
    ) -> None:
        self._tracker.write_event(CalledStep(shorten_name(self._name), outcome, reason))


def _render_if_figure(value: Any) -> Any:
    """Return `value`, rendered if it is a `Figure` so that the rendering is cached too."""
    draw = global_state.plotting_setup.render_figure
    return draw(value) if draw and isinstance(value, Figure) else value


def _unpickle_copy(pickled: bytes, plot_snapshot: global_state.PlotSnapshot) -> Any:
    """Unpickle a result that was just pickled. Its figures replace the originals in pyplot."""
    originals = plot_snapshot.list_new_figures()
    try:
        copy = pickle.loads(pickled)
    except Exception as error:
        raise NotCacheableError(f"its return value cannot be unpickled: {error}") from None
    copies = [figure for figure in plot_snapshot.list_new_figures() if figure not in originals]
    if len(copies) != len(originals):
        global_state.close_figures(copies)
        raise NotCacheableError("it leaves a figure open that it does not return")
    global_state.close_figures(originals)
    return copy


def _bind_arguments(
    function: Callable[..., object], arguments: tuple[Any, ...], keywords: Mapping[str, Any]
) -> dict[str, Any]:
    """Return the arguments by parameter name, so that `f(1)` and `f(x=1)` have the same key."""
    with suppress(TypeError, ValueError):  # the call itself raises the error
        bound = _get_signature(function).bind(*arguments, **keywords)
        bound.apply_defaults()
        return dict(bound.arguments)
    return {"arguments": arguments, "keywords": dict(keywords)}


@lru_cache(maxsize=1024)
def _get_signature(function: Callable[..., object]) -> inspect.Signature:
    """Return the signature. An annotation may name an undefined or lazily imported global."""
    if isinstance(function, FunctionType):  # every `Format` evaluates annotations, so drop them
        unannotated = FunctionType(
            function.__code__,
            function.__globals__,
            argdefs=function.__defaults__,
            closure=function.__closure__,
            kwdefaults=function.__kwdefaults__,
        )
        vars(unannotated).update(vars(function))
        function = unannotated
    return inspect.signature(function, follow_wrapped=False, annotation_format=Format.FORWARDREF)
