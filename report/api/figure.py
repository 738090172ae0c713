"""The `Figure` result type."""

import copy
import io
from typing import Any, Literal
from weakref import WeakSet
lazy import pickle

lazy from matplotlib import rcParams

from report.model.figures import Drawing
from report.system.type_names import get_class_names, get_type_name

type PlotLibrary = Literal["matplotlib", "seaborn.objects", "plotnine", "altair", "plotly"]

# Classes are identified by package and name, so that no plotting library has to be imported.
_LIBRARY_BY_CLASS_NAME: dict[str, PlotLibrary] = {
    "matplotlib.Figure": "matplotlib",
    "seaborn.Plot": "seaborn.objects",
    "plotnine.ggplot": "plotnine",
    "plotnine.Compose": "plotnine",
    "altair.TopLevelMixin": "altair",
    "plotly.BaseFigure": "plotly",
}
_SEABORN_GRIDS = {"seaborn.FacetGrid", "seaborn.PairGrid", "seaborn.JointGrid", "seaborn.Grid"}

_WRAPPED_FIGURES: WeakSet[Any] = WeakSet()


class Figure:
    """A plot with its alt text.

    `figure` is a matplotlib figure or Axes, a seaborn grid or `Plot`, a plotnine plot, an Altair
    chart or a Plotly figure. For an Axes, the whole figure that contains it is used.
    """

    def __init__(self, figure: Any, alt: str) -> None:
        if get_class_names(figure) & {"matplotlib.Axes", "matplotlib.SubFigure"}:
            figure = figure.get_figure(root=True)
        elif get_class_names(figure) & _SEABORN_GRIDS:
            figure = figure.figure
        libraries = [
            _LIBRARY_BY_CLASS_NAME[name]
            for name in get_class_names(figure)
            if name in _LIBRARY_BY_CLASS_NAME
        ]
        if not libraries:
            raise TypeError(
                "Figure takes a matplotlib figure or Axes, a seaborn grid or Plot, a plotnine "
                f"plot, an Altair chart or a Plotly figure, not {get_type_name(figure)}. "
                "For the current pyplot figure, pass plt.gcf()."
            )
        if not isinstance(alt, str) or not alt.strip():
            raise ValueError('Figure needs alt="what it shows", for readers who cannot see it.')
        self.library: PlotLibrary = libraries[0]
        self.settings: dict[Any, Any] = {}  # rcParams, which matplotlib reads at render time
        if self.library == "plotly":  # the caller may mutate it to make another plot
            figure = copy.deepcopy(figure)
        elif self.library == "matplotlib":
            if figure in _WRAPPED_FIGURES:
                raise ValueError(
                    "an earlier Figure holds this same matplotlib figure, so both would show the "
                    "same plot. Start each one with plt.figure() or plt.subplots()."
                )
            _WRAPPED_FIGURES.add(figure)
            self.settings = {key: rcParams[key] for key in rcParams if key != "backend"}
        self.figure, self.alt = figure, alt

    def __repr__(self) -> str:
        return f"Figure({get_type_name(self.figure)}, alt={self.alt!r})"

    def _repr_mimebundle_(self, include: Any = None, exclude: Any = None) -> Any:
        """Return the plot for display in a notebook, rendered by its own library."""
        png_buffer = io.BytesIO()
        if self.library == "matplotlib":
            self.figure.savefig(png_buffer, format="png", bbox_inches="tight")
        elif self.library == "seaborn.objects":
            self.figure.save(png_buffer, format="png", bbox_inches="tight")
        else:
            return self.figure._repr_mimebundle_(include, exclude)
        return {"image/png": png_buffer.getvalue()}, {"image/png": {"alt": self.alt}}


class StoredFigure(Figure):
    """A `Figure` in the step cache: already rendered, and unpickled on first access."""

    def __init__(self, alt: str, pickled: bytes, drawing: Drawing | None) -> None:
        self.library, self.alt = "matplotlib", alt
        self._pickled, self._drawing = pickled, drawing

    @property
    def drawing(self) -> Drawing | None:
        """The cached drawing, or None once the plot has been accessed and may have been mutated."""
        return None if "figure" in vars(self) else self._drawing

    def __getattr__(self, name: str) -> Any:
        if name not in ("figure", "settings"):
            raise AttributeError(name)
        figure, settings = pickle.loads(self._pickled)
        vars(self).setdefault("figure", figure)
        vars(self).setdefault("settings", settings)
        return vars(self)[name]
