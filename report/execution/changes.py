"""Comparison with the previous build: why an analysis reruns, and which results changed."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from report.formatting import number_format
from report.model.inputs import Input
from report.system.codec import serializable
from report.system.secrets import MASK

MAX_DIFF_LINES = 20
MAX_REASONS = 4
MAX_CHANGED_ITEMS = 4  # if more items of a list change, the first is shown and the rest counted
_ABSENT = "(none)"


def explain_cache_miss(previous: LastRun, current: LastRun, changed_inputs: Iterable[Input]) -> str:
    """Return a summary of `changed_inputs` and of how `current` differs from `previous`."""
    reasons = [
        f"{name} {_format_change(previous.params.get(name, _ABSENT), value)}"
        for name, value in current.params.items()
        if previous.params.get(name, _ABSENT) != value
    ]
    changed_settings = [
        name for name, digest in previous.settings.items() if current.settings.get(name) != digest
    ]
    if (
        not reasons
        and previous.params_digest != current.params_digest
        and MASK in str(current.params)
    ):
        changed_settings.append("a secret parameter")
    reasons += [
        f"{name} changed" for name in dict.fromkeys([*changed_settings, *map(str, changed_inputs)])
    ]
    summary = ", ".join(reasons[:MAX_REASONS])
    if len(reasons) > MAX_REASONS:
        return f"{summary} and {len(reasons) - MAX_REASONS} more"
    return summary or "not in the cache"


def diff_results(previous_file: Path | None, results: dict[str, Any]) -> list[str]:
    """Return lines that list how `results` differ from the `results.json` at `previous_file`.

    At most `MAX_DIFF_LINES` differences are listed.
    """
    lines: list[str] = []
    with suppress(OSError, ValueError, KeyError, TypeError):  # not a valid results file
        previous = json.loads(previous_file.read_bytes()) if previous_file else {}
        for name in results:
            if name in previous:
                lines += _diff_values(name, previous[name]["results"], results[name]["results"])
    lines.sort(key=lambda line: _ABSENT in line)  # additions and removals go last
    if len(lines) > MAX_DIFF_LINES:
        lines[MAX_DIFF_LINES:] = [f"… and {len(lines) - MAX_DIFF_LINES} more, in results.json"]
    return ["What changed:", *(f"  {line}" for line in lines)] if lines else []


def _diff_values(name: str, old: Any, new: Any) -> Iterator[str]:
    """Yield a line for each difference between `old` and `new`, two values of result `name`."""
    if old == new:
        return
    if isinstance(old, dict) and isinstance(new, dict):
        old, new = _index_by_suffix(old), _index_by_suffix(new)
        for suffix in {**new, **old}:
            yield from _diff_values(
                name + suffix, old.get(suffix, _ABSENT), new.get(suffix, _ABSENT)
            )
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        changed_indexes = [i for i in range(len(new)) if old[i] != new[i]]
        shown_indexes = (
            changed_indexes if len(changed_indexes) <= MAX_CHANGED_ITEMS else changed_indexes[:1]
        )
        for i in shown_indexes:
            yield from _diff_values(f"{name}[{i}]", old[i], new[i])
        if len(changed_indexes) > MAX_CHANGED_ITEMS:
            yield f"{name}: {len(changed_indexes) - 1} more of its {len(new)} values"
    else:
        yield f"{name}: {_format_change(old, new)}"


def _index_by_suffix(value: dict[str, Any]) -> dict[str, Any]:
    """Return a table's cells or an object's members, keyed by `[row, column]` or `.name`."""
    if value.keys() != {"index", "columns", "data"}:
        return {f".{key}": item for key, item in value.items()}
    return {
        f"[{_format_label(row)}, {_format_label(column)}]": cell
        for row, cells in zip(value["index"], value["data"], strict=True)
        for column, cell in zip(value["columns"], cells, strict=True)
    }


def _format_label(label: Any) -> str:
    return " ".join(map(str, label)).strip() if isinstance(label, list) else str(label)


def _format_change(old: Any, new: Any) -> str:
    """Return "old → new", abbreviated. Long strings start near their first difference."""

    def abbreviate_value(value: Any) -> str:
        if isinstance(value, list | dict) and len(str(value)) > 40:
            return f"{len(value)} values"
        return " ".join(number_format.format_value(value).split())[:60]

    if isinstance(old, str) and isinstance(new, str):
        prefix_length = next((i for i, char in enumerate(old) if char != new[i : i + 1]), len(old))
        old, new = (
            f"…{text[prefix_length - 20 :]}" if prefix_length > 40 else text for text in (old, new)
        )
    old_text, new_text = abbreviate_value(old), abbreviate_value(new)
    if old_text == new_text and isinstance(new, float):
        old_text, new_text = repr(old), repr(new)
    return f"{old_text} → {new_text}"


@serializable
@dataclass(frozen=True)
class LastRun:
    """The parameters and settings of an analysis's last use, kept to explain a cache miss."""

    params: Any  # in the format of `results.json`
    params_digest: str
    settings: dict[str, str]  # digests of its other dependencies, by display name
    duration: float
