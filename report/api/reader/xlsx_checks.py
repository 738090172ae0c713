"""Checks of an .xlsx file's XML for problems that calamine, the cell reader, does not report.

Calamine allocates memory for every cell up to the farthest one, and aborts the process if the
allocation fails. It also reads an uncalculated formula as an empty cell or a zero.
"""

import posixpath
import string
from dataclasses import dataclass
from xml.etree import ElementTree
from zipfile import ZipFile

from .rows import Source

MAX_UNCOMPRESSED_BYTES = 500 * 2**20
MAX_CELLS = 20_000_000  # from A1 to the last row and the last column
_MAX_SPARSE_CELLS = 2_000_000  # up to this size, a sheet is read however sparse it is
_MIN_FILLED_FRACTION = 0.02


@dataclass(frozen=True)
class Position:
    """The one-based coordinates of a cell in a sheet."""

    line: int = 0
    column: int = 0


@dataclass
class SheetStats:
    """Statistics from one pass over a sheet's XML."""

    filled_count: int = 0
    bottommost: Position = Position()
    rightmost: Position = Position()
    first_uncalculated: Position | None = None  # the first formula with no value


def check_uncompressed_size(source: Source, archive: ZipFile) -> None:
    """Raise `DataError` if the uncompressed size of `archive` exceeds `MAX_UNCOMPRESSED_BYTES`."""
    if sum(part.file_size for part in archive.infolist()) > MAX_UNCOMPRESSED_BYTES:
        raise source.make_error(
            f"exceeds the limit of {MAX_UNCOMPRESSED_BYTES // 2**20} MB when uncompressed."
        )


def check_size(source: Source, stats: SheetStats) -> None:
    """Raise `DataError` if the sheet exceeds `MAX_CELLS`, or if an outlying cell inflates it."""
    row_count, column_count = stats.bottommost.line, stats.rightmost.column
    size = f"{row_count:,} rows by {column_count:,} columns"
    if row_count * column_count > max(_MAX_SPARSE_CELLS, stats.filled_count / _MIN_FILLED_FRACTION):
        # A full-size sheet has 64 times as many rows as columns.
        outlier = stats.bottommost if row_count > 64 * column_count else stats.rightmost
        message = f"this cell is far from the others, and makes the sheet {size}. Delete it."
        raise source.make_error(message, outlier.line, outlier.column)
    if row_count * column_count > MAX_CELLS:
        raise source.make_error(
            f'has {size} in "{source.sheet}". The limit is {MAX_CELLS:,} cells.'
        )


def check_formulas(source: Source, stats: SheetStats) -> None:
    """Raise `DataError` if the sheet has a formula that was never calculated."""
    if position := stats.first_uncalculated:
        hint = "Open the workbook in a spreadsheet program, recalculate it and save it."
        raise source.make_error(
            f"this formula has no saved value. {hint}", position.line, position.column
        )


def scan_sheet(archive: ZipFile, name: str) -> SheetStats:
    """Return the extent and formula state of sheet `name`, holding one row in memory at a time."""
    workbook = ElementTree.fromstring(archive.read("xl/workbook.xml"))
    stats, line = SheetStats(), 0
    first_formula, are_all_zero = None, True
    with archive.open(_get_sheet_path(archive, workbook, name)) as part:
        for _, row in ElementTree.iterparse(part):
            if not row.tag.endswith("}row"):
                continue
            namespace = row.tag.removesuffix("row")
            line = int(row.get("r", line + 1))
            filled_indexes = [index for index, cell in enumerate(row) if len(cell)]
            if filled_indexes:
                stats.filled_count += len(filled_indexes)
                last_position = _get_position(row, line, filled_indexes[-1])
                stats.bottommost = max(
                    stats.bottommost, last_position, key=lambda position: position.line
                )
                stats.rightmost = max(
                    stats.rightmost, last_position, key=lambda position: position.column
                )
            for index in filled_indexes:
                if row[index].find(namespace + "f") is not None:
                    value = row[index].findtext(namespace + "v")
                    first_formula = first_formula or _get_position(row, line, index)
                    are_all_zero = are_all_zero and value == "0"
                    is_empty_text = value == "" and row[index].get("t") == "str"
                    if not value and not is_empty_text and not stats.first_uncalculated:
                        stats.first_uncalculated = _get_position(row, line, index)
            row.clear()
    # Some programs store 0 for every formula and request a recalculation on load.
    if are_all_zero and workbook.find("{*}calcPr[@fullCalcOnLoad='1']") is not None:
        stats.first_uncalculated = first_formula
    return stats


def _get_sheet_path(archive: ZipFile, workbook: ElementTree.Element, name: str) -> str:
    """Return the path of the XML for sheet `name` inside `archive`."""
    relationships = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {
        relationship.attrib["Id"]: relationship.attrib["Target"] for relationship in relationships
    }
    sheet = {sheet.get("name"): sheet for sheet in workbook.iterfind("{*}sheets/{*}sheet")}[name]
    attributes = {key.rpartition("}")[2]: value for key, value in sheet.items()}
    return posixpath.normpath(posixpath.join("/xl", targets[attributes["id"]])).lstrip("/")


def _get_position(row: ElementTree.Element, line: int, index: int) -> Position:
    """Return the position of cell `index` in `row`. Its reference, such as "AB12", is optional."""
    column = 0
    for letter in row[index].get("r", "").rstrip(string.digits).upper():
        column = 26 * column + ord(letter) - ord("A") + 1
    return Position(line, column or index + 1)
