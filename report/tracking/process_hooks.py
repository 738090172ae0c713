"""The hooks for native code, subprocesses, the network, the environment and unpickling."""

import glob
import os
import sys
from types import FrameType
from typing import Any

from report.model.inputs import DATE, ENVIRONMENT, Input

from . import stack_inspection
from .events import ProcessStateChanged, StringsFound
from .imports import is_project_package
from .input_digests import SESSION_VARIABLE_PATTERN
from .library_allowlist import (
    LOCAL_NETWORKING_PACKAGES,
    TRUSTED_PACKAGES,
    UNTRACKED_STANDARD_MODULES,
)
from .path_literals import split_path_candidates
from .tracker import Tracker


class ProcessHooks:
    """Each `on_` method handles an audit event or a call of a wrapped `os.environ` method."""

    def __init__(self, tracker: Tracker) -> None:
        self._tracker = tracker
        self._has_iterated_environ = False

    def on_import(self, module: str, extension_path: str | None, *_: object) -> None:
        if extension_path is None:  # only the import of an extension module gives a path
            return
        if stack_inspection.is_project_file(extension_path):
            self._tracker.record_path("code", extension_path, "import")
        package = module.partition(".")[0]
        is_known = (
            package in stack_inspection.KNOWN_PACKAGES and package not in UNTRACKED_STANDARD_MODULES
        )
        if not is_known and not stack_inspection.find_caller().is_internal_access:
            self._tracker.record_untracked_access(package)

    def on_ctypes(self, *_: object) -> None:
        if _is_untrusted(stack_inspection.find_caller()):
            self._tracker.record_untracked_access("ctypes")

    def on_subprocess(self, command: Any, cwd: Any = None) -> None:
        if not _is_untrusted(stack_inspection.find_caller()):
            return
        arguments = [command] if isinstance(command, str | bytes | os.PathLike) else command
        candidates = {
            candidate
            for argument in arguments
            for candidate in split_path_candidates(os.fsdecode(argument))
        }
        directory = os.path.abspath(os.fsdecode(cwd or "."))
        self._tracker.record_subprocess()
        self._tracker.record_input(ENVIRONMENT)
        strings = sorted(_to_absolute_argument(directory, candidate) for candidate in candidates)
        self._tracker.record_event(StringsFound(tuple(strings), are_command_arguments=True))

    def on_connect(self, _: object, address: object) -> None:
        if isinstance(address, tuple):  # any other address is a Unix domain socket
            self.on_network_access()

    def on_network_access(self, *_: object) -> None:
        """Record the date as an input, so that a download stays valid for the rest of the day."""
        caller = stack_inspection.find_caller()
        is_pipe = any(
            "socketpair" in name or name == "SocketClient" for name in caller.function_names
        )
        is_local = is_pipe or caller.library in LOCAL_NETWORKING_PACKAGES
        if not is_local and not caller.is_internal_access:
            self._tracker.record_input(DATE)

    def on_environ_read(self, name: str | bytes | None) -> None:
        """Record the environment variable `name`, or the whole environment if `name` is None."""
        # Libraries read variables very often, so check the nearest one before the whole stack.
        if _find_nearest_library(sys._getframe(1)) in TRUSTED_PACKAGES:
            return
        caller = stack_inspection.find_caller()
        if caller.is_internal_access or caller.is_importing:
            return
        if not stack_inspection.get_project_functions():  # a joblib worker is starting
            return
        if name is None:
            self._has_iterated_environ = True
            self._tracker.record_input(ENVIRONMENT)
            return
        name = os.fsdecode(name)
        if not (self._has_iterated_environ and SESSION_VARIABLE_PATTERN.fullmatch(name)):
            self._tracker.record_input(Input("env", name))

    def on_state_change(self, description: str) -> None:
        caller = stack_inspection.find_caller()
        if (
            caller.library is None
            and not caller.is_internal_access
            and stack_inspection.get_project_functions()
        ):
            self._tracker.record_event(ProcessStateChanged(description))

    def on_unpickle(self, module: str, name: str) -> None:
        """Collect project code that the current scope reaches through a pickle, not by name."""
        if self._tracker.thread_state.scope and is_project_package(module.partition(".")[0]):
            self._tracker.thread_state.unpickled_names.add((module, name))


def _is_untrusted(caller: stack_inspection.Caller) -> bool:
    return not caller.is_internal_access and caller.library not in TRUSTED_PACKAGES


def _find_nearest_library(frame: FrameType | None) -> str | None:
    """Return the innermost third-party package on the stack, starting at `frame`."""
    while frame and not stack_inspection.is_third_party(stack_inspection.get_package_name(frame)):
        frame = frame.f_back
    return stack_inspection.get_package_name(frame) if frame else None


def _to_absolute_argument(directory: str, argument: str) -> str:
    """Resolve `argument`, which may be a relative path or glob pattern, against `directory`."""
    if "://" in argument or argument.startswith("~"):
        return argument
    return os.path.join(glob.escape(directory) if "*" in argument else directory, argument)
