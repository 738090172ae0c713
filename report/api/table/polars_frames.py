"""The adapter for a polars DataFrame, LazyFrame or Series. It needs neither pandas nor pyarrow."""

import polars as pl

from .frames import MAX_STORED_CELLS, Frame, check_size


def from_polars(frame: pl.DataFrame | pl.LazyFrame | pl.Series) -> Frame:
    """Convert `frame` to a `Frame` whose row labels are 0, 1, 2 and so on."""
    if isinstance(frame, pl.Series):
        frame = frame.to_frame(frame.name or "value")
    elif isinstance(frame, pl.LazyFrame):
        max_rows = MAX_STORED_CELLS // max(len(frame.collect_schema()), 1)
        frame = frame.head(max_rows + 1).collect()  # one extra row is enough to fail check_size
    check_size(*frame.shape)
    cells = [column.to_list() for column in frame.get_columns()]
    return Frame(list(range(frame.height)), frame.columns, [None], [None], cells)
