"""Table data, and the cell styles that a pandas Styler sets. Colors are #rrggbb."""

from dataclasses import dataclass
from typing import Any

from report.system.codec import serializable


@serializable
@dataclass(frozen=True)
class Bar:
    """A bar behind a cell's text. `start` and `end` are fractions of the cell width."""

    start: float
    end: float
    color: str


@serializable
@dataclass(frozen=True)
class Border:
    """A line along one side of a cell."""

    side: str  # top, right, bottom or left
    width: float  # in points
    style: str  # solid, dashed, dotted or double
    color: str


@serializable
@dataclass(frozen=True)
class CellStyle:
    """The formatting of a cell that differs from the default."""

    color: str = ""
    background: str = ""
    bold: bool = False
    italic: bool = False
    underline: bool = False
    strike: bool = False
    size: float = 1  # a multiple of the table's font size
    align: str = ""
    bar: Bar | None = None
    borders: tuple[Border, ...] = ()

    def to_css(self) -> str:
        """Return the CSS declarations for a `style` attribute."""
        decorations = {"underline": self.underline, "line-through": self.strike}
        declarations = {
            "color": self.color,
            "background-color": self.background,
            "font-weight": "bold" if self.bold else "",
            "font-style": "italic" if self.italic else "",
            "text-decoration": " ".join(name for name, is_set in decorations.items() if is_set),
            "font-size": f"{self.size:.3f}em" if self.size != 1 else "",
            "text-align": self.align,
        }
        for border in self.borders:
            declarations[f"border-{border.side}"] = (
                f"{border.width:.2f}pt {border.style} {border.color}"
            )
        if bar := self.bar:
            background = self.background or "#fff"
            start, end = f"{bar.start:.1%}", f"{bar.end:.1%}"
            stops = f"{background} {start},{bar.color} {start},{bar.color} {end},{background} {end}"
            declarations["background-image"] = f"linear-gradient(90deg,{stops})"
        return ";".join(f"{name}:{value}" for name, value in declarations.items() if value)


MAX_UNBROKEN_ROWS = 25  # a longer table may break between pages


@serializable
@dataclass(init=False, eq=False, repr=False)
class TableData:
    """The labels and values of a `report.Table`. Tables compare by identity."""

    index: list[Any]
    columns: list[Any]
    index_names: list[Any]
    column_names: list[Any]
    data: list[list[Any]]  # by row
    name: str  # identifies it in diagnostics
