"""Replace the `CellValue` objects that `--each` inserts into parameters and settings."""

from collections.abc import Callable
from typing import Any

from report.model.project import CellValue


def resolve_cells(value: Any, convert: Callable[[CellValue], Any]) -> Any:
    """Return `value` with each `CellValue`, at any depth, replaced by `convert(cell)`."""
    match value:
        case CellValue():
            return convert(value)
        case dict():
            return {key: resolve_cells(item, convert) for key, item in value.items()}
        case list():
            return [resolve_cells(item, convert) for item in value]
    return value
