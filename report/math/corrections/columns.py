"""The columns, spacing and delimiters of tabular math environments."""

import re
from dataclasses import dataclass, replace

from report.diagnostics import ContentError
from report.math.tokens import TokenReader, Tokens, to_name

from .fragments import DISPLAY, SCRIPT, TEXT

_PADDING = 500  # at each side of a column
_MATRIX = re.compile(r"([pbBvV]?)(small)?matrix(\*?)")
_CASES = re.compile(r"(d?)(r?)cases(\*?)")
_MATRIX_DELIMITERS = {"p": "( )", "b": "[ ]", "B": r"\{ \}", "v": "| |", "V": r"\| \|"}
_ALIGNED_ENVIRONMENTS = ("align", "aligned", "split", "flalign", "alignat", "alignedat")
_GATHERED_ALIGNMENTS = {"gather": "c", "gathered": "c", "lgathered": "l", "rgathered": "r"}
_EMPTY_GROUP = ("{", "}")  # gives an adjacent relation its spacing


@dataclass(frozen=True)
class Column:
    """A column's alignment, padding and rules, and the tokens inserted around each cell."""

    align: str
    left_padding: float = _PADDING
    right_padding: float = _PADDING
    left_rules: str = ""  # "|" for each solid one, and ":" for each dashed one
    right_rules: str = ""
    before: tuple[str, ...] = ()
    after: tuple[str, ...] = ()


@dataclass(frozen=True)
class TableLayout:
    """The layout parameters of a tabular environment."""

    name: str  # the environment from which mathra generates speech
    columns: tuple[Column, ...]
    repeats_columns: bool = True  # if true, the columns cycle and the outer padding is 0
    size: int = TEXT
    stretch: float = 1  # scales the minimum row height
    row_gap: float = 0
    delimiters: str = ""
    position: str = "c"

    def get_column(self, index: int, column_count: int) -> Column:
        """Return the column at `index` in a table of `column_count` columns."""
        if not self.repeats_columns:
            if index >= len(self.columns):
                raise ContentError(
                    f"a row of its {self.name} has more cells than there are columns"
                )
            return self.columns[index]
        column = self.columns[index % len(self.columns)]
        left, right = (
            column.left_padding if index else 0,
            column.right_padding if index < column_count - 1 else 0,
        )
        return replace(column, left_padding=left, right_padding=right)

    def to_spoken_tex(self, rows: list[list[str]]) -> str:
        """Return the TeX from which mathra generates the speech for a table of `rows`."""
        name = "matrix" if self.name == "array" else self.name
        lines = ("&".join(row) for row in rows)
        body = r"\\".join(f"{{}}{line}" if line.startswith(("[", "*")) else line for line in lines)
        return rf"\begin{{{name}}}{body}\end{{{name}}}"


def read_table_layout(name: str, reader: TokenReader) -> TableLayout | None:
    """Read the arguments of environment `name` and return its layout, or None if not tabular."""
    if matrix := _MATRIX.fullmatch(name):
        kind, small, starred = matrix.groups()
        align = _read_position_option("lcr", reader) if starred else "c"
        layout = TableLayout(
            f"{kind}matrix", (Column(align),), delimiters=_MATRIX_DELIMITERS.get(kind, "")
        )
        if small:
            columns = (Column(align, 200, 200),)
            return replace(layout, columns=columns, size=SCRIPT, stretch=0.5, row_gap=220)
        return layout
    if cases := _CASES.fullmatch(name):
        display, right, starred = cases.groups()
        condition = Column("l", before=(r"\text", "{"), after=("}",)) if starred else Column("l")
        size, delimiters = DISPLAY if display else TEXT, r". \}" if right else r"\{ ."
        case_columns = (Column("l"), condition)
        return TableLayout(
            f"{right}cases", case_columns, size=size, stretch=1.2, delimiters=delimiters
        )
    if name in ("array", "darray", "tabular", "subarray"):
        position = _read_position_option("tcb", reader)
        array_columns = read_columns(reader.read_argument(name))
        if name == "subarray":
            return TableLayout(
                "matrix", tuple(array_columns), size=SCRIPT, stretch=0.5, row_gap=150
            )
        if name == "tabular":
            array_columns = [
                replace(column, before=(r"\text", "{"), after=("}", *column.after))
                for column in array_columns
            ]
        size = DISPLAY if name == "darray" else TEXT
        return TableLayout(
            "array", tuple(array_columns), repeats_columns=False, size=size, position=position
        )
    return _read_alignment_layout(name.removesuffix("*"), reader)


