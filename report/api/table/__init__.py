"""The `Table` result type: raw values for templates and `results.json`, and formatted cells."""

import copy
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

lazy import pandas as pd

from report.model.tables import TableData

from . import notebook
from .adapters import adapt_table
from .best_cells import Best, highlight_best
from .formats import Format
from .frames import MAX_CELLS, to_plain_value
from .lookup import Axis, Cells
from .sheets import Sheet

__all__ = ["MAX_CELLS", "Table"]


@dataclass(init=False, eq=False, repr=False)
class Table(TableData):
    """A table built from a pandas, polars or Arrow frame, a Styler or a statsmodels summary.

    `formats` is one format (`".1%"`, `"${:,.2f}"`, `"%b %Y"` or a function) for every number, or a
    dict of formats keyed by column or axis name. `best` highlights the minimum or maximum `per`
    table, row or column; a dict keyed by column highlights only those columns. `index` sets whether
    row labels are shown; by default they are, unless they are just 0, 1, 2 and so on. `notes` are
    printed below the table, and may contain formulas between dollar signs.
    """

    sheets: list[Sheet]  # usually one; several for a summary; none if too large to render
    notes: list[str]  # $…$ delimits a formula

    def __init__(
        self,
        frame: Any,
        formats: Format | Mapping[Any, Format] | None = None,
        best: Best | Mapping[Any, Best] | None = None,
        per: Literal["table", "row", "column"] = "table",
        index: bool | None = None,
        notes: str | Sequence[str] = "",
    ) -> None:
        adapted = adapt_table(frame, formats, index)
        values = adapted.frame
        self.index, self.columns = to_plain_value(values.index), to_plain_value(values.columns)
        self.index_names, self.column_names = (
            to_plain_value(values.index_names),
            to_plain_value(values.column_names),
        )
        by_row = (
            zip(*map(to_plain_value, values.cells), strict=True)
            if values.cells
            else [()] * values.row_count
        )
        self.data = list(map(list, by_row))
        self.sheets = highlight_best(adapted.sheets, values, best, per)
        self.notes = [note.replace("$", r"\$") for note in adapted.notes] + _split_notes(notes)
        self.name = "the table"

    def copy_with_name(self, name: str) -> Table:
        """Return a shallow copy whose error messages refer to it as `name`."""
        table = copy.copy(self)
        table.name = name
        return table

    @cached_property
    def frame(self) -> pd.DataFrame:
        """The cells as a DataFrame."""

        def make_index(labels: list[Any], names: list[Any]) -> Any:
            if len(names) > 1:
                return pd.MultiIndex.from_tuples(labels, names=names)
            return pd.Index(labels, name=names[0], tupleize_cols=False)

        rows, columns = (
            make_index(self.index, self.index_names),
            make_index(self.columns, self.column_names),
        )
        return pd.DataFrame(self.data, rows, columns)

    def cell(self, row: Hashable, column: Hashable) -> Any:
        """Return the value with the labels `row` and `column`. A multi-level label is a tuple."""
        return self.data[self._row_axis.find_index(row, self.name)][
            self._column_axis.find_index(column, self.name)
        ]

    def row(self, label: Hashable) -> Cells:
        """Return the values of the row `label`, keyed by column label."""
        return Cells(self.columns, self.data[self._row_axis.find_index(label, self.name)])

    def column(self, label: Hashable) -> Cells:
        """Return the values of the column `label`, keyed by row label."""
        column_index = self._column_axis.find_index(label, self.name)
        if column_index not in self._column_cells:
            self._column_cells[column_index] = Cells(
                self.index, [row[column_index] for row in self.data]
            )
        return self._column_cells[column_index]

    def __repr__(self) -> str:
        return f"<Table of {len(self.index):,} × {len(self.columns):,} cells>"

    def _repr_html_(self) -> str | None:
        """Return the HTML for display in a notebook."""
        return notebook.render_html(self.sheets, self.notes) if self.sheets else None

    @cached_property
    def _row_axis(self) -> Axis:
        return Axis("row", self.index)

    @cached_property
    def _column_axis(self) -> Axis:
        return Axis("column", self.columns)

    @cached_property
    def _column_cells(self) -> dict[int, Cells]:
        """A cache of `column` results, because a loop may request the same column for every row."""
        return {}


def _split_notes(notes: str | Sequence[str]) -> list[str]:
    """Split `notes` into non-empty lines. Raise `TypeError` if a note is not a string."""
    texts: Sequence[Any] = notes if isinstance(notes, list | tuple) else [notes or ""]
    for text in texts:
        if not isinstance(text, str):
            raise TypeError(
                f"notes must be a string or a list of strings, not {type(text).__name__}."
            )
    return [line.strip() for text in texts for line in text.splitlines() if line.strip()]
