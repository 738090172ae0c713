"""Embed figures and formulas directly in the PDF. WeasyPrint takes seconds to draw them as SVG.

Each is passed to WeasyPrint as an already loaded image. That image writes a few operators to the
page, and `XObjectRegistry.add_to_pdf` adds the objects that they refer to.
"""

import io
from contextlib import ExitStack
from functools import cached_property
from typing import Any

import pikepdf
import pydyf  # type: ignore[import-untyped]

from report.model.figures import Drawing
from report.model.formula import Formula

from .formulas import FormulaFont

_PIXELS_PER_POINT = 4 / 3
_MIN_SIDE = 0.01  # an empty formula still needs an aspect ratio
# Figures are drawn in a square of this size. In a smaller one, PDFium cannot search their text.
_SQUARE_SIDE = 1000

# For each /Rotate, the matrix that shows the unit square upright, with y down.
_ROTATION_MATRICES = {
    0: pikepdf.Matrix(1, 0, 0, -1, 0, 1),
    90: pikepdf.Matrix(0, 1, 1, 0, 0, 0),
    180: pikepdf.Matrix(-1, 0, 0, 1, 1, 0),
    270: pikepdf.Matrix(0, -1, -1, 0, 1, 1),
}


class FormulaImage:
    """A formula that implements WeasyPrint's image interface."""

    def __init__(self, formula: Formula, font: FormulaFont) -> None:
        self._formula, self._font = formula, font

    def get_intrinsic_size(self, resolution: float, font_size: float) -> tuple[float, float, float]:
        return _compute_size(self._formula, font_size)

    def draw(self, stream: Any, width: float, height: float, style: Any) -> None:
        stream.set_color(style["color"])
        stream.stream.append(f"q {width:.4f} 0 0 {height:.4f} 0 0 cm {self._operators} Q".encode())

    @cached_property
    def _operators(self) -> str:
        return self._font.draw_formula(self._formula.svg, self._formula.text)


class FigureImage:
    """A one-page PDF figure that implements WeasyPrint's image interface."""

    def __init__(self, drawing: Drawing, index: int) -> None:
        self.drawing, self.id = drawing, f"xobject{index}"
        self.form: pydyf.Stream | None = None  # set when WeasyPrint calls `get_x_object`

    def get_intrinsic_size(self, resolution: float, font_size: float) -> tuple[float, float, float]:
        return _compute_size(self.drawing, _PIXELS_PER_POINT)

    def draw(self, stream: Any, width: float, height: float, style: Any) -> None:
        stream.transform(a=width / _SQUARE_SIDE, d=height / _SQUARE_SIDE)
        stream.draw_x_object(stream.add_image(self, interpolate=False, ratio=1))

    def get_x_object(self, interpolate: bool, dpi_ratio: float) -> pydyf.Stream:
        self.form = pydyf.Stream([b"/Page Do"], {"Type": "/XObject", "Subtype": "/Form"})
        return self.form


class XObjectRegistry:
    """The figures and formulas of one document. `image_cache` is passed to WeasyPrint."""

    def __init__(self, xobjects: tuple[Drawing | Formula, ...]) -> None:
        self._font = FormulaFont()
        self.image_cache: dict[str, Any] = {
            f"xobject:{index}": FigureImage(xobject, index)
            if isinstance(xobject, Drawing)
            else FormulaImage(xobject, self._font)
            for index, xobject in enumerate(xobjects)
        }

    def add_to_pdf(self, pdf: pikepdf.Pdf, exit_stack: ExitStack) -> None:
        """Add the figures and the formula font. `exit_stack` must be open until `pdf` is saved."""
        # WeasyPrint shares one dictionary of fonts among all pages and groups.
        pdf.pages[0].Resources.Font.Formulas = self._font.embed_font(pdf)
        for image in self.image_cache.values():
            if isinstance(image, FigureImage) and image.form:
                figure = exit_stack.enter_context(pikepdf.open(io.BytesIO(image.drawing.pdf)))
                form = pdf.get_object(image.form.number, 0)
                form.BBox = [0, 0, _SQUARE_SIDE, _SQUARE_SIDE]
                form.Resources = {"/XObject": {"/Page": pdf.copy_foreign(_to_square_form(figure))}}
                copy_layers(figure, pdf)


def copy_layers(source: pikepdf.Pdf, target: pikepdf.Pdf) -> None:
    """Register the layers of `source` in `target`, so that hidden content stays hidden."""
    if "/OCProperties" not in source.Root:
        return
    if "/OCProperties" not in target.Root:
        target.Root.OCProperties = {"/OCGs": [], "/D": {"/Name": "Layers", "/OFF": []}}
    source_layers, target_layers = source.Root.OCProperties, target.Root.OCProperties
    target_layers.OCGs.extend(target.copy_foreign(layer) for layer in source_layers.OCGs)
    target_layers.D.OFF.extend(
        target.copy_foreign(layer) for layer in source_layers.D.get("/OFF", [])
    )


def _compute_size(xobject: Drawing | Formula, scale: float) -> tuple[float, float, float]:
    """Return the width and height of `xobject` in pixels, and its aspect ratio."""
    width, height = (max(side, _MIN_SIDE) * scale for side in (xobject.width, xobject.height))
    return width, height, width / height


def _to_square_form(figure: pikepdf.Pdf) -> pikepdf.Object:
    """Return a form XObject that draws the cropped, rotated page in a square with y down."""
    page = figure.pages[0]
    if "/Annots" in page:
        figure.flatten_annotations()
    visible_box = pikepdf.Rectangle(page.mediabox) & pikepdf.Rectangle(page.cropbox)
    if not (visible_box.width > 0 and visible_box.height > 0):
        visible_box = pikepdf.Rectangle(page.mediabox)
    to_origin = pikepdf.Matrix().translated(-visible_box.llx, -visible_box.lly)
    to_unit = pikepdf.Matrix().scaled(1 / visible_box.width, 1 / visible_box.height)
    rotation = _ROTATION_MATRICES[int(page.get("/Rotate", 0)) // 90 % 4 * 90]
    form = page.as_form_xobject(handle_transformations=False)
    form.BBox = visible_box.as_array()
    form.Matrix = (
        to_origin @ to_unit @ rotation @ pikepdf.Matrix().scaled(_SQUARE_SIDE, _SQUARE_SIDE)
    ).as_array()
    return form
