r"""Layout of matrices and alignments, following LaTeX.

mathra draws vertical rules outside their table and leaks a font into the next cell. It supports
neither `@{…}` nor `\arraystretch`, and cannot align the columns of several formulas.
"""

from dataclasses import dataclass, field, replace
from itertools import accumulate

from report.diagnostics import ContentError
from report.math.boxes import Box, Rectangle, Shape
from report.math.tokens import (
    TokenReader,
    Tokens,
    split_rows,
    split_top_level,
    to_name,
    trim_spaces,
)

from .arguments import parse_length
from .call import MathCorrector
from .columns import Column, TableLayout, read_columns
from .fragments import Fragments, Style, to_spoken_tex, typeset_fragments

AXIS_HEIGHT = 258  # the math axis: fraction bars lie on it and tables are centered on it

_RULE_THICKNESS = 40
_RULE_GAP = 200
_DASH_LENGTH = 200
_STRUT_HEIGHT, _STRUT_DEPTH = 840, 360
_HORIZONTAL_RULES = (r"\hline", r"\hdashline", r"\cline", r"\toprule", r"\midrule", r"\bottomrule")


@dataclass(frozen=True)
class _Cell:
    box: Box
    spoken_tex: str
    first_column: int
    last_column: int
    column_override: Column | None  # set by \multicolumn


@dataclass(frozen=True)
class _HorizontalRule:
    is_dashed: bool
    first_column: int = 0
    last_column: int = -1  # -1 for a rule across all columns


@dataclass
class _Row:
    rules_above: list[_HorizontalRule]
    cells: list[_Cell] = field(default_factory=list)
    space_below: float = 0


