"""Code shared by Altair and Plotly charts, which JavaScript renders as SVG."""

import io
import json
import re
import statistics
from collections.abc import Iterator
from typing import Any
from xml.etree import ElementTree

import pikepdf

from report.api.figure import Figure
from report.execution.plot_style import PlotStyle
from report.model.figures import Drawing
from report.model.settings import POINTS_PER_PIXEL

from .font_files import read_fonts
lazy from . import fonts

OFFLINE_HINT = "A build is offline, so save the file in data/ and read it in the analysis."

_SVG_TEXT_TAG = "{http://www.w3.org/2000/svg}text"
_COMMON_CHARACTERS = re.compile("[\0-ſµ−–—‘’“”…€\u200b\u202f]")  # present in every chart font


def get_points_per_pixel(style: PlotStyle) -> float:
    """Return the scale of a chart on the page: the CSS scale, times the relative font size."""
    return POINTS_PER_PIXEL * style.size / PlotStyle().size


def get_css_font_family(style: PlotStyle) -> str:
    """Return the CSS `font-family` value for `style`, or "" if it sets no font."""
    name = read_fonts(style.font_files)[0].face.family if style.font_files else style.font
    return f"'{name}', sans-serif" if name else ""


def embed_fonts(svg: str, style: PlotStyle) -> str:
    """Return `svg` with the font files of `style` embedded: an image cannot use the page's."""
    rules = "".join(
        f"@font-face{{font-family:{json.dumps(font.face.family, ensure_ascii=False)};"
        f"font-weight:{font.face.weight};font-style:{font.face.slant};"
        f"src:url(data:font/ttf;base64,{font.base64_content})}}"
        for font in read_fonts(style.font_files)
    )
    return svg.replace(">", f"><style><![CDATA[{rules}]]></style>", 1) if rules else svg


def build_d3_locale(style: PlotStyle) -> dict[str, Any]:
    """Return the d3 locale definition (separators, month and day names) for `style.locale`."""
    calendar = style.locale.calendar
    return {
        "decimal": style.locale.decimal_separator,
        "thousands": style.locale.group_separator,
        "grouping": [3],
        "currency": ["$", ""],
        "months": list(calendar.months),
        "shortMonths": list(calendar.short_months),
        "days": list(calendar.days),
        "shortDays": list(calendar.short_days),
        "dateTime": "%x, %X",
        "date": calendar.short_date,
        "time": "%H:%M:%S",
        "periods": ["AM", "PM"],
    }


def iter_nested_items(specification: Any) -> Iterator[tuple[str, Any]]:
    """Yield every (key, value) pair in the JSON `specification`, recursively."""
    if isinstance(specification, dict):
        for key, value in specification.items():
            yield key, value
            yield from iter_nested_items(value)
    elif isinstance(specification, list | tuple):
        for item in specification:
            yield from iter_nested_items(item)


def extract_labels(svg: str) -> list[str]:
    """Return the content of each <text> element in `svg`."""
    return ["".join(text.itertext()) for text in ElementTree.fromstring(svg).iter(_SVG_TEXT_TAG)]


def build_drawing(figure: Figure, name: str, style: PlotStyle, svg: str, pdf: bytes) -> Drawing:
    """Build a Drawing from a chart's `pdf` and its `svg`, which has no embedded fonts yet."""
    root = ElementTree.fromstring(svg)
    scale = get_points_per_pixel(style)
    width, height = (
        round(scale * float(root.attrib[dimension]), 2) for dimension in ("width", "height")
    )
    font_sizes = [float(size) for size in re.findall(r'font-size(?:="|: ?)([\d.]+)px', svg)]
    font_size = scale * statistics.median(font_sizes or [12])
    image = embed_fonts(svg, style).encode()
    missing = _find_missing_characters("".join(extract_labels(svg)), style)
    return Drawing(
        name, figure.alt, width, height, font_size, image, _make_deterministic(pdf), missing
    )


def _find_missing_characters(text: str, style: PlotStyle) -> str:
    if not (uncommon_characters := set(_COMMON_CHARACTERS.sub("", text))):
        return ""
    return "".join(sorted(fonts.find_missing_characters(uncommon_characters, style)))


def _make_deterministic(pdf: bytes) -> bytes:
    """Return the first page of `pdf` as a new PDF, without the creation date and random ID."""
    output = io.BytesIO()
    with pikepdf.open(io.BytesIO(pdf)) as source, pikepdf.new() as copy:
        copy.pages.append(source.pages[0])
        copy.save(output, deterministic_id=True)
    return output.getvalue()
