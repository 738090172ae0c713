"""The validated and normalized options of one `read_table` call."""

import codecs
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

_CHOICES = {
    "header": (True, False),
    "day_first": (True, False),
    "decimal": (".", ","),
    "totals": ("keep", "drop"),
    "merged": ("repeat", "once"),
}


@dataclass(frozen=True)
class Options:
    """The keyword arguments of `read_table`, which documents them."""

    header: bool | None
    decimal: str | None
    day_first: bool | None
    text: tuple[str, ...] | bool
    sheet: str | int | None
    sep: str | None
    encoding: str | None
    skiprows: range | frozenset[int]
    skipfooter: int
    na_values: frozenset[str]
    flags: tuple[str, ...]
    totals: str | None
    merged: str | None

    def __post_init__(self) -> None:
        for name, (first, second) in _CHOICES.items():
            value = getattr(self, name)
            # Check the type too: header=0 equals False, but in pandas it means the opposite.
            is_valid = value in (first, second) and isinstance(value, type(first))
            if value is not None and not is_valid:
                raise ValueError(f"{name} must be {first!r} or {second!r}, not {value!r}.")
        if self.sep is not None and (len(self.sep) != 1 or self.sep in '"\r\n'):
            raise ValueError(f'sep must be one character, such as ";" or " ", not {self.sep!r}.')
        if self.skipfooter < 0:
            raise ValueError(f"skipfooter must be 0 or more, not {self.skipfooter}.")
        if self.encoding is not None:
            codecs.lookup(self.encoding)  # raises LookupError for an unknown name

    def is_line_skipped(self, line: int) -> bool:
        """Return whether `skiprows` includes the one-based line number `line`."""
        return line - 1 in self.skiprows


def to_tuple(value: object) -> tuple[Any, ...]:
    """Convert the value of a list option to a tuple. A scalar becomes a one-item tuple."""
    if isinstance(value, Mapping):
        raise ValueError(f"read_table expected a list for this option, got the dict {value!r}.")
    if value is None:
        return ()
    if isinstance(value, Iterable) and not isinstance(value, str):
        return tuple(value)
    return (value,)
