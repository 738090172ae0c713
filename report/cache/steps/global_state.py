"""Library state that a step can depend on or modify implicitly, such as matplotlib's settings."""

import decimal
import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

lazy from matplotlib import rcParams

from report.api.figure import Figure
from report.system import paths
from report.tracking.library_allowlist import MATPLOTLIB_PACKAGES

_PLOTTING_NAMES = {"savefig", "get_figure"}


def get_process_settings(root: Path) -> dict[str, str]:
    """Return the process-wide settings that affect results, keyed by their names in messages."""
    context = decimal.getcontext()
    get_config = getattr(sys.modules.get("sklearn"), "get_config", None)
    return {
        "the working directory": paths.to_project_path(root, os.getcwd()),
        "the decimal context": f"{context.prec} {context.rounding}",
        "scikit-learn's transform_output": get_config()["transform_output"]
        if get_config
        else "default",
    }


def may_use_plot_style(libraries: set[str], names: set[str], pickled: bytes) -> bool:
    """Return whether a step's `pickled` value may depend on matplotlib's settings."""
    packages = {module.partition(".")[0] for module in libraries}
    uses_plotting = packages & MATPLOTLIB_PACKAGES or names & _PLOTTING_NAMES
    return bool(uses_plotting) or b"matplotlib." in pickled


@dataclass
class PlottingSetup:
    """This process's plot setup. Only workers set it; elsewhere, figures are stored unrendered."""

    style_digest: str = (
        ""  # a digest of what determines matplotlib's initial settings and rendering
    )
    initial_settings: str = ""
    render_figure: Callable[[Figure], Figure] | None = None

    def record_initial_settings(self) -> None:
        self.initial_settings = _digest_rc_params()


plotting_setup = PlottingSetup()


def digest_plot_style() -> str:
    """Return a digest of the current plot style, without importing matplotlib in a worker."""
    if plotting_setup.style_digest and "matplotlib" not in sys.modules:
        return plotting_setup.style_digest
    current_settings = _digest_rc_params()
    if current_settings == plotting_setup.initial_settings:
        return plotting_setup.style_digest
    return paths.compute_digest(plotting_setup.style_digest, current_settings)


def _digest_rc_params() -> str:
    return paths.compute_digest([repr(rcParams[name]) for name in rcParams if name != "backend"])


class PlotSnapshot:
    """A snapshot of matplotlib's state, taken just before a step runs."""

    def __init__(self) -> None:
        is_loaded = hasattr(sys.modules.get("matplotlib"), "rcParams")
        self.style = digest_plot_style() if is_loaded else None
        self._figures = _list_open_figures()
        for figure in self._figures:
            figure.stale = False  # almost any modification of a figure resets this to True

    def find_side_effect(self, libraries: set[str]) -> str | None:
        """Describe a change since the snapshot that a cache hit would not reproduce, if any."""
        was_modified = any(figure.stale for figure in self._figures)
        for figure in self._figures:
            figure.stale = True
        if self._figures and "matplotlib.pyplot" in libraries and not self.list_new_figures():
            was_modified = True
        if was_modified or not set(self._figures) <= set(_list_open_figures()):
            return "it changes a figure that it did not create"
        if self.style and self.style != digest_plot_style():
            return "it changes matplotlib's settings"
        return None

    def list_new_figures(self) -> list[Any]:
        """Return the pyplot figures that were opened after the snapshot."""
        return [figure for figure in _list_open_figures() if figure not in self._figures]


def _list_open_figures() -> list[Any]:
    """Return pyplot's open figures, without importing pyplot or changing the current figure."""
    pyplot = sys.modules.get("matplotlib.pyplot")
    if pyplot is None or not hasattr(pyplot, "get_fignums") or not pyplot.get_fignums():
        return []
    current = pyplot.gcf()
    figures = [pyplot.figure(number) for number in pyplot.get_fignums()]
    pyplot.figure(current)
    return figures


def close_figures(figures: list[Any]) -> None:
    for figure in figures:
        sys.modules["matplotlib.pyplot"].close(figure)
