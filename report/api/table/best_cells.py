"""Highlighting of a table's minimum or maximum cells."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Literal

from .frames import NO_KEY, Frame, is_number
from .sheets import Sheet

type Best = Literal["min", "max"]
type Position = tuple[int, int]  # row index, column index


def highlight_best(
    sheets: list[Sheet], frame: Frame, best: Best | Mapping[Any, Best] | None, per: str
) -> list[Sheet]:
    """Return `sheets` with the best cells of `frame` highlighted, including ties."""
    if per not in ("table", "row", "column"):
        raise ValueError(f'per must be "table", "row" or "column", not {per!r}.')
    if best is None or not sheets:
        return sheets
    if len(sheets) > 1:
        raise ValueError("best is not supported for a summary with several tables.")
    cells = [list(column) for column in sheets[0].cells]
    per = "column" if isinstance(best, Mapping) else per
    for row, column in _find_best_positions(frame, _resolve_goals(frame, best), per):
        cells[column][row] = cells[column][row]._replace(is_best=True)
    return [replace(sheets[0], cells=cells)]


def _resolve_goals(frame: Frame, best: Best | Mapping[Any, Best]) -> list[Best | None]:
    """Return "min", "max" or None for each column. Raise `ValueError` if `best` has no numbers."""
    goal_by_key = best if isinstance(best, Mapping) else {None: best}
    keys = (
        frame.match_column_keys("best", best)
        if isinstance(best, Mapping)
        else [None] * len(frame.cells)
    )
    for key, goal in goal_by_key.items():
        if goal not in ("min", "max", None):
            raise ValueError(f'best must be "min" or "max", not {goal!r}.')
        columns = [values for name, values in zip(keys, frame.cells, strict=True) if name == key]
        cells = [value for values in columns for value in values]
        if goal and cells and not any(map(is_number, cells)):
            scope = f'"{key}"' if isinstance(best, Mapping) else "the table"
            raise ValueError(
                f'best="{goal}" has no numbers to compare in {scope}. Keep the cells as numbers, '
                "and format them with formats=."
            )
    return [None if key is NO_KEY else goal_by_key[key] for key in keys]


def _find_best_positions(frame: Frame, goals: list[Best | None], per: str) -> list[Position]:
    """Return the positions of the best cells in each table, row or column, according to `per`."""
    groups: dict[tuple[Best, int], dict[Position, Any]] = {}
    for column, (goal, values) in enumerate(zip(goals, frame.cells, strict=True)):
        for row, value in enumerate(values):
            if goal and is_number(value):
                group_index = {"table": 0, "row": row, "column": column}[per]
                groups.setdefault((goal, group_index), {})[row, column] = value
    best_positions = []
    for (goal, _), cells in groups.items():
        best_value = min(cells.values()) if goal == "min" else max(cells.values())
        best_positions += [position for position, value in cells.items() if value == best_value]
    return best_positions
