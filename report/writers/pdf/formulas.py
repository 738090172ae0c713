"""Convert formula SVGs to PDF text in a font built from their outlines, so they are searchable."""

import re
import unicodedata
from itertools import groupby
from xml.etree import ElementTree

import pikepdf
from fontTools.fontBuilder import FontBuilder
from fontTools.misc.psCharStrings import T2CharString
from pikepdf import Dictionary, Name

from report.model.formula import GLYPH_TRANSFORM_PATTERN

_CFF_OPERATORS = {"M": "rmoveto", "L": "rlineto", "C": "rrcurveto"}
_BLANK_WIDTH = 500
_BLANK_OUTLINE = f"M{_BLANK_WIDTH} 0"  # an outline that draws nothing
_FONT_NAME = "FORMUL+Formulas"


class FormulaFont:
    """A font with the glyphs of all formulas in a document. Lengths are in thousandths of an em."""

    def __init__(self) -> None:
        self._codes: dict[tuple[str, str], int] = {}  # (outline, character) -> glyph code

    def draw_formula(self, svg: str, text: str) -> str:
        """Return PDF operators that draw a `Formula.svg` in the unit square, with y pointing down.

        `text` is the searchable text. Shapes without a `fill` use the current fill color.
        """
        root = ElementTree.fromstring(svg)
        left, top, width, height = map(float, root.attrib["viewBox"].split())
        outlines = {path.get("id"): path.attrib["d"] for path in root.iterfind("{*}defs/{*}path")}
        shapes = root.findall("{*}g/*")
        operators = [
            f"{1 / width:.9f} 0 0 {-1 / height:.9f} {-left / width:.6f} {-top / height:.6f} cm"
        ]
        glyphs = [shape for shape in shapes if "href" in shape.attrib]
        operators += [
            _apply_fill_color(shape, _fill_shape(shape))
            for shape in shapes
            if "href" not in shape.attrib
        ]

        # Normalize bold and italic letters, so that a search for the plain letter matches.
        text = "".join(unicodedata.normalize("NFKC", c) if c > "\uffff" else c for c in text)
        characters = "".join(text.split())
        # No one-to-one mapping: blank glyphs on the baseline carry the text.
        if len(characters) != len(glyphs):
            characters, stretch = " " * len(glyphs), width / (_BLANK_WIDTH * len(text) or 1)
            blank_codes = self._encode_glyphs(_BLANK_OUTLINE, text)
            operators.append(
                _wrap_in_text_object([f"{stretch:.4f} 0 0 1 0 0 Tm <{blank_codes}> Tj"])
            )
        pairs = zip(glyphs, characters, strict=True)
        for _, color_run in groupby(pairs, key=lambda pair: pair[0].get("fill")):
            text_operators = []
            for glyph, character in color_run:
                x, y, scale = GLYPH_TRANSFORM_PATTERN.findall(glyph.attrib["transform"])[0]
                code = self._encode_glyphs(outlines[glyph.attrib["href"][1:]], character)
                text_operators.append(f"{scale} 0 0 {scale} {x} {y} Tm <{code}> Tj")
            operators.append(_apply_fill_color(glyph, _wrap_in_text_object(text_operators)))
        return "\n".join(operators)

    def embed_font(self, pdf: pikepdf.Pdf) -> pikepdf.Object:
        """Add the font to `pdf` and return it. `draw_formula` refers to it as /Formulas."""
        converted = {
            outline: _to_cff_program(outline) for outline in {"", *(key[0] for key in self._codes)}
        }
        glyphs = [converted[""], *(converted[outline] for outline, _ in self._codes)]
        names = [".notdef", *(f"g{code}" for code in self._codes.values())]
        builder = FontBuilder(1000, isTTF=False)
        builder.font.recalcBBoxes = False
        builder.setupGlyphOrder(names)
        programs = (T2CharString(program=[width, *program]) for width, program in glyphs)
        builder.setupCFF(_FONT_NAME, {}, dict(zip(names, programs, strict=True)), {})
        cff_data = builder.font["CFF "].compile(builder.font)
        descriptor = Dictionary(
            Type=Name.FontDescriptor,
            FontName=Name(f"/{_FONT_NAME}"),
            Flags=4,
            FontBBox=[-1000, -2000, 4000, 3000],
            ItalicAngle=0,
            Ascent=760,
            Descent=-240,
            CapHeight=660,
            StemV=80,
            FontFile3=pdf.make_stream(cff_data, Subtype=Name.CIDFontType0C),
        )
        descendant = Dictionary(
            Type=Name.Font,
            Subtype=Name.CIDFontType0,
            BaseFont=Name(f"/{_FONT_NAME}"),
            CIDSystemInfo=Dictionary(Registry="Adobe", Ordering="Identity", Supplement=0),
            FontDescriptor=pdf.make_indirect(descriptor),
            W=[0, [width for width, _ in glyphs]],
        )
        font = Dictionary(
            Type=Name.Font,
            Subtype=Name.Type0,
            BaseFont=Name(f"/{_FONT_NAME}"),
            Encoding=Name("/Identity-H"),
            DescendantFonts=[pdf.make_indirect(descendant)],
            ToUnicode=pdf.make_stream(self._build_unicode_cmap().encode()),
        )
        return pdf.make_indirect(font)

    def _encode_glyphs(self, outline: str, text: str) -> str:
        """Return the hex glyph codes that draw `outline` once for each character of `text`."""
        codes = (self._codes.setdefault((outline, c), len(self._codes) + 1) for c in text)
        return "".join(f"{code:04x}" for code in codes)

    def _build_unicode_cmap(self) -> str:
        mappings = "".join(
            f"1 beginbfchar <{code:04x}> <{character.encode('utf-16-be').hex()}> endbfchar\n"
            for (_, character), code in self._codes.items()
        )
        return (
            "/CIDInit /ProcSet findresource begin 12 dict begin begincmap\n"
            "/CMapName /Formulas def /CMapType 2 def\n"
            f"1 begincodespacerange <0000> <ffff> endcodespacerange\n{mappings}"
            "endcmap CMapName currentdict /CMap defineresource pop end end"
        )


