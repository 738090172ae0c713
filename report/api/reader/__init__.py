"""`read_table`, which reads a data file and detects its format, header and column types.

`text_files` or `workbooks` parses the file into rows. `table` locates the table in those rows,
using `table_bounds` and `header`. `totals` detects rows that sum other rows, and `columns` infers
the type of each column.
"""

import os
from collections.abc import Collection
from pathlib import Path
from typing import Literal

lazy import pandas as pd

# Lazy, so that a build that reads no table does not import pandas.
lazy from .columns import to_frame
lazy from .files import read_file
lazy from .options import Options, to_tuple
lazy from .totals import handle_totals


def read_table(
    path: str | os.PathLike[str],
    *,
    header: bool | None = None,
    decimal: Literal[".", ","] | None = None,
    day_first: bool | None = None,
    text: Collection[str] | bool = (),
    sheet: str | int | None = None,
    sep: str | None = None,
    encoding: str | None = None,
    skiprows: int | Collection[int] = 0,
    skipfooter: int = 0,
    na_values: Collection[str | float] | float = (),
    flags: Collection[str] = (),
    totals: Literal["keep", "drop"] | None = None,
    merged: Literal["repeat", "once"] | None = None,
) -> pd.DataFrame:
    """Read a CSV, TSV, `.data` or `.xlsx` file as a DataFrame of numbers, dates, booleans and text.

    An ambiguous or malformed file raises `DataError`, which names the line, the column and the
    option to pass. Unnamed columns are called "column 1", "column 2" and so on.

    Args:
        header: Whether the table's first row names the columns.
        decimal: The decimal separator.
        day_first: Whether 01/02/2024 is the first of February.
        text: The columns to keep as unparsed text, or True for all columns.
        sheet: The name or zero-based index of a worksheet.
        sep: The delimiter, one character. A space means any run of spaces and tabs.
        encoding: The encoding of a text file that is neither Unicode nor Windows-1252.
        skiprows: The number of lines to skip at the top, or a list of zero-based line indexes.
        skipfooter: The number of rows to skip at the bottom.
        na_values: Additional missing-value markers, such as ":" or -999.
        flags: Suffixes to strip from values, such as the "u" of "15.4 u".
        totals: Whether to keep or drop rows that are the sum of other rows.
        merged: Whether a number in a cell merged over several rows counts in each, or once.
    """
    options = Options(
        header=header,
        decimal=decimal,
        day_first=day_first,
        text=text if isinstance(text, bool) else to_tuple(text),
        sheet=sheet,
        sep=sep,
        encoding=encoding,
        skiprows=range(skiprows) if isinstance(skiprows, int) else frozenset(skiprows),
        skipfooter=skipfooter,
        na_values=frozenset(str(marker).strip() for marker in to_tuple(na_values)),
        flags=tuple(flag.strip() for flag in to_tuple(flags)),
        totals=totals,
        merged=merged,
    )
    table = read_file(Path(path), options)
    return to_frame(handle_totals(table, options), options)
