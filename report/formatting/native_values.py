"""Convert NumPy and pandas values to built-in types, without importing either library."""

import datetime
import enum
from typing import Any

# Not a `type` statement, which `isinstance` rejects. A datetime is a date too.
DateOrTime = datetime.date | datetime.time


def to_builtin_datetime(value: DateOrTime) -> DateOrTime:
    """Convert an instance of a date or time subclass to the standard library class."""
    if isinstance(value, datetime.datetime):
        return datetime.datetime.fromisoformat(value.isoformat())
    if isinstance(value, datetime.date):
        return datetime.date.fromisoformat(value.isoformat())
    return datetime.time.fromisoformat(value.isoformat())


def to_native(value: Any) -> Any:
    """Convert arrays to lists and library scalars to built-in types, recursively."""
    value_type = type(value)
    if isinstance(value, enum.Enum):
        return value
    if value_type in (list, tuple, set, frozenset):
        return value_type(map(to_native, value))
    if isinstance(value, dict):
        return {to_native(key): to_native(item) for key, item in value.items()}
    if isinstance(value, frozendict):
        return frozendict(to_native(dict(value)))
    if value_type.__module__.partition(".")[0] not in ("numpy", "pandas"):
        return value
    if value_type.__name__ in ("NAType", "NaTType"):
        return None
    if isinstance(value, datetime.datetime):
        return value.to_pydatetime(warn=False)  # type: ignore[attr-defined]
    if isinstance(value, datetime.timedelta):
        return value.to_pytimedelta()  # type: ignore[attr-defined]
    if value_type.__name__ in ("Period", "Interval"):
        return str(value)
    if not hasattr(value, "tolist"):
        return value
    if value_type.__module__ == "numpy" and value.dtype.name.endswith("64[ns]"):
        # Python's types have microsecond resolution, so `tolist` would return integers.
        value = value.astype(value.dtype.name.replace("[ns]", "[us]"))
    converted = value.tolist()
    # `tolist` returns a longdouble unchanged.
    return float(converted) if type(converted) is value_type else to_native(converted)