def _wrap_in_text_object(operators: list[str]) -> str:
    return "\n".join(["BT /Formulas 1000 Tf", *operators, "ET"])


def _fill_shape(shape: ElementTree.Element) -> str:
    """Return PDF operators that fill `shape`, a rectangle or a polygon."""
    if "points" not in shape.attrib:
        return "{x} {y} {width} {height} re f".format_map(shape.attrib)
    first, *others = re.findall(r"\S+ \S+", shape.attrib["points"])
    return f"{first} m {' l '.join(others)} l f"


def _apply_fill_color(shape: ElementTree.Element, operators: str) -> str:
    """Wrap `operators` so that they use the `fill` color of `shape`, if it has one."""
    if "fill" not in shape.attrib:
        return operators
    channels = bytes.fromhex(shape.attrib["fill"].removeprefix("#"))
    return f"q {' '.join(f'{channel / 255:.3f}' for channel in channels)} rg {operators} Q"


def _to_cff_program(outline: str) -> tuple[int, list[int | str]]:
    """Return the right edge of the SVG path `outline`, and the path as a relative CFF program."""
    program: list[int | str] = []
    x = y = right = 0
    for command, numbers in re.findall(r"([MLC])([^MLCZ]*)", outline):
        points = [round(float(number)) for number in numbers.split()]
        for next_x, next_y in zip(points[::2], points[1::2], strict=True):
            program += [next_x - x, next_y - y]
            x, y, right = next_x, next_y, max(right, next_x)
        program.append(_CFF_OPERATORS[command])
    return right, [*program, "endchar"]
