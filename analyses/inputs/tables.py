"""The table parameters that all four analyses share, and the function that applies them."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal

import pandas as pd

from report import DataError, ParameterError, read_table

from .columns import ColumnKey, resolve_column


@dataclass(frozen=True)
class ReadOptions:
    """Options for `read_table`, for a file whose format is ambiguous."""

    header: bool | None = None
    decimal: Literal[".", ","] | None = None
    day_first: bool | None = None
    text: tuple[str, ...] = ()
    sheet: str | int | None = None
    sep: str | None = None
    encoding: str | None = None
    skiprows: int | tuple[int, ...] = 0
    skipfooter: int = 0
    na_values: tuple[str | float, ...] = ()
    flags: tuple[str, ...] = ()
    totals: Literal["keep", "drop"] | None = None
    merged: Literal["repeat", "once"] | None = None


@dataclass(frozen=True, kw_only=True)
class TableParams:
    """The class column `label` (default: the last), the columns to `drop`, and read options."""

    label: ColumnKey | None = None
    drop: tuple[ColumnKey, ...] = ()
    reading: ReadOptions | None = None


def read_labeled_table(
    path: Path, params: TableParams, is_test: bool = False
) -> tuple[pd.DataFrame, list[str]]:
    """Return the table at `path`, and the names of the columns in `params.drop`.

    Those columns are read as text, so their values cannot cause parse errors.
    """
    options, dropped = params.reading or ReadOptions(), []
    read_with_options = partial(read_table, path, **vars(options))
    try:
        names = list(read_with_options(text=True).columns) if params.drop else []
        for column in params.drop:
            try:
                dropped.append(resolve_column("drop", column, names, path))
            except ParameterError:
                if not is_test:  # a test file may omit a dropped column
                    raise
        table = read_with_options(text=[*options.text, *dropped])
    except DataError as error:
        if "pass " in str(error).lower():
            error.add_note("Set it in the reading parameter, as in reading = { day_first = true }.")
        raise
    # Treat booleans like any other text column with two values.
    boolean_columns = table.select_dtypes(["bool", "boolean"]).columns
    return table.astype(dict.fromkeys(boolean_columns, "str")), list(dict.fromkeys(dropped))
