"""The adapter for Arrow tables, record batches and arrays."""

import pyarrow as pa

from .frames import Frame, check_size
from .pandas_frames import from_pandas


def from_arrow(table: pa.Table | pa.RecordBatch | pa.Array | pa.ChunkedArray) -> Frame:
    """Convert `table` to a `Frame`, restoring its index if it was created from a DataFrame."""
    if isinstance(table, pa.Array | pa.ChunkedArray):
        table = pa.table({"value": table})
    check_size(table.num_rows, table.num_columns)
    return from_pandas(table.to_pandas(integer_object_nulls=True))
