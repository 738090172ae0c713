"""Fragments of corrected TeX, and their conversion to boxes and spoken text.

Where no TeX makes mathra produce the correct shapes, they are built here and mathra only reserves
the space. It draws a placeholder in a unique color, which identifies the shape to replace.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

from report.math.boxes import Box, Rectangle, Shape
from report.math.engine import typeset_tex

DISPLAY, TEXT, SCRIPT, SCRIPT_SCRIPT = range(4)
STYLE_COMMANDS = (r"\displaystyle", r"\textstyle", r"\scriptstyle", r"\scriptscriptstyle")

_STYLE_SCALES = (1, 1, 0.7, 0.55)
_FIRST_PLACEHOLDER_COLOR = 0x010203  # nearly black, so authors are unlikely to use it


@dataclass(frozen=True)
class Style:
    """The math style, font and color in effect at a point in a formula."""

    size: int = TEXT
    font: str = ""  # as in the name of its command: "bf" for \mathbf
    is_bold: bool = False  # inside \boldsymbol, or in bold text
    is_italic: bool = False  # in text
    color: str = ""
    row_stretch: float = 1

    @property
    def scale(self) -> float:
        """The font size relative to the surrounding text."""
        return _STYLE_SCALES[self.size]

    @property
    def script(self) -> Style:
        """The style of a subscript or superscript."""
        return replace(self, size=SCRIPT if self.size < SCRIPT else SCRIPT_SCRIPT)

    @property
    def fraction(self) -> Style:
        """The style of a numerator or denominator."""
        return replace(self, size=min(self.size + 1, SCRIPT_SCRIPT))


@dataclass(frozen=True)
class Substitute:
    """A fragment with separate TeX for its glyphs and for its spoken and copied text."""

    visual_tex: str
    spoken_tex: str
    postprocess: Callable[[Shape], list[Shape]] | None = None  # maps each typeset shape


type Fragments = list[str | Substitute]


def typeset_fragments(fragments: Fragments, style: Style) -> Box:
    """Typeset `fragments` in `style`, and apply their `postprocess` functions to the shapes."""
    postprocessors: dict[str, Callable[[Shape], list[Shape]]] = {}
    tex = [f"{STYLE_COMMANDS[style.size]} " if style.size > TEXT else ""]
    for fragment in fragments:
        if isinstance(fragment, str):
            tex.append(fragment)
        elif fragment.postprocess:
            placeholder_color = f"#{_FIRST_PLACEHOLDER_COLOR + len(postprocessors):06x}"
            postprocessors[placeholder_color] = fragment.postprocess
            tex.append(rf"\textcolor{{{placeholder_color}}}{{{fragment.visual_tex}}}")
        else:
            tex.append(fragment.visual_tex)
    box = typeset_tex("".join(tex), style.size == DISPLAY).box
    shapes: list[Shape] = []
    for shape in box.shapes:
        shapes += postprocessors[shape.color](shape) if shape.color in postprocessors else [shape]
    return replace(box, shapes=tuple(shapes))


def to_spoken_tex(fragments: Fragments) -> str:
    """Return the TeX from which mathra generates the spoken and copied text of `fragments`."""
    return "".join(
        fragment if isinstance(fragment, str) else fragment.spoken_tex for fragment in fragments
    )


def strip_speech(fragments: Fragments) -> Fragments:
    """Return `fragments` with the same glyphs but no spoken or copied text."""
    return [
        Substitute(fragment, "") if isinstance(fragment, str) else replace(fragment, spoken_tex="")
        for fragment in fragments
    ]


def make_group(fragments: Fragments) -> Fragments:
    """Enclose `fragments` in braces."""
    return ["{", *fragments, "}"]


def embed_box(box: Box, spoken_tex: str, style: Style) -> Fragments:
    """Return a group that reserves space for `box` with a placeholder rule, then replaces it."""
    width, total_height = max(box.width, 1), max(box.height + box.depth, 1)

    def replace_placeholder(rule: Shape) -> list[Shape]:
        assert isinstance(rule, Rectangle)
        factor = (rule.width + rule.height) / (width + total_height)
        fitted = box if abs(factor - 1) < 0.002 else box.scale_by(factor)
        return fitted.translate_shapes(rule.x, rule.y + fitted.depth, style.color)

    rise_em, width_em, height_em = (
        length / 1000 / style.scale for length in (-box.depth, width, total_height)
    )
    rule = rf"\rule[{rise_em:.4f}em]{{{width_em:.4f}em}}{{{height_em:.4f}em}}"
    return make_group([Substitute(rule, spoken_tex, replace_placeholder)])
