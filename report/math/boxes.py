"""Boxes of typeset shapes. Lengths are in thousandths of an em, and the y axis points up."""

import math
from dataclasses import dataclass, replace

type Point = tuple[float, float]

_ARC_STEPS = 8  # segments per semicircle; enough to look smooth at stroke width


@dataclass(frozen=True)
class Glyph:
    """A positioned glyph, whose `outline` is SVG path data."""

    x: float
    y: float
    scale: float
    name: str
    outline: str
    color: str = ""  # such as "#ff0000", or "" to inherit the text color


@dataclass(frozen=True)
class Rectangle:
    """A filled rectangle whose lower left corner is at (x, y)."""

    x: float
    y: float
    width: float
    height: float
    color: str = ""


@dataclass(frozen=True)
class Polygon:
    """A filled polygon whose vertices are relative to (x, y)."""

    x: float
    y: float
    vertices: tuple[Point, ...]
    color: str = ""


type Shape = Glyph | Rectangle | Polygon


@dataclass(frozen=True)
class Box:
    """A TeX box: shapes, with a `height` above the baseline and a `depth` below it."""

    width: float
    height: float
    depth: float
    shapes: tuple[Shape, ...] = ()

    def translate_shapes(self, x: float, y: float = 0, color: str = "") -> list[Shape]:
        """Return the shapes translated by (`x`, `y`), with `color` for those that have none."""
        return [
            replace(shape, x=shape.x + x, y=shape.y + y, color=shape.color or color)
            for shape in self.shapes
        ]

    def shift_up(self, rise: float) -> Box:
        """Return a copy that is raised above the baseline by `rise`."""
        return Box(
            self.width, self.height + rise, self.depth - rise, tuple(self.translate_shapes(0, rise))
        )

    def scale_by(self, factor: float) -> Box:
        """Return a copy that is scaled by `factor`."""
        shapes = tuple(_scale_shape(shape, factor) for shape in self.shapes)
        return Box(self.width * factor, self.height * factor, self.depth * factor, shapes)

    def to_svg(self) -> str:
        """Return the box as SVG. Shapes without a color inherit the text color."""
        outlines = {shape.name: shape.outline for shape in self.shapes if isinstance(shape, Glyph)}
        paths = "".join(f'<path id="{name}" d="{outline}"/>' for name, outline in outlines.items())
        view_box = _format_numbers(
            0, -self.height, max(self.width, 1), max(self.height + self.depth, 1)
        )
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{view_box}"><defs>{paths}</defs>'
            '<g fill="currentColor" transform="scale(1,-1)">'
            f"{''.join(map(_to_svg_element, self.shapes))}</g></svg>"
        )


def make_line(start: Point, end: Point, width: float, color: str = "") -> Polygon:
    """Return a line segment with round caps, as a polygon so that it inherits the fill color."""
    normal_angle = math.atan2(end[1] - start[1], end[0] - start[0]) + math.pi / 2
    angles = [normal_angle + math.pi * step / _ARC_STEPS for step in range(_ARC_STEPS + 1)]
    vertices = [
        (x + offset * math.cos(angle), y + offset * math.sin(angle))
        for (x, y), offset in ((start, width / 2), (end, -width / 2))
        for angle in angles
    ]
    return Polygon(0, 0, tuple(vertices), color)


def make_ellipse(center: Point, radii: Point, width: float, color: str = "") -> Polygon:
    """Return the outline of an ellipse, with stroke width `width`."""
    angles = [math.pi * step / (4 * _ARC_STEPS) for step in range(8 * _ARC_STEPS + 1)]
    vertices = [
        ((radii[0] + offset) * math.cos(angle), (radii[1] + offset) * math.sin(angle))
        for offset, arc in ((width / 2, angles), (-width / 2, angles[::-1]))
        for angle in arc
    ]
    return Polygon(*center, tuple(vertices), color)


def _scale_shape(shape: Shape, factor: float) -> Shape:
    x, y = shape.x * factor, shape.y * factor
    match shape:
        case Glyph():
            return replace(shape, x=x, y=y, scale=shape.scale * factor)
        case Rectangle():
            return Rectangle(x, y, shape.width * factor, shape.height * factor, shape.color)
        case Polygon():
            vertices = tuple((a * factor, b * factor) for a, b in shape.vertices)
            return Polygon(x, y, vertices, shape.color)


def _to_svg_element(shape: Shape) -> str:
    fill = f' fill="{shape.color}"' if shape.color else ""
    match shape:
        case Glyph():
            transform = f"translate({_format_numbers(shape.x, shape.y)}) scale({shape.scale:.4g})"
            return f'<use href="#{shape.name}" transform="{transform}"{fill}/>'
        case Rectangle():
            corner = f'x="{_format_numbers(shape.x)}" y="{_format_numbers(shape.y)}"'
            size = (
                f'width="{_format_numbers(shape.width)}" height="{_format_numbers(shape.height)}"'
            )
            return f"<rect {corner} {size}{fill}/>"
        case Polygon():
            points = " ".join(_format_numbers(shape.x + x, shape.y + y) for x, y in shape.vertices)
            return f'<polygon points="{points}"{fill}/>'


def _format_numbers(*numbers: float) -> str:
    return " ".join(f"{number:z.1f}".removesuffix(".0") for number in numbers)
