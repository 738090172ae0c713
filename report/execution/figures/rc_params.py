"""Set rcParams from the theme, then the document style, then the project's style file.

The theme is loaded through MATPLOTLIBRC, so that joblib's workers inherit it.
"""

import os
import warnings
from typing import Any

import matplotlib as mpl
import matplotlib.style
from cycler import cycler
from matplotlib.backend_bases import register_backend

from report.execution.plot_style import PlotStyle

from . import backend, fonts
from .colors import build_palette

_FALLBACK_FONTS = ("STIXGeneral", "DejaVu Sans")
_FONT_SIZE_KEYS: tuple[Any, ...] = (
    "font.size",
    "axes.titlesize",
    "xtick.labelsize",
    "ytick.labelsize",
    "legend.fontsize",
)


def apply_style(style: PlotStyle, style_file: str) -> None:
    """Update the global rcParams from `style`, then from `style_file` if it exists."""
    params: dict[Any, Any] = {
        "backend": backend.BACKEND_NAME,
        "figure.hooks": [f"{backend.__name__}:ensure_backend"],
    }
    register_backend("png", backend.FigureCanvas)  # measures figures created without pyplot
    # `draw_figure` searches for a fallback font, and the build fails if there is none.
    warnings.filterwarnings("ignore", "Glyph .* missing")
    fonts.register_fonts(style)
    default_style = PlotStyle()
    for key in _FONT_SIZE_KEYS:
        size = mpl.rcParams[key]
        if not isinstance(size, str):  # a relative size such as "large" scales with font.size
            params[key] = size * (style.size / default_style.size)
    width_ratio = style.text_width / default_style.text_width
    params["figure.figsize"] = [side * width_ratio for side in mpl.rcParams["figure.figsize"]]
    mpl.rcParams.update(params | get_font_and_color_params(style))
    if os.path.exists(style_file):
        matplotlib.style.use(style_file)


def get_font_and_color_params(style: PlotStyle) -> dict[Any, Any]:
    """Return the rcParams for the font and the accent color that `style` sets, if any."""
    params: dict[Any, Any] = {}
    if family := fonts.get_family_name(style):
        params["font.family"] = [family, *_FALLBACK_FONTS]
    if style.accent:
        params["axes.prop_cycle"] = cycler(color=build_palette(style.accent))
    return params


def get_sans_serif_params(style: PlotStyle) -> dict[Any, Any]:
    """Return rcParams that map the generic "sans-serif" family to the font of `style`.

    This applies to themes, such as seaborn's, that list several candidates instead of one font.
    """
    family = fonts.get_family_name(style)
    has_several_candidates = len(mpl.rcParams["font.sans-serif"]) > 1
    return {"font.sans-serif": [family]} if family and has_several_candidates else {}
