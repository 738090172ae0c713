"""Draw Plotly figures with Kaleido, which controls a headless Chrome."""

import asyncio
import base64
import json
import re
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

lazy from choreographer.browsers import Chromium
lazy from plotly.io import defaults

from report.api.figure import Figure
from report.execution.plot_style import PlotStyle
from report.formatting.math_delimiters import has_formula
from report.model.figures import Drawing

from . import charts, font_files
from .colors import build_palette

MAX_VECTOR_POINTS = 20_000  # Plotly Express switches to WebGL (raster output) above 1,000

_OFFLINE_FLAGS = ("--host-resolver-rules=MAP * ~NOTFOUND", "--no-proxy-server")
_TILE_MAP_TYPES = re.compile(r"(scatter|choropleth|density)map(box)?")
_OUTLINE_MAP_TYPES = ("scattergeo", "choropleth")

# Runs in Kaleido's page, after plotly.js.
_SETUP_SCRIPT = """
for (const [family, weight, style, encoded] of %s) {
  const bytes = Uint8Array.from(atob(encoded), (character) => character.charCodeAt(0));
  document.fonts.add(new FontFace(family, bytes, {weight, style}));
}
Plotly.register({moduleType: "locale", name: "report", format: %s});
Plotly.setPlotConfig({locale: "report"});
"""
# Runs in a blank page, which is then printed to PDF.
_SHOW_SVG_SCRIPT = """
(async (svg) => {
  const image = new Image();
  image.src = URL.createObjectURL(new Blob([svg], {type: "image/svg+xml"}));
  await image.decode();
  document.head.innerHTML = `<style>@page { size: ${image.width}px ${image.height}px; margin: 0 }
    body { margin: 0 } img { display: block }</style>`;
  document.body.append(image);
})(%s)
"""


def draw_chart(figure: Figure, name: str, style: PlotStyle) -> Drawing:
    """Draw a Plotly figure like `write_image`, but offline and in the document's `style`."""
    try:
        import kaleido
        from kaleido.errors import ChromeNotFoundError, KaleidoError
    except ImportError:
        raise ValueError(
            "Plotly draws its figures with Kaleido 1 or later. Install it: pip install -U kaleido"
        ) from None
    _apply_style(figure.figure, style)
    specification = figure.figure.to_dict()
    _reject_remote_resources(specification)
    _track_local_resources()
    for index, (trace, trace_object) in enumerate(
        zip(specification["data"], figure.figure.data, strict=True)
    ):
        trace["uid"] = f"{index:06}"  # the default is random
        if trace["type"] == "scattergl" and _count_points(trace_object) <= MAX_VECTOR_POINTS:
            trace["type"] = "scatter"
    try:
        svg, pdf = asyncio.run(_export_chart(kaleido, specification, style))
    except ChromeNotFoundError:
        raise ValueError(
            "Plotly draws its figures with Chrome. Install Chrome or Chromium, or run: "
            "plotly_get_chrome"
        ) from None
    except KaleidoError as error:
        raise ValueError(f"Kaleido reported: {error}") from None
    if label := next(filter(has_formula, charts.extract_labels(svg)), ""):
        raise ValueError(
            f"Plotly would need MathJax from the web to render {label}. Write it with Unicode, "
            "<sub> and <sup>, or set plotly.io.defaults.mathjax to a copy of MathJax's tex-svg.js."
        )
    return charts.build_drawing(figure, name, style, svg, pdf)


def _count_points(trace: Any) -> int:
    return max((len(values) for values in (trace.x, trace.y) if values is not None), default=0)


def _apply_style(figure: Any, style: PlotStyle) -> None:
    """Apply `style` to the template of `figure`, so the figure's own settings take precedence."""
    template = figure.layout.template.layout
    if family := charts.get_css_font_family(style):
        template.font.family = family
    if style.accent:
        palette = build_palette(style.accent)
        # Plotly Express has already copied a template color into each trace.
        color_mapping = dict(zip(template.colorway or (), palette, strict=False))
        for trace in figure.data:
            for attribute in ("marker", "line"):
                color = getattr(getattr(trace, attribute, None), "color", None)
                if isinstance(color, str) and color in color_mapping:
                    trace[attribute].color = color_mapping[color]
        template.colorway = [*palette, *(template.colorway or ())[len(palette) :]]


