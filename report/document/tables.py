"""Build `Grid` nodes from Markdown tables and from the tables that analyses return."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from report.api.table import Table
from report.api.table.frames import describe_exceeded_limit
from report.api.table.sheets import Entry, Sheet
from report.diagnostics import ContentError, SourceLocation
from report.formatting.locale import Language
from report.formatting.math_delimiters import split_formulas
from report.model import tree
from report.model.tree import Cell, Grid, Nodes, Row

from .table_numbers import find_decimal_indices, is_estimate, is_missing_text, strip_tex

_NUMERIC_KINDS = ("number", "verbatim number", "missing")


def from_markdown(
    rows: list[list[Nodes]], alignments: list[str], location: SourceLocation, language: Language
) -> Grid:
    """Build a grid whose header is the first of `rows` and whose first column has row labels."""
    if problem := describe_exceeded_limit(len(rows) - 1, len(alignments)):
        raise ContentError(f"this table {problem}")

    def build_cell(children: Nodes) -> Cell:
        text = tree.to_plain_text(children)
        if any(isinstance(child, tree.InlineMath) for child in children):
            text = strip_tex(text)
        return Cell(location, text, children, is_numeric=is_missing_text(text) or is_estimate(text))

    header_cells, *body = [list(map(build_cell, row)) for row in rows]
    columns = [
        _set_decimal_indices([row[j] for row in body], language) for j in range(len(alignments))
    ]
    resolved = (
        align or _choose_alignment(cells) for align, cells in zip(alignments, columns, strict=True)
    )
    label_column_count = 1 if len(columns) > 1 else 0
    return Grid(
        location,
        (Row(location, tuple(header_cells)),),
        _to_rows(columns, location),
        tuple(resolved),
        label_column_count,
    )


def from_result(table: Table, location: SourceLocation, language: Language) -> Grid:
    """Build a grid from a `table` that an analysis returned."""
    if not table.sheets:
        problem = describe_exceeded_limit(len(table.index), len(table.columns))
        raise ContentError(f"{table.name} {problem} Show a summary of it, or its first rows.")
    first, *subtables = (_from_sheet(sheet, location, language) for sheet in table.sheets)
    notes = tuple(_parse_note(note, location) for note in table.notes)
    return replace(first, subtables=tuple(subtables), notes=notes, table=table)


def _parse_note(note: str, location: SourceLocation) -> tree.Paragraph:
    """Parse a table note, which consists of text and formulas, like a plot label."""
    nodes: list[tree.Node] = []
    for index, part in enumerate(split_formulas(note)):
        if index % 2:
            nodes.append(tree.InlineMath(location, (part,)))
        elif part:
            nodes.append(tree.Text(location, part.replace(r"\$", "$")))
    return tree.Paragraph(location, tuple(nodes))


def _from_sheet(sheet: Sheet, location: SourceLocation, language: Language) -> Grid:
    def build_cell(entry: Entry, is_number: bool = False) -> Cell:
        if entry.kind == "math":
            formula = (tree.InlineMath(location, (entry.text,)),)
            return Cell(location, strip_tex(entry.text), formula, style=entry.style)
        is_numeric = is_number or entry.kind in _NUMERIC_KINDS
        return Cell(
            location,
            entry.localize_text(language),
            (),
            is_numeric,
            None,
            entry.is_best,
            entry.style,
        )

    columns, alignments = [], []
    for index, entries in enumerate(sheet.get_body_columns()):
        if index < len(sheet.labels):
            columns.append(list(map(build_cell, entries)))
            alignments.append("left")
            continue
        cells = _set_decimal_indices(
            list(map(build_cell, entries, _detect_numeric_texts(entries), strict=True)), language
        )
        kinds = {entry.kind for entry in entries} - {"missing"}
        columns.append(cells)
        alignments.append("right" if kinds == {"duration"} else _choose_alignment(cells))
    header = tuple(Row(location, tuple(map(build_cell, row))) for row in sheet.get_header_rows())
    return Grid(
        location,
        header,
        _to_rows(columns, location),
        tuple(alignments),
        len(sheet.labels),
        sheet.title,
    )


def _detect_numeric_texts(entries: Sequence[Entry]) -> list[bool]:
    """Return for each entry of a column whether its text is typeset as a number.

    A column of digit-only strings is treated as identifiers, and stays text.
    """
    texts = [entry.text.strip() if entry.kind == "text" else "" for entry in entries]
    estimates = [text for text in texts if is_estimate(text)]
    number_count = sum(entry.kind in ("number", "verbatim number") for entry in entries)
    word_count = sum(not is_missing_text(text) for text in texts) - len(estimates)
    is_identifier_column = not number_count and all(map(str.isdigit, estimates))
    if is_identifier_column or word_count >= number_count + len(estimates):
        return [False] * len(entries)
    return [
        is_missing_text(text) or is_estimate(text)
        for text in (entry.text.strip() for entry in entries)
    ]


def _set_decimal_indices(cells: list[Cell], language: Language) -> list[Cell]:
    """Return the `cells` of a column with the decimal index of each number set."""
    decimal_indices = find_decimal_indices(
        [cell.text if cell.is_numeric else "" for cell in cells], language
    )
    return [
        cell
        if decimal_index is None
        else Cell(
            cell.location, cell.text, cell.children, True, decimal_index, cell.is_best, cell.style
        )
        for cell, decimal_index in zip(cells, decimal_indices, strict=True)
    ]


def _choose_alignment(cells: Sequence[Cell]) -> str:
    """Return the alignment that all `cells` specify, or else "right" if most are numeric."""
    requested = {cell.style.align if cell.style else "" for cell in cells}
    if len(requested) == 1 and (align := requested.pop()):
        return align
    nonempty = [cell for cell in cells if not is_missing_text(cell.text)] or cells
    return "right" if sum(cell.is_numeric for cell in nonempty) > len(nonempty) / 2 else "left"


def _to_rows(columns: Iterable[Sequence[Cell]], location: SourceLocation) -> tuple[Row, ...]:
    return tuple(Row(location, cells) for cells in zip(*columns, strict=True))
