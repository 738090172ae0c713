"""The log event for the outcome of a step call, and the summary that a build prints."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from report.system.codec import serializable
from report.tracking.events import Event

MAX_REASONS = 3


@serializable
@dataclass(frozen=True)
class CalledStep(Event):
    """The event that is logged when a step call returns."""

    name: str
    outcome: Literal["reused", "ran", "not stored"]
    reason: str = ""


def summarize_step_calls(analysis_name: str, events: Iterable[Event]) -> list[str]:
    """Return a line for each step in `events`, saying whether it was reused or why it ran."""
    calls: dict[str, list[CalledStep]] = {}
    for event in events:
        if isinstance(event, CalledStep):
            calls.setdefault(event.name, []).append(event)
    return [f"  step {name} in {analysis_name}: {_describe_calls(calls[name])}" for name in calls]


def _describe_calls(calls: list[CalledStep]) -> str:
    """Return text such as "reused", or "100 reused, 20 ran (new seed)"."""
    labels = {"reused": "reused", "ran": "ran", "not stored": "ran and will run every time"}
    parts = []
    for outcome, label in labels.items():
        reasons = Counter(call.reason for call in calls if call.outcome == outcome)
        if reasons:
            count = f"{reasons.total():,} " if len(calls) > 1 else ""
            explanation = "; ".join(reason for reason, _ in reasons.most_common(MAX_REASONS))
            parts.append(f"{count}{label} ({explanation})" if explanation else f"{count}{label}")
    return ", ".join(parts)
