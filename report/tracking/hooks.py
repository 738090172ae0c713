"""The hooks that report a process's activity to its tracker.

Python raises an audit event for most operations. The few functions that raise none are wrapped.
"""

import functools
import os
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any

from . import stack_inspection
from .file_hooks import FileHooks
from .process_hooks import ProcessHooks
from .tracker import Tracker


def install_hooks(tracker: Tracker) -> None:
    """Report to `tracker` until this process exits. The hooks cannot be removed."""
    files, process = FileHooks(tracker), ProcessHooks(tracker)
    handlers: dict[str, Callable[..., None]] = {
        "open": files.on_open,
        "os.listdir": files.on_listdir,
        "os.scandir": files.on_scandir,
        "os.mkdir": files.on_mkdir,
        "os.rename": files.on_rename,
        "os.remove": files.on_remove,
        "shutil.rmtree": files.on_rmtree,
        "glob.glob/2": files.on_glob,
        "pathlib.Path.glob": files.on_path_glob,
        "pathlib.Path.rglob": lambda path, pattern: files.on_path_glob(path, f"**/{pattern}"),
        "sqlite3.connect": files.on_sqlite_connect,
        "import": process.on_import,
        "subprocess.Popen": lambda _, command, cwd, __: process.on_subprocess(command, cwd),
        "os.system": process.on_subprocess,
        "os.exec": lambda _, command, __: process.on_subprocess(command),
        "os.posix_spawn": lambda _, command, __: process.on_subprocess(command),
        "os.spawn": lambda _, __, command, ___: process.on_subprocess(command),
        "ctypes.dlopen": process.on_ctypes,
        "ctypes.dlsym": process.on_ctypes,
        "socket.connect": process.on_connect,
        "socket.getaddrinfo": process.on_network_access,
        "os.putenv": lambda *_: process.on_state_change("an environment variable"),
        "os.unsetenv": lambda *_: process.on_state_change("an environment variable"),
        "os.chdir": lambda *_: process.on_state_change("the working directory"),
        "pickle.find_class": process.on_unpickle,
    }
    thread_state = tracker.thread_state

    def on_audit_event(event: str, arguments: tuple[Any, ...]) -> None:
        if event in handlers and not thread_state.is_paused:
            handlers[event](*arguments)

    def wrap_function(owner: Any, name: str, hook: Callable[..., None]) -> None:
        """Call `hook` with the positional arguments before each call of `owner.name`."""
        original = getattr(owner, name)

        @functools.wraps(original)
        def wrapper(*arguments: Any, **keywords: Any) -> Any:
            if arguments and not thread_state.is_paused:
                hook(*arguments)
            return original(*arguments, **keywords)

        setattr(owner, name, wrapper)
        if isinstance(owner, ModuleType):  # so that `pickle` finds the wrapper by name
            wrapper.__module__ = owner.__name__
        for functions in (os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks):
            if original in functions:
                functions.add(wrapper)

    def on_path_argument(path: object, *_: object) -> None:
        # The standard library calls these functions very often, so inspect only one frame.
        frame = sys._getframe(2)
        if stack_inspection.is_third_party(stack_inspection.get_package_name(frame)):
            files.on_path_argument(path, frame)

    sys.addaudithook(on_audit_event)
    for name in ("stat", "lstat", "access"):
        wrap_function(os, name, files.on_stat)
    for name in ("exists", "lexists", "isfile", "isdir", "islink"):
        wrap_function(os.path, name, files.on_existence_test)  # on Windows they bypass os.stat
    for owner, name in ((os, "fspath"), (os, "fsencode"), (os.path, "expanduser")):
        wrap_function(owner, name, on_path_argument)
    wrap_function(type(os.environ), "__getitem__", lambda _, name: process.on_environ_read(name))
    wrap_function(type(os.environ), "__iter__", lambda _: process.on_environ_read(None))
