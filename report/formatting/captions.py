"""Caption and panel layout rules that all output formats share."""

from string import ascii_lowercase

from report.model.tree import Captioned, Node, to_plain_text

PANEL_WIDTH_FRACTION = 0.98  # of the column width, which leaves a gap between panels

_CHARACTER_WIDTH = 0.441  # average for a caption, in em of the body font


def is_multiline_caption(block: Captioned, width: float, font_size: float) -> bool:
    """Return True if the caption exceeds `width`, and so is not centered. Units are points."""
    return len(to_plain_text(block.caption)) * _CHARACTER_WIDTH * font_size > width


def label_panels(block: Captioned) -> list[tuple[Node, str]]:
    """Return each panel of `block` with its letter, which is "" if there is only one panel."""
    if len(block.panels) == 1:
        return [(block.panels[0], "")]
    return list(zip(block.panels, ascii_lowercase, strict=False))