def read_columns(tokens: Tokens) -> list[Column]:
    """Parse an array's column specification, such as `cc|c`."""
    reader = TokenReader(tokens)
    columns: list[Column] = []
    next_column = Column("")
    while reader.peek():
        reader.skip_spaces()
        token = reader.read_token()
        if token in ("l", "c", "r"):
            columns.append(replace(next_column, align=token))
            next_column = Column("")
        elif token in ("|", ":") and columns:
            columns[-1] = replace(columns[-1], right_rules=columns[-1].right_rules + token)
        elif token in ("|", ":"):
            next_column = replace(next_column, left_rules=next_column.left_rules + token)
        elif token == "@":
            separator = tuple(reader.read_argument(token))
            separator = ("{", *separator, "}") if separator else ()
            if columns:
                columns[-1] = replace(
                    columns[-1], right_padding=0, after=columns[-1].after + separator
                )
            next_column = replace(next_column, left_padding=0, before=() if columns else separator)
        elif token == ">":
            next_column = replace(
                next_column, before=(*next_column.before, *reader.read_argument(token))
            )
        elif token == "*":
            count = to_name(reader.read_argument(token))
            repeated = reader.read_argument(token)
            if not (count.isdecimal() and len(count) < 3) or "*" in repeated:
                raise ContentError("*{count}{columns} requires a count below 100 and no nested *")
            reader.push_front(repeated * int(count))
        else:
            raise ContentError(f'unsupported array column type "{token}". Use l, c or r')
    if not columns:
        raise ContentError("an array requires a column specification, as in \\begin{array}{cc}")
    return columns


def _read_alignment_layout(name: str, reader: TokenReader) -> TableLayout | None:
    """Return the layout of an alignment such as `align` or `gather`, or None for other names."""
    columns: tuple[Column, ...]
    if name in _ALIGNED_ENVIRONMENTS:
        gap = 0 if name in ("alignat", "alignedat") else 2000
        kind, columns = "aligned", (Column("r", gap, 0), Column("l", 0, 0, before=_EMPTY_GROUP))
    elif name == "eqnarray":
        middle = Column("c", 0, 0, before=_EMPTY_GROUP, after=_EMPTY_GROUP)
        kind, columns = (
            "aligned",
            (Column("r", 0, 0), middle, Column("l", 0, 0, before=_EMPTY_GROUP)),
        )
    elif name in _GATHERED_ALIGNMENTS:
        kind, columns = "gathered", (Column(_GATHERED_ALIGNMENTS[name], 0, 0),)
    elif name in ("multline", "multlined"):
        kind, columns = "multline", (Column("c", 0, 0, before=_EMPTY_GROUP),)
    else:
        return None
    position = _read_position_option("tcb", reader) if name.endswith(("ed", "edat")) else "c"
    if name in ("alignat", "alignedat"):
        reader.read_argument(name)
    repeats_columns = kind == "aligned" and name != "eqnarray"
    return TableLayout(kind, columns, repeats_columns, DISPLAY, row_gap=300, position=position)


def _read_position_option(choices: str, reader: TokenReader) -> str:
    """Read an option such as `[t]`, or return "c". Other brackets belong to the first cell."""
    if not reader.accept("["):
        return "c"
    letter = reader.read_argument("[")
    if to_name(letter) in list(choices) and reader.accept("]"):
        return to_name(letter)
    reader.push_front(["[", *letter] if len(letter) == 1 else ["[", "{", *letter, "}"])
    return "c"
