"""Draw Altair charts with vl-convert."""

import re
from typing import Any

lazy import altair

from report.api.figure import Figure
from report.execution.plot_style import PlotStyle
from report.model.figures import Drawing

from . import charts, font_files
from .colors import build_palette

# Vega hides overlapping tick labels with opacity="0", so a text search would still match them.
_HIDDEN_LABEL = re.compile(r'<text [^>]* opacity="0"[^>]*(?<!/)>.*?</text>')


def draw_chart(figure: Figure, name: str, style: PlotStyle) -> Drawing:
    """Draw an Altair chart like `Chart.save`, but offline and in the document's `style`."""
    try:
        import vl_convert
    except ImportError:
        raise ValueError(
            "Altair draws its charts with vl-convert. Install it: pip install vl-convert-python"
        ) from None
    with altair.data_transformers.enable("default", max_rows=None):
        specification = figure.figure.to_dict(context={"pre_transform": False})
    _reject_remote_resources(specification)
    locale = charts.build_d3_locale(style)
    if style.font_files:
        vl_convert.register_font_directory(str(font_files.get_font_directory(style.font_files)))
    svg = vl_convert.vegalite_to_svg(
        specification,
        vl_version="_".join(altair.SCHEMA_VERSION.split(".")[:2]),
        config=_build_config(style),
        allowed_base_urls=[],
        format_locale=locale,
        time_format_locale=locale,
    )
    svg = _HIDDEN_LABEL.sub("", svg)
    return charts.build_drawing(figure, name, style, svg, vl_convert.svg_to_pdf(svg))


def _reject_remote_resources(specification: dict[str, Any]) -> None:
    """Raise ValueError if `specification` refers to data or an image by URL.

    Vega would draw empty axes for data that it cannot fetch, and would download an image.
    """
    chart = {key: value for key, value in specification.items() if key != "datasets"}
    has_images = False
    for key, value in charts.iter_nested_items(chart):
        if key == "data" and isinstance(value, dict) and "url" in value:
            raise ValueError(f"it loads data from {value['url']}. {charts.OFFLINE_HINT}")
        has_images = has_images or (key in ("mark", "type") and value == "image")
    for key, value in charts.iter_nested_items(specification) if has_images else ():
        if key != "$schema" and isinstance(value, str) and "://" in value:
            raise ValueError(f"it loads an image from {value}. Pass the image as a data: URL.")


def _build_config(style: PlotStyle) -> dict[str, Any]:
    """Return the Vega-Lite config for `style`. The chart's own config takes precedence."""
    config: dict[str, Any] = {}
    if family := charts.get_css_font_family(style):
        config["font"] = family
    if style.accent:
        config["mark"] = {"color": style.accent}
        config["range"] = {"category": build_palette(style.accent)}
    return config