class MathTable:
    """The typeset and measured cells of a tabular environment."""

    def __init__(
        self, layout: TableLayout, body: Tokens, style: Style, correct_math: MathCorrector
    ) -> None:
        self._layout, self._correct_math = layout, correct_math
        self._style = replace(style, size=layout.size)
        self._scale = self._style.scale
        self._rows = [self._read_row(tokens, space) for tokens, space in split_rows(body)]
        column_count = max(
            (row.cells[-1].last_column + 1 for row in self._rows if row.cells), default=1
        )
        self._columns = [layout.get_column(index, column_count) for index in range(column_count)]
        self._edges = [0.0, *accumulate(self._compute_column_widths())]

    @property
    def spoken_tex(self) -> list[list[str]]:
        """The spoken TeX of each cell, by row."""
        return [[cell.spoken_tex for cell in row.cells] for row in self._rows if row.cells]

    def make_row_boxes(self) -> list[Box]:
        """Return one box for each row, as wide as the table."""
        return [self._make_row_box(index) for index, row in enumerate(self._rows) if row.cells]

    def make_box(self, position: str = "c") -> Box:
        """Return the table as a box, aligned by `position`: "t" (top row), "b" (bottom) or "c"."""
        shapes: list[Shape] = []
        baselines: list[float] = []
        y = 0.0
        for index, row in enumerate(self._rows):
            for rule_index, rule in enumerate(row.rules_above):
                y -= _RULE_THICKNESS + (_RULE_GAP if rule_index and rule.last_column < 0 else 0)
                right = self._edges[
                    -1 if rule.last_column < 0 else min(rule.last_column + 1, len(self._columns))
                ]
                left = self._edges[min(rule.first_column, len(self._columns))]
                shapes += _make_rule_shapes(
                    Rectangle(left, y, right - left, _RULE_THICKNESS), rule.is_dashed
                )
                y += _RULE_THICKNESS if rule.last_column >= 0 else 0
            if row.cells:
                y -= self._layout.row_gap * self._scale if baselines else 0
                box = self._make_row_box(index)
                baselines.append(y - box.height)
                shapes += box.translate_shapes(0, baselines[-1])
                y -= box.height + box.depth
        center = y / 2 - AXIS_HEIGHT * self._scale
        baseline = {"t": baselines[:1], "b": baselines[-1:]}.get(position) or [center]
        return Box(self._edges[-1], 0, -y, tuple(shapes)).shift_up(-baseline[0])

    def _read_row(self, tokens: Tokens, space: str) -> _Row:
        reader, row = TokenReader(tokens), _Row([], space_below=parse_length(space) if space else 0)
        while (command := reader.peek()) in _HORIZONTAL_RULES:
            reader.accept(command)
            span = to_name(reader.read_argument(command)) if command == r"\cline" else "1-0"
            first, _, last = span.partition("-")
            if not (first.isdecimal() and last.isdecimal()):
                raise ContentError(rf'\cline: expected a column range such as 2-3, got "{span}"')
            is_dashed = command == r"\hdashline"
            row.rules_above.append(_HorizontalRule(is_dashed, int(first) - 1, int(last) - 1))
        if reader.peek() or not row.rules_above:
            for cell in split_top_level("&", reader.read_remaining()):
                column_index = row.cells[-1].last_column + 1 if row.cells else 0
                row.cells.append(self._read_cell(cell, column_index))
        return row

    def _read_cell(self, tokens: Tokens, index: int) -> _Cell:
        reader, span, column_override = TokenReader(trim_spaces(tokens)), 1, None
        if reader.accept(command := r"\multicolumn"):
            count = to_name(reader.read_argument(command))
            if not (count.isdecimal() and 0 < int(count) < 1000):
                raise ContentError(
                    f'{command}: expected a column count from 1 to 999, got "{count}"'
                )
            span, column_override = int(count), read_columns(reader.read_argument(command))[0]
        column = column_override or self._layout.get_column(index, index + 1)
        content = [*column.before, *reader.read_remaining(), *column.after]
        fragments: Fragments = self._correct_math(content, self._style)
        return _Cell(
            typeset_fragments(fragments, self._style),
            to_spoken_tex(fragments),
            index,
            index + span - 1,
            column_override,
        )

    def _compute_column_widths(self) -> list[float]:
        """Return the width of each column, including its padding and rules."""
        widths = [self._get_total_margin(column) for column in self._columns]
        cells = (cell for row in self._rows for cell in row.cells)
        for cell in sorted(cells, key=lambda cell: cell.last_column - cell.first_column):
            column = cell.column_override or self._columns[cell.first_column]
            required_width = cell.box.width + self._get_total_margin(column)
            available_width = sum(widths[cell.first_column : cell.last_column + 1])
            widths[cell.last_column] += max(required_width - available_width, 0)
        if self._layout.name == "multline" and len(self._rows) > 1:
            widths[0] += 4000
        return widths

    def _get_total_margin(self, column: Column) -> float:
        return sum(self._get_margins(column))

    def _get_margins(self, column: Column) -> tuple[float, float]:
        """Return the width of the padding and rules at the left and right of `column`."""
        left, right = (
            space * self._scale + max(len(rules) - 1, 0) * (_RULE_THICKNESS + _RULE_GAP)
            for space, rules in (
                (column.left_padding, column.left_rules),
                (column.right_padding, column.right_rules),
            )
        )
        return left, right

    def _make_row_box(self, row_index: int) -> Box:
        row = self._rows[row_index]
        strut = self._layout.stretch * self._scale
        if not self._layout.row_gap:
            strut *= self._style.row_stretch
        height = max(_STRUT_HEIGHT * strut, *(cell.box.height for cell in row.cells))
        depth = max(_STRUT_DEPTH * strut, *(cell.box.depth for cell in row.cells))
        depth += row.space_below
        shapes: list[Shape] = []
        for cell in row.cells:
            column = cell.column_override or self._columns[cell.first_column]
            start, end = self._edges[cell.first_column], self._edges[cell.last_column + 1]
            left, right = self._get_margins(column)
            free_width = end - start - left - right - cell.box.width
            shapes += cell.box.translate_shapes(
                start + left + free_width * self._get_alignment_fraction(column, row_index)
            )
            for edge, direction, rules in (
                (start, 1, column.left_rules),
                (end, -1, column.right_rules),
            ):
                for rule_index, rule_type in enumerate(rules[::direction]):
                    offset = direction * rule_index * (_RULE_THICKNESS + _RULE_GAP)
                    x = edge + offset - _RULE_THICKNESS / 2
                    x = min(max(x, 0), self._edges[-1] - _RULE_THICKNESS)
                    shapes += _make_rule_shapes(
                        Rectangle(x, -depth, _RULE_THICKNESS, height + depth), rule_type == ":"
                    )
        return Box(self._edges[-1], height, depth, tuple(shapes))

    def _get_alignment_fraction(self, column: Column, row_index: int) -> float:
        """Return the fraction of a cell's free width that goes to its left."""
        if self._layout.name == "multline" and len(self._rows) > 1:
            return {0: 0, len(self._rows) - 1: 1}.get(row_index, 0.5)
        return {"l": 0, "c": 0.5, "r": 1}[column.align]


def _make_rule_shapes(rule: Rectangle, is_dashed: bool) -> list[Shape]:
    if not is_dashed:
        return [rule]
    count = max(round(max(rule.width, rule.height) / (2 * _DASH_LENGTH)), 1)
    starts = [(index + 0.25) / count for index in range(count)]
    if rule.width > rule.height:
        return [
            Rectangle(rule.x + rule.width * start, rule.y, rule.width / count / 2, _RULE_THICKNESS)
            for start in starts
        ]
    return [
        Rectangle(rule.x, rule.y + rule.height * start, _RULE_THICKNESS, rule.height / count / 2)
        for start in starts
    ]
