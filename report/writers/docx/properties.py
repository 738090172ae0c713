"""Run properties, paragraph properties and borders, and their serialization to OOXML."""

from dataclasses import dataclass
from html import escape

SIDES = ("top", "left", "bottom", "right")  # in schema order, which Word requires


def to_twips(points: float) -> int:
    """Convert `points` to twips (twentieths of a point), the OOXML unit of length."""
    return round(points * 20)


def make_xml(name: str, content: str = "", /, **attributes: object) -> str:
    """Return the markup of the element `w:<name>` around `content`, which is not escaped.

    Each keyword is the name of an OOXML attribute. Attributes whose value is None are omitted.
    """
    attribute_text = "".join(
        f' w:{key}="{escape(str(value))}"' for key, value in attributes.items() if value is not None
    )
    return (
        f"<w:{name}{attribute_text}>{content}</w:{name}>"
        if content
        else f"<w:{name}{attribute_text}/>"
    )


def make_shading(color: str) -> str:
    """Return the `w:shd` element for the background `color`, such as #f5f6f7, or "" for none."""
    return make_xml("shd", val="clear", color="auto", fill=_to_hex_color(color)) if color else ""


@dataclass(frozen=True)
class Border:
    """The border on one side of a paragraph, table or cell. Lengths are in points."""

    side: str
    width: float
    color: str = ""
    padding: int = 0
    line_style: str = "solid"  # solid, dashed, dotted or double

    def to_xml(self) -> str:
        """Return the border as a child element for `w:pBdr`, `w:tblBorders` or `w:tcBorders`."""
        line_style, eighth_points = (
            "single" if self.line_style == "solid" else self.line_style,
            round(self.width * 8),
        )
        return make_xml(
            self.side,
            val=line_style,
            sz=eighth_points,
            space=self.padding,
            color=_to_hex_color(self.color),
        )


@dataclass(frozen=True)
class RunProperties:
    """Character formatting. A field that is None, empty or 0 inherits its value."""

    font_family: str = ""
    bold: bool | None = None
    italic: bool | None = None
    color: str = ""
    size: float = 0  # in points
    fill: str = ""
    superscript: bool = False
    lowered_by: float = 0  # in points

    def to_xml(self) -> str:
        """Return the `w:rPr` element, with its children in schema order."""
        parts = []
        if self.font_family:
            parts.append(
                make_xml(
                    "rFonts", ascii=self.font_family, hAnsi=self.font_family, cs=self.font_family
                )
            )
        if self.bold is not None:
            parts.append(make_xml("b", val=None if self.bold else 0))
        if self.italic is not None:
            parts.append(make_xml("i", val=None if self.italic else 0))
        if self.color:
            parts.append(make_xml("color", val=_to_hex_color(self.color)))
        if self.lowered_by:
            parts.append(make_xml("position", val=-round(self.lowered_by * 2)))
        if self.size:
            parts.append(make_xml("sz", val=round(self.size * 2)))
        parts.append(make_shading(self.fill))
        if self.superscript:
            parts.append(make_xml("vertAlign", val="superscript"))
        return make_xml("rPr", "".join(parts))


@dataclass(frozen=True)
class ParagraphProperties:
    """Paragraph formatting. Lengths are in points; a None or empty field inherits its value."""

    keep_with_next: bool = False
    suppress_numbering: bool = False  # stops pandoc from indenting table cells as list items
    borders: tuple[Border, ...] = ()
    fill: str = ""
    space_before: float | None = None
    space_after: float | None = None
    line_spacing: float | None = None  # a multiple of single spacing
    left_indent: float | None = None
    right_indent: float | None = None
    hanging_indent: float | None = None
    alignment: str = ""  # left, center, right, or both to justify
    outline_level: int | None = None  # the top level is 0

    def to_xml(self) -> str:
        """Return the `w:pPr` element, with its children in schema order."""
        parts = []
        if self.keep_with_next:
            parts.append(make_xml("keepNext"))
        if self.suppress_numbering:
            parts.append(make_xml("numPr", make_xml("numId", val=0)))
        if self.borders:
            parts.append(make_xml("pBdr", "".join(border.to_xml() for border in self.borders)))
        parts.append(make_shading(self.fill))
        spacing: dict[str, object] = {
            **_to_twip_attributes(before=self.space_before, after=self.space_after)
        }
        if self.line_spacing:
            spacing.update(line=round(240 * self.line_spacing), lineRule="auto")
        if spacing:
            parts.append(make_xml("spacing", **spacing))
        if indents := _to_twip_attributes(
            left=self.left_indent, right=self.right_indent, hanging=self.hanging_indent
        ):
            parts.append(make_xml("ind", **indents))
        if self.alignment:
            parts.append(make_xml("jc", val=self.alignment))
        if self.outline_level is not None:
            parts.append(make_xml("outlineLvl", val=self.outline_level))
        return make_xml("pPr", "".join(parts))


def _to_twip_attributes(**lengths: float | None) -> dict[str, int]:
    return {name: to_twips(points) for name, points in lengths.items() if points is not None}


def _to_hex_color(color: str) -> str:
    return color.removeprefix("#").upper() or "auto"
