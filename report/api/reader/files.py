"""File format detection (text or workbook) and worksheet selection."""

from contextlib import suppress
from pathlib import Path

from report.diagnostics import DataError, suggest_name

from .cells import is_majority, is_value
from .header import SAMPLE_ROWS
from .options import Options
from .rows import RawTable, Source
from .table import find_table
from .text_files import read_text
from .workbooks import WORKBOOK_SIGNATURES, Workbook

MAX_FILE_BYTES = 100 * 2**20


def read_file(path: Path, options: Options) -> RawTable:
    """Read the table in `path`. Detect the format by content, as some text files are named .xls."""
    if (size := path.stat().st_size) > MAX_FILE_BYTES:
        message = f"has {size / 2**20:.0f} MB, and the limit is {MAX_FILE_BYTES // 2**20} MB."
        raise Source(path).make_error(message)
    content = path.read_bytes()
    if not content.startswith(WORKBOOK_SIGNATURES):
        source, rows = read_text(path, content, options)
        return find_table(source, rows, options)
    workbook = Workbook(path, content)
    if options.sheet is None:
        return _read_default_sheet(workbook, options)
    source = Source(path, sheet=_resolve_sheet_name(workbook, options.sheet))
    return find_table(source, workbook.read_rows(source, options), options)


def _resolve_sheet_name(workbook: Workbook, sheet: str | int) -> str:
    """Return the name of `sheet`, which is a name or an index. Raise `DataError` if not found."""
    if isinstance(sheet, int) and 0 <= sheet < len(workbook.sheet_names):
        return workbook.sheet_names[sheet]
    if isinstance(sheet, str) and sheet in workbook.sheet_names:
        return sheet
    raise Source(workbook.path).make_error(
        f'has no sheet "{sheet}".{suggest_name(sheet, workbook.sheet_names)}'
    )


def _read_default_sheet(workbook: Workbook, options: Options) -> RawTable:
    """Read the first non-empty sheet. Raise `DataError` if a later one may be the intended one."""
    sheets = (Source(workbook.path, sheet=name) for name in workbook.visible_sheet_names)
    for source in sheets:
        if rows := workbook.read_rows(source, options):
            table = find_table(source, rows, options)
            break
    else:
        raise Source(workbook.path).make_error("is empty.")
    other_candidates = []
    for source in sheets:  # the generator resumes after the sheet that was read
        with suppress(DataError):  # a sheet without a table is not a candidate
            other = find_table(
                source, workbook.read_first_rows(source, SAMPLE_ROWS, options), options
            )
            follows_cover = _is_cover_sheet(table) and not _is_cover_sheet(other)
            if _has_same_header(table, other) or follows_cover:
                other_candidates.append(source.sheet)
    if other_candidates:
        names = ", ".join(f'"{name}"' for name in [table.source.sheet, *other_candidates])
        raise table.source.make_error(
            f"has several sheets that may hold the table: {names}. "
            f'To choose one, pass sheet="{other_candidates[0]}" or another of them.'
        )
    return table


def _has_same_header(table: RawTable, other: RawTable) -> bool:
    """Return whether `other` has all of the column names of `table`, or nearly the same names."""
    names = {name.casefold() for name in table.names}
    other_names = {name.casefold() for name in other.names}
    return names <= other_names or len(names & other_names) >= 0.75 * len(names | other_names)


def _is_cover_sheet(table: RawTable) -> bool:
    """Return whether `table` is a cover or notes: a short column of words, or labeled prose."""
    if len(table.columns) > 2 or any(len(column.cells) > SAMPLE_ROWS for column in table.columns):
        return False
    labels, texts = table.columns[0].cells, table.columns[-1].cells
    if len(table.columns) == 1:
        return not is_majority(map(is_value, texts))
    return is_majority(
        label.endswith(":") or text.count(" ") > 1
        for label, text in zip(labels, texts, strict=True)
    )
