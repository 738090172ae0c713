"""Word styles that approximate the PDF, under Word's or pandoc's built-in names if they exist."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from report.formatting.table_layout import TABLE_FONT_SCALE
from report.model import settings

from .properties import Border, ParagraphProperties, RunProperties, make_xml, to_twips

TEXT_FONT = "Times New Roman"
CODE_FONT = "Consolas"
CELL_PADDING = 5.0  # points on each side

_BLUE, _GRAY = "#0b4f8a", "#f5f6f7"


@dataclass(frozen=True)
class Style:
    """A paragraph style, or a character style if `paragraph_properties` is None."""

    name: str
    based_on: str = ""
    paragraph_properties: ParagraphProperties | None = None
    run_properties: RunProperties = field(default_factory=RunProperties)
    next_style: str = ""  # the style that Word applies to a new paragraph after this one

    def to_xml(self, style_ids: Mapping[str, str]) -> str:
        """Return the `w:style` element. `style_ids` maps lowercase style names to IDs."""
        content = make_xml("name", val=self.name)
        if self.based_on:
            content += make_xml("basedOn", val=style_ids[self.based_on.lower()])
        if self.next_style:
            content += make_xml("next", val=style_ids[self.next_style.lower()])
        content += (
            make_xml("qFormat")
            + (self.paragraph_properties.to_xml() if self.paragraph_properties else "")
            + self.run_properties.to_xml()
        )
        style_type = "paragraph" if self.paragraph_properties else "character"
        is_default = 1 if self.name == "Normal" else None
        return make_xml(
            "style",
            content,
            type=style_type,
            default=is_default,
            styleId=style_ids[self.name.lower()],
        )


def build_styles(theme: settings.Style) -> list[Style]:
    """Return every paragraph and character style that the writer or pandoc refers to."""
    return [
        *_build_text_styles(theme),
        *_build_front_matter_styles(theme),
        *_build_display_styles(theme),
        *_build_environment_styles(theme),
    ]


def make_table_style(theme: settings.Style, style_id: str) -> str:
    """Return the `w:style` element of the style "Table", which has top and bottom borders."""
    borders = (
        Border("top", 0.75, theme.accent).to_xml() + Border("bottom", 0.75, theme.accent).to_xml()
    )
    padding = "".join(
        make_xml(side, w=to_twips(CELL_PADDING), type="dxa") for side in ("left", "right")
    )
    properties = make_xml(
        "tblPr", make_xml("tblBorders", borders) + make_xml("tblCellMar", padding)
    )
    return make_xml(
        "style", make_xml("name", val="Table") + properties, type="table", styleId=style_id
    )


def make_header_border(theme: settings.Style) -> Border:
    """Return the border below a table's header."""
    return Border("bottom", 0.5, theme.accent)


def _build_text_styles(theme: settings.Style) -> list[Style]:
    size, accent = theme.size, theme.accent

    def make_heading_style(level: int, space_before: float, run_properties: RunProperties) -> Style:
        properties = ParagraphProperties(
            keep_with_next=True, space_before=space_before, space_after=5, outline_level=level - 1
        )
        return Style(
            f"heading {level}", "Normal", properties, run_properties, next_style="Body Text"
        )

    return [
        Style("Normal", "", ParagraphProperties()),
        Style(
            "Body Text",
            "Normal",
            ParagraphProperties(space_after=0.55 * size, line_spacing=1.1 * theme.spacing),
        ),
        Style("First Paragraph", "Body Text", ParagraphProperties(), next_style="Body Text"),
        Style("Compact", "Body Text", ParagraphProperties(space_after=0.3 * size)),
        Style("Block Text", "Body Text", ParagraphProperties(left_indent=18, right_indent=18)),
        Style(
            "Definition Term",
            "Normal",
            ParagraphProperties(keep_with_next=True),
            RunProperties(bold=True),
        ),
        Style("Definition", "Body Text", ParagraphProperties(left_indent=18)),
        make_heading_style(1, 18, RunProperties(bold=True, size=1.3 * size, color=accent)),
        make_heading_style(2, 13, RunProperties(bold=True, size=1.09 * size, color=accent)),
        *(
            make_heading_style(level, 10, RunProperties(italic=True, color=accent))
            for level in range(3, 7)
        ),
        Style(
            "footnote text",
            "Normal",
            ParagraphProperties(space_after=2),
            RunProperties(size=0.82 * size),
        ),
        Style("footnote reference", run_properties=RunProperties(superscript=True)),
        Style(
            "footer",
            "Normal",
            ParagraphProperties(alignment="center"),
            RunProperties(size=0.9 * size),
        ),
        Style(
            "Bibliography",
            "Normal",
            ParagraphProperties(space_after=3),
            RunProperties(size=0.86 * size),
        ),
        Style(
            "Colophon",
            "Normal",
            ParagraphProperties(space_after=3),
            RunProperties(size=0.82 * size),
        ),
        Style("Hyperlink", run_properties=RunProperties(color=accent or _BLUE)),
        Style("Verbatim Char", run_properties=RunProperties(CODE_FONT, size=0.82 * size)),
    ]


