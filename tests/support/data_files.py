"""Builders for the CSV files and workbooks in `read_table` tests."""

import io

import openpyxl

from tests.support.harness import TEST_DATA

TABLES = TEST_DATA / "tables"


def make_workbook(*sheets, merge=()):
    """Return the bytes of a workbook with the rows in `sheets`, and `merge` ranges on the first."""
    workbook, buffer = openpyxl.Workbook(), io.BytesIO()
    workbook.remove(workbook.active)
    for number, rows in enumerate(sheets, 1):
        sheet = workbook.create_sheet(f"S{number}")
        for row in rows:
            sheet.append(row)
    for cells in merge:
        workbook["S1"].merge_cells(cells)
    workbook.save(buffer)
    return buffer.getvalue()


def make_csv(*cells, name="x"):
    """Return CSV text with `cells` in its second column."""
    return f"key,{name}\n" + "".join(f'k{i},"{cell}"\n' for i, cell in enumerate(cells))


def write_file(path, content):
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path
