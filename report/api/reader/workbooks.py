"""Parsing of a worksheet into rows."""

import datetime
import io
import unicodedata
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from xml.etree.ElementTree import ParseError

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from .cells import YEAR
from .options import Options
from .rows import NativeValue, Row, Source
from .xlsx_checks import check_formulas, check_size, check_uncompressed_size, scan_sheet

WORKBOOK_SIGNATURES = (
    b"PK\3\4",
    b"\xd0\xcf\x11\xe0",
)  # magic bytes of a zip archive and a legacy .xls file


class Workbook:
    """An open workbook."""

    def __init__(self, path: Path, content: bytes) -> None:
        self.path = path
        with self._translate_errors():
            self._archive = None
            if content.startswith(WORKBOOK_SIGNATURES[0]):
                self._archive = zipfile.ZipFile(io.BytesIO(content))
                check_uncompressed_size(Source(path), self._archive)
            self._workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        self._part_names = self._archive.namelist() if self._archive else []
        self.sheet_names = self._workbook.sheet_names
        self.visible_sheet_names = [
            sheet.name
            for sheet in self._workbook.sheets_metadata
            if sheet.visible == SheetVisibleEnum.Visible and sheet.typ == SheetTypeEnum.WorkSheet
        ]

    def read_rows(self, source: Source, options: Options) -> list[Row]:
        """Return the rows of `source.sheet`, omitting empty and skipped rows."""
        return self._read_rows(source, options, count=None)

    def read_first_rows(self, source: Source, count: int, options: Options) -> list[Row]:
        """Return the first `count` rows, without validating formulas or merged cells."""
        return self._read_rows(source, options, count)

    def _read_rows(self, source: Source, options: Options, count: int | None) -> list[Row]:
        assert source.sheet is not None
        # calamine cannot list the merged cells of an .ods file.
        can_list_merges = "content.xml" not in self._part_names
        with self._translate_errors():
            if self._archive and "xl/workbook.xml" in self._part_names:
                stats = scan_sheet(self._archive, source.sheet)
                check_size(source, stats)
                if count is None:
                    check_formulas(source, stats)
            sheet = self._workbook.get_sheet_by_name(
                source.sheet, load_merged_cells=can_list_merges
            )
            grid = sheet.to_python(skip_empty_area=False, nrows=count)
            merged_ranges = sheet.merged_cell_ranges if can_list_merges else []
        rows = [_make_row(line, values) for line, values in enumerate(grid, 1)]
        spans = defaultdict(list)
        for (top, left), (bottom, right) in merged_ranges:
            if top < len(rows) and rows[top].get_cell(left):
                if right > left:
                    spans[top].append(range(left, min(right + 1, len(rows[top].cells))))
                merged = options.merged if count is None else "repeat"
                _fill_down(source, rows[top : bottom + 1], left, merged)
        for top, ranges in spans.items():
            rows[top].spans = ranges
        return [row for row in rows if any(row.cells) and not options.is_line_skipped(row.line)]

    @contextmanager
    def _translate_errors(self) -> Iterator[None]:
        """Convert any library's error about a corrupt workbook to a `DataError` for the file."""
        try:
            yield
        except (CalamineError, zipfile.BadZipFile, zlib.error, ParseError, KeyError) as error:
            message = f"is not a readable workbook: {error}."
            raise Source(self.path).make_error(message) from None


def _make_row(line: int, values: Sequence[NativeValue | str]) -> Row:
    natives = [_to_native(value) for value in values]
    cells = [
        unicodedata.normalize("NFC", str(value).strip()) if native is None else _to_text(native)
        for value, native in zip(values, natives, strict=True)
    ]
    return Row(line, cells, natives)


def _to_native(value: NativeValue | str) -> NativeValue | None:
    """Return `value`, or None for text. Restore integers, which workbooks store as floats."""
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        return int(value)
    if isinstance(value, float) and f"{value:.15g}" == f"{value:.12g}":
        return float(f"{value:.15g}")  # 0.8 for 0.7999999999999999, as the spreadsheet shows it
    return None if isinstance(value, str) else value


def _to_text(value: NativeValue) -> str:
    """Format `value` for use in a header, a message or a text column."""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return f"{value:.15g}"  # spreadsheets display at most 15 significant digits
    return value.isoformat() if isinstance(value, datetime.date) else str(value)


def _fill_down(source: Source, rows: list[Row], index: int, merged: str | None) -> None:
    """Copy a merged cell's value from the first of `rows`, which stores it, to the others."""
    first_row, *rows_below = rows
    cell, native = first_row.cells[index], first_row.natives[index]
    # A numeric group label applies to each row, but a repeated amount would be counted twice.
    is_label = not any(first_row.cells[:index]) or YEAR.fullmatch(cell)
    if rows_below and type(native) in (int, float):
        if merged == "once":
            return
        if merged is None and not is_label:
            raise source.make_error(
                f'"{cell}" is merged over {len(rows)} rows. If it applies to each row, pass '
                'merged="repeat". If it is their sum, pass merged="once".',
                first_row.line,
                index + 1,
            )
    for row in rows_below:
        assert isinstance(row.cells, list) and isinstance(row.natives, list)
        row.cells[index], row.natives[index] = cell, native
