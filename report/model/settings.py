"""The built-in tables of `report.toml`: `[document]` and `[submission]`."""

import re
from dataclasses import dataclass, field
from typing import Literal

from report.system.codec import serializable

POINTS_PER_UNIT = {"pt": 1.0, "mm": 72 / 25.4, "cm": 72 / 2.54, "in": 72.0}
POINTS_PER_PIXEL = 0.75  # as in CSS
LENGTH_PATTERN = re.compile(rf"\s*(\d+\.?\d*|\.\d+)\s*({'|'.join(POINTS_PER_UNIT)})\s*")

_PAPER_SIZES = {
    "letter": (612.0, 792.0),
    "a4": (210 * POINTS_PER_UNIT["mm"], 297 * POINTS_PER_UNIT["mm"]),
}
_DEFAULT_TEXT_WIDTH = 446.4  # for both paper sizes
_DEFAULT_VERTICAL_MARGINS = {"letter": (68.4, 64.8), "a4": (79.2, 79.2)}
_RESERVED_CAPTION_HEIGHT = 126.0


def is_font_file(font: str) -> bool:
    """Return True if the `font` setting is a file path rather than a family name."""
    return font.lower().endswith((".ttf", ".otf", ".ttc", ".woff", ".woff2"))


@serializable
@dataclass(frozen=True)
class Author:
    """An author specified as a table, with optional affiliation and email."""

    name: str
    affiliation: str | list[str] = ""
    email: str = ""

    def __str__(self) -> str:
        return self.name


@serializable
@dataclass(frozen=True)
class Style:
    """The `[document.style]` table."""

    font: str | list[str] = ""  # an installed family's name, or font files
    size: float = 11  # in points
    spacing: float = 1  # a multiple of the default line height
    margin: str = ""
    accent: str = ""  # normalized to #rrggbb when the project is loaded
    logo: str = ""

    @property
    def font_files(self) -> tuple[str, ...]:
        """The paths of the font files. Empty if `font` is a family name."""
        return tuple(font for font in self._fonts if is_font_file(font))

    @property
    def font_name(self) -> str:
        """The name of the installed font family. Empty if `font` is unset or lists files."""
        return next((font for font in self._fonts if not is_font_file(font)), "")

    @property
    def margin_points(self) -> float:
        """The margin in points, or 0 if it is unset."""
        match = LENGTH_PATTERN.fullmatch(self.margin)
        return float(match[1]) * POINTS_PER_UNIT[match[2]] if match else 0

    @property
    def _fonts(self) -> list[str]:
        return [self.font] if isinstance(self.font, str) else self.font


@dataclass(frozen=True)
class PageGeometry:
    """The page size and margins, in points."""

    width: float
    height: float
    side_margin: float  # the left and the right margin
    top_margin: float
    bottom_margin: float

    @property
    def text_width(self) -> float:
        """The width between the margins."""
        return self.width - 2 * self.side_margin

    @property
    def text_height(self) -> float:
        """The height between the margins."""
        return self.height - self.top_margin - self.bottom_margin

    @property
    def max_figure_height(self) -> float:
        """The maximum height of a figure, which reserves space for its caption."""
        return max(self.text_height - _RESERVED_CAPTION_HEIGHT, self.text_height / 2)

    @property
    def landscape(self) -> PageGeometry:
        """The geometry with width and height swapped."""
        return PageGeometry(
            self.height, self.width, self.side_margin, self.top_margin, self.bottom_margin
        )


@serializable
@dataclass(frozen=True)
class DocumentSettings:
    """The `[document]` table."""

    title: str
    sections: list[str]
    subtitle: str = ""
    authors: list[str | Author] = field(default_factory=list)
    keywords: list[str] = field(default_factory=list)
    assignment: str = ""
    date: str = ""
    collaborators: list[str] | None = None
    sources: list[str] | None = None  # sources of help, listed on the first page
    slip_days: int | None = None  # late days used for an assignment
    paper: Literal["letter", "a4", "Letter", "A4"] = "letter"
    language: str = "en"
    words: dict[str, str] = field(default_factory=dict)  # overrides for the built-in labels
    style: Style = field(default_factory=Style)
    bibliography: str = ""
    citations: str = "numeric"
    macros: str = ""
    code: str = "analyses"  # the directory of the analysis modules
    cover: bool = False
    chapters: bool = False
    contents: bool | None = None  # whether to print a table of contents; None is automatic
    # The lists of figures and of tables to print after the contents.
    lists: list[Literal["figures", "tables"]] = field(default_factory=list)
    floats: bool = True  # whether a figure or table may move to the next page
    appendix: bool = True  # whether to append the parameters, input files and library versions
    cache_gb: float = 5  # the maximum size of the cache

    @property
    def geometry(self) -> PageGeometry:
        """The page that `paper` and `style.margin` describe."""
        paper = self.paper.lower()
        width, height = _PAPER_SIZES[paper]
        if margin := self.style.margin_points:
            return PageGeometry(width, height, margin, margin, margin)
        side = (width - _DEFAULT_TEXT_WIDTH) / 2
        return PageGeometry(width, height, side, *_DEFAULT_VERTICAL_MARGINS[paper])


@serializable
@dataclass(frozen=True)
class Submission:
    """The `[submission]` table."""

    usernames: list[str]
    suffix: str  # the last part of the archive's name, such as "ps7"
    include: list[str] = field(default_factory=list)
