"""The reader's intermediate representations: rows, and then named but untyped columns."""

import datetime
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from report.diagnostics import DataError, Diagnostic, SourceLocation

# The typed value of a workbook cell that is not text.
type NativeValue = bool | int | float | datetime.date | datetime.time | datetime.timedelta


@dataclass(frozen=True)
class Source:
    """The file, and the delimiter or worksheet, that a table is read from."""

    path: Path
    separator: str | None = None  # None in a workbook
    sheet: str | None = None  # None in a text file

    def make_error(self, message: str, line: int = 0, column: int | None = None) -> DataError:
        """Return a `DataError` for the file or for one cell. `line` and `column` are one-based."""
        if column is not None:
            message = f"line {line}, column {column}: {message}"
            if self.sheet is not None:
                message = f'sheet "{self.sheet}", {message}'
        return DataError(Diagnostic(SourceLocation(str(self.path), line), message))


@dataclass(slots=True)
class Row:
    """One row of a file, with the text of each cell."""

    line: int
    cells: Sequence[str]
    natives: Sequence[NativeValue | None] = ()  # in a workbook, one for each cell
    spans: Sequence[range] = ()  # the column indexes of each horizontally merged cell

    def get_cell(self, index: int) -> str:
        """Return the text of the cell at `index`, or "" if the row is shorter."""
        return self.cells[index] if index < len(self.cells) else ""

    def count_filled_cells(self) -> int:
        """Return the number of non-empty cells."""
        return len(self.cells) - self.cells.count("")

    def get_last_filled_position(self) -> int:
        """Return the one-based position of the last non-empty cell."""
        return max(position for position, cell in enumerate(self.cells, 1) if cell)


@dataclass(frozen=True)
class Column:
    """One column of a table, before type inference."""

    name: str
    position: int  # one-based, in the file
    cells: list[str]
    natives: list[NativeValue | None]  # one for each cell
    lines: list[int]  # one for each cell
    source: Source

    def iter_cells_with_natives(self) -> Iterator[tuple[str, NativeValue | None]]:
        """Iterate over (text, native value or None) for each cell."""
        return zip(self.cells, self.natives, strict=True)

    def make_error_for_first(self, is_invalid: Callable[[str], object], reason: str) -> DataError:
        """Return a `DataError` that quotes the first cell matching `is_invalid`, then `reason`."""
        index = next(i for i, cell in enumerate(self.cells) if is_invalid(cell))
        return self.make_error_at(index, reason)

    def make_error_at(self, index: int, reason: str) -> DataError:
        """Return a `DataError` that quotes the cell at `index`, followed by `reason`."""
        message = f'"{self.cells[index][:80]}" {reason}'
        return self.source.make_error(message, self.lines[index], self.position)

    @property
    def text_option(self) -> str:
        """The `read_table` argument that keeps this column as text, for use in hints."""
        return f'text=["{self.name}"]'


@dataclass(frozen=True)
class RawTable:
    """A table whose columns have names, but no types yet."""

    source: Source
    columns: list[Column]
    has_header: bool

    @property
    def names(self) -> list[str]:
        """The names of the columns."""
        return [column.name for column in self.columns]
