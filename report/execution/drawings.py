"""Find the rendered figures in the results of an analysis."""

from collections.abc import Iterator
from typing import Any

from report.model.figures import Drawing
from report.model.results import Record


def iter_drawings(value: Any) -> Iterator[Drawing]:
    """Yield each `Drawing` in `value`, at any depth."""
    match value:
        case Drawing():
            yield value
        case Record():
            yield from iter_drawings(value._values)
        case dict():
            yield from iter_drawings(list(value.values()))
        case list() | tuple():
            for item in value:
                if not isinstance(item, int | float | str):
                    yield from iter_drawings(item)
