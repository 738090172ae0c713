"""The only interface to mathra, which typesets TeX as SVG, speech and text."""

import functools
import re
from dataclasses import dataclass
from xml.etree import ElementTree

import mathra
lazy from PIL import ImageColor

from report.diagnostics import ContentError
from report.formatting.colors import to_hex
from report.model.formula import GLYPH_TRANSFORM_PATTERN

from .boxes import Box, Glyph, Rectangle, Shape, make_ellipse, make_line

_LENIENT_RULE_PREFIX = "L-ENT"  # mathra rules that drop commands or accept MathML and entities
MU = 1000 / 18  # TeX's math unit, in thousandths of an em
MAX_DIMENSION = 1_600_000  # approximately TeX's \maxdimen
_ERROR_POSITION = re.compile(r"^(line \d+, )?column \d+: ")


@dataclass(frozen=True)
class TypesetResult:
    """mathra's output: the SVG, the speech for screen readers, and text to search and copy."""

    svg: str
    speech: str
    text: str

    @functools.cached_property
    def box(self) -> Box:
        """The box parsed from the SVG."""
        return _parse_svg(self.svg)


def typeset_tex(tex: str, display: bool, language: str = "en") -> TypesetResult:
    """Typeset `tex` with mathra, without corrections. Raise ContentError if mathra rejects it."""
    if not tex.strip() or tex.endswith("\\ "):  # mathra strips trailing spaces
        tex += "{}"
    return _typeset_cached(tex, display, _get_locale(language))


@functools.lru_cache(maxsize=512)
def _typeset_cached(tex: str, display: bool, locale: str) -> TypesetResult:
    try:
        result = mathra.render(tex, locale, display=display, strict=True)
    except ValueError as error:
        raise ContentError(_ERROR_POSITION.sub("", str(error))) from None
    for rule in result["applied"]:
        if rule["rule"].startswith(_LENIENT_RULE_PREFIX):
            raise ContentError(f"it is not supported LaTeX ({rule['description']})")
    return TypesetResult(result["svg"], result["speech"], result["text"])


@functools.cache
def get_atom_class(token: str) -> str:
    r"""Return `\mathbin` if `token` is a binary operator, `\mathrel` if a relation, else ""."""
    try:
        spaced, bare = (typeset_tex(tex, False).box for tex in (f"{{}}{token} {{}}", f"{token} "))
    except ContentError:
        return ""
    space_at_each_side = (spaced.width - bare.width) / 2
    return {4: r"\mathbin", 5: r"\mathrel"}.get(round(space_at_each_side / MU), "")


@functools.cache
def parse_css_color(color: str) -> str:
    """Convert a CSS color such as "teal" to hexadecimal, such as "#008080"."""
    try:
        return to_hex(ImageColor.getrgb(color)[:3])
    except ValueError:
        raise ContentError(f'unknown color "{color}"') from None


@functools.cache
def _get_locale(language: str) -> str:
    """Return the mathra locale for `language`, or "en" if there is none."""
    codes = {entry["code"].partition("-")[0]: entry["code"] for entry in mathra.locales()}
    return codes.get(language.partition("-")[0].lower(), "en")


def _parse_svg(svg: str) -> Box:
    root = ElementTree.fromstring(svg)
    left, top, width, height = map(float, root.attrib["viewBox"].split())
    if max(width, height) > MAX_DIMENSION:
        raise ContentError(f"its width or height exceeds the maximum of {MAX_DIMENSION // 1000}em")
    outlines = {f"#{path.get('id')}": path.attrib["d"] for path in root.iterfind("{*}defs/*")}
    shapes = tuple(_parse_shape(element, outlines) for element in root.iterfind("{*}g/*"))
    box = Box(width, -top, top + height, shapes)
    return Box(width, box.height, box.depth, tuple(box.translate_shapes(-left))) if left else box


def _parse_shape(element: ElementTree.Element, outlines: dict[str, str]) -> Shape:
    def get_numbers(*names: str) -> list[float]:
        return [float(element.attrib[name]) for name in names]

    tag = element.tag.rpartition("}")[2]
    paint = element.get("stroke") or element.get("fill", "currentColor")
    color = "" if paint == "currentColor" else parse_css_color(paint)
    if tag == "use":
        transform = GLYPH_TRANSFORM_PATTERN.fullmatch(element.get("transform", ""))
        x, y, scale = map(float, transform.groups()) if transform else [*get_numbers("x", "y"), 1]
        href = element.attrib["href"]
        return Glyph(x, y, scale, href.rpartition("-")[2], outlines[href], color)
    if tag == "rect":
        x, y, width, height = get_numbers("x", "y", "width", "height")
        return Rectangle(x, y, width, height, color)
    if tag == "line":
        x1, y1, x2, y2, width = get_numbers("x1", "y1", "x2", "y2", "stroke-width")
        return make_line((x1, y1), (x2, y2), width, color)
    if tag == "ellipse":
        x, y, radius_x, radius_y, width = get_numbers("cx", "cy", "rx", "ry", "stroke-width")
        return make_ellipse((x, y), (radius_x, radius_y), width, color)
    raise ContentError(f"it requires the unsupported SVG element <{tag}>")
