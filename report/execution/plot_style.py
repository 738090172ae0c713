"""The document settings that plots depend on."""

from dataclasses import dataclass, field

from report.formatting.locale import Language
from report.system.codec import serializable


@serializable
@dataclass(frozen=True)
class PlotStyle:
    """The document's style and language settings that apply to plots. Lengths are in points."""

    text_width: float = 446.4
    max_height: float = 532.8
    font: str = ""  # an installed family's name
    font_files: tuple[str, ...] = ()  # or one family's files, relative to the project
    size: float = 11  # of the document's text; a plot's labels are smaller in proportion
    accent: str = ""  # as #rrggbb
    locale: Language = field(default_factory=lambda: Language("en", {}))