def _reject_remote_resources(specification: dict[str, Any]) -> None:
    """Raise ValueError if `specification` needs a download: Plotly would omit it or hang."""
    for trace in specification["data"]:
        if _TILE_MAP_TYPES.fullmatch(trace["type"]):
            raise ValueError("its map's tiles come from the web, and a build is offline.")
        if trace["type"] in _OUTLINE_MAP_TYPES and not _is_local(defaults.topojson):
            raise ValueError(
                "its map's outlines come from the web, and a build is offline. Save Plotly's "
                "topojson files, and set plotly.io.defaults.topojson to the directory's file: URL."
            )
    for key, value in charts.iter_nested_items(specification):
        if (
            key in ("source", "geojson")
            and isinstance(value, str)
            and not value.startswith("data:")
        ):
            raise ValueError(f"it loads {value} by URL. {charts.OFFLINE_HINT}")


def _track_local_resources() -> None:
    """Read the local MathJax and topojson files as inputs, since Chrome's reads are untracked."""
    for location in map(str, filter(_is_local, (defaults.mathjax, defaults.topojson))):
        is_url = location.startswith("file:")
        path = Path(url2pathname(urlsplit(location).path) if is_url else location)
        for file in path.glob("*.json") if path.is_dir() else [path]:
            file.read_bytes()


def _is_local(location: object) -> bool:
    return bool(location) and not str(location).startswith(("http:", "https:"))


async def _export_chart(kaleido: Any, specification: Any, style: PlotStyle) -> tuple[str, bytes]:
    """Return the figure as SVG and as a PDF of that SVG. Kaleido's PDF cannot use font files."""

    class OfflineChromium(Chromium):  # type: ignore[misc]
        def get_cli(self) -> Sequence[str]:
            return [*super().get_cli(), *_OFFLINE_FLAGS]

    with tempfile.TemporaryDirectory() as directory:
        script = Path(directory, "set-up.js")
        script.write_text(_build_setup_script(style), "utf-8")
        mathjax = _is_local(defaults.mathjax) and defaults.mathjax
        page = kaleido.PageGenerator(mathjax=mathjax, others=[script.as_uri()])
        async with kaleido.Kaleido(page_generator=page, browser_cls=OfflineChromium) as browser:
            options = {"format": "svg", **_get_image_size(specification["layout"], style)}
            image = await browser.calc_fig(specification, options, topojson=defaults.topojson)
            svg = _normalize_ids(image.decode())
            return svg, await _render_pdf(browser, charts.embed_fonts(svg, style))


def _get_image_size(layout: dict[str, Any], style: PlotStyle) -> dict[str, float]:
    """Return the pixel size from `layout`, else from its template, else from the text width."""
    width = min(defaults.default_width, int(style.text_width / charts.get_points_per_pixel(style)))
    size = {"width": width, "height": width * defaults.default_height // defaults.default_width}
    for source in (layout.get("template", {}).get("layout", {}), layout):
        size |= {dimension: source[dimension] for dimension in size if source.get(dimension)}
    return size


def _build_setup_script(style: PlotStyle) -> str:
    fonts = [
        [font.face.family, font.face.weight, font.face.slant, font.base64_content]
        for font in font_files.read_fonts(style.font_files)
    ]
    return _SETUP_SCRIPT % (json.dumps(fonts), json.dumps(charts.build_d3_locale(style)))


def _normalize_ids(svg: str) -> str:
    """Replace the random token in Plotly's clip path and gradient IDs with a constant."""
    token_match = re.search(r'id="defs-(\w+)"', svg)
    if token_match is None:
        return svg
    return re.sub(rf'((?:id="|url\()[^" ]*?){token_match[1]}', r"\1plot", svg)


async def _render_pdf(browser: Any, svg: str) -> bytes:
    tab = await browser.create_tab("about:blank")
    script = {"expression": _SHOW_SVG_SCRIPT % json.dumps(svg), "awaitPromise": True}
    show_response = await tab.send_command("Runtime.evaluate", params=script)
    options = {"printBackground": True, "preferCSSPageSize": True, "pageRanges": "1"}
    options["generateTaggedPDF"] = False  # the document tags the figure as one element
    pdf_response = await tab.send_command("Page.printToPDF", params=options)
    if (
        "error" in show_response
        or "exceptionDetails" in show_response["result"]
        or "error" in pdf_response
    ):
        raise ValueError("Chrome could not convert it to PDF.")
    return base64.b64decode(pdf_response["result"]["data"])