def _build_front_matter_styles(theme: settings.Style) -> list[Style]:
    size, accent = theme.size, theme.accent
    title_font = RunProperties(bold=True, size=1.75 * size, color=accent)
    small_font, heading_font = (
        RunProperties(size=0.9 * size),
        RunProperties(bold=True, size=1.09 * size, color=accent),
    )
    heading_properties = ParagraphProperties(keep_with_next=True, space_before=14, space_after=4)
    return [
        Style(
            "Title",
            "Normal",
            ParagraphProperties(space_before=12, space_after=8, alignment="center"),
            title_font,
        ),
        Style(
            "Subtitle",
            "Normal",
            ParagraphProperties(space_after=8, alignment="center"),
            RunProperties(size=1.25 * size),
        ),
        Style(
            "Author",
            "Normal",
            ParagraphProperties(space_after=4, alignment="center"),
            RunProperties(size=1.09 * size),
        ),
        Style("Affiliation", "Normal", ParagraphProperties(alignment="center"), small_font),
        Style(
            "Date", "Normal", ParagraphProperties(space_before=4, space_after=8, alignment="center")
        ),
        Style("TOC Heading", "Normal", heading_properties, heading_font),
        Style("Summary Title", "Normal", heading_properties, heading_font),
        Style(
            "Abstract Title",
            "Summary Title",
            ParagraphProperties(alignment="center"),
            RunProperties(size=size),
        ),
        Style(
            "Abstract",
            "Body Text",
            ParagraphProperties(left_indent=28, right_indent=28),
            RunProperties(size=0.93 * size),
        ),
        Style(
            "toc 1",
            "Normal",
            ParagraphProperties(space_before=3),
            RunProperties(bold=True, size=0.9 * size),
        ),
        Style("toc 2", "Normal", ParagraphProperties(left_indent=15), small_font),
        Style(
            "table of figures",
            "Normal",
            ParagraphProperties(left_indent=24, hanging_indent=24),
            small_font,
        ),
    ]


def _build_display_styles(theme: settings.Style) -> list[Style]:
    size = theme.size
    code_properties = ParagraphProperties(
        fill=_GRAY, space_before=6, space_after=9, alignment="left"
    )
    return [
        Style(
            "caption",
            "Normal",
            ParagraphProperties(alignment="center"),
            RunProperties(size=0.9 * size),
        ),
        Style("Image Caption", "caption", ParagraphProperties(space_before=4, space_after=11)),
        Style(
            "Table Caption",
            "caption",
            ParagraphProperties(keep_with_next=True, space_before=9, space_after=4),
        ),
        Style(
            "Figure",
            "Normal",
            ParagraphProperties(keep_with_next=True, space_before=8, alignment="center"),
        ),
        Style(
            "Panel Letter",
            "caption",
            ParagraphProperties(keep_with_next=True),
            RunProperties(size=0.82 * size),
        ),
        Style(
            "Table Text",
            "Normal",
            ParagraphProperties(space_before=1.5, space_after=1.5),
            RunProperties(size=TABLE_FONT_SCALE * size),
        ),
        Style(
            "Table Note",
            "Normal",
            ParagraphProperties(space_before=3),
            RunProperties(size=0.78 * size),
        ),
        Style("Space After Table", "Normal", ParagraphProperties(), RunProperties(size=0.7 * size)),
        Style(
            "Equation",
            "Normal",
            ParagraphProperties(space_before=3, space_after=6, alignment="center"),
        ),
        Style("Source Code", "Normal", code_properties, RunProperties(CODE_FONT, size=0.73 * size)),
    ]


def _build_environment_styles(theme: settings.Style) -> list[Style]:
    def make_box_properties(border_color: str, fill: str) -> ParagraphProperties:
        return ParagraphProperties(
            borders=(Border("left", 2.5, border_color, padding=6),), fill=fill, left_indent=9
        )

    return [
        Style("Statement", "Body Text", ParagraphProperties(space_before=4)),
        Style("Theorem", "Statement", ParagraphProperties(), RunProperties(italic=True)),
        Style("Proof", "Body Text", ParagraphProperties()),
        Style("Callout", "Body Text", make_box_properties(theme.accent or _BLUE, _GRAY)),
        Style("Warning", "Body Text", make_box_properties("#b34700", "#fdf5ee")),
    ]
