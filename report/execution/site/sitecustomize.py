"""Enables input tracking in each Python subprocess of an analysis, through PYTHONPATH."""

import os
import sys
from importlib import machinery, util

# This module shadows any other `sitecustomize`, such as the one in Homebrew's Python.
other_paths = [path for path in sys.path if path != os.path.dirname(__file__)]
shadowed_spec = machinery.PathFinder.find_spec("sitecustomize", other_paths)
if shadowed_spec and shadowed_spec.loader:
    shadowed_spec.loader.exec_module(util.module_from_spec(shadowed_spec))

if os.environ.get("REPORT_PREFIX") == sys.prefix:
    sys.path.insert(0, os.environ["REPORT_ENGINE"])
    from report.execution.instrumentation import instrument_process

    del sys.path[0]
    instrument_process()
