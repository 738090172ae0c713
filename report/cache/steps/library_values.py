"""Surrogates for hashing arrays, data frames and models by content, not by memory layout.

This module imports no library: if a value of a library's type exists, the library is loaded.
"""

import hashlib
import sys
from typing import Any

_CHUNK_SIZE = 2**20  # the number of elements of a strided array to copy at a time


def get_surrogate(value: Any) -> object:
    """Return the surrogate to hash for a library's `value`, or NotImplemented if it needs none."""
    module = str(type(value).__module__)
    match module.partition(".")[0]:
        case "numpy":
            return _get_numpy_surrogate(value)
        case "pandas":
            return _get_pandas_surrogate(value)
        case "scipy" if module.startswith("scipy.sparse.") and hasattr(value, "tocoo"):
            entries = value.tocoo()  # omits the flags that SciPy sets lazily
            return type(value), value.shape, entries.coords, entries.data
        case "sklearn" if hasattr(value, "get_tree_stats"):  # its integers are query counters
            return type(value), [part for part in value.__getstate__() if type(part) is not int]
        case "joblib" if type(value).__name__ in ("Memory", "MemorizedFunc"):
            return type(value), getattr(value, "func", None)
    return NotImplemented


def _get_numpy_surrogate(value: Any) -> object:
    numpy = sys.modules["numpy"]
    if type(value) in (numpy.ndarray, numpy.memmap):  # joblib memory-maps array arguments
        return "array", str(value.dtype), value.shape, _get_elements_surrogate(numpy.asarray(value))
    if "numpy.random" in sys.modules and value is numpy.random.rand.__self__:
        return "shared", type(value)  # a step's use of it is tracked at run time
    return NotImplemented


def _get_elements_surrogate(array: Any) -> object:
    if array.dtype.names:  # the padding between fields is uninitialized
        return [array[name] for name in array.dtype.names]
    if array.dtype.hasobject:
        return array.ravel().tolist()
    # Sums can round differently in column-major order, so the order is part of the content.
    is_column_major = array.flags.f_contiguous and not array.flags.c_contiguous
    rows = array.T if is_column_major else array
    hasher = hashlib.sha256()
    if rows.flags.c_contiguous:
        hasher.update(rows.reshape(-1).view("uint8"))
    else:
        for start in range(0, rows.size, _CHUNK_SIZE):
            hasher.update(rows.flat[start : start + _CHUNK_SIZE].tobytes())
    return is_column_major, hasher.digest()


def _get_pandas_surrogate(value: Any) -> object:
    pandas, numpy = sys.modules["pandas"], sys.modules["numpy"]
    if type(value) is pandas.DataFrame:
        dtypes = set(value.dtypes)
        if len(dtypes) == 1 and isinstance(dtypes.pop(), numpy.dtype):
            columns = numpy.ascontiguousarray(value.to_numpy().T)
        else:
            columns = [column.array for _, column in value.items()]
        return "frame", value.index, value.columns, columns, value.attrs
    if type(value) is pandas.Series:
        return "series", value.index, value.name, value.array, value.attrs
    if isinstance(value, pandas.arrays.ArrowExtensionArray | pandas.arrays.StringArray):
        return "column", repr(value.dtype), value.to_numpy(dtype=object, na_value=None)
    if isinstance(value, pandas.Categorical):
        return "categories", value.categories, value.codes, value.ordered
    if isinstance(value, pandas.arrays.DatetimeArray | pandas.arrays.TimedeltaArray):
        return "times", str(value.dtype), value.view("int64"), str(getattr(value, "freq", None))
    if isinstance(value, pandas.arrays.NumpyExtensionArray):
        return "column", numpy.asarray(value)
    if isinstance(value, pandas.api.extensions.ExtensionDtype) and not hasattr(value, "categories"):
        return type(value), repr(value)
    if isinstance(value, pandas.arrays.IntegerArray | pandas.arrays.FloatingArray):
        return "column", value.dtype, value.isna(), value.to_numpy(value.dtype.type, na_value=0)
    return NotImplemented
