"""Helpers that format a `Table` in-process, without a build."""

from report.diagnostics import SourceLocation
from report.document.tables import from_result
from report.formatting import table_layout
from report.system import codec
from tests.support.templates import get_language, make_project


def to_grid(table, language="en"):
    """Return the grid for `table` after a round trip through the cache codec, as in a build."""
    stored = codec.decode(codec.encode(table))
    return from_result(
        stored, SourceLocation("main"), get_language(make_project("", language=language))
    )


def format_table(table, language="en"):
    """Return the header rows and body rows of `table` as one string, with " | " between rows."""
    rows = []
    for subtable in table_layout.get_subtables(to_grid(table, language)):
        rows += [
            [header.cell for header in row] for row in table_layout.merge_header_rows(subtable)
        ]
        rows += [row.cells for row in subtable.body]
    return " | ".join(" ".join(filter(None, map(_format_cell, row))) for row in rows)


def _format_cell(cell):
    if not cell.is_numeric:
        return cell.text
    return "".join(
        f"^{run}" if is_superscript else run
        for run, is_superscript in table_layout.split_number_runs(cell.text)
    )
