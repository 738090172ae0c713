"""The matplotlib backend for analyses: Agg, with custom `plt.show()` and dollar sign handling.

matplotlib looks up `FigureCanvas` and `ensure_backend` (a `figure.hooks` entry) by name.
"""

from typing import Any

from matplotlib.backend_bases import FigureManagerBase
from matplotlib.backends.backend_agg import FigureCanvasAgg, RendererAgg
from matplotlib.figure import Figure
lazy from matplotlib import pyplot

from report.formatting.math_delimiters import has_formula

from .escaping import escape_prices

BACKEND_NAME = f"module://{__name__}"


class Renderer(RendererAgg):
    """An Agg renderer that treats `$5 to $6` as plain text, so `tight_layout()` can measure it."""

    def get_text_width_height_descent(self, s: str, prop: Any, ismath: Any) -> Any:
        text, is_formula = _resolve_mathtext(s, ismath)
        return super().get_text_width_height_descent(text, prop, is_formula)  # type: ignore[no-untyped-call]

    def draw_text(
        self,
        gc: Any,
        x: float,
        y: float,
        s: str,
        prop: Any,
        angle: float,
        ismath: Any = False,
        mtext: Any = None,
    ) -> None:
        text, is_formula = _resolve_mathtext(s, ismath)
        super().draw_text(gc, x, y, text, prop, angle, is_formula, mtext)  # type: ignore[no-untyped-call]


def _resolve_mathtext(text: str, ismath: Any) -> tuple[str, Any]:
    """Return `text` and `ismath`, corrected so that prices are not parsed as mathtext."""
    if ismath is not True:  # False, or "TeX" for text that LaTeX renders
        return text, ismath
    if has_formula(text):
        return escape_prices(text), True
    return text.replace(r"\$", "$"), False


class FigureManager(FigureManagerBase):
    """A figure manager without a window."""

    def show(self) -> None:
        """Do nothing. Agg would warn that it cannot show the figure."""

    @classmethod
    def pyplot_show(cls, *, block: bool | None = None) -> None:
        """Close all pyplot figures, as a notebook does, so that the next plot starts a new one."""
        pyplot.close("all")


class FigureCanvas(FigureCanvasAgg):
    """An Agg canvas that uses this module's `Renderer` and `FigureManager`."""

    manager_class = FigureManager
    _renderer_key: tuple[int, int, float] | None = None

    def get_renderer(self) -> RendererAgg:
        renderer_key = (*self.get_width_height(physical=True), self.figure.dpi)
        if renderer_key != self._renderer_key:
            self._renderer_key = renderer_key
            self.renderer: RendererAgg = Renderer(*renderer_key)  # type: ignore[no-untyped-call]
        return self.renderer


def ensure_backend(figure: Figure) -> None:
    """Switch pyplot and a new `figure` back to this backend, e.g. after `matplotlib.use("Agg")`."""
    if not isinstance(figure.canvas, FigureCanvas):
        pyplot.switch_backend(BACKEND_NAME)
        manager = figure.canvas.manager
        assert manager is not None
        manager.canvas = FigureCanvas(figure)
        manager.canvas.manager = manager
