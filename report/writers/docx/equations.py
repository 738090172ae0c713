"""Conversion of formulas to editable Word equations."""

from collections.abc import Collection
from dataclasses import replace

from report.diagnostics import SourceLocation
from report.model import tree
from report.model.formula import Formula

from . import elements
from .context import Context, NodeWriter
from .elements import Block, Inline
from .properties import ParagraphProperties, RunProperties
from .table_xml import TableCell, TableRow, make_table

_NUMBER_CHARACTER_WIDTH = 0.55  # in em, for each character of an equation number


class EquationWriter:
    """Converts formulas and display equations to pandoc elements.

    `unsupported_formulas` is the TeX that pandoc cannot convert. Those formulas become pictures.
    """

    def __init__(self, writer: NodeWriter, unsupported_formulas: Collection[str]) -> None:
        self._writer, self._unsupported_formulas = writer, unsupported_formulas

    def write_formula(
        self, formula: Formula, location: SourceLocation, context: Context, is_display: bool
    ) -> Inline:
        """Return `formula` as inline or display math, or as a picture if it is unsupported."""
        if formula.portable_tex not in self._unsupported_formulas:
            return elements.make_math(formula.portable_tex, is_display)
        message = "pandoc cannot convert this formula, so in the Word file it is a picture."
        self._writer.add_notice(location, message)
        font_size = self._writer.settings.style.size
        picture = self._writer.pictures.write_formula(formula, font_size, context.available_width)
        return elements.apply_run_properties(
            RunProperties(lowered_by=0 if is_display else formula.depth * font_size), [picture]
        )

    def write_equation(self, equation: tree.Equation, context: Context) -> list[Block]:
        """Return one paragraph for each line of `equation`, or a table if any line is numbered.

        Word does not number equations, so each number is in a cell to the right of its line.
        """
        max_number_length = max(
            (len(line.number) for line in equation.lines if line.is_numbered), default=0
        )
        if not max_number_length:
            line_context = replace(context, paragraph_properties=ParagraphProperties(), wrappers=())
            style = (
                context.style
                if context.in_footnote or context.style in ("Callout", "Warning")
                else "Equation"
            )
            return [
                self._write_line(line, line_context.with_style(style)) for line in equation.lines
            ]
        side_width = min(
            (max_number_length + 3) * _NUMBER_CHARACTER_WIDTH * self._writer.settings.style.size,
            context.available_width / 4,
        )
        formula_width = context.available_width - 2 * side_width
        cell_context = context.make_cell_context("Equation", formula_width, ParagraphProperties())
        formula_context = replace(cell_context, wrappers=())
        number_context = context.make_cell_context(
            "Equation", side_width, ParagraphProperties(alignment="right")
        )
        rows = []
        for line in equation.lines:
            number = [elements.make_bookmark(line.anchor, [elements.make_text(f"({line.number})")])]
            cells = [
                TableCell([]),
                TableCell([self._write_line(line, formula_context)], vertical_alignment="center"),
                TableCell(
                    [number_context.make_paragraph(number if line.is_numbered else [])],
                    vertical_alignment="center",
                ),
            ]
            rows.append(TableRow(cells))
        return make_table(rows, [side_width, formula_width, side_width])

    def _write_line(self, line: tree.EquationLine, context: Context) -> Block:
        assert line.formula
        formula = self.write_formula(line.formula, line.location, context, is_display=True)
        return elements.make_paragraph([formula], context.style)
