"""Explaining a step's cache miss by comparing its key parts with those of earlier builds."""

from contextlib import suppress
from functools import cache

from report.system import codec, paths

from .context import StepContext
from .entries import HistoryRecord, KeyPart

MAX_LISTED_NAMES = 3


class KeyHistory:
    """The key parts of one step's past calls. Used only for messages, so lost records are safe."""

    def __init__(self, context: StepContext, step_name: str) -> None:
        self._build_id = context.settings.build_id
        self._path = (
            context.settings.cache_directory / "steps" / "history" / paths.compute_digest(step_name)
        )
        self._earlier_build_parts: set[KeyPart] = set()
        self._recorded_parts: set[KeyPart] = set()
        with suppress(OSError):
            for line in self._path.read_bytes().splitlines():
                with suppress(ValueError, TypeError):
                    self._load_record(codec.decode(line))

    def describe_changes(self, parts: list[KeyPart]) -> str | None:
        """Describe which of `parts` are new, or return None if earlier builds had them all."""
        if not self._earlier_build_parts:
            return "first run"
        new_parts = [part for part in parts if part not in self._earlier_build_parts]
        arguments = [part.name for part in new_parts if part.kind == "argument"]
        earlier_names = {part.name for part in self._earlier_build_parts}
        other_parts = [part for part in new_parts if part.kind != "argument"]
        # A new helper is reachable only through a changed definition, so report only that one.
        other_parts = [part for part in other_parts if part.name in earlier_names] or other_parts
        reasons = [f"new {_format_names(arguments)}"] if arguments else []
        if other_parts:
            reasons.append(
                f"{_format_names([shorten_name(part.name) for part in other_parts])} changed"
            )
        return ", ".join(reasons) or None

    def add_parts(self, parts: list[KeyPart]) -> None:
        """Append the new `parts` of a stored call to the history file."""
        if new_parts := [part for part in parts if part not in self._recorded_parts]:
            self._recorded_parts.update(new_parts)
            with suppress(OSError):
                self._path.parent.mkdir(exist_ok=True)
                with self._path.open("ab") as file:
                    file.write(codec.encode(HistoryRecord(self._build_id, new_parts)) + b"\n")

    def _load_record(self, record: object) -> None:
        if isinstance(record, HistoryRecord):
            parts = [part for part in record.parts if isinstance(part, KeyPart)]
            self._recorded_parts.update(parts)
            if record.build_id != self._build_id:
                self._earlier_build_parts.update(parts)


@cache
def load_history(context: StepContext, step_name: str) -> KeyHistory:
    return KeyHistory(context, step_name)


def shorten_name(name: str) -> str:
    """Shorten `name` for messages: `analyses.model:make.<locals>.fit` becomes `make.fit`."""
    module, _, qualified_name = name.rpartition(":")
    return qualified_name.replace(".<locals>", "") or module


def _format_names(names: list[str]) -> str:
    names = list(dict.fromkeys(names))
    omitted_count = len(names) - MAX_LISTED_NAMES
    return ", ".join(names[:MAX_LISTED_NAMES]) + (
        f" and {omitted_count} more" if omitted_count > 0 else ""
    )
