"""Reading every row of a table as text, with no detection of titles, comments or column types."""

import io
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from python_calamine import CalamineWorkbook, CellError

from .options import Options
from .rows import Row, Source
from .text_files import read_text
from .workbooks import WORKBOOK_SIGNATURES, Workbook

_WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
_OPTIONS = Options(
    header=True,
    decimal=None,
    day_first=None,
    text=True,
    sheet=None,
    sep=None,
    encoding="utf-8",
    skiprows=range(0),
    skipfooter=0,
    na_values=frozenset(),
    flags=(),
    totals=None,
    merged="repeat",
)


def read_raw_rows(path: Path) -> list[tuple[int, list[str]]]:
    """Return the line number and the cells of each non-empty row of a table with a header.

    `path` is a UTF-8 text file, or a workbook with one non-empty visible sheet. The caller has no
    options to pass, so the message of a `DataError` suggests none.
    """
    content = path.read_bytes()
    if content.startswith(WORKBOOK_SIGNATURES) or path.suffix.lower() in _WORKBOOK_SUFFIXES:
        rows = _read_workbook_rows(path, content)
    else:
        rows = _read_text_rows(path, content)
    return [(row.line, list(row.cells)) for row in rows]


def _read_text_rows(path: Path, content: bytes) -> list[Row]:
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise Source(path).make_error("this is not UTF-8. Save the table as UTF-8.", line) from None
    if "\0" in text:
        raise Source(path).make_error("this is not UTF-8 text. Save the table as UTF-8.")
    # The header decides, so that the spaces or semicolons in a single column never split it.
    header = re.sub(r'"[^"]*"', "", text.lstrip().partition("\n")[0])
    _, rows = read_text(path, content, replace(_OPTIONS, sep=max(",;\t", key=header.count)))
    return rows


def _read_workbook_rows(path: Path, content: bytes) -> list[Row]:
    workbook = Workbook(path, content)
    sources = [Source(path, sheet=name) for name in workbook.visible_sheet_names]
    sheets = [
        (source, rows) for source in sources if (rows := workbook.read_rows(source, _OPTIONS))
    ]
    if not sheets:
        return []
    if len(sheets) > 1:
        message = f"has {len(sheets)} non-empty sheets; expected 1. Save one of them as CSV."
        raise Source(path).make_error(message)
    [(source, rows)] = sheets
    _reject_error_cells(source, content)
    return rows


def _reject_error_cells(source: Source, content: bytes) -> None:
    """Raise `DataError` for a cell such as #N/A, which `Workbook` returns as an empty cell."""
    assert source.sheet is not None
    with CalamineWorkbook.from_filelike(io.BytesIO(content)) as workbook:
        sheet = workbook.get_sheet_by_name(source.sheet, load_merged_cells=False)
    grid: Sequence[Sequence[object]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    for line, cells in enumerate(grid, 1):
        for column, cell in enumerate(cells, 1):
            if isinstance(cell, CellError):
                message = (
                    f"expected a value, got the error {cell.value}. Fix the formula or clear it."
                )
                raise source.make_error(message, line, column)
